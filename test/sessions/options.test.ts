import { CommandFailedError, openSession } from "@ptykeep/core";
import { expect, test } from "vitest";
import { openLocal } from "../support/sessions.js";

test.for([
  [null, "options must be an object, and is null"],
  ["/tmp", "options must be an object, and is string"],
  [{ host: "myhost" }, "sshHost({ host: NAME })"],
  [{ argv: "" }, "argv names no program"],
  [{ argv: ["sh", 1] }, "argv[1] must be a string"],
  [{ env: null }, "env must be an object, and is null"],
  [{ env: ["A=1"] }, "env must be an object, and is a list"],
  [{ maxInputBytes: "1k" }, "maxInputBytes cannot be 1k"],
  [{ onFailure: true }, "onFailure must be a function"],
])("openSession refuses %j by name", async ([options, message]) => {
  await expect(openSession(options)).rejects.toMatchObject({
    code: "invalid_argument",
    message: expect.stringContaining(message),
  });
});

test("a command's error quotes no half of a character", async () => {
  const session = await openLocal({ shell: "bash", rc: false });
  const error = await session.run(`echo ${"😀".repeat(300)}x; false`, { check: true }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(CommandFailedError);
  expect(error.message).toBe(
    `The command "echo ${"😀".repeat(37)}\ufffd…" exited with code 1.\n\ufffd${"😀".repeat(249)}x`,
  );
});
