import type { Socket } from "node:net";
import { onTestFinished } from "vitest";
import { until } from "../../../../test/support/until.js";
import { FrameReader } from "../../src/wire/frames.js";
import { dial } from "../../src/wire/socket.js";
import type { Place } from "./daemon.js";

interface Message {
  id?: unknown;
  result?: Record<string, unknown>;
  error?: { code: number; message: string };
}

/** A client written from docs/protocol.md, which can also break its rules. */
export class RawClient {
  readonly messages: Message[] = [];

  private constructor(readonly socket: Socket) {
    const frames = new FrameReader(Infinity, {
      frame: (text) => this.messages.push(JSON.parse(text)),
      oversized() {},
    });
    socket.on("data", (chunk: Buffer) => frames.push(chunk));
    onTestFinished(() => void socket.destroy());
  }

  static async open(place: Place, greet = true): Promise<RawClient> {
    const client = new RawClient((await dial(place.home)) as Socket);
    if (greet) client.send("hello", "hello", { protocol: 1, name: "raw", env: place.env, cwd: place.folder });
    return client;
  }

  send(id: unknown, method: string, params?: unknown): void {
    this.socket.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  }

  answer(id: unknown): Promise<Message> {
    return until(() => this.messages.find((message) => message.id === id));
  }

  ask(method: string, params?: unknown): Promise<Message> {
    const id = `${method} ${this.messages.length}`;
    this.send(id, method, params);
    return this.answer(id);
  }
}
