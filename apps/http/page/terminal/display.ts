import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal } from "@xterm/xterm";
import { byId } from "../dom.js";
import { routeStylesThroughCssom } from "./strict-styles.js";
import { DARK, LIGHT } from "./themes.js";

/** The session has its own size, so the type shrinks to fit it, and past the least the stage scrolls. */
const FONT_PX = { most: 15, fitted: 14, leastForHeight: 12, least: 10, step: 0.5 };
const LINE_HEIGHT = 1.15;
const SCROLLBACK_LINES = 5_000;
/** The stage's padding on both sides, and room for the terminal's own scrollbar. */
const MARGIN_PX = { x: 36, y: 20 };

interface Size {
  rows: number;
  cols: number;
}

/** The terminal emulator on its stage: its colours, its type size, and keeping its cursor in sight. */
export class Display {
  readonly terminal: Terminal;
  readonly #stage = byId("stage");
  readonly #font = getComputedStyle(this.#stage).fontFamily;
  readonly #ruler = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  #cursorRow = -1;

  /** The stage must be showing. */
  constructor() {
    routeStylesThroughCssom();
    const dark = matchMedia("(prefers-color-scheme: dark)");
    this.terminal = new Terminal({
      allowProposedApi: true,
      fontFamily: this.#font,
      lineHeight: LINE_HEIGHT,
      scrollback: SCROLLBACK_LINES,
      theme: dark.matches ? DARK : LIGHT,
      // Most programs choose their colours for a dark background.
      minimumContrastRatio: 4.5,
      cursorInactiveStyle: "outline",
      // A program's output must not be able to send the person anywhere.
      linkHandler: { activate: () => {} },
      logLevel: "off",
    });
    // The daemon's widths, or the two screens would part at the first emoji.
    this.terminal.loadAddon(new Unicode11Addon());
    this.terminal.unicode.activeVersion = "11";
    this.terminal.open(byId("terminal"));
    this.terminal.onRender(() => this.#followCursor());
    this.terminal.buffer.onBufferChange(() => requestAnimationFrame(() => this.#chooseFont()));
    dark.addEventListener("change", () => {
      this.terminal.options.theme = dark.matches ? DARK : LIGHT;
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.#chooseFont())).observe(this.#stage);
  }

  write(data: string): Promise<void> {
    return new Promise((resolve) => this.terminal.write(data, resolve));
  }

  /**
   * In order with earlier writes, which `Terminal.reset` is not. xterm.js draws no cursor until it has had
   * focus or changed screens, hence the change.
   */
  reset(): Promise<void> {
    return this.write("\x1bc\x1b[?47l\x1b[?25h");
  }

  resize({ rows, cols }: Size): void {
    this.terminal.resize(cols, rows);
    this.#chooseFont();
  }

  /** The size that fills the stage in comfortable type. */
  room(): Size {
    const { rows, cols } = this.#roomAt(FONT_PX.fitted);
    return { rows: Math.max(2, rows), cols: Math.max(2, cols) };
  }

  #roomAt(fontPx: number): Size {
    this.#ruler.font = `${fontPx}px ${this.#font}`;
    const { width, fontBoundingBoxAscent, fontBoundingBoxDescent } = this.#ruler.measureText("W");
    const glyphHeight = Math.ceil((fontBoundingBoxAscent + fontBoundingBoxDescent) * devicePixelRatio);
    const height = Math.floor(glyphHeight * LINE_HEIGHT) / devicePixelRatio;
    return {
      rows: Math.floor((this.#stage.offsetHeight - MARGIN_PX.y) / height),
      cols: Math.floor((this.#stage.offsetWidth - MARGIN_PX.x) / width),
    };
  }

  #chooseFont(): void {
    const { rows, cols, options, buffer } = this.terminal;
    // A full-screen program is best seen whole. In a shell, the rows near the cursor are enough.
    const leastForHeight = buffer.active.type === "alternate" ? FONT_PX.least : FONT_PX.leastForHeight;
    let size = FONT_PX.most;
    for (; size > FONT_PX.least; size -= FONT_PX.step) {
      const room = this.#roomAt(size);
      if (room.cols >= cols && (room.rows >= rows || size <= leastForHeight)) break;
    }
    options.fontSize = size;
    this.#cursorRow = -1;
    this.#followCursor();
  }

  /** Only when it changes rows, so that a person who has scrolled away is left there. */
  #followCursor(): void {
    const row = this.terminal.buffer.active.cursorY;
    if (row === this.#cursorRow) return;
    this.#cursorRow = row;
    const stage = this.#stage;
    const rowHeight = (this.terminal.element?.offsetHeight ?? 0) / this.terminal.rows;
    const bottom = (row + 1) * rowHeight + MARGIN_PX.y;
    if (bottom > stage.scrollTop + stage.clientHeight || row * rowHeight < stage.scrollTop) {
      stage.scrollTop = bottom - stage.clientHeight;
    }
  }
}
