import { once } from "node:events";
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { expect, onTestFinished } from "vitest";
import { type ClientOptions, WebSocket } from "ws";
import { until } from "../../../../test/support/until.js";
import { type Site, TOKEN } from "./site.js";

export interface Seen {
  type: string;
  [field: string]: unknown;
}

class Follower {
  readonly events: Seen[] = [];

  get output(): string {
    return this.events.map(({ type, data }) => (type === "output" ? data : "")).join("");
  }

  next(type: string, fields: object = {}): Promise<Seen> {
    const wanted = expect.objectContaining({ type, ...fields });
    return until(() => this.events.find((event) => wanted.asymmetricMatch(event)));
  }
}

/** Reads server-sent events by the standard's rules. */
export class EventReader extends Follower {
  lastEventId: string | undefined;
  readonly ended: Promise<unknown>;

  private constructor(readonly response: IncomingMessage) {
    super();
    let text = "";
    response.setEncoding("utf8").on("data", (chunk) => {
      const blocks = (text + chunk).split("\n\n");
      text = blocks.pop() as string;
      for (const block of blocks) this.#dispatch(block);
    });
    this.ended = new Promise((resolve) => response.on("close", resolve));
  }

  static async open(site: Site, path: string, headers?: OutgoingHttpHeaders): Promise<EventReader> {
    const response = await site.open(path, { headers });
    expect(response.headers["content-type"]).toContain("text/event-stream");
    const reader = new EventReader(response);
    await until(() => reader.events.length > 0);
    return reader;
  }

  #dispatch(block: string): void {
    const field = (name: string): string | undefined => new RegExp(`^${name}: (.*)`, "ms").exec(block)?.[1];
    this.lastEventId = field("id")?.split("\n")[0] ?? this.lastEventId;
    const data = field("data");
    if (data) this.events.push({ ...JSON.parse(data), type: field("event")?.split("\n")[0] });
  }
}

export class SocketReader extends Follower {
  readonly socket: WebSocket;
  /** The close code. */
  readonly closed: Promise<number>;
  /** The status of the answer to the upgrade. */
  readonly status: Promise<number | undefined>;

  constructor(site: Site, path: string, options: ClientOptions & { protocols?: string[] } = {}) {
    super();
    const { protocols, ...rest } = options;
    const socket = new WebSocket(site.server.url + path, protocols, {
      headers: { authorization: `Bearer ${TOKEN}` },
      ...rest,
    });
    this.socket = socket
      .on("error", () => {})
      .on("message", (data) => this.events.push(JSON.parse(`${data}`)));
    this.closed = new Promise((resolve) => socket.on("close", resolve));
    this.status = Promise.race([
      once(socket, "open").then(() => 101),
      once(socket, "unexpected-response").then(([, response]) => response.statusCode),
    ]);
    onTestFinished(() => socket.terminate());
  }

  static async open(site: Site, path = "/v1/sessions/s/terminal"): Promise<SocketReader> {
    const reader = new SocketReader(site, path);
    expect(await reader.status).toBe(101);
    await until(() => reader.events.length > 0);
    return reader;
  }

  send(message: object): void {
    this.socket.send(JSON.stringify(message));
  }
}
