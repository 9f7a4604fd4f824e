import { spawnSync } from "node:child_process";

/** Ctrl-\ as a byte, and as terminals send it once a program asks for xterm's or kitty's fuller key reports. */
const DETACH = /\x1c|\x1b\[27;5;92~|\x1b\[92;(?:5|69|133|197)(?::1)?u/;

interface KeyboardOptions {
  /** Absent for a viewer that only watches. */
  type?(keys: Buffer): Promise<unknown>;
  detach(): void;
}

/** The person's keys, raw and in order, until they detach. */
export class Keyboard {
  readonly #options: KeyboardOptions;
  #sent: Promise<unknown> = Promise.resolve();

  constructor(options: KeyboardOptions) {
    this.#options = options;
    process.stdin.setRawMode(true);
    // Node's raw mode still turns LF into CRLF, which misplaces what full-screen programs draw.
    spawnSync("stty", ["-opost"], { stdio: ["inherit", "ignore", "ignore"] });
    process.stdin.on("data", (chunk: Buffer) => this.#press(chunk));
    process.stdin.on("end", options.detach).on("error", options.detach);
  }

  /** Resolves when the session has every key so far. */
  get sent(): Promise<unknown> {
    return this.#sent;
  }

  /** Puts back all of the terminal's settings, `opost` too. */
  restore(): void {
    process.stdin.removeAllListeners("data").pause();
    if (process.stdin.isRaw) process.stdin.setRawMode(false);
  }

  #press(chunk: Buffer): void {
    const { type, detach } = this.#options;
    const text = chunk.toString("latin1");
    // With nothing to type at, Ctrl-C does what a watcher expects.
    const at = !type && text.includes("\x03") ? 0 : text.search(DETACH);
    const keys = at < 0 ? chunk : chunk.subarray(0, at);
    if (type && keys.length > 0) this.#sent = this.#sent.then(() => type(keys));
    if (at < 0) return;
    process.stdin.pause();
    detach();
  }
}
