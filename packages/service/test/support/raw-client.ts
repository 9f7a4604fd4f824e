import { once } from "node:events";
import { createConnection, type Socket } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { until } from "../../../../test/support/until.js";
import { FrameReader } from "../../src/wire/frames.js";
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

  /** With `deaf`, it never takes a byte from the kernel. */
  static async open(place: Place, { greet = true, deaf = false } = {}): Promise<RawClient> {
    const socket = createConnection(join(place.home, "daemon.sock"));
    if (deaf) socket.pause();
    await once(socket, "connect");
    const client = new RawClient(socket.on("error", () => socket.destroy()));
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
