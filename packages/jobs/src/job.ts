import {
  type CallOptions,
  type CloseResult,
  type Command,
  checkAmounts,
  type EndTreesOptions,
  type Exit,
  endTrees,
  type LiveSession,
  parseSignal,
  type Result,
  type StopReason,
} from "@ptykeep/core/internal";
import type { Job, JobOptions, StopJobOptions } from "./api.js";
import { endNotice } from "./notices.js";
import { becomesReady, type Signs } from "./readiness.js";

/** Node runs a longer timer at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const NOTHING: CloseResult = { killed: [], survivors: [] };

export interface JobParts {
  /** The session that started it. */
  owner: LiveSession;
  terminal: LiveSession;
  program: Command;
  options: JobOptions;
  signs: Signs;
}

export class RunningJob implements Job {
  readonly session: LiveSession;
  readonly command: string;
  readonly ended: Promise<Exit>;
  ready: boolean | undefined;
  readonly #owner: LiveSession;
  readonly #program: Command;
  readonly #graceMs: number | undefined;
  /** Whether it is ready is still open. */
  #starting = false;
  #lastStop: Promise<unknown> = Promise.resolve();

  constructor({ owner, terminal, program, options, signs }: JobParts) {
    this.session = terminal;
    this.command = options.command;
    this.#owner = owner;
    this.#program = program;
    this.#graceMs = options.graceMs;
    owner.jobs.dependants.add(terminal);

    const ending = new AbortController();
    this.ended = new Promise<void>((resolve) => program.onEnd(resolve)).then(async () => {
      ending.abort();
      await program.stopping?.catch(() => {});
      const exit = program.exit as Exit;
      // Whoever stopped it knows.
      if (exit.exitReason !== "cancelled") owner.notify(endNotice(options, exit));
      void this.#forgetIfEmpty();
      return exit;
    });
    if (signs.pattern || signs.port !== undefined) void this.#watchReadiness(signs, ending.signal);
    if (options.timeoutMs !== undefined && options.timeoutMs <= MAX_TIMEOUT_MS)
      this.#limit(options.timeoutMs);
  }

  get pid(): number | undefined {
    return this.session.info.pid;
  }

  get startedAt(): number {
    return this.#program.record.startedAt;
  }

  get status(): "running" | "exited" {
    return this.#program.over ? "exited" : "running";
  }

  get exit(): Exit | undefined {
    return this.#program.over ? this.#program.exit : undefined;
  }

  waitUntilReady(options: CallOptions = {}): Promise<Result> {
    return this.session.jobs.waitUntil(({ asks }) => !this.#starting || asks, options);
  }

  wait(options: CallOptions = {}): Promise<Result> {
    return this.session.jobs.waitUntil(
      ({ asks }) => this.#program.over || (asks && !this.#program.stopping),
      options,
    );
  }

  async stop({
    signal = "SIGTERM",
    graceMs,
    escalate,
    ...call
  }: StopJobOptions = {}): Promise<Result & CloseResult> {
    checkAmounts({ graceMs }, ["graceMs"]);
    const processes = await this.#end("cancelled", { signal: parseSignal(signal), graceMs, escalate });
    const result = await this.session.jobs.waitUntil(() => true, call);
    return { ...result, ...processes, outcome: this.#program.over ? "success" : "deadline_exceeded" };
  }

  /** One at a time, so that a second stop finds what the first has left. */
  #end(
    reason: StopReason,
    { signal = "SIGTERM", graceMs = this.#graceMs, escalate }: EndTreesOptions,
  ): Promise<CloseResult> {
    const { session } = this;
    const program = this.#program;
    const end = async (): Promise<CloseResult> => {
      let processes = NOTHING;
      await program.stopBy({ reason, signal }, async () => {
        const { signal: taken, ...found } = await endTrees(session.host, session.trees, {
          signal,
          graceMs,
          escalate,
        });
        processes = found;
        const stopped = found.survivors.length === 0;
        if (stopped) await new Promise<void>((resolve) => program.onEnd(resolve));
        return { stopped, signal: taken, survivors: found.survivors };
      });
      if (!program.stopFailed) this.#owner.jobs.dependants.delete(session);
      return processes;
    };
    const stop = this.#lastStop.then(end).finally(() => session.jobs.wake());
    this.#lastStop = stop.catch(() => {});
    return stop;
  }

  #limit(timeoutMs: number): void {
    const timer = setTimeout(() => {
      this.#end("timed_out", {}).catch((error: Error) =>
        this.#owner.notify(`A job could not be stopped at its time limit: ${error.message}`),
      );
    }, timeoutMs);
    this.#program.onEnd(() => clearTimeout(timer));
  }

  async #watchReadiness(signs: Signs, ended: AbortSignal): Promise<void> {
    this.ready = false;
    this.#starting = true;
    try {
      this.ready = await becomesReady(this.session, signs, ended);
      if (!this.ready) await this.ended;
    } catch (error) {
      this.session.notify(`Whether the job is ready cannot be told: ${(error as Error).message}`);
    }
    this.#starting = false;
    this.session.jobs.wake();
  }

  /** A job that has left children behind stays with its session, which ends them when it closes. */
  async #forgetIfEmpty(): Promise<void> {
    const { session } = this;
    const left = await session.host.listProcesses(session.trees).catch(() => undefined);
    if (left?.length === 0) this.#owner.jobs.dependants.delete(session);
  }
}
