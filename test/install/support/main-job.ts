// The product's main job, `echo hello`, through each of its ways in.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import type { Machine } from "./machine.js";

const HELLO = { outcome: "success", output: "hello\n", exit_code: 0 };
const RUN = { session_id: "main", command: "echo hello" };
const TOKEN = "a-token-for-the-install-tests-0123456789";

function serve(machine: Machine, [program, ...args]: string[]) {
  const child = machine.start(program, ...args);
  const exited = once(child, "exit");
  const stderr = text(child.stderr);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function nextLine(): Promise<string> {
    const { done, value } = await lines.next();
    if (done) throw new Error(`${program} ended early.\n${await stderr}`);
    return value;
  }
  return { child, exited, nextLine };
}

export async function runByCli(machine: Machine): Promise<void> {
  expect(await machine.run("ptykeep", "run", "echo hello")).toBe("hello\n");
}

export async function runByMcp(machine: Machine, ...command: string[]): Promise<void> {
  const { child, exited, nextLine } = serve(machine, command);
  const send = (message: object) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  async function request(id: number, method: string, params: object) {
    send({ id, method, params });
    for (;;) {
      const message = JSON.parse(await nextLine());
      if (message.id === id) return message.result;
    }
  }

  const clientInfo = { name: "install-test", version: "1" };
  await request(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  send({ method: "notifications/initialized" });
  await request(2, "tools/call", {
    name: "create_session",
    arguments: { session_id: "main", cwd: machine.cwd },
  });
  expect(await request(3, "tools/call", { name: "run", arguments: RUN })).toMatchObject({
    structuredContent: HELLO,
  });
  child.stdin.end();
  expect(await exited).toEqual([0, null]);
}

export async function runByHttp(machine: Machine, ...command: string[]): Promise<void> {
  machine.env.PTYKEEP_TOKEN = TOKEN;
  const { child, exited, nextLine } = serve(machine, [...command, "--port", "0"]);
  const { origin } = new URL(await nextLine());
  async function call(operation: string, args: object): Promise<unknown> {
    const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
    const response = await fetch(`${origin}/v1/${operation}`, {
      method: "POST",
      headers,
      body: JSON.stringify(args),
    });
    return response.json();
  }

  await call("create_session", { session_id: "main", cwd: machine.cwd });
  expect(await call("run", RUN)).toMatchObject(HELLO);

  const page = await (await fetch(origin)).text();
  const script = /<script[^>]* src="([^"]+)"/.exec(page)?.[1];
  expect(script).toBeDefined();
  expect(await (await fetch(new URL(script, origin))).text()).toContain("xterm");
  child.kill();
  await exited;
}

export async function runByLibrary(machine: Machine, name: string): Promise<void> {
  machine.write(
    "main.mjs",
    `import { openSession } from "${name}";
    const session = await openSession({ cwd: process.cwd() });
    process.stdout.write((await session.run("echo hello")).output);
    await session.close();`,
  );
  expect(await machine.run("node", "main.mjs")).toBe("hello\n");
}
