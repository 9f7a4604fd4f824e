// `npm run version`: applies the changesets, then gives the packages' one version to the root and to the
// Python client, which Changesets cannot reach.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fail, run } from "./lib/run.js";
import { ROOT, readManifest } from "./lib/workspace.js";

/**
 * @param {string} file
 * @param {RegExp} pattern Matches the old version.
 * @param {string} version
 * @returns {void}
 */
function setVersion(file, pattern, version) {
  const text = readFileSync(join(ROOT, file), "utf8");
  if (!pattern.test(text)) fail(`${file} states no version. Add one, then run this again.`);
  writeFileSync(join(ROOT, file), text.replace(pattern, version));
}

await run(process.execPath, ["scripts/tool.js", "changeset", "version"]);
const { version } = readManifest(join(ROOT, "packages/core"));
setVersion("package.json", /(?<=^ {2}"version": ")[^"]+/m, version);
setVersion("packages/python/pyproject.toml", /(?<=^version = ")[^"]+/m, version);
