import { Call } from "../calls/call.js";
import { conclude, questionOf, takeNotices } from "../calls/conclude.js";
import { getContext, setContext } from "../calls/context.js";
import { type JobPlan, type JobRequest, planJob } from "../calls/job-terminal.js";
import { close, restart } from "../calls/lifecycle.js";
import { stream } from "../calls/live-output.js";
import { findInOutput, waitForRegex } from "../calls/match.js";
import { run } from "../calls/run.js";
import { sendControl, sendKeys, sendLine, sendPassword, sendSignal, sendText } from "../calls/send.js";
import { unreadBytes } from "../calls/skipped.js";
import { infoOf, isIdle, snapshotScreen, watchStatus } from "../calls/status.js";
import { interrupt } from "../calls/stop.js";
import { opened, readRaw, waitForOutput, waitForShellPrompt } from "../calls/waits.js";
import type { Host, ProcessTree } from "../host/host.js";
import type { OutputLog } from "../log/output-log.js";
import { readOutput } from "../log/read-output.js";
import { compilePattern, type Pattern } from "../patterns/pattern.js";
import type { Command } from "../shell/command.js";
import type { Session } from "./api.js";
import { checkAmounts, checkObject, checkSessionOptions, checkSides } from "./checks.js";
import type { CallOptions, SessionOptions } from "./options.js";
import { assemble, type Dependant, type Parts, type StartOptions } from "./parts/index.js";
import { statusOf } from "./parts/sight.js";
import type { CloseResult, Result, Status } from "./results.js";

const DEFAULT_SCROLLBACK_LINES = 200;

export type LiveEvent = "output" | "state" | "resize" | "ended";

/** A session as ptykeep's own packages see it. */
export interface LiveSession extends Session {
  readonly log: OutputLog;
  readonly host: Host;
  /** What it has started, to store for a sweep after a crash. */
  readonly trees: readonly ProcessTree[];
  /** Resolves when it is ready or asks something. If this rejects, the session has ended. */
  opened(options?: CallOptions): Promise<Result>;
  unreadBytes(reader: string): number;
  /** Where in the log that output is. */
  unreadRanges(reader: string): { from: number; to: number }[];
  takeNotices(reader: string): string[];
  notify(sentence: string): void;
  setPromptRegex(source: string | undefined): void;
  /** Unread output with its prompts and escapes. Waits for a first byte. */
  readRaw(options: CallOptions): Promise<Result>;
  /** At its prompt, with no other process. */
  isIdle(): Promise<boolean>;
  /** Removes an ended shell's temporary files. Unlike `close`, it leaves what the shell started running. */
  removeFiles(): Promise<void>;
  /** The present screen as escape sequences, and the offset in the log that it stands for. */
  paint(): { data: string; offset: number };
  /** A person's keys. */
  type(data: Uint8Array): void;
  /** Events carry nothing: read the log from an offset of your own. */
  subscribe(listener: (event: LiveEvent) => void): () => void;
  watchStatus(listener: (status: Status) => void): () => void;
  readonly jobs: JobSupport;
}

/** What `@ptykeep/jobs` needs of a session, and of a job's own terminal. */
export interface JobSupport {
  plan(request: JobRequest): Promise<JobPlan>;
  /** Closing the session closes these too. */
  readonly dependants: Set<Dependant>;
  /** Resolves to the terminal's own program, as soon as it runs. */
  program(): Promise<Command>;
  /** Waits for a condition that changes with the session's events, and gives a result about that program. */
  waitUntil(condition: (status: { asks: boolean }) => boolean, options: CallOptions): Promise<Result>;
  /** Searches all of its output as it comes, and consumes nothing. False if it ends with no match. */
  findInOutput(pattern: Pattern): Promise<boolean>;
  /** Has those conditions tried again. */
  wake(): void;
}

/** Opens a terminal in this process. Resolves when it is ready, or asks something. */
export async function openSession(options: SessionOptions = {}): Promise<Session> {
  const session = startSession(options);
  try {
    // As a reader of its own, so that the caller's first wait still gets what a program printed at its start.
    await session.opened({ reader: "openSession", maxOutputBytes: 0 });
    // A shell's greeting is no command's output, and `run` need not say that it skips it.
    if (session.info.shell) await session.readRaw({ deadlineMs: 0, maxOutputBytes: 0 });
  } catch (error) {
    await session.close();
    throw error;
  }
  return session;
}

export function startSession(options: StartOptions): LiveSession {
  checkObject("options", options);
  // A job's options are made from a live shell, whose variables may have any name.
  checkSessionOptions(options.jobCommand === undefined ? options : {});
  const promptPattern =
    options.shellPromptRegex === undefined ? undefined : compilePattern(options.shellPromptRegex);
  const parts = assemble(options);
  parts.observer.promptPattern = promptPattern;
  parts.link.open();
  return facade(parts);
}

/** Calls are async, so that a bad argument rejects and never throws. */
function facade(parts: Parts): LiveSession {
  const { link, recorder, readers, observer, pulse, input } = parts;
  let closing: Promise<CloseResult> | undefined;
  const session: LiveSession = {
    log: recorder.log,
    host: parts.host,
    jobs: jobSupport(parts),
    get info() {
      return infoOf(parts);
    },
    get commands() {
      return recorder.log.commands;
    },
    get trees() {
      return link.trees;
    },
    status: async () => statusOf(await observer.look()),
    opened: async (options = {}) => opened(parts, options),
    run: async (command, options = {}) => run(parts, command, options),
    interrupt: async (options = {}) => interrupt(parts, options),

    sendLine: async (line, options = {}) => sendLine(parts, line, options),
    sendText: async (text, options = {}) => sendText(parts, text, options),
    sendControl: async (key, options = {}) => sendControl(parts, key, options),
    sendKeys: async (keys, options = {}) => sendKeys(parts, keys, options),
    sendSignal: async (signal, options = {}) => sendSignal(parts, signal, options),
    sendPassword: async (password, options = {}) => sendPassword(parts, password, options),
    type: (data) => {
      readers.notifyOnce("A person typed in this session.");
      input.write(data);
    },

    waitForOutput: async (options = {}) => waitForOutput(parts, options),
    waitForRegex: async (pattern, options = {}) => waitForRegex(parts, pattern, options),
    waitForShellPrompt: async (options = {}) => waitForShellPrompt(parts, options),
    readRaw: async (options) => readRaw(parts, options),

    snapshotScreen: (options = {}) => snapshotScreen(parts, options),
    snapshotScrollback: async (options = {}) => {
      checkAmounts(options, ["lines"]);
      return recorder.screen.scrollback(options.lines ?? DEFAULT_SCROLLBACK_LINES);
    },
    clearScrollback: async () => recorder.screen.clearScrollback(),
    readOutput: async (options = {}) => readOutput(recorder.log, options),
    stream: (options = {}) => stream(parts, options),
    paint: () => ({ data: recorder.screen.serialize(), offset: recorder.end }),
    unreadBytes: (reader) => unreadBytes(parts, readers.get(reader)),
    unreadRanges: (reader) => recorder.hidden.visible(readers.get(reader).cursor, recorder.end),
    takeNotices: (reader) => takeNotices(parts, readers.get(reader)),
    notify: (sentence) => readers.notify(sentence),
    subscribe: (listener) =>
      pulse.subscribe((event) => event !== "input" && event !== "sight" && listener(event)),
    watchStatus: (listener) => watchStatus(parts, listener),
    isIdle: () => isIdle(parts),

    getContext: (options = {}) => getContext(parts, options),
    setContext: (changes, options = {}) => setContext(parts, changes, options),
    setPromptRegex: (source) => {
      observer.promptPattern = source === undefined ? undefined : compilePattern(source);
    },
    resize: ({ rows, cols }) => {
      checkSides({ rows: rows ?? Number.NaN, cols: cols ?? Number.NaN }, parts.options.maxSide);
      recorder.resize({ rows, cols });
      link.terminal?.resize({ rows, cols });
      pulse.fire("resize");
    },

    removeFiles: async () => link.shell?.folder.remove(),
    restart: (options = {}) => restart(parts, options),
    close: async (options = {}) => {
      checkAmounts(options, ["graceMs"]);
      closing ??= close(parts, options);
      return closing;
    },
    [Symbol.asyncDispose]: async () => void (await session.close()),
  };
  return session;
}

function jobSupport(parts: Parts): JobSupport {
  const { link, pulse, observer, dependants } = parts;
  return {
    dependants,
    plan: (request) => planJob(parts, request),
    program: async () => {
      await link.opening;
      if (link.failure) throw link.failure;
      return link.tracker.program as Command;
    },
    waitUntil: async (condition, options) => {
      const call = new Call(parts, options);
      const told = call.reader.toldWait?.question;
      const asks = (): boolean =>
        observer.seen?.waiting === true && questionOf(parts, observer.seen) !== told;
      const done = await call.until(() => condition({ asks: asks() }));
      return conclude(call, { command: link.tracker.program, expired: !done });
    },
    findInOutput: (pattern) => findInOutput(parts, pattern),
    wake: () => pulse.fire("sight"),
  };
}
