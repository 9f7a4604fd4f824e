import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { shellWord } from "../shell-word.js";

/** From this file's place in `dist`: the root package's program, and that of `@ptykeep/cli` beside the service. */
const PROGRAMS = ["../bin/ptykeep.js", "../../cli/bin/ptykeep.js", "../../../bin/ptykeep.js"];

/**
 * Makes the command with which a person joins a session. It names the state folder, Node and the program
 * in full, since the person's shell may have none of the settings that the agent's client had.
 */
export function attachHints(home: string, version: string): (id: string) => string {
  const program = PROGRAMS.map((path) => fileURLToPath(new URL(path, import.meta.url))).find(existsSync);
  const cli = program ? [process.execPath, program] : ["npx", "--yes", `@ptykeep/cli@${version}`];
  const prefix = ["env", `PTYKEEP_HOME=${home}`, ...cli, "attach"].map(shellWord).join(" ");
  return (id) => `${prefix} ${id}`;
}
