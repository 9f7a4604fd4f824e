import { SCROLLBACK_LINES } from "./history.js";

const LF = 0x0a;
const CR = 0x0d;
const ESC = 0x1b;
const CSI_OPENER = 0x5b;
const SGR_FINAL = 0x6d;

/** Parameters of up to this many characters fit in a number, which is a much cheaper key than a string. */
const MAX_NUMERIC_KEY_LENGTH = 14;

/** Long lines fill the scrollback's share of memory with less than this, so no more of them need be kept. */
const ENOUGH_TAIL_BYTES = 640 * 1024;

/**
 * Where plain output can be cut so that `screenLines` line feeds follow, and a scrollback's worth more, or 0 if nowhere.
 * The cut is at a carriage return, after which the cursor's column no longer depends on what came before.
 */
export function findCut(plain: Buffer, screenLines: number): number {
  let index = plain.length;
  for (let found = 0; found < screenLines + SCROLLBACK_LINES; found++) {
    if (found >= screenLines && plain.length - index > ENOUGH_TAIL_BYTES) break;
    index = plain.lastIndexOf(LF, index - 1);
    if (index <= 0) return 0;
  }
  return Math.max(0, plain.lastIndexOf(CR, index));
}

/**
 * The colour sequences that leave a terminal as this plain output would: those since the last reset.
 * Each only assigns, so of several that are the same the last is enough.
 */
export function coloursOf(plain: Buffer): string {
  const seen = new Set<number | string>();
  const colours: string[] = [];
  for (let start = plain.lastIndexOf(ESC); start >= 0; start--) {
    if (plain[start] !== ESC || plain[start + 1] !== CSI_OPENER) continue;
    let last = start + 2;
    let number = 0;
    for (; (plain[last] as number) <= 0x3b; last++) number = number * 13 + (plain[last] as number) - 0x2f;
    if (plain[last] !== SGR_FINAL) continue;
    const key = last - start - 2 <= MAX_NUMERIC_KEY_LENGTH ? number : plain.toString("latin1", start, last);
    if (seen.has(key)) continue;
    seen.add(key);
    const sequence = plain.toString("latin1", start, last + 1);
    colours.push(sequence);
    if (/^.\[0*[;m]/.test(sequence)) break;
  }
  return colours.reverse().join("");
}
