// npm runs this before it packs, after a plain `npm install`, and in its own clone of a git URL.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { run } from "./lib/run.js";
import { ROOT } from "./lib/workspace.js";
import { SET_UP_STDIO } from "./setup/pnpm.js";
import { ensureDependencies } from "./setup/setup.js";

// The build needs only the root's dependencies, so a tree that npm has just installed will do.
if (!existsSync(join(ROOT, "node_modules/esbuild"))) await ensureDependencies();
await run(process.execPath, ["scripts/build/root.js", "--clean"], { stdio: SET_UP_STDIO });
