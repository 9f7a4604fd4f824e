import { setTimeout as sleep } from "node:timers/promises";
import { type Login, PtykeepError } from "@ptykeep/core/internal";
import { unlessAborted } from "./abort.js";

/** Doubles from the first to the last: quick after a blip, and gentle on a server that is starting. */
const FIRST_DELAY_MS = 250;
const LAST_DELAY_MS = 4000;

/** Tries again for `forMs` while the host is out of reach. A refused key or login is final. */
export async function withBackOff<T>(attempt: () => Promise<T>, login: Login, forMs: number): Promise<T> {
  const deadline = performance.now() + forMs;
  for (let delayMs = FIRST_DELAY_MS; ; delayMs = Math.min(2 * delayMs, LAST_DELAY_MS)) {
    try {
      return await attempt();
    } catch (error) {
      const unreachable = error instanceof PtykeepError && error.code === "disconnected";
      if (!unreachable || performance.now() + delayMs > deadline) throw error;
    }
    await unlessAborted(sleep(delayMs, undefined, { signal: login.signal }), login.signal);
  }
}
