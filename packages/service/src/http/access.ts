import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";

/** A browser cannot set a WebSocket's headers, so it offers this subprotocol and a second with the token. */
export const WEBSOCKET_PROTOCOL = "ptykeep";
/** Followed by the token in base64url, unpadded. Unlike a query, a subprotocol stays out of logs and history. */
export const WEBSOCKET_TOKEN_PREFIX = "ptykeep.token.";

export interface AccessOptions {
  token: string;
  /** The address or name that the server listens on. */
  host: string;
  /** Further names by which it is reached, as behind a proxy. */
  allowedHosts?: readonly string[];
}

export interface Denial {
  status: 401 | 403;
  message: string;
  /** To send with the response. */
  headers: Record<string, string>;
}

export interface AccessRules {
  /** For an API route or an upgrade: `Host`, `Origin`, then the token. Undefined lets it in. */
  check(headers: IncomingHttpHeaders): Denial | undefined;
  /** For what needs no token, such as the page itself: `Host` and `Origin` only. */
  checkSite(headers: IncomingHttpHeaders): Denial | undefined;
}

function bareName(host: string): string {
  return host.toLowerCase().replace(/^\[(.*)\]$/, "$1");
}

export function isLoopback(host: string): boolean {
  const name = bareName(host).replace(/^::ffff:/, "");
  return name === "localhost" || name === "::1" || (isIP(name) === 4 && name.startsWith("127."));
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

function offeredToken(headers: IncomingHttpHeaders): string | undefined {
  const bearer = /^Bearer +(\S.*)$/i.exec(headers.authorization ?? "")?.[1];
  if (bearer !== undefined || headers.upgrade?.toLowerCase() !== "websocket") return bearer;
  const offer = headers["sec-websocket-protocol"]
    ?.split(",")
    .map((protocol) => protocol.trim())
    .find((protocol) => protocol.startsWith(WEBSOCKET_TOKEN_PREFIX));
  return offer && Buffer.from(offer.slice(WEBSOCKET_TOKEN_PREFIX.length), "base64url").toString();
}

function forbid(header: string, value: string): Denial {
  const message = `The ${header} ${JSON.stringify(value.slice(0, 100))} is not this server's. Use the URL that it printed.`;
  return { status: 403, message, headers: {} };
}

export function accessRules(options: AccessOptions): AccessRules {
  // Digests have one length, so that comparing them reveals neither the token's nor where it differs.
  const expected = digest(options.token);
  const exposed = !isLoopback(options.host);
  const proxies = new Set(options.allowedHosts?.map(bareName));
  const names = new Set([bareName(options.host), ...proxies, ...(exposed ? [bareName(hostname())] : [])]);

  /** DNS rebinding needs a name of the attacker's, so addresses are safe. Any port is, for tunnels. */
  function isOurHost(host: string): boolean {
    const name = bareName(/^(\[[\da-f:.]+\]|[\w.-]+)(:\d{1,5})?$/i.exec(host)?.[1] ?? "");
    return name !== "" && (isLoopback(name) || names.has(name) || (exposed && isIP(name) !== 0));
  }

  /** Another port of this machine is another site, such as a dev server with someone else's scripts. */
  function isOurOrigin(origin: string, host: string): boolean {
    const site = /^https?:\/\/([^/]+)$/i.exec(origin)?.[1]?.toLowerCase();
    return site !== undefined && (site === host.toLowerCase() || proxies.has(site));
  }

  function checkSite({ host = "", origin }: IncomingHttpHeaders): Denial | undefined {
    if (!isOurHost(host)) return forbid("Host", host);
    return origin === undefined || isOurOrigin(origin, host) ? undefined : forbid("Origin", origin);
  }

  function checkToken(headers: IncomingHttpHeaders): Denial | undefined {
    const offered = offeredToken(headers);
    if (offered && timingSafeEqual(digest(offered), expected)) return undefined;
    const message = `The token is ${offered ? "wrong" : "missing"}. Send "Authorization: Bearer TOKEN", with $PTYKEEP_TOKEN or else the file "token" in the state folder.`;
    return { status: 401, message, headers: { "www-authenticate": "Bearer" } };
  }

  return { checkSite, check: (headers) => checkSite(headers) ?? checkToken(headers) };
}
