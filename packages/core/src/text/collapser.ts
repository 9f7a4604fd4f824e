/** A longer line is never compared with its neighbour, so that no more than this is held back. */
const MAX_LINE_LENGTH = 8192;
/** A flood of one line is compared in blocks of about this many characters. */
const BLOCK_LENGTH = 2048;

/** A part of the collapsed text. */
export interface Piece {
  text: string;
  bytes: number;
  /** Set on a note that stands for repeated lines. */
  replaces?: { bytes: number; lines: number };
}

export function plainPiece(text: string): Piece {
  return { text, bytes: Buffer.byteLength(text) };
}

/** Replaces the repeats in each run of identical lines with a note, where the note is shorter. */
export class Collapser {
  private previous = "";
  private repeats = 0;
  private partial = "";
  /** The present line is too long to compare, and passes straight through. */
  private passing = false;
  private plain = "";
  private pieces: Piece[] = [];

  push(more: string): Piece[] {
    const text = this.partial + more;
    /** Text from here to `start` is to be passed on as it is. */
    let unsent = 0;
    let start = 0;
    let previousLength = this.previous.length;
    for (let end = text.indexOf("\n") + 1; end > 0; end = text.indexOf("\n", start) + 1) {
      const length = end - start;
      if (length === previousLength && !this.passing && this.isRepeat(text, start, length)) {
        this.plain += text.slice(unsent, start);
        this.previous = text.slice(start, end);
        end = skipRepeats(text, end, this.previous);
        this.repeats += (end - start) / length;
        unsent = end;
      } else {
        if (this.repeats > 0) this.endRun();
        previousLength = this.passing || length > MAX_LINE_LENGTH ? 0 : length;
        this.passing = false;
      }
      start = end;
    }
    if (start > 0) this.previous = text.slice(start - previousLength, start);
    if (this.passing || text.length - start > MAX_LINE_LENGTH) {
      this.endRun();
      this.passing = true;
      start = text.length;
    }
    this.plain += text.slice(unsent, start);
    this.partial = text.slice(start);
    return this.take();
  }

  end(): Piece[] {
    this.endRun();
    this.plain += this.partial;
    this.partial = "";
    return this.take();
  }

  clone(): Collapser {
    return Object.assign(new Collapser(), this, { pieces: [] });
  }

  private isRepeat(text: string, start: number, length: number): boolean {
    if (start === 0) return text.startsWith(this.previous);
    // Neighbouring lines most often differ at one end or the other, as counters and timestamps do.
    for (let low = start, high = start + length - 2; low <= high; low++, high--) {
      if (text.charCodeAt(high) !== text.charCodeAt(high - length)) return false;
      if (text.charCodeAt(low) !== text.charCodeAt(low - length)) return false;
    }
    return true;
  }

  private endRun(): void {
    const lines = this.repeats;
    if (lines === 0) return;
    this.repeats = 0;
    const text = `[... the line above repeats ${lines} more ${lines === 1 ? "time" : "times"} ...]\n`;
    const bytes = Buffer.byteLength(this.previous) * lines;
    if (bytes <= text.length) {
      this.plain += this.previous.repeat(lines);
      return;
    }
    this.endPlain();
    this.pieces.push({ text, bytes: text.length, replaces: { bytes, lines } });
  }

  private endPlain(): void {
    if (this.plain !== "") this.pieces.push(plainPiece(this.plain));
    this.plain = "";
  }

  private take(): Piece[] {
    this.endPlain();
    const pieces = this.pieces.splice(0);
    if (this.repeats === 0 && pieces.length < 2) return pieces;
    // A short slice beside a run would keep alive all of the text that it was cut from.
    return pieces.map((piece) => ({ ...piece, text: Buffer.from(piece.text).toString() }));
  }
}

/** The index after all the copies of `line` that follow `from`. */
function skipRepeats(text: string, from: number, line: string): number {
  let end = from;
  let block = line;
  while (text.slice(end, end + block.length) === block) {
    end += block.length;
    if (block.length < BLOCK_LENGTH) block += block;
  }
  while (text.startsWith(line, end)) end += line.length;
  return end;
}
