import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { ROOT, readManifest, SCOPE, sourceEntries } from "../lib/workspace.js";

/**
 * @typedef {object} Bundle
 * @property {Map<string, Uint8Array | string>} files Contents by path inside `dist/`.
 * @property {string[]} inputs The files that went in, relative to the root.
 */

/** Bundled CommonJS calls `require`, which an ES module lacks. */
const REQUIRE_BANNER =
  'import { createRequire as __createRequire } from "node:module";\n' +
  "const require = __createRequire(import.meta.url);\n";

/** Folder for esbuild to name its outputs by. Nothing is written there. */
const OUT = join(ROOT, "dist");

/**
 * Finds sibling packages by their manifests, since an install from a git URL has no workspace links.
 * @returns {import("esbuild").Plugin}
 */
function workspaceSources() {
  const entries = sourceEntries();
  return {
    name: "workspace-sources",
    setup(bundler) {
      bundler.onResolve({ filter: new RegExp(`^${SCOPE}`) }, ({ path }) => {
        const source = entries.get(path);
        return source ? { path: source } : undefined;
      });
    },
  };
}

/**
 * The settings that all code for Node is compiled with.
 * @param {{ external: string[] }} options
 * @returns {import("esbuild").BuildOptions}
 */
export function nodeOptions({ external }) {
  return {
    absWorkingDir: ROOT,
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    // A package's ES modules can be shaken; its CommonJS cannot.
    mainFields: ["module", "main"],
    tsconfig: join(ROOT, "tsconfig.base.json"),
    define: { PTYKEEP_VERSION: JSON.stringify(readManifest(ROOT).version) },
    external,
    plugins: external.includes(`${SCOPE}*`) ? [] : [workspaceSources()],
    logLevel: "warning",
  };
}

/**
 * Bundles entries into one flat folder. What they share goes into chunks, so that each class exists once,
 * and `new URL("./daemon.js", import.meta.url)` is right from whichever file holds it.
 * @param {{ entries: Record<string, string>, external: string[] }} options
 * @returns {Promise<Bundle>}
 */
export async function bundleForNode({ entries, external }) {
  const present = Object.entries(entries).filter(([, source]) => existsSync(join(ROOT, source)));
  const { outputFiles, metafile } = await build({
    ...nodeOptions({ external }),
    entryPoints: present.map(([out, source]) => ({ in: source, out })),
    outdir: OUT,
    splitting: true,
    chunkNames: "chunk-[hash]",
    write: false,
    metafile: true,
  });
  /** @type {Bundle["files"]} */
  const files = new Map();
  for (const { path, text } of outputFiles) {
    const needsRequire = text.includes("var __require = ");
    files.set(path.slice(OUT.length + 1), needsRequire ? REQUIRE_BANNER + text : text);
  }
  return { files, inputs: Object.keys(metafile.inputs) };
}

/**
 * Bundles the page for people as `page/index.html`, `page/main.js` and `page/main.css`.
 * @param {string} dir Its sources, relative to the root.
 * @returns {Promise<Bundle>}
 */
export async function bundlePage(dir) {
  if (!existsSync(join(ROOT, dir, "main.ts"))) return { files: new Map(), inputs: [] };
  const { outputFiles, metafile } = await build({
    ...nodeOptions({ external: [] }),
    platform: "browser",
    target: "es2022",
    mainFields: ["browser", "module", "main"],
    entryPoints: [join(dir, "main.ts")],
    outdir: join(OUT, "page"),
    loader: { ".svg": "dataurl" },
    minify: true,
    write: false,
    metafile: true,
  });
  /** @type {Bundle["files"]} */
  const files = new Map(outputFiles.map(({ path, contents }) => [path.slice(OUT.length + 1), contents]));
  files.set("page/index.html", readFileSync(join(ROOT, dir, "index.html")));
  return { files, inputs: Object.keys(metafile.inputs) };
}
