import type { WireResult } from "@ptykeep/service/client";

export interface Call {
  operation: string;
  /** Most clients let a model call only the tools that are listed. */
  listed: ReadonlySet<string>;
}

function answer({ terminal_state, attach_hint, screen }: WireResult): string {
  if (terminal_state === "password") {
    const person = `, or ask the user to type it after running \`${attach_hint}\`, and call wait_for_shell_prompt`;
    return `send_password${attach_hint ? person : ""}`;
  }
  const drawn = terminal_state === "editor" || terminal_state === "pager";
  return drawn || (screen !== undefined && terminal_state === "unknown") ? "send_keys" : "send_line";
}

function keepWaiting(result: WireResult, { operation, listed }: Call): string {
  if (operation === "wait_for_regex" && result.matched === false) return "wait_for_regex again";
  if (result.job_id !== undefined)
    return result.ready === false ? "wait_for_regex, or stop_job" : "wait_for_job";
  return `wait_for_shell_prompt, or ${listed.has("interrupt") ? "interrupt" : "send_keys Ctrl+C"}`;
}

/** The call to make next, where the model may not know it. */
export function nextCall(result: WireResult, call: Call): string | undefined {
  const { outcome, terminal_state } = result;
  if (result.next_offset !== undefined) return `read_output offset=${JSON.stringify(result.next_offset)}`;
  if (
    outcome === "eof" &&
    result.exit_reason !== undefined &&
    result.job_id === undefined &&
    call.operation === "run"
  ) {
    return call.listed.has("restart_session") ? "restart_session" : "create_session";
  }
  // An error names its own next step, and a look at a session is not a turn in it.
  if (result.error !== undefined || result.output === undefined || call.operation === "read_output") return;
  if (!terminal_state || terminal_state === "ready") return;
  if (result.waiting_for_input) {
    const next = answer(result);
    return next.startsWith(call.operation) ? undefined : next;
  }
  if (outcome === "deadline_exceeded") return keepWaiting(result, call);
  return call.operation === "send_password" || call.operation === "send_line"
    ? "wait_for_shell_prompt"
    : undefined;
}
