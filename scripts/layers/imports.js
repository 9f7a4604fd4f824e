import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/**
 * @typedef {object} Import
 * @property {string} specifier
 * @property {boolean} eager Loaded with the file that imports it: neither `import type` nor `import()`.
 */

const COMMENT = /^\s*(?:\/\/.*|\/\*[\s\S]*?\*\/)/gm;
const STATEMENT = /^(?:(?:import|export)\s+(type\s)?[\w\s$*,{}]*?\bfrom|import)\s*["']([^"']+)["']/gm;
const CALL = /\b(?:import|require)\(\s*["']([^"']+)["']/g;

/**
 * Reads a formatted source file's imports, those of types included, which a bundler would not report.
 * @param {string} file
 * @returns {Import[]}
 */
export function importsOf(file) {
  const code = readFileSync(file, "utf8").replace(COMMENT, "");
  return [
    ...[...code.matchAll(STATEMENT)].map(([, type, specifier = ""]) => ({ specifier, eager: !type })),
    ...[...code.matchAll(CALL)].map(([, specifier = ""]) => ({ specifier, eager: false })),
  ];
}

/**
 * @param {string} specifier Such as `@ptykeep/core/internal`.
 * @returns {string} Such as `@ptykeep/core`.
 */
export function packageOf(specifier) {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}

/**
 * The shortest chain of files by which an entry loads one of these packages, then the specifier that names it.
 * @param {{ entry: string, packages: string[], entries: Map<string, string> }} options
 * @returns {string[] | undefined}
 */
export function findLoadChain({ entry, packages, entries }) {
  const chains = new Map([[entry, [entry]]]);
  for (const [file, chain] of chains) {
    if (!file.endsWith(".ts") || !existsSync(file)) continue;
    for (const { specifier, eager } of importsOf(file)) {
      if (!eager) continue;
      if (packages.includes(packageOf(specifier))) return [...chain, specifier];
      const next = specifier.startsWith(".")
        ? join(dirname(file), specifier.replace(/\.js$/, ".ts"))
        : entries.get(specifier);
      if (next && !chains.has(next)) chains.set(next, [...chain, next]);
    }
  }
  return undefined;
}
