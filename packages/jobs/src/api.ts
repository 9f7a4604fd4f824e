import type { CallOptions, CloseResult, EnvChanges, Exit, Result, Session, StopOptions } from "@ptykeep/core";

export interface JobOptions {
  command: string;
  /** What notices call it. */
  name?: string;
  /** Relative to the session's present cwd, which is the default. */
  cwd?: string;
  /** On top of the session's present variables. */
  env?: EnvChanges;
  /** Stops it after this long, whether or not anyone waits. */
  timeoutMs?: number;
  /** The time between the first signal and SIGKILL, at its time limit and by default in `stop`. */
  graceMs?: number;
  /** It is ready once its output matches. */
  readyPattern?: string | RegExp;
  /** It is ready once this port accepts connections on its host. With a pattern too, both must hold. */
  readyPort?: number;
}

export interface StopJobOptions extends Omit<CallOptions, "signal">, StopOptions {
  /** The first signal. Default: SIGTERM. */
  signal?: string | number;
}

/** One command in a terminal of its own. */
export interface Job {
  /** Its terminal, for reads, waits, sends and snapshots, also after it has ended. */
  readonly session: Session;
  readonly command: string;
  readonly pid: number | undefined;
  /** Epoch milliseconds. */
  readonly startedAt: number;
  readonly status: "running" | "exited";
  /** Whether it has become ready. Undefined with neither a pattern nor a port. */
  readonly ready: boolean | undefined;
  readonly exit: Exit | undefined;
  /** Never rejects. */
  readonly ended: Promise<Exit>;

  /** Resolves when it is ready, has ended or asks something. At once, with neither a pattern nor a port. */
  waitUntilReady(options?: CallOptions): Promise<Result>;
  /** Resolves when it has ended, or asks something new. */
  wait(options?: CallOptions): Promise<Result>;
  /** Ends its whole tree, also what is left of one that has exited. */
  stop(options?: StopJobOptions): Promise<Result & CloseResult>;
}
