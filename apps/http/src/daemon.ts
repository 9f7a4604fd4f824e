import { type Client, connect, ServiceError, type WireResult } from "@ptykeep/service/client";
import { failure } from "./results.js";

const STOPPING = failure(
  "disconnected",
  "This HTTP server is stopping. Sessions and their commands go on: call again once it is back.",
);

/** This server's one client. It connects on first use, and again after the daemon has gone. */
export class Daemon {
  #client: Promise<Client> | undefined;
  #closed = false;

  get closed(): boolean {
    return this.#closed;
  }

  reach(): Promise<Client> {
    this.#client ??= connect({ name: "http", passwordSources: false }).catch((error: unknown) => {
      this.#client = undefined;
      throw error;
    });
    return this.#client;
  }

  /** Resolves for every outcome. Gives undefined when `signal` ended the request: nobody is left to tell. */
  async ask(
    request: (client: Client) => Promise<WireResult>,
    signal?: AbortSignal,
  ): Promise<WireResult | undefined> {
    if (this.#closed) return STOPPING;
    try {
      const result = await request(await this.reach());
      return this.#closed && result.error_code === "disconnected" ? STOPPING : result;
    } catch (error) {
      if (signal?.aborted) return undefined;
      if (error instanceof ServiceError) return failure("disconnected", error.message);
      throw error;
    }
  }

  /** Ends every open request, each with a result that says why. */
  async close(): Promise<void> {
    this.#closed = true;
    (await this.#client?.catch(() => undefined))?.close();
  }
}
