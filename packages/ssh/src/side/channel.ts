import { type Login, PtykeepError } from "@ptykeep/core/internal";
import type { ClientChannel } from "ssh2";
import type { Hop } from "../config/hop.js";
import type { Connection } from "../connection/connection.js";
import { Phases } from "../connection/phases.js";
import type { SessionChannel } from "../pool/link.js";
import processesScript from "../processes/processes.sh" with { type: "text" };
import channelScript from "./channel.sh" with { type: "text" };
import { parseSystem, type RemoteSystem } from "./facts.js";
import { privateName, randomName } from "./names.js";
import { compact, quote } from "./quote.js";
import { ReplyParser } from "./replies.js";

/** A string is quoted. A buffer is shell text already. */
export type Word = string | number | Buffer;

export interface Side {
  channel: SideChannel;
  system: RemoteSystem;
}

interface Pending {
  resolve(parts: Buffer[]): void;
  reject(error: PtykeepError): void;
}

const FUNCTIONS = compact(channelScript + processesScript);

/** One long-lived `sh` on the host, which answers requests in one round trip each. */
export class SideChannel {
  readonly connection: Connection;
  readonly #stream: ClientChannel;
  readonly #token = randomName();
  readonly #pending = new Map<number, Pending>();
  #lastId = 0;
  #ended: PtykeepError | undefined;

  /** Undefined when the host has nowhere to put a file. */
  static async start(session: SessionChannel, hop: Hop, login: Login): Promise<Side | undefined> {
    const channel = new SideChannel(session);
    const phases = new Phases(hop, login);
    phases.begin("its shell to answer");
    const { id, reply } = channel.expect();
    session.channel.write(FUNCTIONS);
    channel.send(["pk_start", id, channel.#token, privateName()]);
    let parts: Buffer[] = [];
    try {
      parts = await phases.race(reply);
    } finally {
      phases.end();
      if (parts.length === 0) session.channel.close();
    }
    return parts.length === 0 ? undefined : { channel, system: parseSystem(parts) };
  }

  private constructor({ connection, channel }: SessionChannel) {
    this.connection = connection;
    this.#stream = channel;
    const parser = new ReplyParser(this.#token);
    channel.on("data", (chunk: Buffer) => {
      for (const { id, parts } of parser.push(chunk)) {
        this.#pending.get(id)?.resolve(parts);
        this.#pending.delete(id);
      }
    });
    const stopWatching = connection.onLoss((loss) => this.#end(loss));
    const onKilled = (): void => {
      stopWatching();
      channel.close();
      const message = `The helper shell on ${connection.hop.label} was ended from outside. Try again: the next call starts a new one.`;
      this.#end(new PtykeepError("disconnected", message));
    };
    channel.once("exit", onKilled).once("close", onKilled);
  }

  get ended(): boolean {
    return this.#ended !== undefined;
  }

  /** Calls a function of the scripts, and resolves to what it prints, split where it calls `pk_next`. */
  call(...words: Word[]): Promise<Buffer[]> {
    const text = toShell(words);
    const { id, reply } = this.expect();
    this.send(["pk_call", id, text]);
    return reply;
  }

  /** For a function that replies by itself: the id to give it, and its reply. */
  expect(): { id: number; reply: Promise<Buffer[]> } {
    const id = ++this.#lastId;
    const reply = new Promise<Buffer[]>((resolve, reject) => {
      if (this.#ended) reject(this.#ended);
      else this.#pending.set(id, { resolve, reject });
    });
    return { id, reply };
  }

  send(words: readonly Word[]): void {
    if (!this.#ended) this.#stream.write(toShell(words, "\n"));
  }

  #end(error: PtykeepError): void {
    this.#ended ??= error;
    for (const { reject } of this.#pending.values()) reject(this.#ended);
    this.#pending.clear();
  }
}

export function toShell(words: readonly Word[], end = ""): Buffer {
  const parts = words.flatMap((word) => [
    Buffer.isBuffer(word) ? word : Buffer.from(quote(String(word))),
    Buffer.from(" "),
  ]);
  return Buffer.concat([...parts, Buffer.from(end)]);
}
