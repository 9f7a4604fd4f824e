import type { ArgsOf, CallName, WireResult } from "ptykeep/client";
import { expect } from "vitest";
import type { Place, Tester } from "../support/daemon.js";

/** How a call is cut short, if it is. */
export interface Cut {
  how: "none" | "deadline" | "cancel" | "disconnect";
  afterMs: number;
}

export const UNCUT: Cut = { how: "none", afterMs: 0 };

/** One client of the model, which keeps its reader through every disconnect. */
export class Actor {
  #agent: Tester | undefined;

  constructor(
    readonly name: string,
    readonly place: Place,
  ) {}

  async call<Name extends CallName>(name: Name, args: ArgsOf<Name>): Promise<WireResult> {
    return (await this.cut(UNCUT, name, args)) as WireResult;
  }

  /** Undefined when no result came. */
  async cut<Name extends CallName>(
    { how, afterMs }: Cut,
    name: Name,
    args: ArgsOf<Name>,
  ): Promise<WireResult | undefined> {
    this.#agent ??= await this.place.connect({ name: this.name });
    const signal = how === "cancel" ? AbortSignal.timeout(afterMs) : undefined;
    const timer = how === "disconnect" ? setTimeout(() => this.leave(), afterMs) : undefined;
    const deadline = how === "deadline" ? { deadline_s: afterMs / 1000 } : {};
    try {
      const result: WireResult = await this.#agent.call(name, { ...args, ...deadline }, { signal });
      expect(result.error_code, result.error).not.toBe("internal");
      return how === "disconnect" && result.error_code === "disconnected" ? undefined : result;
    } catch (error) {
      if (signal?.aborted && error === signal.reason) return undefined;
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  leave(): void {
    this.#agent?.client.close();
    this.#agent = undefined;
  }
}
