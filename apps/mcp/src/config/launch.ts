import { realpathSync } from "node:fs";
import { basename, sep } from "node:path";
import { stateFolder } from "@ptykeep/service/client";

export interface Launch {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

function program(): [string, ...string[]] {
  const script = realpathSync(process.argv[1] as string);
  const subcommand = basename(script) === "ptykeep-mcp.js" ? [] : ["mcp"];
  // In full, since a desktop program's PATH has neither a version manager's Node nor npm's programs.
  if (!script.includes(`${sep}_npx${sep}`)) return [process.execPath, script, ...subcommand];
  // npm may clear this copy from its cache at any time.
  return script.includes(`${sep}@ptykeep${sep}`)
    ? ["npx", "--yes", `@ptykeep/mcp@${PTYKEEP_VERSION}`]
    : ["npx", "--yes", `ptykeep@${PTYKEEP_VERSION}`, "mcp"];
}

/** How a client starts this same installation, with these flags and this state folder. */
export function launch(flags: string[]): Launch {
  const [command, ...args] = program();
  const env = process.env.PTYKEEP_HOME ? { PTYKEEP_HOME: stateFolder() } : undefined;
  return { command, args: [...args, ...flags], env };
}
