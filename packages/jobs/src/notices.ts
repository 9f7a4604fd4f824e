import type { Exit } from "@ptykeep/core";
import type { JobOptions } from "./api.js";

const MAX_COMMAND_LENGTH = 60;

/** What a session's next result says of a job that has ended. */
export function endNotice({ name, command }: JobOptions, exit: Exit): string {
  const [line = ""] = command.trim().split("\n");
  const short = line.length > MAX_COMMAND_LENGTH ? `${line.slice(0, MAX_COMMAND_LENGTH)}…` : line;
  const next = name === undefined ? "" : ` Call read_output with session_id ${name} for its output.`;
  return `Job ${name === undefined ? "" : `${name} `}(${short}) ${how(exit)}.${next}`;
}

function how({ exitReason, exitCode, signal }: Exit): string {
  if (exitReason === "timed_out") return "timed out and was stopped";
  if (exitReason === "lost") return "was lost with its link";
  if (exitReason === "signaled") return `was ended by ${signal}`;
  return `exited with code ${exitCode}`;
}
