import { isCheapToCompile } from "./compile-cost.js";
import { searchInline, searchNow, TOO_SLOW } from "./inline.js";
import type { Found, LineMatch, Match, Search } from "./search.js";
import { searchApart } from "./searchers.js";
import { toRegExp } from "./translate.js";

export type { LineMatch, Match };

export interface FindOptions {
  signal?: AbortSignal;
}

/** A caller's regular expression. No search stalls the event loop; one that is given up rejects with `limit`. */
export interface Pattern {
  /** As the caller wrote it. */
  readonly source: string;
  find(text: string, options?: FindOptions): Promise<Match | undefined>;
  /** Tests each line of `text` by itself, in one batch. */
  findLines(text: string, options?: FindOptions): Promise<LineMatch[]>;
}

/** Without repeats, groups or back-references, a search costs at most the pattern's length at each place. */
const MAY_BACKTRACK = /[*+?{(]|\\[1-9k]/;
/** Up to this product of the two lengths, such a search needs no guard: it takes a few milliseconds at worst. */
const MAX_UNGUARDED_STEPS = 2_000_000;

export function compilePattern(source: string | RegExp): Pattern {
  const regex = toRegExp(source);
  const inline = isCheapToCompile(regex);
  const linear = !MAY_BACKTRACK.test(regex.source);

  async function run(search: Search, signal: AbortSignal | undefined): Promise<Found> {
    signal?.throwIfAborted();
    if (!inline) return searchApart(search, signal);
    if (linear && search.text.length * regex.source.length <= MAX_UNGUARDED_STEPS) return searchNow(search);
    const found = await searchInline(search);
    return found === TOO_SLOW ? searchApart(search, signal) : found;
  }

  return {
    source: typeof source === "string" ? source : source.source,
    find: (text, { signal } = {}) => run({ regex, text }, signal) as Promise<Match | undefined>,
    findLines: (text, { signal } = {}) => run({ regex, text, byLine: true }, signal) as Promise<LineMatch[]>,
  };
}
