import { MAX_TIMER_MS } from "@ptykeep/core/internal";

/** One timer, for any distance, that never keeps the process alive. */
export class Alarm {
  readonly #ring: () => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(ring: () => void) {
    this.#ring = ring;
  }

  /** Replaces the earlier setting. `at` is in epoch milliseconds. */
  set(at: number): void {
    this.clear();
    const wait = Math.min(Math.max(at - Date.now(), 1), MAX_TIMER_MS);
    this.#timer = setTimeout(() => (Date.now() < at ? this.set(at) : this.#ring()), wait).unref();
  }

  clear(): void {
    clearTimeout(this.#timer);
  }
}
