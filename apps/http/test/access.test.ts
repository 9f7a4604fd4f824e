import { existsSync } from "node:fs";
import { join } from "node:path";
import { operations } from "@ptykeep/service";
import { expect, test } from "vitest";
import { until } from "../../../test/support/until.js";
import { SocketReader } from "./support/feeds.js";
import { Site, TOKEN } from "./support/site.js";

const DENIALS = [
  { status: 401, headers: { authorization: undefined }, says: "missing" },
  { status: 401, headers: { authorization: "Bearer wrong" }, says: "wrong" },
  { status: 403, headers: { host: "other.test" }, says: "Host" },
  { status: 403, headers: { origin: "http://other.test" }, says: "Origin" },
  { status: 403, headers: { origin: "http://127.0.0.1:1" }, says: "Origin" },
  { status: 403, headers: { origin: "null" }, says: "Origin" },
];

const FEEDS = ["/v1/sessions/events", "/v1/sessions/s/events", "/v1/sessions/s/terminal"];

test("every API route checks the token, the Host and the Origin, and nothing runs", async () => {
  const site = await Site.shared();
  await site.create();
  for (const { status, headers, says } of DENIALS) {
    const denied = { status, body: { outcome: "error", error: expect.stringContaining(says) } };
    const args = { session_id: "s", command: "touch ran" };
    for (const name of [...operations.map(({ name }) => name), "unknown"]) {
      expect(await site.post(name, args, { headers }), name).toMatchObject(denied);
    }
    for (const path of FEEDS) expect(await site.send(path, { headers }), path).toMatchObject(denied);
    const encoded = await site.send("/%761/run", { method: "POST", body: JSON.stringify(args), headers });
    expect(encoded).toMatchObject(denied);
  }
  expect((await site.call("get_metadata", { session_id: "s" })).commands).toEqual([]);
  expect(existsSync(join(site.folder, "ran"))).toBe(false);
});

test("every upgrade checks them too", async () => {
  const site = await Site.shared();
  await site.create();
  for (const denial of DENIALS) {
    const all = Object.entries({ authorization: `Bearer ${TOKEN}`, ...denial.headers });
    const headers = Object.fromEntries(all.filter(([, value]) => value !== undefined));
    for (const path of FEEDS)
      expect(await new SocketReader(site, path, { headers }).status).toBe(denial.status);
  }
});

test("nothing upgrades without the token, on any route", async () => {
  const site = await Site.start();
  const statuses = { "/": 200, "/absent": 404, "/v1/sessions/%zz/terminal": 400 };
  for (const [path, status] of Object.entries(statuses)) {
    expect(await new SocketReader(site, path, { headers: {} }).status, path).toBe(status);
  }
  expect(await site.server.stop()).toEqual([0, null]);
});

test("a browser's WebSocket passes the token as a subprotocol, which is not sent back", async () => {
  const site = await Site.shared();
  await site.create();
  const offer = (token: string): SocketReader =>
    new SocketReader(site, "/v1/sessions/s/terminal", {
      headers: { origin: site.server.url },
      protocols: [`ptykeep.token.${Buffer.from(token).toString("base64url")}`, "ptykeep"],
    });
  const right = offer(TOKEN);
  expect(await right.status).toBe(101);
  expect(right.socket.protocol).toBe("ptykeep");
  expect(await offer("wrong").status).toBe(401);
});

test("the page and the description need no token, but do need our Host", async () => {
  const site = await Site.shared();
  for (const path of ["/", "/main.js", "/main.css", "/openapi.json"]) {
    expect((await site.open(path, { headers: { authorization: undefined } })).resume().statusCode).toBe(200);
    expect((await site.send(path, { headers: { host: "other.test" } })).status).toBe(403);
  }
  const { headers } = (await site.open("/")).resume();
  expect(headers["content-security-policy"]).toContain("default-src 'none'");
  expect(headers["content-security-policy"]).not.toContain("unsafe");
  expect(headers["referrer-policy"]).toBe("no-referrer");
  expect((await site.open("/", { headers: { "if-none-match": headers.etag } })).statusCode).toBe(304);
});

test("--allow-host admits a proxy's name", async () => {
  const site = await Site.start({ args: ["--allow-host", "proxy.test"] });
  const headers = { host: "proxy.test", origin: "https://proxy.test" };
  expect((await site.post("list_sessions", {}, { headers })).status).toBe(200);
});

test("a link signs in once, and then a new one is printed", async () => {
  const site = await Site.shared();
  const redeem = (code: unknown): Promise<unknown> =>
    site.send("/sign-in", {
      method: "POST",
      body: JSON.stringify({ code }),
      headers: { authorization: undefined },
    });
  const first = site.server.link;
  const code = first.split("#code=")[1];
  for (const wrong of ["", "x".repeat(32), "é".repeat(32), null, [code]]) {
    expect(await redeem(wrong)).toMatchObject({ status: 401 });
  }
  expect(await redeem(code)).toMatchObject({ status: 200, body: { token: TOKEN } });
  expect(await redeem(code)).toMatchObject({ status: 401 });
  await until(() => site.server.link !== first);
  expect(await redeem(site.server.link.split("#code=")[1])).toMatchObject({ status: 200 });
});

test("sessions never get the token", async () => {
  const site = await Site.shared();
  await site.create();
  expect((await site.run("echo ${PTYKEEP_TOKEN-unset}")).output).toBe("unset\n");
});
