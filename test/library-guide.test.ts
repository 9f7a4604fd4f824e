import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transform } from "esbuild";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ROOT } from "../scripts/lib/workspace.js";
import { examplesOf } from "./support/examples.js";
import { finished, Product } from "./support/product.js";
import { hasProgram } from "./support/programs.js";
import { type Sshd, startSshd } from "./support/sshd.js";

describe.skipIf(!hasProgram("sshd") || !hasProgram("python3"))("the library's guides", () => {
  const product = new Product();
  let server: Sshd;

  beforeAll(async () => {
    server = await startSshd();
    for (const folder of ["node_modules", ".ssh"]) mkdirSync(join(product.home, folder));
    symlinkSync(ROOT, join(product.home, "node_modules/ptykeep"));
    const config = readFileSync(server.sshConfig, "utf8").replace(`Host ${server.alias}`, "Host myhost");
    expect(config).toContain("Host myhost");
    writeFileSync(join(product.home, ".ssh/config"), config, { mode: 0o600 });
  });
  afterAll(() => server.stop());

  test.each([...examplesOf("docs/library.md", "ts"), ...examplesOf("docs/environments.md", "ts")])(
    "runs the example at $place",
    async ({ code, output }) => {
      const program = await transform(code, { loader: "ts", target: "node20", format: "esm" });
      const child = product.spawn(process.execPath, "--input-type=module", "-e", program.code);
      expect(await finished(child)).toEqual({ code: 0, stdout: output, stderr: "" });
    },
  );
});
