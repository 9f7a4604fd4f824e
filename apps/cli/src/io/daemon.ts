import {
  type ArgsOf,
  type CallName,
  type CallOptions,
  type Client,
  connect,
  type ResultOf,
  ServiceError,
  type WireResult,
} from "@ptykeep/service/client";

/** The reader for calls whose output is not printed, so that it stays unread for `read` and `wait`. */
export const UNPRINTED = "cli-unprinted";

let client: Client | undefined;

/** This process's one connection. Only the first caller's `start` counts. */
export async function daemon({ start = true } = {}): Promise<Client> {
  client ??= await connect({ name: "cli", start });
  return client;
}

/** The connection, if a daemon is already running. */
export function runningDaemon(): Promise<Client | undefined> {
  return daemon({ start: false }).catch((error: unknown) => {
    if (error instanceof ServiceError && error.code === "not_running") return undefined;
    throw error;
  });
}

export function disconnect(): void {
  client?.close();
  client = undefined;
}

/** Resolves for every outcome. */
export async function call<Name extends CallName>(
  name: Name,
  args: ArgsOf<Name>,
  options?: CallOptions,
): Promise<ResultOf<Name>> {
  return (await daemon()).call(name, args, options);
}

export function isRefusal({ outcome }: WireResult): boolean {
  return outcome === "error" || outcome === "invalid_session";
}

/** The result, unless the call was refused. */
export function accepted<Result extends WireResult>(result: Result): Result {
  if (isRefusal(result)) throw new Error(result.error);
  return result;
}

/** The result of a call that is of no use to an ended session. */
export function delivered<Result extends WireResult>(id: string, result: Result): Result {
  if (result.outcome !== "eof" && result.outcome !== "terminated") return accepted(result);
  throw new Error(`Session ${id} has ended. Start another with: ptykeep start`);
}

/** A session's metadata, or the refusal. */
export function metadata(id: string): Promise<ResultOf<"get_metadata">> {
  return call("get_metadata", { session_id: id, reader: UNPRINTED });
}

/** For a call that may itself end the session, whose result then looks the same as if it had ended before. */
export async function liveSession(id: string): Promise<WireResult> {
  const session = accepted(await metadata(id));
  return delivered(id, session.alive ? session : { outcome: "eof" });
}
