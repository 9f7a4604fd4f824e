import { compilePattern, type Match, type Pattern } from "../patterns/pattern.js";
import { TextReader } from "../record/text-reader.js";
import { invalid } from "../session/checks.js";
import type { MatchOptions } from "../session/options.js";
import type { Parts } from "../session/parts/index.js";
import type { MatchResult } from "../session/results.js";
import { Call } from "./call.js";
import { conclude } from "./conclude.js";

/** The log is searched in steps of this size, with the event loop let in between. */
const STEP_BYTES = 512 * 1024;
/** Text that has been searched is searched again with what follows, up to this length. It bounds a match. */
const OVERLAP_LENGTH = 64 * 1024;

type Found = Match & { source: "visible" | "new_output" };

export async function waitForRegex(
  parts: Parts,
  source: string | RegExp,
  options: MatchOptions,
): Promise<MatchResult> {
  const { searchScope = "visible_or_new" } = options;
  if (searchScope !== "visible_or_new" && searchScope !== "new_only")
    throw invalid(`searchScope cannot be ${JSON.stringify(searchScope)}. Give visible_or_new or new_only.`);
  const pattern = compilePattern(source);
  const call = new Call(parts, options);
  const { link, pulse, recorder } = parts;
  const search = new Search(call, pattern, searchScope === "new_only");
  const latestAtStart = link.commands.latest;
  let command = link.tracker.running;
  const ended = (): boolean => {
    if (link.commands.latest !== latestAtStart) command ??= link.commands.latest;
    return command ? command.over : link.state === "ended" || link.state === "lost";
  };

  let found: Found | undefined;
  let expired = false;
  for (let last = false; !found && !last; ) {
    last = ended() || expired;
    const to = recorder.end;
    found = await search.upTo(to);
    call.keepUp();
    if (found || last) break;
    expired =
      !(await pulse.until(() => ended() || recorder.end > to, call)) || performance.now() >= call.deadline;
  }
  const about = command ?? (link.state === "ended" ? link.commands.latest : undefined);
  const result = await conclude(call, { command: about, expired: expired && !found });
  if (!found) return { ...result, matched: false };
  search.remember();
  const { match, groups, namedGroups } = found;
  return {
    ...result,
    matched: true,
    match,
    groups,
    ...(Object.keys(namedGroups).length > 0 && { namedGroups }),
    matchSource: found.source,
  };
}

export async function findInOutput(parts: Parts, pattern: Pattern): Promise<boolean> {
  const { link, pulse, recorder } = parts;
  const search = new Search(new Call(parts, { reader: "readiness" }), pattern, false);
  for (;;) {
    const [to, last] = [recorder.end, link.state === "ended"];
    if (await search.upTo(to)) return true;
    if (last) return false;
    await pulse.until(() => recorder.end > to || link.state === "ended");
  }
}

/** Searches what a reader has been shown, and then its unread output as that grows. */
class Search {
  readonly #call: Call;
  readonly #pattern: Pattern;
  readonly #reader: TextReader;
  /** Where unread output began. */
  readonly #cursor: number;
  readonly #newOnly: boolean;
  /** The text in hand starts this many characters after the offset `from`. */
  readonly #origin: { from: number; length: number };
  /** Characters that lie before the reader's last match, and are still to come from the log. */
  #toPass: number;
  #text = "";
  /** How much of the text in hand was shown before, once that is known. */
  #shownLength = Infinity;
  #matchEnd: number | undefined;

  constructor(call: Call, pattern: Pattern, newOnly: boolean) {
    const { recorder, link } = call.parts;
    const { cursor, lastMatch } = call.reader;
    const commandStart = link.commands.latest?.record.startOffset ?? 0;
    const resumes = !newOnly && lastMatch !== undefined && lastMatch.from >= commandStart;
    this.#call = call;
    this.#pattern = pattern;
    this.#cursor = cursor;
    this.#newOnly = newOnly;
    this.#origin = resumes ? { ...lastMatch } : { from: newOnly ? cursor : commandStart, length: 0 };
    this.#toPass = this.#origin.length;
    this.#reader = new TextReader(recorder, {
      from: this.#origin.from,
      mode: "matching",
      sink: { push: (text) => this.#add(text), skip: () => this.#add("\n") },
    });
  }

  async upTo(to: number): Promise<Found | undefined> {
    const reader = this.#reader;
    do {
      if (reader.offset >= this.#cursor)
        this.#shownLength = Math.min(this.#shownLength, this.#whole().length);
      const stop = reader.offset < this.#cursor ? Math.min(to, this.#cursor) : to;
      reader.advance(Math.min(stop, reader.offset + STEP_BYTES));
      const text = this.#whole();
      const match = text === "" ? undefined : await this.#pattern.find(text, { signal: this.#call.signal });
      if (match) {
        const end = match.index + match.match.length;
        this.#matchEnd = end;
        return { ...match, source: end <= this.#shownLength ? "visible" : "new_output" };
      }
      this.#trim();
      if (reader.offset < to) await new Promise(setImmediate);
    } while (reader.offset < to);
    return this.#onFullScreen(to);
  }

  /** The reader's next search starts after this match. */
  remember(): void {
    const { from, length } = this.#origin;
    const { reader, parts } = this.#call;
    if (this.#matchEnd === undefined) reader.lastMatch = { from: parts.recorder.end, length: 0 };
    else if (this.#matchEnd >= this.#whole().trimEnd().length)
      reader.lastMatch = { from: this.#reader.offset, length: 0 };
    else reader.lastMatch = { from, length: length + this.#matchEnd };
  }

  /** What a full-screen program draws is no text, so its screen is searched. */
  async #onFullScreen(to: number): Promise<Found | undefined> {
    const view = this.#call.parts.recorder.screen.view();
    const isNew = to > this.#cursor;
    if (!view.altScreen || (this.#newOnly && !isNew) || to <= this.#origin.from) return undefined;
    const match = await this.#pattern.find(view.lines.join("\n"), { signal: this.#call.signal });
    return match && { ...match, source: isNew ? "new_output" : "visible" };
  }

  #add(text: string): void {
    this.#text += text.slice(this.#toPass);
    this.#toPass = Math.max(0, this.#toPass - text.length);
  }

  #whole(): string {
    return this.#text + this.#reader.pending().slice(this.#toPass);
  }

  #trim(): void {
    const excess = this.#text.length - OVERLAP_LENGTH;
    if (excess <= 0) return;
    const cut = this.#text.indexOf("\n", excess) + 1 || excess;
    this.#text = this.#text.slice(cut);
    this.#origin.length += cut;
    this.#shownLength -= cut;
  }
}
