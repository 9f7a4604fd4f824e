import type { WireResult } from "@ptykeep/service/client";
import { type Call, nextCall } from "./next.js";
import { count, duration, exitWords, type Part, processes, quoted, stateWords } from "./words.js";

/** Fields that need no wording of their own, in the order shown. */
const PLAIN_FIELDS = [
  "host",
  "cwd",
  "shell",
  "pid",
  "locale",
  "context_id",
  "transcript",
  "total_bytes",
  "session_exists",
] as const;

/** What the call that set them already knows. */
const LABELS = ["description", "shell_prompt_regex"] as const;

function headline(result: WireResult): Part {
  const { outcome, error, error_code } = result;
  if (error !== undefined) return `${outcome}${error_code ? ` ${error_code}` : ""}: ${error}`;
  if (outcome === "eof") return result.job_id === undefined && "eof: the session has ended";
  return outcome !== "success" && outcome;
}

function subject({ job_id, session_id, created, ready, status }: WireResult): Part {
  if (job_id === undefined) {
    return (
      session_id !== undefined && `session_id ${session_id}${created === false ? " (already open)" : ""}`
    );
  }
  if (ready === false) return `job_id ${job_id} not ready`;
  return `job_id ${job_id}${ready && status === "running" ? " ready" : ""}`;
}

function state(result: WireResult): Part {
  const { terminal_state, state_reason = "", outcome } = result;
  if (terminal_state === null) return outcome === "success" && !exitWords(result) && "ended";
  const inferred = /infer/i.test(state_reason);
  // An exit code says that the shell is ready again.
  if (terminal_state === "ready" && !inferred && result.exit_reason !== undefined) return undefined;
  const words = stateWords(result);
  return words && inferred ? `${words} (inferred)` : words;
}

function match({ matched, match, groups, named_groups }: WireResult): Part[] {
  if (!matched) return [matched === false && "no match"];
  return [
    `matched ${quoted(match ?? "")}`,
    !!groups?.length && `groups ${JSON.stringify(groups)}`,
    Object.keys(named_groups ?? {}).length > 0 && `named ${JSON.stringify(named_groups)}`,
  ];
}

function view(result: WireResult, { operation }: Call): Part[] {
  const { rows, cols, cursor_x, cursor_y, title, progress, highlighted, changed_lines } = result;
  return [
    rows !== undefined && operation !== "create_session" && `${cols}x${rows}`,
    cursor_y !== undefined && `cursor x=${cursor_x} y=${cursor_y}`,
    result.alt_screen && "alt_screen",
    title && `title ${quoted(title)}`,
    progress && `progress ${progress.state}${progress.percent === undefined ? "" : ` ${progress.percent}%`}`,
    result.unchanged && "unchanged",
    changed_lines && `${count(changed_lines.length, "changed row")}, as y: text`,
    !!highlighted?.length && `selected ${highlighted.map((row) => quoted(row.trim())).join(", ")}`,
  ];
}

/** Everything that ptykeep itself has to say about a call. */
export function statusParts(result: WireResult, call: Call): Part[] {
  const notices = result.notices ?? [];
  const next = nextCall(result, call);
  const labelled = call.operation === "configure_session" || call.operation === "get_metadata";
  return [
    headline(result),
    subject(result),
    ...match(result),
    exitWords(result),
    state(result),
    duration(result.duration_ms),
    ...PLAIN_FIELDS.map((name) => result[name] !== undefined && `${name} ${result[name]}`),
    ...(labelled ? LABELS.map((name) => result[name] && `${name} ${JSON.stringify(result[name])}`) : []),
    ...view(result, call),
    result.output_truncated &&
      `cut short: read_output${result.command_id ? ` command_id=${result.command_id}` : ""} has it all`,
    processes("killed", result.killed),
    processes("still running:", result.survivors),
    ...notices.map((notice) => `notice: ${notice}`),
    next && `next: ${next}`,
  ];
}
