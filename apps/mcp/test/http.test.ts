import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { beforeAll, expect, test } from "vitest";
import { Product } from "../../../test/support/product.js";
import { until } from "../../../test/support/until.js";
import { type Agent, agentOn, gated, openShell } from "./support/agent.js";

const TOKEN = "a-token-for-the-tests";
const AUTHORIZED = { authorization: `Bearer ${TOKEN}` };
const product = new Product({ secret: "hunter2\n" }, { PTYKEEP_TOKEN: TOKEN });
let url: URL;

beforeAll(async () => {
  const [line] = await once(createInterface({ input: product.start("mcp", "--http", "0").stdout }), "line");
  url = new URL(line);
});

function connect(): Promise<Agent> {
  return agentOn(new StreamableHTTPClientTransport(url, { requestInit: { headers: AUTHORIZED } }));
}

async function post(headers: Record<string, string>, body: string): Promise<number> {
  const [response] = await once(request(url, { method: "POST", headers }).end(body), "response");
  return response.resume().statusCode;
}

test("serves the tools on loopback, and keeps its token from the sessions", async () => {
  expect(url.hostname).toBe("127.0.0.1");
  const shell = await openShell(await connect());
  expect(await shell("run", { command: 'echo "[$PTYKEEP_TOKEN]"' })).toMatchObject({ output: "[]\n" });
  expect((await shell("send_password", { password_file: "secret" })).text).toContain("over HTTP");
});

test.each([
  ["no token", {}, "{}", 401],
  ["a wrong token", { authorization: "Bearer wrong" }, "{}", 401],
  ["a foreign Host", { ...AUTHORIZED, host: "elsewhere.example" }, "{}", 403],
  ["a foreign Origin", { ...AUTHORIZED, origin: "https://elsewhere.example" }, "{}", 403],
  ["bad JSON", AUTHORIZED, "{", 400],
  ["no MCP session", AUTHORIZED, "{}", 400],
  ["an unknown MCP session", { ...AUTHORIZED, "mcp-session-id": "old" }, "{}", 404],
])("refuses %s", async (_name, headers, body, status) => {
  expect(await post(headers, body)).toBe(status);
});

test("refuses an oversized body", async () => {
  expect(await post(AUTHORIZED, " ".repeat(33 * 1024 * 1024))).toBe(413);
});

test("names a port that is in use", async () => {
  expect(await product.run("mcp", "--http", url.port)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Port ${url.port} on 127.0.0.1 is in use`),
  });
});

test("a client that vanishes in mid-call leaves its id and its output to the next", async () => {
  const first = await connect();
  const shell = await openShell(first, { session_id: "kept" });
  const lost = expect(shell("run", { command: gated("gate") })).rejects.toThrow();
  await until(() => existsSync(join(product.home, "gate.began")));
  await first.client.close();
  await lost;
  const second = await connect();
  const again = { session_id: "kept", cwd: "~", reader: "another", deadline_s: 0 };
  await until(async () => (await second.call("create_session", again)).created === false);
  writeFileSync(join(product.home, "gate"), "");
  expect(await second.call("wait_for_shell_prompt", { session_id: "kept" })).toMatchObject({
    output: "early\nlate\n",
    exit_code: 7,
  });
});
