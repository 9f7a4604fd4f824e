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
  let typed: Command | undefined;
  const command = (): Command | undefined => {
    if (!was.running && link.commands.latest !== was.latest) typed ??= link.commands.latest;
    return was.running ?? typed;
  };
  const answered = (): boolean => {
    const { level } = link.tracker;
    if (link.state === "opening") return link.login?.question !== undefined;
    if (command()?.over) return true;
    if (link.state !== "open") return !command()?.stopping;
    const { seen } = observer;
    if (level?.phase !== "prompt") return seen?.waiting === true && !command()?.stopping;
    return level.prompts !== was.prompts || seen?.shellWaits === true || seen?.waiting === true;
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
  return conclude(call, { command: link.tracker.level?.continuing ? undefined : command(), expired: !done });
}
