import { execFile } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { examplesOf } from "../../../test/support/examples.js";
import { hasProgram } from "../../../test/support/programs.js";
import { Site } from "./support/site.js";

test.skipIf(!hasProgram("curl"))("the examples in docs/http.md work, one after another", async () => {
  const site = await Site.start();
  symlinkSync(join(import.meta.dirname, "../../../node_modules"), join(site.folder, "node_modules"));
  const options = {
    cwd: site.folder,
    env: { ...site.env, URL: site.server.url, TOKEN: site.env.PTYKEEP_TOKEN },
  };
  for (const { place, language, code, output } of examplesOf("docs/http.md", "sh", "js")) {
    const [program, ...args] =
      language === "sh" ? ["sh", "-ec"] : [process.execPath, "--input-type=module", "-e"];
    const { stdout } = await promisify(execFile)(program, [...args, code], options);
    if (output) expect(stdout, place).toBe(output);
    expect(stdout, place).not.toMatch(/"outcome":"(error|invalid_session)"/);
  }
});
