import { isContinuation } from "./utf8.js";

/** The bytes end while they could still become a match. */
export const UNDECIDED = -1;
export const NO_MATCH = 0;

const BS = 0x08;
const LF = 0x0a;
const CR = 0x0d;
const ESC = 0x1b;
const SPACE = 0x20;
const BRACKET = 0x5b;
const FIRST_FINAL = 0x40;

/** The most that may stand between two bytes of an echo. More holds output back for longer. */
const MAX_NOISE_BYTES = 64;
/** An echo is at most this many times as long as its secret, plus one stretch of noise. */
const MAX_STRETCH = 16;
/** A shorter secret is not followed across a newline: the lines of `seq` would spell the PIN 1234. */
const MIN_BYTES_ACROSS_LINES = 7;

/** One way to read the bytes so far. `noise` is how many were passed since the last that matched. */
type Reading = [index: number, matched: number, noise: number];

/** The index after one thing that a line editor writes at a wrap: an escape, a control, or a space before one. */
function skipNoise(bytes: Buffer, from: number): number {
  const byte = bytes[from] as number;
  if (byte !== SPACE && byte !== ESC) return from + 1;
  const next = bytes[from + 1];
  if (next === undefined) return UNDECIDED;
  if (byte === SPACE) return next === CR || next === BS || next === ESC ? from + 1 : NO_MATCH;
  if (next !== BRACKET) return from + 2;
  for (let index = from + 2; index < bytes.length; index++) {
    if (index - from > MAX_NOISE_BYTES) return NO_MATCH;
    if ((bytes[index] as number) >= FIRST_FINAL) return index + 1;
  }
  return UNDECIDED;
}

/** The index after an echo of `secret` whose first byte is at `from`. With `last`, no more bytes will come. */
export function matchEcho(bytes: Buffer, from: number, secret: Buffer, last: boolean): number {
  // Nearly every start fails at its second byte.
  const second = bytes[from + 1] ?? 0;
  if (secret.length > 1 && second > SPACE && second !== secret[1]) return NO_MATCH;

  const limit = from + secret.length * MAX_STRETCH + MAX_NOISE_BYTES;
  const others: Reading[] = [[from + 1, 1, 0]];
  let tried: Set<number> | undefined;
  for (let reading = others.pop(); reading; reading = others.pop()) {
    let [index, matched, noise] = reading;
    for (; index <= limit; index++, matched++, noise = 0) {
      if (matched === secret.length) return index;
      if (index === bytes.length) {
        if (last) break;
        return UNDECIDED;
      }
      const byte = bytes[index] as number;
      if (byte <= SPACE && (byte !== LF || secret.length >= MIN_BYTES_ACROSS_LINES)) {
        const after = skipNoise(bytes, index);
        if (after === UNDECIDED && !last && byte !== secret[matched]) return UNDECIDED;
        if (after > 0 && noise + after - index <= MAX_NOISE_BYTES) {
          const key = (index - from) * secret.length + matched;
          tried ??= new Set();
          if (tried.has(key)) break;
          tried.add(key);
          // readline and zsh force a wrap by writing the next character, a return, and that character again.
          if (byte === CR && noise === 0) others.push([after, previousCharacter(secret, matched), 1]);
          others.push([after, matched, noise + after - index]);
        }
      }
      if (byte !== secret[matched]) break;
    }
  }
  return NO_MATCH;
}

function previousCharacter(secret: Buffer, end: number): number {
  let start = Math.max(0, end - 1);
  while (isContinuation(secret[start])) start--;
  return start;
}
