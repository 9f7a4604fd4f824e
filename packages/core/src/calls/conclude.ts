import type { Parts } from "../session/parts/index.js";
import type { Reader } from "../session/parts/readers.js";
import { knownSight, type Sight, statusOf } from "../session/parts/sight.js";
import type { Outcome, Result } from "../session/results.js";
import type { Command } from "../shell/command.js";
import type { Call } from "./call.js";
import { readStderr } from "./stderr.js";

export interface Conclusion {
  /** The command that the call was about. */
  command?: Command;
  /** The wait ran to the call's deadline. */
  expired?: boolean;
}

/** Makes a call's result. Only here is anything consumed, so a call that is cancelled consumes nothing. */
export async function conclude(call: Call, { command, expired = false }: Conclusion = {}): Promise<Result> {
  const { link, observer, recorder } = call.parts;
  const { seen } = observer;
  const looked = knownSight(link) ?? (seen?.waiting ? seen : await observer.look());
  // Read after the look, so that an exit is never reported without the last of its stderr.
  const over = command?.over === true;
  const stderr = command?.stderr && (await readStderr(call, command));
  call.signal?.throwIfAborted();

  const sight = (over || !stderr ? knownSight(link) : undefined) ?? looked;
  const outcome = outcomeOf(call.parts, expired && !over && !(call.own && sight.waiting));
  const maxBytes = outcome === "deadline_exceeded" ? call.options.deadlineOutputBytes : undefined;
  const output = call.takeOutput({ maxBytes, command: command ?? link.commands.latest });
  const screen = sight.showScreen ? recorder.screen.snapshot() : undefined;
  const { cwd, hostName } = link;
  const notices = [...takeNotices(call.parts, call.reader), ...call.notices];
  tell(call.parts, call.reader, sight);
  if (command) call.reader.unfinished = over ? undefined : command;
  if (screen) call.reader.lastScreen = screen;
  return {
    outcome,
    ...statusOf(sight),
    output: output.text,
    ...(output.truncated && { outputTruncated: true, droppedBytes: output.droppedBytes }),
    ...(stderr && { stderr: stderr.take() }),
    ...(screen && { screen: screen.screen }),
    ...(screen?.highlighted && { highlighted: screen.highlighted }),
    ...(over && { ...command?.exit, ...(cwd !== undefined && { cwd: command?.record.cwd ?? cwd }) }),
    ...(hostName !== undefined && { host: hostName }),
    ...(command?.listed && { commandId: command.record.id, durationMs: command.durationMs }),
    ...(command?.survivors.length && { survivors: command.survivors }),
    ...(notices.length > 0 && { notices }),
  };
}

function outcomeOf({ link }: Parts, expired: boolean): Outcome {
  // A command dies before its shell does, and that is no success.
  if (link.terminated) return "terminated";
  if (link.state === "ended") return "eof";
  return expired ? "deadline_exceeded" : "success";
}

function takeNotices({ recorder, readers }: Parts, reader: Reader): string[] {
  const problem = recorder.log.takeProblem();
  if (problem) readers.notify(problem);
  return readers.takeNotices(reader);
}

/** Remembers what this reader now believes is waiting for it. */
export function tell(parts: Parts, reader: Reader, sight: Sight): void {
  const { foreground, program } = sight;
  reader.toldWait = sight.waiting
    ? {
        command: parts.link.tracker.running,
        pid: foreground?.pid,
        program,
        question: questionOf(parts, sight),
      }
    : undefined;
}

/** The same while a person types the answer, and different once the program asks again. */
export function questionOf({ link, recorder }: Parts, { state, foreground, showScreen }: Sight): string {
  return [
    link.tracker.running?.record.id,
    foreground?.pid,
    state,
    showScreen ? "" : recorder.lineStart,
  ].join();
}

/** The result for a session that has ended, to a call that would have typed. */
export function concludeEnded(call: Call): Promise<Result> {
  const { link, options } = call.parts;
  const code = link.exit?.exitCode === undefined ? "" : ` with code ${link.exit.exitCode}`;
  const next =
    link.terminated || options.jobCommand !== undefined
      ? ""
      : " Call restart_session to go on from its cwd and exports, or create_session.";
  call.notices.push(`The session's program has ended${code}, so nothing was sent.${next}`);
  return conclude(call);
}
