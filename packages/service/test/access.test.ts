import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchDir } from "../../../test/support/scratch.js";
import { accessRules, loadToken, WEBSOCKET_PROTOCOL, WEBSOCKET_TOKEN_PREFIX } from "../src/index.js";

const token = "s3cret, with/odd=signs";
const local = accessRules({ token, host: "127.0.0.1" });
const good = { host: "127.0.0.1:7000", authorization: `Bearer ${token}` };

describe("access rules", () => {
  test.each([
    [{}, undefined],
    [{ authorization: `bearer ${token}` }, undefined],
    [{ host: "localhost:9" }, undefined],
    [{ host: "[::1]:7000", origin: "http://[::1]:7000" }, undefined],
    [{ origin: "http://127.0.0.1:7000" }, undefined],
    [{ authorization: undefined }, 401],
    [{ authorization: "Bearer " }, 401],
    [{ authorization: `Bearer ${token}x` }, 401],
    [{ authorization: token }, 401],
    [{ host: undefined }, 403],
    [{ host: "evil.example:7000" }, 403],
    [{ host: "127.0.0.1.evil.example" }, 403],
    [{ host: "evil.example@127.0.0.1" }, 403],
    [{ host: "192.0.2.1:7000" }, 403],
    [{ origin: "http://evil.example" }, 403],
    [{ origin: "http://127.0.0.1:7001" }, 403],
    [{ origin: "null" }, 403],
    [{ origin: "" }, 403],
  ])("%j gives %s", (headers, status) => {
    expect(local.check({ ...good, ...headers })?.status).toBe(status);
  });

  test("a WebSocket, and only that, may pass the token as a subprotocol", () => {
    const offer = (text: string): object => ({
      host: good.host,
      "sec-websocket-protocol": `${WEBSOCKET_PROTOCOL}, ${WEBSOCKET_TOKEN_PREFIX}${Buffer.from(text).toString("base64url")}`,
    });
    expect(local.check({ ...offer(token), upgrade: "WebSocket" })).toBeUndefined();
    expect(local.check({ ...offer("wrong"), upgrade: "websocket" })?.status).toBe(401);
    expect(local.check({ ...offer(token) })?.status).toBe(401);
  });

  test("a server on every address takes addresses and listed names, and no other name", () => {
    const open = accessRules({ token, host: "0.0.0.0", allowedHosts: ["Term.example"] });
    expect(open.checkSite({ host: "192.0.2.1:7000" })).toBeUndefined();
    expect(open.checkSite({ host: "term.example", origin: "https://term.example" })).toBeUndefined();
    expect(open.checkSite({ host: "evil.example", origin: "http://evil.example" })?.status).toBe(403);
  });
});

describe("the token", () => {
  test("is generated once, and kept private", () => {
    const env = { PTYKEEP_HOME: join(scratchDir(), "state") };
    const first = loadToken({ env });
    expect(first.token).toMatch(/^[\w-]{43}$/);
    expect(loadToken({ env })).toEqual(first);
    expect(readFileSync(first.path as string, "utf8")).toBe(`${first.token}\n`);
    expect(statSync(first.path as string).mode & 0o777).toBe(0o600);
  });

  test("comes from the environment first, and is never empty", () => {
    const home = scratchDir({ token: "\n" });
    expect(loadToken({ env: { PTYKEEP_TOKEN: "abc\r\n" }, home })).toEqual({ token: "abc" });
    expect(() => loadToken({ env: { PTYKEEP_TOKEN: "" }, home })).toThrow("Delete it to get a new one");
  });
});
