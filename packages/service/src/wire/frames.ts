const NEWLINE = 0x0a;

export interface FrameListener {
  frame(text: string): void;
  /** Told once for each line over the limit, which is then skipped. */
  oversized(): void;
}

/** Splits bytes into lines, holding at most `maxBytes` of an unfinished one. */
export class FrameReader {
  readonly #maxBytes: number;
  readonly #listener: FrameListener;
  #held: Buffer[] = [];
  #heldBytes = 0;
  #skipping = false;

  constructor(maxBytes: number, listener: FrameListener) {
    this.#maxBytes = maxBytes;
    this.#listener = listener;
  }

  push(chunk: Buffer): void {
    let start = 0;
    while (start < chunk.length) {
      const end = chunk.indexOf(NEWLINE, start);
      this.#hold(chunk.subarray(start, end < 0 ? chunk.length : end));
      if (end < 0) return;
      start = end + 1;
      this.#finishLine();
    }
  }

  #hold(part: Buffer): void {
    if (this.#skipping) return;
    this.#heldBytes += part.length;
    this.#held.push(part);
    if (this.#heldBytes <= this.#maxBytes) return;
    this.#held = [];
    this.#skipping = true;
    this.#listener.oversized();
  }

  #finishLine(): void {
    const parts = this.#held;
    this.#held = [];
    this.#heldBytes = 0;
    this.#skipping = false;
    const text = (parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts)).toString();
    if (/\S/.test(text)) this.#listener.frame(text);
  }
}

export function encodeFrame(message: object): string {
  return `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
}
