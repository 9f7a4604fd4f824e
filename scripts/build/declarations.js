import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ROOT } from "../lib/workspace.js";

const TSC = join(ROOT, "node_modules/typescript/bin/tsc");
const SPECIFIER = /(?<=\b(?:from |import |import\(|module )["'])[^"']+/g;

/**
 * @typedef {object} Sources
 * @property {string} rootDir The folder whose layout the declarations keep.
 * @property {string[]} entries The source files that are exported.
 * @property {Map<string, string>} inlined Source files of the packages that become relative imports, by specifier.
 */

/**
 * The declaration files that a consumer of the entries can reach, and no others.
 * @param {Sources & { folder: string }} options `folder` is their place inside `dist/`.
 * @returns {Promise<import("./bundle.js").Bundle>}
 */
export async function bundleDeclarations({ folder, ...sources }) {
  // Below the root, so that tsc finds @types/node.
  const outDir = mkdtempSync(join(ROOT, "node_modules/.declarations-"));
  try {
    const diagnostics = await emit(sources, outDir);
    const files = new Map();
    const reached = new Set(sources.entries);
    for (const source of reached) {
      const name = relative(sources.rootDir, source).replace(/\.ts$/, ".d.ts");
      if (!existsSync(join(outDir, name)))
        throw new Error(`tsc wrote no types for ${source}.\n${diagnostics}`);
      const text = readFileSync(join(outDir, name), "utf8").replace(SPECIFIER, (specifier) => {
        const target = specifier.startsWith(".")
          ? join(dirname(source), specifier.replace(/\.js$/, ".ts"))
          : sources.inlined.get(specifier);
        if (!target) return specifier;
        reached.add(target);
        return relative(dirname(source), target)
          .replace(/^(?!\.\.\/)/, "./")
          .replace(/\.ts$/, ".js");
      });
      files.set(join(folder, name), text);
    }
    return { files, inputs: [] };
  } finally {
    rmSync(outDir, { recursive: true, force: true });
  }
}

/**
 * Runs tsc without its checks, which `npm run typecheck` makes.
 * @param {Sources} sources
 * @param {string} outDir
 * @returns {Promise<string>} What tsc complained of.
 */
function emit({ rootDir, entries, inlined }, outDir) {
  const config = {
    extends: join(ROOT, "tsconfig.base.json"),
    compilerOptions: {
      rootDir,
      outDir,
      emitDeclarationOnly: true,
      noCheck: true,
      stripInternal: true,
      paths: Object.fromEntries([...inlined].map(([specifier, source]) => [specifier, [source]])),
    },
    include: [join(ROOT, "ambient.d.ts"), ...entries],
  };
  writeFileSync(join(outDir, "tsconfig.json"), JSON.stringify(config));
  return new Promise((resolve) => {
    execFile(process.execPath, [TSC, "-p", outDir], (_, stdout, stderr) => resolve(stdout + stderr));
  });
}
