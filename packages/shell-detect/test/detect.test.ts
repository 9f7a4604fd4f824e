import { copyFileSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram, hasProgram } from "../../../test/support/programs.js";
import { scratchDir } from "../../../test/support/scratch.js";
import { detectShell } from "../src/index.js";

for (const [name, functions, hasVersion] of [
  ["bash", true, true],
  ["zsh", true, true],
  ["fish", true, true],
  ["ksh", true, true],
  ["mksh", true, true],
  ["dash", false, false],
  ["busybox", false, true],
]) {
  test.skipIf(!hasProgram(name))(`${name} is known by its name, and as sh`, async () => {
    const path = findProgram(name);
    const shell = await detectShell(name);
    expect(shell).toMatchObject({ kind: name, path, capabilities: { functions } });
    expect(/^R?\d/.test(shell.version ?? "")).toBe(hasVersion);
    const link = join(scratchDir(), "sh");
    symlinkSync(path, link);
    expect(await detectShell(link)).toMatchObject({ kind: name, path: link });
  });
}

test("a copy under any name, and a script that hands over to a shell, are that shell", async () => {
  const folder = scratchDir({ wrapper: '#!/bin/sh\nexec bash "$@"\n' });
  copyFileSync(findProgram("bash"), join(folder, "my tool"));
  expect((await detectShell("my tool", { path: folder })).kind).toBe("bash");
  expect((await detectShell(join(folder, "wrapper"))).kind).toBe("bash");
});

test("other programs are no shells, and a script is not run to find that out", async () => {
  const folder = scratchDir({ deploy: '#!/bin/sh\ntouch "$0.ran"\n', bash: '#!/bin/sh\necho "$2"\n' });
  for (const program of [
    "no-such-program",
    "cat",
    process.execPath,
    folder,
    join(folder, "deploy"),
    join(folder, "bash"),
  ])
    expect(await detectShell(program), program).toBeUndefined();
  expect(existsSync(join(folder, "deploy.ran"))).toBe(false);
});
