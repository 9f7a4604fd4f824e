import { existsSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { accepted, call } from "../io/daemon.js";

const SHELLS = ["bash", "zsh", "fish", "sh"];

/** Enough for a heavy rc file on a busy machine. */
const DEADLINE_S = 20;

/** The user's own shell, whether or not it exists, and the usual ones that are on PATH. */
export function installedShells(): string[] {
  const { SHELL: own, PATH = "" } = process.env;
  const others = SHELLS.filter((name) => name !== basename(own ?? "")).flatMap((name) => {
    const paths = PATH.split(delimiter).map((folder) => join(folder, name));
    return paths.find(existsSync) ?? [];
  });
  return own ? [own, ...others] : others;
}

/** Runs a command in it, with the user's own start-up files. Throws with what to mend. */
export async function tryShell(shell: string): Promise<string> {
  const opened = await call(
    "create_session",
    { cwd: "/", shell, deadline_s: DEADLINE_S },
    { throwaway: true },
  );
  if (opened.error !== undefined && shell === process.env.SHELL) {
    throw new Error(`${opened.error} It is your $SHELL, which ptykeep start uses by default.`);
  }
  const { session_id = "", terminal_state, output = "" } = accepted(opened);
  if (terminal_state !== "ready") {
    const said = JSON.stringify(output.trim().slice(-200));
    throw new Error(
      `It gave no prompt, and said ${said}. Mend its start-up files, or open sessions with rc: false.`,
    );
  }
  const result = accepted(await call("run", { session_id, command: "echo ok", deadline_s: DEADLINE_S }));
  await call("terminate", { session_id });
  if (result.output === "ok\n" && result.exit_code === 0) return `runs commands, as ${opened.shell}`;
  const gave = JSON.stringify(result.output?.slice(-200));
  throw new Error(
    `"echo ok" gave ${gave}. Look in its start-up files for hooks that print, or use rc: false.`,
  );
}
