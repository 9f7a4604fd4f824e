import { expect, test } from "vitest";
import { openLocal } from "../../../../test/support/sessions.js";

const open = () => openLocal({ shell: "bash", rc: false });

test("a character of stderr that two results divide comes whole in the second", async () => {
  const session = await open();
  const command = "printf 'a\\346\\227' >&2; read -r _; printf '\\245' >&2";
  expect(await session.run(command, { separateStderr: true })).toMatchObject({ stderr: "a" });
  expect(await session.sendLine("", { quietMs: 30_000 })).toMatchObject({ stderr: "日", exitCode: 0 });
});

test("a match has named groups only when its pattern names some", async () => {
  const session = await open();
  await session.run("echo one two");
  expect(await session.waitForRegex("(one)")).not.toHaveProperty("namedGroups");
  expect(await session.waitForRegex("(?<word>two)")).toMatchObject({ namedGroups: { word: "two" } });
});

test("a bad scope or budget is refused by name", async () => {
  const session = await open();
  await expect(session.waitForRegex("x", { searchScope: "new" as never })).rejects.toThrow("searchScope");
  await expect(session.run("true", { deadlineOutputBytes: -1 })).rejects.toThrow("deadlineOutputBytes");
});
