// `node scripts/tool.js PROGRAM ARGS`: runs a development tool, after installing it if need be.
import { fail, run } from "./lib/run.js";
import { toolEnv } from "./setup/pnpm.js";
import { ensureDependencies, ensurePnpm } from "./setup/setup.js";

const [program = fail("Usage: node scripts/tool.js PROGRAM [ARGS...]"), ...args] = process.argv.slice(2);
await (program === "pnpm" ? ensurePnpm() : ensureDependencies());
await run(program, args, { env: toolEnv() });
