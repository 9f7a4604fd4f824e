import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchDir } from "../../../test/support/scratch.js";
import { resolvePassword } from "../src/client/password.js";

const PASSWORD = " sésame ";

function read(content: string | Buffer): Promise<object> {
  const cwd = scratchDir();
  writeFileSync(join(cwd, "file"), content);
  return resolvePassword({ password_file: "file" }, { cwd, env: {}, allowed: true });
}

test.each([
  ["no last newline", PASSWORD],
  ["a byte order mark and CRLF", `\ufeff${PASSWORD}\r\nmore\r\n`],
  ["a carriage return alone", `${PASSWORD}\r`],
  ["UTF-16", Buffer.from(`\ufeff${PASSWORD}\r\n`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${PASSWORD}\r\n`, "utf16le").swap16()],
])("a password file with %s gives its first line exactly", async (_form, content) => {
  expect(await read(content)).toEqual({ password: PASSWORD });
});

test.each([
  ["is empty", `\n${PASSWORD}\n`],
  ["is not UTF-8", Buffer.from(PASSWORD, "latin1")],
  ["is not UTF-8", Buffer.from("sesame", "utf16le")],
])("one whose first line %s is refused", async (problem, content) => {
  await expect(read(content)).rejects.toThrow(problem);
});
