import type { ViewEvent } from "@ptykeep/service/client";
import { accepted, daemon } from "../io/daemon.js";
import { describeExit } from "../io/report.js";
import { Display } from "./display.js";
import { type Size, sameSize, windowSize } from "./size.js";

/** Shows a session until it ends or `leave` is called. A new view of it begins with a whole screen. */
export class Viewer {
  readonly #id: string;
  readonly #display = new Display();
  #viewing = new AbortController();
  #left = false;
  /** What is shown was painted for a session of the window's own size. */
  #fitted = false;
  #exit = "";

  constructor(id: string) {
    this.#id = id;
  }

  /** Resolves to how the session ended, in words. */
  async watch(): Promise<string> {
    const client = await daemon();
    const onEvent = (event: ViewEvent): Promise<void> => this.#show(event);
    while (!this.#left) {
      this.#viewing = new AbortController();
      const { signal } = this.#viewing;
      try {
        accepted(await client.view({ session_id: this.#id }, { signal, onEvent }));
        // A view that was cancelled as the session ended has dropped its last events.
        if (!signal.aborted) break;
      } catch (error) {
        if (error !== signal.reason) throw error;
      }
    }
    return this.#exit;
  }

  repaint(): void {
    this.#viewing.abort();
  }

  leave(): void {
    this.#left = true;
    this.#viewing.abort();
    this.#display.restore();
  }

  async #show(event: ViewEvent): Promise<void> {
    if (event.type === "screen") {
      this.#fitted = fitsWindow(event);
      await this.#display.paint(event.data, event.rows);
    } else if (event.type === "output") await this.#display.write(event.data);
    else if (event.type === "end") this.#exit = describeExit(event);
    // Only when window and session change together has the person's terminal already done the same.
    else if (event.type === "resize" && !(this.#fitted && fitsWindow(event))) this.repaint();
  }
}

function fitsWindow(size: Size): boolean {
  return sameSize(size, windowSize());
}
