// What users build on, as the built product offers it. A change here is one to the public interface:
// review it, and accept it with `npx vitest run test/surface --update`.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { operations, resultSchema } from "@ptykeep/service";
import { expect, test } from "vitest";
import { startAgent } from "../../apps/mcp/test/support/agent.js";
import { ROOT, readManifest } from "../../scripts/lib/workspace.js";
import { Product } from "../support/product.js";
import { hasProgram } from "../support/programs.js";
import { describeEntry } from "./declarations.js";
import { describeSchema, type Schema } from "./schemas.js";

const product = new Product();

function expectSnapshot(name: string, text: string): Promise<void> {
  return expect(`${text.trimEnd()}\n`).toMatchFileSnapshot(`snapshots/${name}.txt`);
}

test.each(Object.keys(readManifest(ROOT).exports))("the exports of %s", async (entry) => {
  const { types, default: code } = readManifest(ROOT).exports[entry];
  const values = Object.keys(await import(join(ROOT, code))).sort();
  const text = `// At run time:\n${values.map((name) => `//   ${name}\n`).join("")}\n${describeEntry(join(ROOT, types))}`;
  await expectSnapshot(`exports${entry.slice(1).replace("/", "-")}`, text);
});

test.each([
  ["--tools", "lean"],
  ["--tools", "standard"],
  ["--tools", "all"],
  ["--compat", "piloty"],
])("the MCP tools with %s %s", async (flag, set) => {
  const { tools } = await (await startAgent(product, flag, set)).client.listTools();
  const described = tools.map(({ name, inputSchema, annotations = {} }) => {
    const hints = Object.entries(annotations).flatMap(([hint, value]) => (value === true ? [hint] : []));
    return [name, ...hints, describeSchema(inputSchema as Schema)].join(" ");
  });
  await expectSnapshot(`mcp-${set}`, described.join("\n\n"));
});

test("the fields of each operation's result", async () => {
  const described = operations.map(
    (operation) => `${operation.name} ${describeSchema({ ...resultSchema(operation) })}`,
  );
  await expectSnapshot("results", described.join("\n\n"));
});

/** A command's usage and flags, and then those of the commands under it. */
async function describeCommand(words: string[]): Promise<string[]> {
  const help = await product.ok(...words, "--help");
  const flags = help.match(/^ {2,6}-\S+(?: \S+)*/gm)?.filter((flag) => !flag.includes("--help")) ?? [];
  const commands = help.split(/^Commands:$/m)[1]?.match(/(?<=^ {2})(?!help\b)[a-z]+/gm) ?? [];
  const described = [[help.split("\n")[0], ...flags].join("\n")];
  for (const command of commands) described.push(...(await describeCommand([...words, command])));
  return described;
}

test("the CLI's commands and flags", async () => {
  await expectSnapshot("cli", (await describeCommand([])).join("\n\n"));
});

test("the HTTP routes", async () => {
  const [url] = await once(createInterface(product.start("http", "--port", "0").stdout), "line");
  type Route = { parameters?: { name: string; in: string }[]; responses: object };
  const { paths } = (await (await fetch(`${url}/openapi.json`)).json()) as {
    paths: Record<string, Record<string, Route>>;
  };
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { parameters = [], responses }]) =>
      [
        method.toUpperCase(),
        path,
        ...parameters.map((one) => `${one.in}:${one.name}`),
        "->",
        ...Object.keys(responses),
      ].join(" "),
    ),
  );
  await expectSnapshot("http", routes.join("\n"));
});

test.skipIf(!hasProgram("python3"))("the Python client's names", async () => {
  const env = { ...process.env, PYTHONPATH: join(ROOT, "packages/python/src") };
  const script = join(ROOT, "test/surface/python_names.py");
  await expectSnapshot("python", execFileSync("python3", ["-B", script], { env, encoding: "utf8" }));
});
