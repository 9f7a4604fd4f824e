import { writeSync } from "node:fs";
import { print } from "../io/print.js";

const SAVE_TITLE = "\x1b[22;0t";
const RESTORE_TITLE = "\x1b[23;0t";
const RESET_COLOURS = "\x1b]104\x07\x1b]110\x07\x1b]111\x07\x1b]112\x07";

/** What any program in the session may have changed. A full reset would also wipe the person's scrollback. */
const RESET_MODES = [
  "\x1b7\x1b[?6l\x1b[r\x1b8", // origin and scroll region, which move the cursor
  "\x1b[m\x1b(B\x0f", // attributes and character set
  "\x1b[?1l\x1b>\x1b[>4;0m", // cursor keys, keypad and modified keys
  "\x1b[?9l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1005l\x1b[?1006l\x1b[?1015l\x1b[?1016l", // mouse
  "\x1b[?1004l\x1b[?2004l\x1b[?2026l", // focus reports, bracketed paste and held frames
  "\x1b[4l\x1b[?5l\x1b[?7h\x1b[?25h", // insertion, reverse video, wrapping and the cursor
].join("");

/** Changes that are undone only if they were made, since undoing them would harm what the person had set. */
const TRACKED =
  /\x1b(?:\[\?(?:\d+;)*(?:47|1047|1049)(?:;\d+)*([hl])|\[([<>])(\d*)u|\[\d( )q|(\])(?:4|1[012]);)/g;
/** Longer than any tracked sequence that programs write. */
const MAX_TRACKED_LENGTH = 32;

/** The person's screen, while it shows a session. */
export class Display {
  #painted = false;
  #altScreen = false;
  #keyboardLevels = 0;
  #cursorShaped = false;
  #recoloured = false;
  #unfinished = "";

  /** Replaces what is shown with a session's screen of this many rows. */
  paint(data: string, rows: number): Promise<void> {
    const height = process.stdout.rows || rows;
    // What the person had on screen scrolls away into their scrollback.
    const before = this.#painted ? this.#undo() : SAVE_TITLE + "\r\n".repeat(height);
    // A shorter session must scroll where it believes that it does.
    const region = rows < height ? `\x1b[1;${rows}r` : "";
    this.#painted = true;
    this.#track(data);
    return print(`${before}${region}\x1b[H\x1b[J${data}`);
  }

  write(data: string): Promise<void> {
    this.#track(data);
    return print(data);
  }

  /** Synchronous, so that it also works as the process exits. */
  restore(): void {
    if (!this.#painted) return;
    this.#painted = false;
    try {
      writeSync(process.stdout.fd, `${this.#undo()}${RESTORE_TITLE}\r\n\x1b[J`);
    } catch {
      // The terminal has gone, and there is nothing to restore.
    }
  }

  #track(data: string): void {
    const text = this.#unfinished + data;
    let end = 0;
    for (const found of text.matchAll(TRACKED)) {
      const [whole, screen, keyboard, levels, shape, colour] = found;
      end = found.index + whole.length;
      if (screen) this.#altScreen = screen === "h";
      if (keyboard === ">") this.#keyboardLevels++;
      if (keyboard === "<") this.#keyboardLevels = Math.max(0, this.#keyboardLevels - Number(levels || 1));
      if (shape) this.#cursorShaped = true;
      if (colour) this.#recoloured = true;
    }
    this.#unfinished = text.slice(Math.max(end, text.length - MAX_TRACKED_LENGTH));
  }

  #undo(): string {
    const steps = [
      "\x18", // ends a sequence that was cut short
      this.#keyboardLevels > 0 ? `\x1b[<${this.#keyboardLevels}u` : "",
      this.#altScreen ? "\x1b[?1049l" : "",
      this.#cursorShaped ? "\x1b[0 q" : "",
      this.#recoloured ? RESET_COLOURS : "",
      RESET_MODES,
    ];
    this.#altScreen = this.#cursorShaped = this.#recoloured = false;
    this.#keyboardLevels = 0;
    this.#unfinished = "";
    return steps.join("");
  }
}
