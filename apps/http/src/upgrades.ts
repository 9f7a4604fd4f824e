import { EventEmitter } from "node:events";
import type { IncomingMessage, Server } from "node:http";

/** The plugin would accept an upgrade on any other route too, the page's included, only to close it. */
const SOCKET_ROUTES = /^\/v1\/sessions\/(events|[\w.-]{1,64}\/terminal)(\?|$)/;

function isForSocket({ method, url = "", headers }: IncomingMessage): boolean {
  return method === "GET" && headers.upgrade?.toLowerCase() === "websocket" && SOCKET_ROUTES.test(url);
}

function withoutUpgrade({ method, url, httpVersion, rawHeaders }: IncomingMessage): Buffer {
  const lines = [`${method} ${url} HTTP/${httpVersion}`];
  for (let index = 0; index < rawHeaders.length; index += 2) {
    const name = rawHeaders[index] as string;
    if (name.toLowerCase() !== "upgrade") lines.push(`${name}: ${rawHeaders[index + 1]}`);
  }
  return Buffer.from(`${lines.join("\r\n")}\r\n\r\n`, "latin1");
}

/**
 * Emits the upgrades of our WebSockets, and serves any other as a plain request. Java's client and
 * `curl --http2` offer an upgrade to h2c with every call, and Node leaves the body of such a request unread.
 */
export function webSocketUpgrades(server: Server): Server {
  const upgrades = new EventEmitter();
  server.on("upgrade", (request, socket, head) => {
    if (!isForSocket(request)) {
      socket.unshift(Buffer.concat([withoutUpgrade(request), head]));
      server.emit("connection", socket);
    } else if (!upgrades.emit("upgrade", request, socket, head)) {
      socket.destroy();
    }
  });
  // The plugin uses nothing of its "server" but this event.
  return upgrades as Server;
}
