import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../../../test/support/until.js";
import { parseOptions } from "../src/options.js";
import { EventReader, SocketReader } from "./support/feeds.js";
import { Site, TOKEN } from "./support/site.js";

test("it listens on loopback, prints its URL first, and never prints the token", async () => {
  const { server } = await Site.start();
  expect(server.stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+\n/);
  expect(server.link).toContain(`${server.url}/#code=`);
  expect(server.stdout).not.toContain(TOKEN);
  expect(server.stderr).toBe("");
});

test("without PTYKEEP_TOKEN, the token is a private file in the state folder", async () => {
  const site = await Site.start({ env: { PTYKEEP_TOKEN: "" } });
  const path = join(site.folder, "state/token");
  const token = readFileSync(path, "utf8").trim();
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(site.server.stdout).toContain(path);
  expect(site.server.stdout).not.toContain(token);
  expect(
    (await site.post("list_sessions", {}, { headers: { authorization: `Bearer ${token}` } })).status,
  ).toBe(200);
});

test("a port in use is one line on stderr, and starts no daemon", async () => {
  const { port } = new URL((await Site.start()).server.url);
  const other = new Site();
  const server = other.launch("--port", port);
  expect(await server.exited).toEqual([1, null]);
  expect(server.stderr).toMatch(new RegExp(`^ptykeep http: Port ${port} .* in use\\..*--port.*\n$`));
  expect(server.stdout).toBe("");
  expect(existsSync(join(other.folder, "state/daemon.sock"))).toBe(false);
});

test("a daemon that cannot start stops the server, with the cause", async () => {
  const server = new Site({ PTYKEEP_MAX_SESSIONS: "many" }).launch("--port", "0");
  expect(await server.exited).toEqual([1, null]);
  expect(server.stderr).toContain("PTYKEEP_MAX_SESSIONS");
});

test.each([
  [["--port", "http"], '--port must be a whole number from 0 to 65535, not "http"'],
  [["--port", "65536"], "65536"],
  [["--host", ""], "--host is empty"],
  [["--max-body", "0"], "--max-body"],
  [["--allow-host", "https://a.test"], "bare name"],
  [["--colour"], "--colour"],
  [["8080"], "8080"],
])("the options %j are refused by name", (args, message) => {
  expect(() => parseOptions(args)).toThrow(message);
});

test("an address other than loopback earns a warning", () => {
  expect(parseOptions([]).warning).toBeUndefined();
  expect(parseOptions(["--host", "[::1]"]).warning).toBeUndefined();
  expect(parseOptions(["--host", "0.0.0.0"]).warning).toContain("0.0.0.0 is not loopback");
});

test.each(["SIGINT", "SIGTERM", "SIGHUP"] as const)(
  "%s answers what is open, and the command goes on",
  async (signal) => {
    const site = await Site.start();
    await site.create();
    const events = await EventReader.open(site, "/v1/sessions/s/events");
    const socket = await SocketReader.open(site);
    const waiting = site.post("run", {
      session_id: "s",
      command: "echo began; until [ -e go ]; do sleep .02; done",
    });
    await until(() => /^began$/m.test(events.output));

    expect(await site.server.stop(signal)).toEqual([0, null]);
    expect(await waiting).toMatchObject({
      status: 503,
      body: { error: expect.stringContaining("stopping") },
    });
    await events.next("error", { error_code: "disconnected" });
    expect(await socket.closed).toBe(1013);
    const { active_command } = await site.withDaemon((client) =>
      client.call("get_metadata", { session_id: "s" }),
    );
    expect(active_command).toContain("until");
  },
);

test("it goes on serving when nobody reads its stdout", async () => {
  const site = await Site.start();
  const code = site.server.link.split("#code=")[1];
  site.server.child.stdout?.destroy();
  expect((await site.send("/sign-in", { method: "POST", body: JSON.stringify({ code }) })).status).toBe(200);
  await site.call("list_sessions");
  expect(await site.server.stop()).toEqual([0, null]);
});

test("a client that reads nothing cannot keep it from stopping", async () => {
  const site = await Site.start();
  await site.create();
  (await SocketReader.open(site)).socket.pause();
  expect(await site.server.stop()).toEqual([0, null]);
});

test("when the daemon is killed, open calls say so, nothing runs again, and the next call works", async () => {
  const site = await Site.start();
  await site.create();
  const events = await EventReader.open(site, "/v1/sessions/s/events");
  const waiting = site.post("run", { session_id: "s", command: "echo once | tee -a count; sleep 30" });
  await until(() => /^once$/m.test(events.output));
  process.kill((await site.withDaemon((client) => client.status())).pid, "SIGKILL");

  expect(await waiting).toMatchObject({ status: 503, body: { error_code: "disconnected" } });
  await events.next("error", { error_code: "disconnected" });
  await site.create("next");
  expect((await site.run("cat count", { session_id: "next" })).output).toBe("once\n");
  await site.call("terminate", { session_id: "s" });
});
