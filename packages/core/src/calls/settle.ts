import type { SendOptions } from "../session/options.js";
import type { Result } from "../session/results.js";
import type { Command } from "../shell/command.js";
import type { Call } from "./call.js";
import { conclude } from "./conclude.js";

export const DEFAULT_QUIET_MS = 1000;

/** How things stood before a send, so that what it brought about can be told. */
export interface Before {
  running: Command | undefined;
  latest: Command | undefined;
  prompts: number | undefined;
  loggingIn: boolean;
}

export function before({ parts: { link } }: Call): Before {
  const { running, level } = link.tracker;
  // The first line of a typed command may have been taken for its start.
  const latest = level?.continuing && level.command ? undefined : link.commands.latest;
  return { running, latest, prompts: level?.prompts, loggingIn: link.state === "opening" };
}

/** Waits until the command ends, the program waits for input again, or there is silence. */
export async function settle(
  call: Call,
  was: Before,
  { quietMs = DEFAULT_QUIET_MS }: SendOptions,
): Promise<Result> {
  const { link, observer } = call.parts;
  const command = (): Command | undefined => {
    const { latest } = link.commands;
    return was.running ?? (latest === was.latest ? undefined : latest);
  };
  const answered = (): boolean => {
    const { level } = link.tracker;
    const { seen } = observer;
    if (link.state === "opening") return link.login?.question !== undefined;
    if (command()?.stopping) return false;
    if (link.state !== "open" || seen?.waiting) return true;
    if (level?.phase === "prompt" && seen?.shellWaits) return true;
    if (level?.typedAhead && !was.running) return false;
    return command()?.over === true || (level?.phase === "prompt" && level.prompts !== was.prompts);
  };
  // A login is silent while it works, and what follows it is worth the wait.
  const mayRest = (): boolean =>
    !was.loggingIn || (link.state === "open" && link.tracker.level?.phase !== "starting");

  let done = false;
  do {
    const silence = mayRest() ? quietMs - observer.quietMs : DEFAULT_QUIET_MS;
    done = (await call.until(answered, call.atMost(silence))) || (mayRest() && observer.quietMs >= quietMs);
  } while (!done && performance.now() < call.deadline);
  if (was.loggingIn && link.failure) throw link.failure;
  const result = await conclude(call, {
    command: link.tracker.level?.continuing ? undefined : command(),
    expired: !done,
  });
  return link.state === "ended" ? { ...link.exit, ...result } : result;
}
