import { defaultDeadline, MAX_DEADLINE_S, type Operation } from "@ptykeep/service";
import type { WireResult } from "@ptykeep/service/client";
import type { Arguments } from "./daemon-link.js";

/** Whether the call would wait for longer than `maxWaitS`. A bad deadline is the daemon's to refuse. */
export function waitsTooLong(operation: Operation, args: Arguments, maxWaitS: number): boolean {
  const usual = defaultDeadline(operation);
  const asked = args.deadline_s ?? usual;
  return usual !== undefined && typeof asked === "number" && asked > maxWaitS && asked <= MAX_DEADLINE_S;
}

/** A cut matters only to a call that used up its time. */
export function noteCut(result: WireResult, maxWaitS: number): WireResult {
  if (result.outcome !== "deadline_exceeded") return result;
  const notice = `The wait was cut to ${maxWaitS} s, this server's --max-wait.`;
  return { ...result, notices: [...(result.notices ?? []), notice] };
}
