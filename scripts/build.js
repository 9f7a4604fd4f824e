// Builds the root package, which holds the whole product, into dist/.
import { join } from "node:path";
import { bundleForNode, bundlePage } from "./build/bundle.js";
import { writeDist } from "./build/write-dist.js";
import { ROOT, readManifest } from "./lib/workspace.js";

const ENTRIES = {
  index: "packages/core/src/index.ts",
  ssh: "packages/ssh/src/index.ts",
  jobs: "packages/jobs/src/index.ts",
  "shell-detect": "packages/shell-detect/src/index.ts",
  client: "packages/service/src/client.ts",
  daemon: "packages/service/src/daemon.ts",
  mcp: "apps/mcp/src/index.ts",
  http: "apps/http/src/index.ts",
};

/** Dependencies that start much faster from one file than from their own many. */
const BUNDLED = ["commander", "zod", "@modelcontextprotocol/sdk"];

const external = Object.keys(readManifest(ROOT).dependencies ?? {}).filter((name) => !BUNDLED.includes(name));

const bundles = await Promise.all([
  bundleForNode({ entries: ENTRIES, external }),
  // The CLI starts for every call, so it shares no chunks: it loads only the code that it uses.
  bundleForNode({ entries: { cli: "apps/cli/src/index.ts" }, external }),
  bundlePage("apps/http/page"),
]);
writeDist(join(ROOT, "dist"), bundles);
