import { Screen } from "../../src/screen/screen.js";

export interface TestScreen extends Screen {
  answers: { text: string; offset: number }[];
}

/** A screen that has been written this text, with line feeds turned into CRLF as a tty does. */
export function screenWith(text = "", size: { rows?: number; cols?: number } = {}): TestScreen {
  const answers: TestScreen["answers"] = [];
  const screen = new Screen({
    rows: 10,
    cols: 40,
    ...size,
    onAnswer: (bytes, offset) => answers.push({ text: bytes.toString(), offset }),
  });
  screen.write(Buffer.from(text.replaceAll("\n", "\r\n")));
  return Object.assign(screen, { answers });
}

export function numberedLines(from: number, to: number): string[] {
  return Array.from({ length: to - from + 1 }, (_, index) => `line ${from + index}`);
}
