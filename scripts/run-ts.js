// `node scripts/run-ts.js FILE ARGS`: builds, then runs a TypeScript file where it lies.
// In it, `ptykeep` is the built product and `@ptykeep/*` is the source, as in the tests.
import { resolve } from "node:path";
import { fail, run } from "./lib/run.js";
import { ensureBuilt } from "./setup/setup.js";

const [file = fail("Usage: node scripts/run-ts.js FILE [ARGS...]"), ...args] = process.argv.slice(2);
await ensureBuilt();
// As an option of Node's, it reaches the file's forks and workers too.
const loader = `--import=${new URL("./typescript/register.js", import.meta.url)}`;
await run(process.execPath, [loader, "--enable-source-maps", resolve(file), ...args]);
