const NAMED: Record<string, string> = { n: "\n", r: "\r", t: "\t", e: "\x1b", "\\": "\\" };

/** Reads `\n \r \t \e \\` and `\xHH`, which is one byte. Any other backslash stays as it is. */
export function readEscapes(text: string): Buffer {
  // Splitting on a group puts the escapes at the odd places.
  const parts = text.split(/\\(x[\da-fA-F]{2}|[nrte\\])/).map((part, index) => {
    if (index % 2 === 0) return Buffer.from(part);
    const named = NAMED[part];
    return named === undefined ? Buffer.from(part.slice(1), "hex") : Buffer.from(named);
  });
  return Buffer.concat(parts);
}
