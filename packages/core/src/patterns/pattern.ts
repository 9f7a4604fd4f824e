import { searchInline, searchNow, TOO_SLOW } from "./inline.js";
import type { Found, LineMatch, Match, Search } from "./search.js";
import { toRegExp } from "./translate.js";
import { searchInWorker } from "./workers.js";

export type { LineMatch, Match };

export interface FindOptions {
  signal?: AbortSignal;
}

/** A caller's regular expression. No search stalls the event loop; one that is given up rejects with `limit`. */
export interface Pattern {
  /** As the caller wrote it. */
  readonly source: string;
  find(text: string, options?: FindOptions): Promise<Match | undefined>;
  /** Tests each line of `text` by itself, in one batch. Gives the first `maxLines` that match. */
  findLines(text: string, options?: FindOptions & { maxLines?: number }): Promise<LineMatch[]>;
}

/** Without repeats, groups or back-references, a search costs at most the pattern's length at each place. */
const MAY_BACKTRACK = /[*+?{(]|\\[1-9k]/;
/** Up to this product of the two lengths, such a search needs no guard: it takes a few milliseconds at worst. */
const MAX_UNGUARDED_STEPS = 2_000_000;
/** A pattern that was too slow this many times in a row goes straight to a worker. Once may be a busy machine. */
const MAX_STRIKES = 2;

export function compilePattern(source: string | RegExp): Pattern {
  const regex = toRegExp(source);
  const linear = !MAY_BACKTRACK.test(regex.source);
  let strikes = 0;

  async function run(search: Search, signal: AbortSignal | undefined): Promise<Found> {
    signal?.throwIfAborted();
    if (linear && search.text.length * regex.source.length <= MAX_UNGUARDED_STEPS) return searchNow(search);
    if (strikes < MAX_STRIKES) {
      const found = await searchInline(search);
      strikes = found === TOO_SLOW ? strikes + 1 : 0;
      if (found !== TOO_SLOW) return found;
    }
    return searchInWorker(search, signal);
  }

  return {
    source: typeof source === "string" ? source : source.source,
    find: (text, { signal } = {}) => run({ regex, text }, signal) as Promise<Match | undefined>,
    findLines: (text, { signal, maxLines = Infinity } = {}) =>
      run({ regex, text, maxLines }, signal) as Promise<LineMatch[]>,
  };
}
