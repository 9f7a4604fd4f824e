// `npm test [-- ARGS]`: builds, then runs vitest and the Python client's tests. With ARGS, only `vitest run ARGS`.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fail, run } from "./lib/run.js";
import { ROOT } from "./lib/workspace.js";
import { ensureBuilt } from "./setup/setup.js";

const PYTHON_PACKAGE = join(ROOT, "packages/python");

/** @returns {Promise<void>} */
async function testPython() {
  if (spawnSync("python3", ["-c", "import sys; sys.exit(sys.version_info < (3, 10))"]).status !== 0) {
    const cause = "python3 is not on PATH, or is older than 3.10";
    if (process.env.CI) fail(`${cause}, and CI must run every test.`);
    console.error(`SKIPPING the Python client's tests: ${cause}.`);
    return;
  }
  await run("python3", ["-m", "unittest", "discover", "--start-directory", "tests"], {
    cwd: PYTHON_PACKAGE,
    env: {
      ...process.env,
      PYTHONPATH: join(PYTHON_PACKAGE, "src"),
      PTYKEEP_BIN: join(ROOT, "bin/ptykeep.js"),
    },
  });
}

const args = process.argv.slice(2);
await ensureBuilt();
await run(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...args]);
if (args.length === 0) await testPython();
