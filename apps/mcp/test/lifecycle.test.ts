import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Progress } from "@modelcontextprotocol/sdk/types.js";
import { expect, test } from "vitest";
import { finished, Product } from "../../../test/support/product.js";
import { until } from "../../../test/support/until.js";
import { gated, openShell, startAgent } from "./support/agent.js";

const product = new Product();
const began = (file: string): Promise<unknown> =>
  until(() => existsSync(join(product.home, `${file}.began`)));
const release = (file: string): void => writeFileSync(join(product.home, file), "");

const WHOLE = { output: "early\nlate\n", exit_code: 7 };

function request(id: number, method: string, params: object): string {
  return `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`;
}

test("a new server collects the command that a killed one began", async () => {
  const first = await startAgent(product);
  const shell = await openShell(first, { session_id: "kept" });
  const lost = expect(shell("run", { command: gated("killed") })).rejects.toThrow();
  await began("killed");
  process.kill(first.pid, "SIGKILL");
  await lost;
  const second = await startAgent(product);
  release("killed");
  expect(await second.call("wait_for_shell_prompt", { session_id: "kept" })).toMatchObject(WHOLE);
  expect(await second.call("create_session", { session_id: "kept", cwd: "~" })).toMatchObject({
    created: false,
  });
});

test("two connected clients cannot take one name by accident", async () => {
  await openShell(await startAgent(product), { session_id: "mine" });
  const other = await startAgent(product);
  expect(await other.call("create_session", { session_id: "mine", cwd: "~" })).toMatchObject({
    error_code: "conflict",
  });
});

test("a cancelled call leaves its command running and its output unread", async () => {
  const shell = await openShell(await startAgent(product));
  const cancel = new AbortController();
  const cancelled = expect(
    shell("run", { command: gated("cancel") }, { signal: cancel.signal }),
  ).rejects.toThrow();
  await began("cancel");
  cancel.abort();
  await cancelled;
  await shell("get_metadata");
  release("cancel");
  expect(await shell("wait_for_shell_prompt")).toMatchObject(WHOLE);
});

test("a long call reports progress, which takes none of its output", async () => {
  const shell = await openShell(await startAgent(product));
  const seen: Progress[] = [];
  const running = shell(
    "run",
    { command: gated("progress") },
    { onprogress: (progress) => seen.push(progress) },
  );
  await until(() => seen.length > 1 && seen.at(-1)?.message === "early");
  release("progress");
  expect(await running).toMatchObject(WHOLE);
  expect(seen[1]?.progress).toBeGreaterThan(seen[0]?.progress as number);
});

test("the end of stdin ends the server at once, even in mid-call", async () => {
  await product.ok("start", "--name", "eof");
  const server = product.start("mcp");
  const args = { session_id: "eof", command: gated("eof"), deadline_s: 300 };
  server.stdin.write(request(1, "tools/call", { name: "run", arguments: args }));
  await began("eof");
  expect(await finished(server)).toEqual({ code: 0, stdout: "", stderr: "" });
  release("eof");
  const next = await startAgent(product);
  expect(await next.call("wait_for_shell_prompt", { session_id: "eof" })).toMatchObject(WHOLE);
});

test("a closed stdout ends the server quietly", async () => {
  const server = product.start("mcp");
  server.stdout.destroy();
  server.stdin.write(request(1, "ping", {}));
  expect(await once(server, "exit")).toEqual([0, null]);
});

test("lines that are no messages are answered, and the rest is served", async () => {
  const { stdout } = await finished(product.start("mcp"), `nonsense\nnull\n${request(1, "ping", {})}`);
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([{ error: { code: -32700 } }, { error: { code: -32600 } }, { id: 1, result: {} }]);
});

test("after the daemon dies, the old id explains the loss and nothing runs again", async () => {
  const fresh = new Product();
  const agent = await startAgent(fresh);
  const shell = await openShell(agent);
  const running = shell("run", { command: "echo once >> count; sleep 99" });
  const count = join(fresh.home, "count");
  await until(() => existsSync(count));
  process.kill((await fresh.json("server", "status")).pid, "SIGKILL");
  expect(await running).toMatchObject({ isError: true, error_code: "disconnected" });
  expect((await shell("run", { command: "true" })).text).toMatch(/daemon|lost/);
  expect(await (await openShell(agent))("run", { command: "echo ok" })).toMatchObject({ output: "ok\n" });
  await shell("terminate");
  expect(readFileSync(count, "utf8")).toBe("once\n");
});

test("a daemon that cannot start is an error, and the next call tries again", async () => {
  const fresh = new Product({ "state/settings.json": "{" });
  const agent = await startAgent(fresh);
  expect(await agent.call("list_sessions")).toMatchObject({
    isError: true,
    text: expect.stringContaining("settings.json"),
  });
  writeFileSync(join(fresh.home, "state/settings.json"), "{}");
  expect(await agent.call("list_sessions")).toMatchObject({ text: "[0 sessions]" });
});
