import { closeSync, constants, openSync } from "node:fs";
import type { SocketConstructorOpts } from "node:net";
import { ReadStream } from "node:tty";
import { closeOnExec, libc, shouldRetry } from "./libc.js";
import type { Forked } from "./node-pty.js";

/** The most that one terminal delivers in a turn of the loop: fewer calls, against its neighbours' wait. */
const TURN_BYTES = 64 * 1024;

/** The kernel gives 4 KiB a read. After one this large more is likely there; after less, asking only delays. */
const BURST_BYTES = 1024;

/** Several times what the kernel holds for a terminal, so only a writer that goes on can outlast it. */
const DRAIN_TURNS = 8;

/** Shared by all terminals, as each read is copied out before the next. */
const scratch = Buffer.allocUnsafeSlow(TURN_BYTES);

/** Our end of a pseudo-terminal. It owns the descriptors, and never uses one that it has closed. */
export class Master {
  readonly #fd: number;
  /**
   * Held so that the master never reads as ended. Node would close it then, with output unread, and hang up
   * on a program that has only redirected its descriptors.
   */
  #slave: number | undefined;
  readonly #stream: ReadStream;
  readonly #onData: (chunk: Buffer) => void;

  constructor({ master, slavePath }: Forked, onData: (chunk: Buffer) => void) {
    this.#fd = master;
    this.#onData = onData;
    closeOnExec(master);
    try {
      this.#slave = openSync(slavePath, constants.O_RDWR | constants.O_NOCTTY | constants.O_NONBLOCK);
      const onread = { buffer: scratch, callback: (length: number): boolean => this.#onRead(length) };
      this.#stream = new ReadStream(master, { onread } as SocketConstructorOpts);
    } catch (error) {
      this.#closeSlave();
      closeSync(master);
      throw error;
    }
    // The system has revoked the terminal, as macOS does when its program exits. That exit follows.
    this.#stream.on("error", () => this.close());
    // Node completes a resume on the next tick, and then starts reading even if a pause came between.
    this.#stream.on("resume", () => {
      if (this.#stream.isPaused()) this.#stream.pause();
    });
  }

  get fd(): number | undefined {
    return this.#stream.destroyed ? undefined : this.#fd;
  }

  get slave(): number | undefined {
    return this.#slave;
  }

  pause(): void {
    this.#stream.pause();
  }

  resume(): void {
    if (!this.#stream.destroyed) this.#stream.resume();
  }

  /** Gives the count of bytes taken. Bytes that can never be written count as taken. */
  writeSome(data: Uint8Array): number {
    if (this.#stream.destroyed) return data.length;
    const written = libc().write(this.#fd, data, data.length);
    if (written >= 0) return written;
    return shouldRetry() ? 0 : data.length;
  }

  /** Delivers all that has been written to the terminal so far, paused or not. */
  drain(): void {
    for (let turn = 0; turn < DRAIN_TURNS && !this.#stream.destroyed; turn++) {
      const length = this.#fill(0, 1);
      if (length === 0) return;
      this.#deliver(length);
    }
  }

  close(): void {
    this.#closeSlave();
    this.#stream.destroy();
  }

  #onRead(length: number): boolean {
    this.#deliver(length < BURST_BYTES ? length : this.#fill(length, BURST_BYTES));
    return true;
  }

  /** Reads on into the scratch buffer, while each read gives at least `minBytes`. */
  #fill(start: number, minBytes: number): number {
    let length = start;
    while (length < TURN_BYTES) {
      const count = libc().read(this.#fd, scratch.subarray(length), TURN_BYTES - length);
      if (count > 0) length += count;
      if (count < minBytes) break;
    }
    return length;
  }

  #deliver(length: number): void {
    const chunk = Buffer.allocUnsafe(length);
    scratch.copy(chunk, 0, 0, length);
    this.#onData(chunk);
  }

  #closeSlave(): void {
    if (this.#slave !== undefined) closeSync(this.#slave);
    this.#slave = undefined;
  }
}
