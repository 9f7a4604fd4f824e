import { join } from "node:path";
import { has, type Stage } from "./stage.js";

export interface Tmux {
  /** The clients that type a command, wait for its end and print the pane. */
  steps(command: string): string[][];
  /** The same as one client. */
  chained(command: string): string[][];
}

/** A server on a socket of its own, with no config, and a bash of the size of our sessions. */
export async function startTmux(stage: Stage): Promise<Tmux | undefined> {
  if (!has("tmux")) return undefined;
  const socket = ["-S", join(stage.home, "tmux")];
  const shell = ["env", "PS1=>", "HISTFILE=", "bash", "--norc", "--noprofile"];
  await stage.exec("tmux", ...socket, "-f", "/dev/null", "new-session", "-d", "-x120", "-y40", ...shell);
  stage.defer(() => stage.exec("tmux", ...socket, "kill-server"));
  const commands = (command: string): string[][] => [
    ["send-keys", `${command}; tmux wait-for -S done`, "Enter"],
    ["wait-for", "done"],
    ["capture-pane", "-p"],
  ];
  return {
    steps: (command) => commands(command).map((words) => ["tmux", ...socket, ...words]),
    chained: (command) => [
      [
        "tmux",
        ...socket,
        ...commands(command)
          .flatMap((words) => [";", ...words])
          .slice(1),
      ],
    ],
  };
}
