/** The text of a file that a person saved: UTF-8, or UTF-16 as Windows writes it. Any byte order mark is dropped. */
export function decodeText(bytes: Buffer): string {
  const mark = bytes.toString("hex", 0, 2);
  return new TextDecoder(mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8").decode(bytes);
}
