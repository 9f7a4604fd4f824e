import { setTimeout as delay } from "node:timers/promises";
import { createContext, runInThisContext, Script } from "node:vm";
import { type Found, SEARCH_SOURCE, type Search } from "./search.js";

/** The longest that one search holds the event loop. Less sends more honest searches to another process. */
const INLINE_LIMIT_MS = 5;
/** After a search has used all of that, the loop is left to others for this long. */
const REST_MS = 10;

export const TOO_SLOW = Symbol("too slow");

/** Searches with no limit, for a pattern that cannot backtrack. */
export const searchNow = runInThisContext(SEARCH_SOURCE) as (search: Search) => Found;

let sandbox: { script: Script; context: { run?: () => Found } } | undefined;
let resting: Promise<void> | undefined;

/** Searches on this thread, for a few milliseconds at most. */
export async function searchInline(search: Search): Promise<Found | typeof TOO_SLOW> {
  while (resting) await resting;
  sandbox ??= { script: new Script("run()"), context: createContext({}) };
  const { script, context } = sandbox;
  context.run = () => searchNow(search);
  try {
    return script.runInContext(context, { timeout: INLINE_LIMIT_MS }) as Found;
  } catch {
    // A stack overflow ends up here too, and the other process then reports it.
    resting = delay(REST_MS).then(() => {
      resting = undefined;
    });
    return TOO_SLOW;
  } finally {
    context.run = undefined;
  }
}
