import { once } from "node:events";
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { Machine } from "./support/machine.js";
import { runByMcp } from "./support/main-job.js";

async function cloneOnNewMachine(): Promise<{ machine: Machine; clone: string; npm: string[] }> {
  const machine = new Machine();
  const clone = join(machine.home, "a clone");
  await machine.run("git", "clone", "--quiet", inject("artifacts").repository, clone);
  machine.stopDaemonAfterTest(join(clone, "bin/ptykeep.js"));
  return { machine, clone, npm: ["--prefix", clone, "-s"] };
}

test("npm start does its own set-up, once, and then is the product", async () => {
  const { machine, clone, npm } = await cloneOnNewMachine();
  const start = [...npm, "start", "--"];

  // Two at once, and one of them has MCP's first message on stdin all through the set-up.
  const [hello] = await Promise.all([
    machine.run("npm", ...start, "run", "echo hello"),
    runByMcp(machine, "npm", ...start, "mcp"),
  ]);
  expect(hello).toBe("hello\n");
  expect(await machine.run("git", "-C", clone, "status", "--short")).toBe("");

  expect(await machine.finish("npm", ...start, "run", "pwd; (exit 7)")).toMatchObject({
    status: 7,
    stdout: `${machine.cwd}\n`,
    stderr: "",
  });
  expect(await machine.run("npm", ...start, "run", "command -v vitest || echo none")).toBe("none\n");

  const server = machine.start("npm", ...start, "http", "--port", "0");
  await once(server.stdout, "data");
  server.kill("SIGTERM");
  // Unlike "exit", this waits for the server too, which holds npm's stdout.
  server.stderr.resume();
  await once(server, "close");

  rmSync(join(clone, "dist"), { recursive: true });
  expect(await machine.run("npm", ...start, "run", "echo hello")).toBe("hello\n");
  appendFileSync(join(clone, "apps/cli/src/index.ts"), 'console.log("edited");\n');
  expect(await machine.run("npm", ...start, "--version")).toContain("edited");
});

test("npm start and npm test work after a plain npm install, and so does it after them", async () => {
  const { machine, clone, npm } = await cloneOnNewMachine();
  await machine.run("sh", "-c", 'cd "$0" && npm install', clone);
  expect(await machine.run("npm", ...npm, "start", "--", "run", "echo hello")).toBe("hello\n");
  expect(await machine.run("npm", ...npm, "test", "--", "test/workspace/lock")).toContain("1 passed");

  await machine.run("sh", "-c", 'cd "$0" && npm install', clone);
  expect(await machine.run("node", join(clone, "bin/ptykeep.js"), "run", "echo hello")).toBe("hello\n");
  expect(await machine.run("git", "-C", clone, "status", "--short")).toBe("");
});
