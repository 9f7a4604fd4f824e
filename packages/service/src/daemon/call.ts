import { PtykeepError } from "@ptykeep/core";
import { errnoOf, messageOf, ServiceError } from "../errors.js";
import { OPERATIONS, TERMINAL_OPERATIONS } from "../operations/index.js";
import type { Caller } from "../registry/caller.js";
import { endNotices } from "../registry/endings.js";
import { Jobs } from "../registry/jobs.js";
import { noticesIfLost } from "../registry/lost-results.js";
import { lookUp, type Scope, type Services } from "../registry/scope.js";
import { Sessions } from "../registry/sessions.js";
import { stateOf } from "../registry/summaries.js";
import type { CallContext } from "../table/context.js";
import { toWire } from "../table/convert.js";
import type { Operation } from "../table/operation.js";
import { parseArguments } from "../table/parse.js";
import type { WireResult } from "../table/types.js";
import type { CallMeta } from "../wire/protocol.js";
import { checkLimits } from "./check-limits.js";
import type { DaemonLog } from "./log.js";
import type { OpenRequest } from "./request.js";

export const CALLS: ReadonlyMap<string, Operation> = new Map(
  [...OPERATIONS, ...TERMINAL_OPERATIONS].map((operation) => [operation.name, operation]),
);

const EXHAUSTED: Readonly<Record<string, string>> = {
  EMFILE:
    "The daemon has run out of file descriptors. Terminate a session, or raise `ulimit -n` and restart it.",
  ENFILE: "The system has run out of file descriptors. Terminate a session, or close other programs.",
  ENOSPC: "The disk is full. Free some space, as with delete_transcript.",
  EDQUOT: "The disk quota is used up. Free some space, as with delete_transcript.",
};

export interface Call {
  services: Services;
  log: DaemonLog;
  caller: Caller;
  request: OpenRequest;
}

export function describeFailure(error: unknown, log: DaemonLog): WireResult {
  if (error instanceof PtykeepError) {
    return {
      ...(error.result && toWire(error.result)),
      outcome: "error",
      error_code: error.code,
      error: error.message,
    };
  }
  if (error instanceof ServiceError && error.code !== "not_running") {
    if (error.code === "invalid_session") return { outcome: "invalid_session", error: error.message };
    return { outcome: "error", error_code: error.code, error: error.message };
  }
  const exhausted = EXHAUSTED[errnoOf(error) ?? ""];
  if (exhausted) return { outcome: "error", error_code: "limit", error: exhausted };
  log.fault("a call failed", error);
  return {
    outcome: "error",
    error_code: "internal",
    error: `ptykeep failed (${messageOf(error)}). Other sessions go on. Please report it, with ${log.path}.`,
  };
}

function splitMeta(params: unknown): { meta: CallMeta; raw: unknown } {
  if (typeof params !== "object" || params === null || Array.isArray(params))
    return { meta: {}, raw: params };
  const { _meta, ...raw } = params as { _meta?: CallMeta | null };
  return { meta: _meta ?? {}, raw };
}

function contextOf(scope: Scope, meta: CallMeta, request: OpenRequest): CallContext {
  return {
    reader: scope.reader,
    signal: request.signal,
    onOutput: meta.stream ? (data) => request.emit({ type: "output", data }) : undefined,
    noDeadline: meta.no_deadline === true,
    limits: scope.registry.limits,
    session: (id) => lookUp(scope, id).session,
    sessions: new Sessions(scope),
    jobs: new Jobs(scope),
    connections: () => scope.hosts.connections(),
  };
}

/** Adds what every result about a session has. */
async function complete(result: WireResult, scope: Scope, operation: Operation): Promise<WireResult> {
  const { subject } = scope;
  if (!subject) return result;
  // Its shell may have shown one more prompt on the way out.
  if (result.outcome === "terminated" && result.terminal_state) {
    const state_reason = "it is being terminated";
    return {
      ...result,
      terminal_state: null,
      state_reason,
      waiting_for_input: undefined,
      foreground: undefined,
    };
  }
  if (result.terminal_state === undefined) Object.assign(result, await stateOf(subject));
  if (result.terminal_state === "password") result.attach_hint ??= scope.attachHint(subject);
  // The session itself knows only that it was closed, not why.
  const why = subject.live && operation.name !== "terminate" ? endNotices(subject.record) : undefined;
  if (why) result.notices = [...(result.notices ?? []), ...why];
  return result;
}

/** For a result that moves its reader on: tells of earlier ones that were lost, and provides for its own loss. */
function accountForLoss(result: WireResult, { subject, reader }: Scope, request: OpenRequest): void {
  if (!subject) return;
  const owed = subject.lostResults.take(reader);
  if (owed.length > 0) result.notices = [...new Set([...owed, ...(result.notices ?? [])])];
  const notices = noticesIfLost(result);
  if (notices.length > 0) request.onAnswerLost(() => subject.lostResults.owe(reader, notices));
}

/** Rejects only when the call was cancelled. Any other failure is a result. */
export async function perform(
  operation: Operation,
  params: unknown,
  { services, log, caller, request }: Call,
): Promise<WireResult> {
  const { meta, raw } = splitMeta(params);
  const scope: Scope = { ...services, caller, reader: caller.name, throwaway: meta.throwaway === true };
  let result: WireResult;
  try {
    const args = parseArguments(operation, raw);
    if (typeof args.reader === "string") scope.reader = args.reader;
    // Known before any refusal, so that the refusal carries its state.
    const named = operation.name === "create_session" ? undefined : (args.session_id ?? args.job_id);
    if (typeof named === "string" && caller.names.find(named)) lookUp(scope, named);
    checkLimits(args, services.registry.limits);
    result = { outcome: "success", ...(await operation.handle(args, contextOf(scope, meta, request))) };
  } catch (error) {
    if (request.signal.aborted && !(error instanceof PtykeepError)) throw error;
    result = describeFailure(error, log);
  }
  result = await complete(result, scope, operation);
  if (result.output !== undefined && operation.name !== "read_output") accountForLoss(result, scope, request);
  return result;
}
