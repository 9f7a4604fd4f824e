/** Blocks start small, so that a quiet session stays small, and double up to the larger size. */
const MIN_BLOCK_BYTES = 4 * 1024;
const MAX_BLOCK_BYTES = 64 * 1024;

/** A little over what a flood frees at each write to disk. Fresh blocks would cost it a full collection every few MB. */
const MAX_SPARE_BLOCKS = 16;

/** Full-sized blocks that no one has a view of, for any log to fill again. */
const spareBlocks: Buffer[] = [];

interface Block {
  start: number;
  buffer: Buffer;
  /** A reader may still have a view of it, so it is never filled again. */
  viewed: boolean;
}

/** The end of a log, in memory. */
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
        const spare = size === MAX_BLOCK_BYTES ? spareBlocks.pop() : undefined;
        block = { start: this.end, buffer: spare ?? Buffer.allocUnsafeSlow(size), viewed: false };
        this.blocks.push(block);
      }
      const used = this.end - block.start;
      const count = Math.min(bytes.length - from, block.buffer.length - used);
      block.buffer.set(count === bytes.length ? bytes : bytes.subarray(from, from + count), used);
      from += count;
      this.end += count;
    }
  }

  /** Bytes from an offset between `start` and `end`, as far as their block goes. They never change. */
  read(from: number, maxBytes: number): Buffer {
    this.blockAt(from).viewed = true;
    return this.peek(from, maxBytes);
  }

  /** As `read`, but good only until their block is dropped. */
  peek(from: number, maxBytes: number): Buffer {
    const { start, buffer } = this.blockAt(from);
    return buffer.subarray(from - start, Math.min(from + maxBytes, this.end) - start);
  }

  /** Frees the blocks that hold nothing from `offset` on. */
  dropBefore(offset: number): void {
    while (this.blocks.length > 0 && (this.blocks[1]?.start ?? this.end) <= offset) {
      const { buffer, viewed } = this.blocks.shift() as Block;
      if (!viewed && buffer.length === MAX_BLOCK_BYTES && spareBlocks.length < MAX_SPARE_BLOCKS)
        spareBlocks.push(buffer);
    }
  }

  private blockAt(offset: number): Block {
    return this.blocks.findLast((block) => block.start <= offset) as Block;
  }
}
