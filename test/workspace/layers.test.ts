import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/lib/workspace.js";
import { scratchDir } from "../support/scratch.js";

const sibling = "workspace:*";

function manifest(name: string, dependencies: Record<string, string>, more = {}): string {
  const exports = {
    ".": { "@ptykeep/source": "./src/index.ts" },
    "./client": { "@ptykeep/source": "./src/client.ts" },
  };
  return JSON.stringify({ name, version: "1.0.0", exports, dependencies, ...more });
}

const orderly = {
  "package.json": manifest("ptykeep", { zod: "^4.0.0" }),
  "packages/core/package.json": manifest("@ptykeep/core", {}),
  "packages/core/src/index.ts": 'import "node:fs";\n/*\nimport "in-a-comment";\n*/\n',
  "packages/service/package.json": manifest("@ptykeep/service", { "@ptykeep/core": sibling, zod: "^4.0.0" }),
  "packages/service/src/index.ts": 'import * as z from "zod";\nimport type { Host } from "@ptykeep/core";\n',
  "packages/service/src/client.ts": 'import type { Table } from "./index.js";\nexport * from "./wire.js";\n',
  "apps/cli/package.json": manifest("@ptykeep/cli", { "@ptykeep/service": sibling }),
  "apps/cli/src/index.ts": 'import { connect } from "@ptykeep/service/client";\n',
  "apps/mcp/package.json": manifest("@ptykeep/mcp", { "@ptykeep/service": sibling }),
};

function check(changes: Record<string, string>): { status: number | null; stderr: string } {
  const args = [join(ROOT, "scripts/check-layers.js"), scratchDir({ ...orderly, ...changes })];
  const { status, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  return { status, stderr };
}

test("an orderly workspace passes", () => {
  expect(check({})).toEqual({ status: 0, stderr: "" });
});

test.each([
  [
    "an import that points up, even of a type",
    { "packages/core/src/a.ts": 'import type {\n  A,\n  B,\n} from "@ptykeep/service";' },
    "packages/core/src/a.ts imports @ptykeep/service, which is not a layer that @ptykeep/core may use",
  ],
  [
    "an app that imports another",
    { "apps/mcp/src/a.ts": 'const cli = await import("@ptykeep/cli");' },
    "imports @ptykeep/cli, which is not a layer",
  ],
  [
    "a relative import across packages",
    { "apps/mcp/src/a.ts": 'export { a } from "../../cli/src/index.js";' },
    "which is outside its package",
  ],
  [
    "an import that only the root declares",
    { "packages/core/src/a.ts": 'import { z } from "zod/v4";' },
    "imports zod/v4, which @ptykeep/core does not depend on",
  ],
  [
    "a client that loads zod through another file",
    { "packages/service/src/wire.ts": 'import { type ZodType } from "zod";' },
    "loads packages/service/src/client.ts -> packages/service/src/wire.ts -> zod",
  ],
  [
    "a CLI that loads the table of operations",
    { "apps/cli/src/index.ts": 'import { operations } from "@ptykeep/service";' },
    "@ptykeep/cli must start quickly",
  ],
  [
    "a table of operations that loads core",
    { "packages/service/src/index.ts": 'import "@ptykeep/core/internal";' },
    "@ptykeep/service must start quickly",
  ],
  [
    "a package with no layer",
    { "packages/new/package.json": manifest("@ptykeep/new", {}) },
    "@ptykeep/new has no layer",
  ],
  [
    "a root with another range",
    { "package.json": manifest("ptykeep", { zod: "^3.0.0" }) },
    "@ptykeep/service needs zod ^4.0.0, but the root lists ^3.0.0",
  ],
  [
    "a root that depends on the workspace",
    { "package.json": manifest("ptykeep", { zod: "^4.0.0", "@ptykeep/core": sibling }) },
    "The root depends on @ptykeep/core",
  ],
  [
    "a package at another version",
    { "packages/core/package.json": manifest("@ptykeep/core", {}, { version: "2.0.0" }) },
    "@ptykeep/core is at version 2.0.0, but the root is at 1.0.0",
  ],
])("refuses %s", (_, changes, problem) => {
  expect(check(changes)).toEqual({ status: 1, stderr: expect.stringContaining(problem) });
});
