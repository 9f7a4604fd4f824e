import { incompleteLength } from "./utf8.js";

const NO_BYTES = Buffer.alloc(0);

/** Decodes output as it was written, escapes and all. Bytes that are not UTF-8 become U+FFFD. */
export class RawDecoder {
  private carried: Buffer = NO_BYTES;

  push(bytes: Uint8Array): string {
    const all =
      this.carried.length > 0
        ? Buffer.concat([this.carried, bytes])
        : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const end = all.length - incompleteLength(all, all.length);
    this.carried = end < all.length ? Buffer.from(all.subarray(end)) : NO_BYTES;
    return all.toString("utf8", 0, end);
  }

  clone(): RawDecoder {
    return Object.assign(new RawDecoder(), this);
  }

  end(): string {
    const text = this.carried.toString();
    this.carried = NO_BYTES;
    return text;
  }
}
