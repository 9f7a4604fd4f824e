import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratchDir } from "../../../../test/support/scratch.js";
import { localHost, type PrivateFolder } from "../../src/index.js";

async function create(temporary = scratchDir()): Promise<PrivateFolder> {
  const folder = await localHost({ env: { TMPDIR: temporary } }).createFolder({});
  onTestFinished(() => folder.remove());
  return folder;
}

test("a folder goes under TMPDIR, or elsewhere when that is missing", async () => {
  const temporary = scratchDir();
  expect(dirname((await create(temporary)).path)).toBe(temporary);
  expect(existsSync((await create(join(temporary, "missing"))).path)).toBe(true);
});

test("writeNow replaces a file, also after it or its folder was deleted", async () => {
  const folder = await create();
  const path = join(folder.path, "command");
  const roundTrip = (text: string): void => {
    expect(folder.writeNow?.("command", text)).toBe(true);
    expect(readFileSync(path, "utf8")).toBe(text);
  };
  for (const text of ["a long first text", "é", "", "longer again"]) roundTrip(text);
  rmSync(path);
  roundTrip("after the file");
  rmSync(folder.path, { recursive: true });
  roundTrip("after the folder");
});

test("nothing is written where a link or an open folder has taken the name", async () => {
  const [folder, elsewhere] = [await create(), scratchDir()];
  rmSync(folder.path, { recursive: true });
  symlinkSync(elsewhere, folder.path);
  expect(folder.writeNow?.("file", "secret")).toBe(false);
  expect(readdirSync(elsewhere)).toEqual([]);
  rmSync(folder.path);
  mkdirSync(folder.path, { mode: 0o755 });
  await expect(folder.write("file", "secret")).rejects.toThrow("no longer private");
});

test("a late write does not bring a removed folder back", async () => {
  const folder = await create();
  await folder.remove();
  expect(folder.writeNow?.("file", "")).toBe(false);
  expect(existsSync(folder.path)).toBe(false);
});

test("a name cannot leave the folder", async () => {
  await expect((await create()).write("../file", "")).rejects.toMatchObject({ code: "invalid_argument" });
});
