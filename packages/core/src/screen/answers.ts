import type { Terminal } from "@xterm/headless";
import { interceptCsi } from "./xterm.js";

/** Light on dark, which is what programs assume when they get no answer. */
const FOREGROUND = "rgb:e5e5/e5e5/e5e5";
const BACKGROUND = "rgb:0000/0000/0000";
const CELL_PIXELS = { width: 8, height: 16 };

/** xterm's first 16 colours. */
const PALETTE =
  "000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5 7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff";

/** Passes on xterm.js's answers (DSR, DA, DECRQM, DECRQSS), and adds those that it leaves to a browser. */
export function answerQueries(terminal: Terminal, answer: (text: string) => void): void {
  terminal.onData(answer);

  // Foreground, background, cursor. Each further parameter is about the next of them.
  const colours = [FOREGROUND, BACKGROUND, FOREGROUND];
  for (const first of [10, 11, 12]) {
    terminal.parser.registerOscHandler(first, (data) => {
      for (const [index, value] of data.split(";", 13 - first).entries())
        if (value === "?") answer(`\x1b]${first + index};${colours[first + index - 10]}\x1b\\`);
      return true;
    });
  }
  terminal.parser.registerOscHandler(4, (data) => {
    for (const [, index] of data.matchAll(/(?:^|;)(\d{1,3});\?/g))
      if (Number(index) < 256) answer(`\x1b]4;${index};${paletteColour(Number(index))}\x1b\\`);
    return true;
  });

  interceptCsi(terminal, { prefix: ">", final: "q" }, (params) => {
    if (params[0] === 0) answer("\x1bP>|ptykeep\x1b\\");
    return true;
  });
  interceptCsi(terminal, { final: "t" }, (params) => {
    const { rows, cols } = terminal;
    const { width, height } = CELL_PIXELS;
    if (params[0] === 14) answer(`\x1b[4;${rows * height};${cols * width}t`);
    else if (params[0] === 16) answer(`\x1b[6;${height};${width}t`);
    else if (params[0] === 18) answer(`\x1b[8;${rows};${cols}t`);
    else if (params[0] === 19) answer(`\x1b[9;${rows};${cols}t`);
    return false;
  });
}

function paletteColour(index: number): string {
  const level = (step: number): number => (step % 6 === 0 ? 0 : 55 + (step % 6) * 40);
  let channels: number[];
  if (index < 16) channels = [...Buffer.from(PALETTE.slice(index * 7, index * 7 + 6), "hex")];
  else if (index < 232) channels = [36, 6, 1].map((unit) => level(Math.floor((index - 16) / unit)));
  else channels = new Array<number>(3).fill(8 + (index - 232) * 10);
  return `rgb:${channels.map((value) => value.toString(16).padStart(2, "0").repeat(2)).join("/")}`;
}
