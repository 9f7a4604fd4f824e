import type { WireResult } from "@ptykeep/service/client";
import type { Command } from "commander";
import { accepted, call, isRefusal, UNPRINTED } from "../io/daemon.js";
import { amount, type JsonFlag, jsonOption } from "../io/flags.js";
import { isStalled, print, printJson, warn } from "../io/print.js";
import { describeExit, describeWait, endLine, TIMED_OUT, tellNotices } from "../io/report.js";
import { onEndingSignal } from "../io/signals.js";
import { StoppableRun } from "./stoppable-run.js";

/** As timeout(1) and env(1) exit when the fault is their own. */
export const RUN_FAILED = 125;

interface RunFlags extends JsonFlag {
  session?: string;
  host?: string;
  timeout?: number;
}

function exitCode(result: WireResult, { session, timeout }: RunFlags): number {
  accepted(result);
  if (result.exit_reason === "timed_out") {
    warn(`The command timed out after ${timeout} s.`);
    return TIMED_OUT;
  }
  if (result.exit_code !== undefined) return result.exit_code;
  if (!result.waiting_for_input) {
    throw new Error(`The command gave no exit code (${describeExit(result) || result.outcome}).`);
  }
  const next =
    session === undefined
      ? "It was ended with its throwaway session. To answer it, use ptykeep start, and run with --session."
      : `Answer it with ptykeep write, keys, password or attach, and then: ptykeep wait ${session}`;
  warn(`${describeWait(result)} ${next}`);
  return TIMED_OUT;
}

async function runIn(id: string, command: string, flags: RunFlags): Promise<number> {
  const run = new StoppableRun({ session_id: id, command, timeout_s: flags.timeout });
  let lastText = "";
  let signalled: number | undefined;
  let stopWaiting = (): void => {};
  // Once we are told to stop, a reader that has stalled no longer holds us, and loses the rest.
  const stream = (text: string): Promise<void> =>
    new Promise((resolve, reject) => {
      lastText = text;
      stopWaiting = resolve;
      if (signalled === undefined || !isStalled()) print(text).then(resolve, reject);
      if (signalled !== undefined) resolve();
    });
  const release = onEndingSignal((code) => {
    // A second signal does not wait for the command to go.
    if (signalled !== undefined) process.exit(code);
    signalled = code;
    stopWaiting();
    run.stop();
  });
  const result = await run.finish(flags.json ? undefined : stream).finally(release);
  if (result && flags.json) await printJson(result);
  else if (result) tellAfter(result, lastText);
  return signalled ?? (result ? exitCode(result, flags) : RUN_FAILED);
}

function tellAfter(result: WireResult, lastText: string): void {
  if (result.exit_code === undefined || result.notices) endLine(lastText);
  tellNotices(result);
}

/** The daemon ends a throwaway session when our connection closes, so even SIGKILL leaves none behind. */
async function runInThrowaway(command: string, flags: RunFlags): Promise<number> {
  const { host, json } = flags;
  const place = host === undefined ? { cwd: "." } : { host };
  const opened = await call("create_session", place, { throwaway: true, noDeadline: true });
  if (opened.terminal_state !== "ready" || opened.session_id === undefined) {
    if (json) await printJson(opened);
    accepted(opened);
    const said = opened.output?.trim().split("\n").at(-1) ?? "";
    if (!opened.waiting_for_input) throw new Error(`The shell ended as it started. ${said}`);
    warn(
      `The session asks "${said}" before it can run anything. Use ptykeep start, answer it, and run with --session.`,
    );
    return TIMED_OUT;
  }
  try {
    return await runIn(opened.session_id, command, flags);
  } finally {
    // Waited for, so that the caller's next command meets none of its processes.
    const ended = await call("terminate", { session_id: opened.session_id, reader: UNPRINTED });
    if (!isRefusal(ended)) tellNotices({ survivors: ended.survivors });
  }
}

async function run(command: string, flags: RunFlags): Promise<void> {
  const { session, host } = flags;
  if (session !== undefined && host !== undefined) {
    throw new Error("A session stays on its own host. Give --session or --host, not both.");
  }
  process.exitCode = await (session === undefined
    ? runInThrowaway(command, flags)
    : runIn(session, command, flags));
  // Only a signal leaves text unwritten, which would keep us alive until it was read.
  if (isStalled()) process.exit();
}

export function addRun(root: Command): void {
  root
    .command("run")
    .summary("run a command, stream its output and exit with its code")
    .description(
      "Run a command and stream its output. Exits with its code, 124 when it timed out or waits for input, and 125 on a failure of ptykeep's.",
    )
    .argument("<command>", "shell text, as one argument")
    .option("--session <id>", "run in this session (default: a throwaway one)")
    .option("--host <host>", "run on this SSH alias or user@host:port")
    .option("--timeout <seconds>", "stop the command after this long", amount)
    .addOption(jsonOption())
    .action(run);
}
