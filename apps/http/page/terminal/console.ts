import type { ViewEvent } from "@ptykeep/service/client";
import { Terminal } from "@xterm/xterm";
import type { Api } from "../api.js";
import { Channel } from "../channel.js";
import { byId, setText } from "../dom.js";
import type { Entry } from "../entries.js";
import { Display } from "./display.js";

const SCREEN_READER_KEY = "ptykeep.screenReader";

type TerminalEvent = ViewEvent | { type: "error"; error: string };

export interface ConsoleOptions {
  api: Api;
  notify(text: string): void;
  /** A command may have begun or ended. */
  onStatus(): void;
  onEnd(): void;
}

/** The live terminal and its toolbar. Nothing is typed until the person takes over. */
export class Console {
  readonly #options: ConsoleOptions;
  readonly #display: Display;
  readonly #takeOver = byId("take-over");
  #channel: Channel<TerminalEvent> | undefined;
  #live = false;
  #inControl = false;

  constructor(options: ConsoleOptions) {
    this.#options = options;
    Terminal.strings.promptLabel = "Terminal input";
    this.#display = new Display();
    const { terminal } = this.#display;
    terminal.onData((data) => this.#send({ type: "input", data }));
    terminal.onBinary((data) => this.#send(Uint8Array.from(data, (char) => char.charCodeAt(0))));
    terminal.onTitleChange((title) => setText(byId("program-title"), title));
    terminal.attachCustomKeyEventHandler((event) => this.#isForTerminal(event));
    this.#takeOver.addEventListener("click", () => {
      this.#setControl(!this.#inControl);
      if (this.#inControl) terminal.focus();
    });
    byId("fit").addEventListener("click", () => {
      this.#send({ type: "resize", ...this.#display.room() });
      terminal.focus();
    });
    byId("screen-reader").addEventListener("click", () =>
      this.#setScreenReader(!terminal.options.screenReaderMode),
    );
    this.#setScreenReader(localStorage.getItem(SCREEN_READER_KEY) === "true");
  }

  get live(): boolean {
    return this.#live;
  }

  follow(entry: Entry | undefined): void {
    this.#channel?.close();
    this.#channel = undefined;
    this.#live = entry !== undefined && entry.group !== "ended";
    this.#setControl(false);
    setText(byId("program-title"), "");
    void this.#display.reset();
    if (!entry) return;
    this.#channel = new Channel<TerminalEvent>({
      open: () => this.#options.api.open(`${entry.id}/terminal`),
      onEvent: (event) => this.#show(event),
      // Keys must not go on into whatever is there once the link is back.
      onBreak: () => this.#setControl(false),
    });
  }

  async #show(event: TerminalEvent): Promise<void> {
    switch (event.type) {
      case "screen":
        void this.#display.reset();
        this.#display.resize(event);
        return this.#display.write(event.data);
      case "output":
        return this.#display.write(event.data);
      case "resize":
        return this.#display.resize(event);
      case "gap":
        return this.#options.notify(
          `Output came faster than this page could show it: ${event.dropped_bytes.toLocaleString()} bytes were skipped.`,
        );
      case "status":
        return this.#options.onStatus();
      case "end":
        this.#live = false;
        this.#setControl(false);
        return this.#options.onEnd();
      case "error":
        return this.#options.notify(event.error);
    }
  }

  #send(message: object): void {
    if (!this.#inControl || this.#channel?.send(message)) return;
    this.#options.notify("That was not typed: there is no link to the server.");
  }

  /** False leaves the key to the browser, so that Tab moves on from a terminal that is only watched. */
  #isForTerminal(event: KeyboardEvent): boolean {
    if (!this.#inControl) return event.shiftKey && event.key.startsWith("Page");
    if (event.ctrlKey && (event.key === "\\" || event.code === "Backslash") && !event.altKey) {
      event.preventDefault();
      this.#setControl(false);
      this.#takeOver.focus();
      return false;
    }
    const copies = event.ctrlKey && event.key === "c" && this.#display.terminal.hasSelection();
    // The next Ctrl+C is for the program again.
    if (copies) setTimeout(() => this.#display.terminal.clearSelection());
    return !copies;
  }

  #setControl(inControl: boolean): void {
    this.#inControl = inControl;
    const { terminal } = this.#display;
    terminal.options.disableStdin = !inControl;
    terminal.options.cursorBlink = inControl && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    byId("console").classList.toggle("in-control", inControl);
    byId("fit").hidden = !inControl;
    this.#takeOver.hidden = !this.#live;
    setText(this.#takeOver, inControl ? "Hand back" : "Take over");
    const watching = this.#live ? "Watching, read-only" : "Ended";
    setText(byId("mode"), inControl ? "You are typing. Ctrl+\\ hands back." : watching);
    terminal.textarea?.setAttribute("aria-describedby", "mode");
  }

  /** Off unless asked for: it slows the terminal, and breaks some ways of typing. */
  #setScreenReader(on: boolean): void {
    this.#display.terminal.options.screenReaderMode = on;
    byId("screen-reader").ariaPressed = `${on}`;
    localStorage.setItem(SCREEN_READER_KEY, `${on}`);
  }
}
