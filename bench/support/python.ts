import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Contender } from "./measure.js";
import { type Stage, skip } from "./stage.js";

const SCRIPT = fileURLToPath(new URL("../python/contenders.py", import.meta.url));
const CLIENT = fileURLToPath(new URL("../../packages/python/src", import.meta.url));

/** A python3 of 3.10 or later that has this module. */
export function findPython(module = "sys"): string | undefined {
  const check = `import sys, ${module}; assert sys.version_info >= (3, 10)`;
  const found = ["/usr/bin/python3", "python3"].find((path) => spawnSync(path, ["-c", check]).status === 0);
  return found ?? skip(`python3 (3.10 or later) with its module ${module}`);
}

/** One of contenders.py, which times itself. */
export function inPython(
  stage: Stage,
  { name, args = [], needs }: { name: string; args?: unknown[]; needs?: string },
): Contender | undefined {
  const python = findPython(needs);
  if (!python) return undefined;
  const child = stage.start([python, "-B", SCRIPT, name, JSON.stringify(args)], { PYTHONPATH: CLIENT });
  return async (count) => {
    child.write(String(count));
    return JSON.parse(await child.nextLine());
  };
}

/** Runs programs one after another, the last of which must print `expected`. Python starts one for less than Node does. */
export function spawned(stage: Stage, programs: string[][], expected: string): Contender | undefined {
  return inPython(stage, { name: "spawned", args: [programs, expected] });
}
