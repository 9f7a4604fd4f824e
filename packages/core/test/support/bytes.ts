/** Cuts the bytes into parts of these lengths, used round and round. */
export function split(bytes: Buffer, lengths: readonly number[]): Buffer[] {
  const parts: Buffer[] = [];
  for (let at = 0; at < bytes.length; at += (parts.at(-1) as Buffer).length) {
    parts.push(bytes.subarray(at, at + (lengths[parts.length % lengths.length] as number)));
  }
  return parts;
}

/** The numbers from 1 to `last`, a line each. */
export function seq(last: number, newline: string = "\n"): string {
  return Array.from({ length: last }, (_, index) => `${index + 1}${newline}`).join("");
}
