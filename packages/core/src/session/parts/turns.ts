import type { Pulse, WaitLimit } from "./pulse.js";

/** Lets the calls that type a command go one at a time, in order of arrival. */
export class Turns {
  readonly #pulse: Pulse;
  readonly #queue: object[] = [];

  constructor(pulse: Pulse) {
    this.#pulse = pulse;
  }

  /** Resolves to the function that ends the turn, or to undefined if the turn did not come in time. */
  async take(limit: WaitLimit): Promise<(() => void) | undefined> {
    const ticket = {};
    this.#queue.push(ticket);
    const leave = (): void => {
      this.#queue.splice(this.#queue.indexOf(ticket), 1);
      if (this.#queue.length > 0) this.#pulse.fire("sight");
    };
    let mine = this.#queue.length === 1;
    try {
      mine ||= await this.#pulse.until(() => this.#queue[0] === ticket, limit);
    } finally {
      if (!mine) leave();
    }
    return mine ? leave : undefined;
  }
}
