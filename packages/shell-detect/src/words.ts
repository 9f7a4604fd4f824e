// Reading and writing the quoting that Bourne-style shells share.

export function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** One quoted stretch, an escaped character, a run of plain text, or any other character. */
const PIECE = /\$'(?:[^'\\]|\\.)*'|'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^'"\\$()\n]+|./gs;

/** Splits what a shell printed about itself at the newlines outside quotes and parentheses. */
export function splitStatements(text: string): string[] {
  const statements: string[] = [];
  let from = 0;
  let depth = 0;
  for (const { 0: piece, index } of text.matchAll(PIECE)) {
    if (piece === "(") depth++;
    else if (piece === ")") depth = Math.max(0, depth - 1);
    else if (piece === "\n" && depth === 0) {
      statements.push(text.slice(from, index));
      from = index + 1;
    }
  }
  return [...statements, text.slice(from)].filter(Boolean);
}

export function unquote(word: string): string {
  return word.replace(PIECE, (piece) => {
    if (piece.length === 1) return piece;
    if (piece.startsWith("$'")) return unescapeC(piece.slice(2, -1));
    if (piece.startsWith("'")) return piece.slice(1, -1);
    if (piece.startsWith('"')) return piece.slice(1, -1).replace(/\\([$`"\\])/g, "$1");
    return piece.startsWith("\\") ? piece.slice(1) : piece;
  });
}

const C_ESCAPE = /\\(?:([0-7]{1,3})|x\[?([\da-f]{1,2})\]?|u\[([\da-f]+)\]|u([\da-f]{4})|C-(.)|(.))/gis;
const NAMED: Record<string, string> = {
  a: "\x07",
  b: "\b",
  e: "\x1b",
  E: "\x1b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** Escapes stand for bytes, so the text is handled as bytes. */
function unescapeC(text: string): string {
  const bytes = toBytes(text).replace(
    C_ESCAPE,
    (_all, octal?: string, hex?: string, kshPoint?: string, point?: string, control?: string, other = "") => {
      const codePoint = kshPoint ?? point;
      if (codePoint) return toBytes(String.fromCodePoint(Number.parseInt(codePoint, 16)));
      if (octal || hex) return String.fromCharCode(Number.parseInt(octal ?? hex ?? "", octal ? 8 : 16));
      if (control) return String.fromCharCode(control.charCodeAt(0) ^ 0x40);
      return NAMED[other] ?? other;
    },
  );
  return Buffer.from(bytes, "latin1").toString();
}

/** One character for each UTF-8 byte. */
export function toBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** Bytes that a line editor, its plugins or history expansion might act on. */
export const UNSAFE_TO_TYPE = /[^\w ./=:,+@;|&<>*?#~$-]/g;

/** Fits the shortest line limit of a tty, which is 1,024 bytes on macOS. */
const LINE_BYTES = 900;

export function toLines(encoded: string): string[] {
  const lines: string[] = [];
  for (let at = 0; at < encoded.length; at += LINE_BYTES) lines.push(encoded.slice(at, at + LINE_BYTES));
  return lines;
}

/** Scripts travel without their comments and indentation. */
export function compact(script: string): string {
  return script.replace(/^[ \t]*#.*\n/gm, "").replace(/^[ \t]+/gm, "");
}
