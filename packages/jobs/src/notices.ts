import { type Exit, shorten } from "@ptykeep/core/internal";
import type { JobOptions } from "./api.js";

/** Enough of a job's command to recognise it. */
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
  return `Job ${name === undefined ? "" : `${name} `}(${shorten(line, MAX_COMMAND_LENGTH)})`;
}

function how({ exitReason, exitCode, signal }: Exit): string {
  if (exitReason === "timed_out") return "timed out and was stopped";
  if (exitReason === "lost") return "was lost with its link";
  if (exitReason === "signaled") return `was ended by ${signal}`;
  return `exited with code ${exitCode}`;
}
