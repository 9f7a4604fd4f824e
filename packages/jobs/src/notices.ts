import type { Exit } from "@ptykeep/core";
import type { JobOptions } from "./api.js";

const MAX_COMMAND_LENGTH = 60;

/** What a session's next result says of a job that has ended. */
export function endNotice(options: JobOptions, exit: Exit): string {
  const { name } = options;
  const next = name === undefined ? "" : ` Call read_output with session_id ${name} for its output.`;
  return `${title(options)} ${how(exit)}.${next}`;
}

export function unstoppedNotice(options: JobOptions, why: string): string {
  return `${title(options)} could not be stopped at its time limit. ${why}`;
}

function title({ name, command }: JobOptions): string {
  const [line = ""] = command.trim().split("\n", 1);
  const short =
    line.length > MAX_COMMAND_LENGTH ? `${Buffer.from(line.slice(0, MAX_COMMAND_LENGTH)).toString()}…` : line;
  return `Job ${name === undefined ? "" : `${name} `}(${short})`;
}

function how({ exitReason, exitCode, signal }: Exit): string {
  if (exitReason === "timed_out") return "timed out and was stopped";
  if (exitReason === "lost") return "was lost with its link";
  if (exitReason === "signaled") return `was ended by ${signal}`;
  return `exited with code ${exitCode}`;
}
