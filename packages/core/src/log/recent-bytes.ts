/** Blocks start small, so that a quiet session stays small, and double up to the larger size. */
const MIN_BLOCK_BYTES = 4 * 1024;
const MAX_BLOCK_BYTES = 64 * 1024;

interface Block {
  start: number;
  buffer: Buffer;
}

/** The end of a log, in memory. A byte is never written twice, so readers can be given views. */
export class RecentBytes {
  end: number;
  private readonly blocks: Block[] = [];

  constructor(end: number) {
    this.end = end;
  }

  get start(): number {
    return this.blocks[0]?.start ?? this.end;
  }

  append(bytes: Uint8Array): void {
    for (let from = 0; from < bytes.length; ) {
      let block = this.blocks.at(-1);
      if (!block || this.end === block.start + block.buffer.length) {
        const size = Math.min(MAX_BLOCK_BYTES, Math.max(MIN_BLOCK_BYTES, 2 * (block?.buffer.length ?? 0)));
        block = { start: this.end, buffer: Buffer.allocUnsafeSlow(size) };
        this.blocks.push(block);
      }
      const used = this.end - block.start;
      const count = Math.min(bytes.length - from, block.buffer.length - used);
      block.buffer.set(count === bytes.length ? bytes : bytes.subarray(from, from + count), used);
      from += count;
      this.end += count;
    }
  }

  /** Bytes from an offset between `start` and `end`, as far as their block goes. */
  read(from: number, maxBytes: number): Buffer {
    const { start, buffer } = this.blocks.findLast((block) => block.start <= from) as Block;
    return buffer.subarray(from - start, Math.min(from + maxBytes, this.end) - start);
  }

  /** Frees the blocks that hold nothing from `offset` on. */
  dropBefore(offset: number): void {
    while (this.blocks.length > 0 && (this.blocks[1]?.start ?? this.end) <= offset) this.blocks.shift();
  }
}
