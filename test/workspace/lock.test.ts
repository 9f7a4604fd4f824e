import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { scratchDir } from "../support/scratch.js";

const LOCK_MODULE = new URL("../../scripts/setup/lock.js", import.meta.url);

async function holdLock(cwd: string, work: string): Promise<void> {
  const script = `
    import { readFile, writeFile } from "node:fs/promises";
    import { withLock } from "${LOCK_MODULE}";
    await withLock("lock", async () => { ${work} });`;
  await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], { cwd });
}

test("after a holder is killed, those that wait take the set-up lock one at a time", async () => {
  const dir = scratchDir({ count: "0" });
  await expect(holdLock(dir, 'process.kill(process.pid, "SIGKILL")')).rejects.toMatchObject({
    signal: "SIGKILL",
  });

  const addHundred = `for (let i = 0; i < 100; i++) await writeFile("count", String(+(await readFile("count")) + 1))`;
  await Promise.all([1, 2, 3, 4].map(() => holdLock(dir, addHundred)));
  expect(readFileSync(join(dir, "count"), "utf8")).toBe("400");
});
