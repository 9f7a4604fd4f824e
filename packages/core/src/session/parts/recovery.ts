import type { Input } from "./input.js";
import type { Link } from "./link.js";
import { ENDING, type Sight } from "./sight.js";

/**
 * A command that removes the prompt's hook, and is then interrupted or was typed, ends with no mark.
 * When its shell is seen back at a prompt, this types the hook by hand, and gives the sight that then holds.
 */
export function recoverLostEnd(
  { link, input }: { link: Link; input: Input },
  sight: Sight,
): Sight | undefined {
  const { tracker } = link;
  const { level, running } = tracker;
  const { foreground, state, waiting } = sight;
  if (!level || !running || running.recovered || !waiting || tracker.handshake) return undefined;
  if (!level.relayed && foreground?.pid !== level.pid) return undefined;
  const interrupted = running.stop !== undefined || running.signalsSent.has("SIGINT");
  const atPrompt = running.showedPrompt
    ? state === "ready" || foreground?.canonical === false
    : state === "ready" && interrupted && !level.relayed;
  if (!atPrompt) return undefined;
  running.recovered = true;
  input.writeOwn(` ${level.dialect.recovery}\n`);
  return ENDING;
}
