import type { Size } from "@ptykeep/core";
import { QueryFilter, RawDecoder, TextRenderer } from "@ptykeep/core/internal";

/**
 * Turns log bytes into what a viewer gets. It takes only bytes that it can give up whole, and leaves the
 * rest in the log, so that a viewer can resume from any event's offset with nothing lost or told twice.
 */
export interface Format {
  /** How many of these bytes to take while more may follow. */
  usable(bytes: Buffer): number;
  /** With `last`, also gives what it would rather have held. */
  convert(bytes: Buffer, last: boolean): string;
}

function wholeCharacters(bytes: Buffer): number {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const byte = bytes[bytes.length - back] as number;
    if (byte < 0x80) break;
    if (byte < 0xc0) continue;
    const length = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2;
    return back < length ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

export function rawFormat(): Format {
  const queries = new QueryFilter();
  const decoder = new RawDecoder();
  return {
    usable: wholeCharacters,
    convert: (bytes, last) => decoder.push(queries.push(bytes)) + (last ? decoder.end() : ""),
  };
}

/** Whole lines only, since a line may be redrawn until it ends, and a stream cannot take anything back. */
export function textFormat(size: Size): Format {
  const renderer = new TextRenderer(size);
  return {
    usable: (bytes) => bytes.lastIndexOf(0x0a) + 1,
    convert: (bytes, last) => renderer.push(bytes) + (last ? renderer.end() : renderer.settleLines()),
  };
}
