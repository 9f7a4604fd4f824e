import type { Pattern } from "../patterns/pattern.js";
import { countNewlines, headOf, tailOf } from "../text/utf8.js";
import type { TextChunk } from "./text-index.js";

/** A longer line is shown only around its match, so that one minified file cannot fill a page. */
const MAX_LINE_BYTES = 1000;
/** A line is searched whole up to this many characters, and in parts of this size beyond. */
const MAX_SEARCHED_LENGTH = 24 * 1024 * 1024;
/** A page ends after this long even if it is not full, so that a call returns before its client gives up. */
const MAX_SEARCH_MS = 20_000;
const ELLIPSIS = "[...]";
const SEPARATOR = "--\n";

export interface SearchOptions {
  pattern: Pattern;
  contextLines: number;
  maxBytes: number;
  /** As in `PageToken`. */
  context: number;
}

export interface Page {
  output: string;
  /** Where the next page starts, if there is more. */
  next?: { position: number; context: number };
}

interface Line {
  number: number;
  text: string;
  /** The byte position after it. */
  end: number;
  /** Where its match starts. Absent on a line of context. */
  index?: number | undefined;
}

/** Joins and cuts chunks so that each ends with a line. */
async function* wholeLines(chunks: AsyncIterable<TextChunk>): AsyncGenerator<TextChunk> {
  let held: TextChunk | undefined;
  for await (const chunk of chunks) {
    held ??= { ...chunk, text: "" };
    const cut = held.text.length > MAX_SEARCHED_LENGTH ? chunk.text.length : chunk.text.lastIndexOf("\n") + 1;
    const head = chunk.text.slice(0, cut);
    if (cut > 0) {
      yield { ...held, text: held.text + head };
      const position = chunk.position + Buffer.byteLength(head);
      held = { text: "", position, lines: chunk.lines + countNewlines(head) };
    }
    held.text += chunk.text.slice(cut);
  }
  if (held?.text) yield held;
}

function around(text: string, index: number, maxBytes: number): string {
  if (text.length <= maxBytes && Buffer.byteLength(text) <= maxBytes) return text;
  const room = maxBytes - 2 * ELLIPSIS.length;
  // Outside Unicode mode a match can start at the second half of a surrogate pair.
  const at = (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
  if (room <= 0) return headOf(text.slice(at), maxBytes);
  const before = tailOf(text.slice(0, at), Math.floor(room / 4));
  const after = headOf(text.slice(at), room - Buffer.byteLength(before));
  return (
    (before.length < at ? ELLIPSIS : "") + before + after + (at + after.length < text.length ? ELLIPSIS : "")
  );
}

/** Gathers lines as grep prints them: `7:match`, `8-context`, and `--` between groups. */
class Listing {
  output = "";
  /** The byte position after the last line that was shown. */
  position: number;
  /** The lines of context that the last match still has a right to. */
  private owed: number;
  private lastNumber: number | undefined;
  private before: Line[] = [];
  private room: number;
  private readonly options: SearchOptions;

  constructor(start: TextChunk, options: SearchOptions) {
    this.options = options;
    this.position = start.position;
    this.room = options.maxBytes;
    this.owed = Math.max(0, options.context - 1);
    this.lastNumber = options.context > 0 ? start.lines : undefined;
  }

  get context(): number {
    return this.lastNumber === undefined ? 0 : this.owed + 1;
  }

  /** False when the page is full. */
  add(line: Line): boolean {
    const { contextLines } = this.options;
    if (line.index !== undefined) {
      if (![...this.before.splice(0), line].every((shown) => this.show(shown))) return false;
      this.owed = contextLines;
    } else if (this.owed > 0) {
      if (!this.show(line)) return false;
      this.owed--;
    } else if (contextLines > 0) {
      if (this.before.push({ ...line, text: around(line.text, 0, MAX_LINE_BYTES) }) > contextLines) {
        this.before.shift();
      }
    }
    return true;
  }

  private show({ number, text, end, index }: Line): boolean {
    const apart = this.options.contextLines > 0 && number > (this.lastNumber ?? Infinity) + 1;
    const prefix = `${apart ? SEPARATOR : ""}${number}${index === undefined ? "-" : ":"}`;
    // The first line of a page is cut to fit, so that paging always moves on.
    const maxBytes =
      this.output === "" ? Math.min(MAX_LINE_BYTES, this.room - prefix.length - 1) : MAX_LINE_BYTES;
    const entry = `${prefix}${around(text, index ?? 0, maxBytes)}\n`;
    const bytes = Buffer.byteLength(entry);
    if (bytes > this.room) return false;
    this.output += entry;
    this.room -= bytes;
    this.position = end;
    this.lastNumber = number;
    return true;
  }
}

/** The lines of a batch that may be shown: those near a match, and those at either end. */
async function linesOfInterest(batch: TextChunk, options: SearchOptions): Promise<Line[]> {
  const { text } = batch;
  const { pattern, contextLines } = options;
  const matches = await pattern.findLines(text);
  const lastLine = contextLines > 0 ? countNewlines(text) : 0;
  const lines: Line[] = [];
  let [next, counted, position, until] = [0, 0, batch.position, contextLines - 1];
  for (let start = 0, line = 0; start < text.length && (contextLines > 0 || next < matches.length); line++) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    const match = matches[next];
    if (line <= until || line >= (match?.line ?? lastLine) - contextLines) {
      position += Buffer.byteLength(text.slice(counted, end));
      counted = end;
      const index = match?.line === line ? match.index : undefined;
      const content = text.slice(start, text[end - 1] === "\n" ? end - 1 : end);
      lines.push({ number: batch.lines + line + 1, text: content, end: position, index });
      if (index !== undefined) [next, until] = [next + 1, line + contextLines];
    }
    start = end;
  }
  return lines;
}

/** One page of the lines that match, with their numbers. */
export async function searchPage(chunks: AsyncIterable<TextChunk>, options: SearchOptions): Promise<Page> {
  const deadline = performance.now() + MAX_SEARCH_MS;
  let listing: Listing | undefined;
  for await (const batch of wholeLines(chunks)) {
    listing ??= new Listing(batch, options);
    if (performance.now() > deadline && batch.position > listing.position) {
      return { output: listing.output, next: { position: batch.position, context: listing.context } };
    }
    for (const line of await linesOfInterest(batch, options)) {
      if (listing.add(line)) continue;
      return { output: listing.output, next: { position: listing.position, context: listing.context } };
    }
  }
  return { output: listing?.output ?? "" };
}
