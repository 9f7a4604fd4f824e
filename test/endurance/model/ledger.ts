import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

/** Every command writes down its token, and the id of the session that it finds itself in. */
export class Ledger {
  readonly #folder: string;
  /** Where each token's command may have run. */
  readonly #sent = new Map<string, string>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The shell text that signs for a token. */
  entry(token: string, sessionId: string): string {
    this.#sent.set(token, sessionId);
    return `echo $WHERE >>~/${token}`;
  }

  /** Its call was refused, so it must never run. */
  refused(token: string): void {
    this.#sent.set(token, "nowhere");
  }

  hasRun(token: string): boolean {
    return this.#places(token).length > 0;
  }

  /** Checks that none ran twice or elsewhere, and gives how many ran. */
  check(): number {
    const ran = [...this.#sent].filter(([token]) => this.hasRun(token));
    for (const [token, sessionId] of ran) expect(this.#places(token), token).toEqual([sessionId]);
    return ran.length;
  }

  #places(token: string): string[] {
    const path = join(this.#folder, token);
    return existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
  }
}
