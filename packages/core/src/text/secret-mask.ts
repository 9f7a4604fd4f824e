const REDACTED = Buffer.from("[redacted]");
const NO_BYTES = Buffer.alloc(0);

const ESC = 0x1b;
const CR = 0x0d;
const SPACE = 0x20;
const BRACKET = 0x5b;

/** The most that may stand between two bytes of an echo. More holds output back for longer. */
const MAX_NOISE_BYTES = 64;

/** The bytes end while they could still become a match. */
const UNDECIDED = -1;
const NO_MATCH = 0;

/** The secret as typed, and as a tty echoes it: newlines as CRLF, and control characters as `^X`. */
function echoesOf(secret: string): string[] {
  const caret = (control: string): string => `^${String.fromCharCode(control.charCodeAt(0) ^ 0x40)}`;
  const crlf = (text: string): string => text.replace(/\r\n?|\n/g, "\r\n");
  return [
    secret,
    crlf(secret),
    crlf(secret.replace(/[\0-\x08\v\f\x0e-\x1f\x7f]/g, caret)),
    secret.replace(/[\0-\x1f\x7f]/g, caret),
  ];
}

/** The index after one thing that a line editor writes at a wrap: an escape, a control, or ` \r`. */
function skipNoise(bytes: Buffer, from: number): number {
  const byte = bytes[from] as number;
  if (byte > SPACE) return NO_MATCH;
  if (byte !== SPACE && byte !== ESC) return from + 1;
  const next = bytes[from + 1];
  if (next === undefined) return UNDECIDED;
  if (byte === SPACE) return next === CR || next === 0x08 || next === ESC ? from + 1 : NO_MATCH;
  if (next !== BRACKET) return from + 2;
  for (let index = from + 2; index < bytes.length; index++) {
    if (index - from > MAX_NOISE_BYTES) return NO_MATCH;
    if ((bytes[index] as number) >= 0x40) return index + 1;
  }
  return UNDECIDED;
}

/** The index after an echo of `secret` that starts at `from`. */
function matchAt(bytes: Buffer, from: number, secret: Buffer): number {
  /** How much of the secret each reading of the bytes has matched, by the index that it has reached. */
  const readings = new Map<number, Map<number, number>>([[from + 1, new Map([[1, 0]])]]);
  const reach = (index: number, matched: number, noise: number): void => {
    const known = readings.get(index) ?? new Map<number, number>();
    readings.set(index, known.set(matched, Math.min(noise, known.get(matched) ?? noise)));
  };
  let undecided = false;
  for (let index = from + 1; readings.size > 0; index++) {
    for (const [matched, noise] of readings.get(index) ?? []) {
      if (matched === secret.length) return index;
      if (index === bytes.length) {
        undecided = true;
        continue;
      }
      if (bytes[index] === secret[matched]) reach(index + 1, matched + 1, 0);
      const after = skipNoise(bytes, index);
      if (after === UNDECIDED) undecided = true;
      if (after <= 0 || noise + after - index > MAX_NOISE_BYTES) continue;
      reach(after, matched, noise + after - index);
      // readline and zsh force a wrap by writing the next character, a return, and that character again.
      if (bytes[index] === CR && noise === 0) reach(after, lastCharacterStart(secret, matched), 1);
    }
    readings.delete(index);
  }
  return undecided ? UNDECIDED : NO_MATCH;
}

function lastCharacterStart(secret: Buffer, end: number): number {
  let start = Math.max(0, end - 1);
  while (start > 0 && ((secret[start] as number) & 0xc0) === 0x80) start--;
  return start === 0 ? end : start;
}

/** Replaces each echo of a secret with `[redacted]`, wherever the bytes are split. */
export class SecretMask {
  /** Longest first, so that a secret which begins with another is hidden whole. */
  private secrets: Buffer[] = [];
  private held: Buffer = NO_BYTES;

  get active(): boolean {
    return this.secrets.length > 0;
  }

  /** Bytes are held back because they may begin an echo. */
  get holding(): boolean {
    return this.held.length > 0;
  }

  add(secret: string): void {
    for (const echo of echoesOf(secret.replace(/[\r\n]+$/, ""))) {
      const bytes = Buffer.from(echo);
      if (bytes.length > 0 && !this.secrets.some((known) => known.equals(bytes))) this.secrets.push(bytes);
    }
    this.secrets.sort((a, b) => b.length - a.length);
  }

  push(bytes: Uint8Array): Buffer {
    const more = Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    if (!this.active) return more;
    return this.mask(this.holding ? Buffer.concat([this.held, more]) : more, false);
  }

  /** Releases what is held, and keeps the secrets. */
  flush(): Buffer {
    return this.holding ? this.mask(this.held, true) : NO_BYTES;
  }

  /** Releases what is held, and forgets the secrets. */
  clear(): Buffer {
    const rest = this.flush();
    for (const secret of this.secrets.splice(0)) secret.fill(0);
    return rest;
  }

  private mask(bytes: Buffer, last: boolean): Buffer {
    const parts: Buffer[] = [];
    let unsent = 0;
    let index = 0;
    while (index < bytes.length) {
      const end = this.matchAny(bytes, index, last);
      if (end === UNDECIDED) break;
      if (end === NO_MATCH) {
        index++;
        continue;
      }
      parts.push(bytes.subarray(unsent, index), REDACTED);
      index = end;
      unsent = end;
    }
    this.held = index < bytes.length ? Buffer.from(bytes.subarray(index)) : NO_BYTES;
    const rest = bytes.subarray(unsent, index);
    return parts.length > 0 ? Buffer.concat([...parts, rest]) : rest;
  }

  private matchAny(bytes: Buffer, index: number, last: boolean): number {
    for (const secret of this.secrets) {
      const end = bytes[index] === secret[0] ? matchAt(bytes, index, secret) : NO_MATCH;
      if (end > 0 || (end === UNDECIDED && !last)) return end;
    }
    return NO_MATCH;
  }
}
