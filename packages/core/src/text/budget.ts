import { Collapser, type Piece } from "./collapser.js";
import { excerptOf, headExcerpt, tailExcerpt } from "./excerpt.js";

export interface BudgetOptions {
  /** Text that follows what was pushed, but may still change. */
  pending?: string;
  /** A smaller budget than the one that it was made with. */
  maxBytes?: number;
  /** The call that reads the rest, such as `read_output command_id=3`. */
  hint: string;
  /** The number that `hint`'s call gives the first line that was pushed. With it, the hint gets a `from_line`. */
  firstLine?: number;
}

export interface BudgetResult {
  text: string;
  truncated: boolean;
  /** The bytes of the whole text that `text` does not show. */
  droppedBytes: number;
}

/** The budget of a library call that names none. */
export const DEFAULT_OUTPUT_BYTES = 1_000_000;

/** The head's share of the room. The tail gets more, since errors and summaries come last. */
const HEAD_SHARE = 0.4;

/** Both ends of the collapsed text, each longer than the budget. */
class Ends {
  head: Piece[] = [];
  tail: Piece[] = [];
  /** Text is missing between the two. */
  apart = false;
  private headBytes = 0;
  private tailBytes = 0;
  private trimAt: number;
  private readonly maxBytes: number;

  constructor(maxBytes: number) {
    this.maxBytes = maxBytes;
    this.trimAt = 2 * maxBytes;
  }

  get bytes(): number {
    return this.headBytes + this.tailBytes;
  }

  add(pieces: readonly Piece[]): void {
    for (const piece of pieces) {
      if (!this.apart && this.headBytes <= this.maxBytes) {
        this.head.push(piece);
        this.headBytes += piece.bytes;
      } else {
        this.tail.push(piece);
        this.tailBytes += piece.bytes;
      }
    }
    if (this.tailBytes > this.trimAt) this.trim();
  }

  gap(): void {
    this.apart = true;
    this.tail = [];
    this.tailBytes = 0;
  }

  clone(): Ends {
    return Object.assign(new Ends(this.maxBytes), this, { head: this.head.slice(), tail: this.tail.slice() });
  }

  private trim(): void {
    let count = 0;
    for (const { bytes } of this.tail) {
      if (this.tailBytes - bytes <= this.maxBytes) break;
      this.tailBytes -= bytes;
      count++;
    }
    this.tail.splice(0, count);
    this.apart ||= count > 0;
    this.trimAt = this.tailBytes + this.maxBytes;
  }
}

/** Keeps what a result can show of a text of any size, in flat memory. */
export class Budget {
  private readonly maxBytes: number;
  private totalBytes = 0;
  /** All of the text, for as long as it fits. */
  private whole = "";
  private over: { collapser: Collapser; ends: Ends } | undefined;

  constructor(maxBytes: number) {
    this.maxBytes = maxBytes;
  }

  push(text: string): void {
    if (text === "") return;
    this.totalBytes += Buffer.byteLength(text);
    if (!this.over && this.totalBytes <= this.maxBytes) {
      this.whole += text;
      return;
    }
    const { collapser, ends } = this.overflow();
    ends.add(collapser.push(text));
  }

  /** Counts bytes that were never rendered. The head ends before them, and the tail starts after them. */
  skip(byteCount: number): void {
    if (byteCount <= 0) return;
    const { collapser, ends } = this.overflow();
    ends.add(collapser.end());
    ends.gap();
    this.over = { collapser: new Collapser(), ends };
    this.totalBytes += byteCount;
  }

  /** The text within the budget. More can be pushed afterwards. */
  result(options: BudgetOptions): BudgetResult {
    const { pending = "" } = options;
    const maxBytes = Math.min(options.maxBytes ?? Infinity, this.maxBytes);
    const totalBytes = this.totalBytes + Buffer.byteLength(pending);
    if (!this.over && totalBytes <= maxBytes) {
      return { text: this.whole + pending, truncated: false, droppedBytes: 0 };
    }
    const collapser = this.over?.collapser.clone() ?? new Collapser();
    const ends = this.over?.ends.clone() ?? new Ends(this.maxBytes);
    ends.add(collapser.push(this.whole + pending));
    ends.add(collapser.end());
    if (ends.apart || ends.bytes > maxBytes) return cut(ends, { ...options, maxBytes, totalBytes });
    const { text, shownBytes } = excerptOf(ends.head);
    return { text, truncated: true, droppedBytes: totalBytes - shownBytes };
  }

  private overflow(): { collapser: Collapser; ends: Ends } {
    if (!this.over) {
      this.over = { collapser: new Collapser(), ends: new Ends(this.maxBytes) };
      this.over.ends.add(this.over.collapser.push(this.whole));
      this.whole = "";
    }
    return this.over;
  }
}

type Marker = (droppedBytes: number, headLines: number) => string;

/** The line between head and tail, in ever shorter forms for tiny budgets. */
function markers({ hint, firstLine }: BudgetOptions): Marker[] {
  const from = (lines: number): string => (firstLine === undefined ? "" : ` from_line=${firstLine + lines}`);
  return [
    (bytes, lines) => `[... ${bytes} bytes left out; to read them: ${hint}${from(lines)} ...]\n`,
    (bytes) => `[... ${bytes} bytes left out ...]\n`,
    () => "[...]\n",
  ];
}

function cut(ends: Ends, options: BudgetOptions & { maxBytes: number; totalBytes: number }): BudgetResult {
  const { maxBytes, totalBytes } = options;
  // No count is above `totalBytes`. One more byte ends a head that stops inside a line.
  const sizeOf = (form: Marker): number => Buffer.byteLength(form(totalBytes, totalBytes)) + 1;
  const marker = markers(options).find((form) => sizeOf(form) < maxBytes);
  const room = marker ? maxBytes - sizeOf(marker) : maxBytes;
  const head = headExcerpt(ends.head, marker ? Math.floor(room * HEAD_SHARE) : 0);
  const tail = tailExcerpt(
    ends.apart ? ends.tail : [...ends.head, ...ends.tail],
    room - Buffer.byteLength(head.text),
  );
  const droppedBytes = totalBytes - head.shownBytes - tail.shownBytes;
  const lineEnd = head.text === "" || head.text.endsWith("\n") ? "" : "\n";
  const text = head.text + lineEnd + (marker?.(droppedBytes, head.lines) ?? "") + tail.text;
  return { text, truncated: true, droppedBytes };
}
