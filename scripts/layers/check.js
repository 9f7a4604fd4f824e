import { dirname, isAbsolute, join, relative } from "node:path";
import { listFiles, listPackages, readManifest, SCOPE, sourceEntries } from "../lib/workspace.js";
import { findLoadChain, importsOf, packageOf } from "./imports.js";
import { ALLOWED_IMPORTS, NEVER_LOADED } from "./rules.js";

/** @typedef {import("../lib/workspace.js").Package} Package */

/**
 * Every way in which a workspace breaks the rules of its layers, one sentence each.
 * @param {string} root
 * @returns {string[]}
 */
export function checkLayers(root) {
  const packages = listPackages(root);
  return [
    ...packages.flatMap((pack) => checkImports(root, pack)),
    ...checkLightEntries(root, packages),
    ...checkRootManifest(root, packages),
  ];
}

/**
 * @param {string} root
 * @param {Package} pack
 * @returns {string[]}
 */
function checkImports(root, pack) {
  const { dir, manifest } = pack;
  if (!ALLOWED_IMPORTS[manifest.name])
    return [`${manifest.name} has no layer. Add it to scripts/layers/rules.js.`];
  const files = ["src", "page"].flatMap((folder) => listFiles(join(dir, folder)));
  return files
    .filter((file) => /\.[cm]?[jt]s$/.test(file))
    .flatMap((file) =>
      importsOf(file).flatMap(({ specifier }) => {
        const fault = importFault({ pack, file, specifier });
        return fault ? [`${relative(root, file)} imports ${specifier}, ${fault}.`] : [];
      }),
    );
}

/**
 * @param {{ pack: Package, file: string, specifier: string }} options
 * @returns {string | undefined}
 */
function importFault({ pack: { dir, manifest }, file, specifier }) {
  if (specifier.startsWith("node:")) return undefined;
  if (specifier.startsWith(".")) {
    return join(dirname(file), specifier).startsWith(`${dir}/`) ? undefined : "which is outside its package";
  }
  const name = packageOf(specifier);
  if (name.startsWith(SCOPE) && !ALLOWED_IMPORTS[manifest.name]?.includes(name)) {
    return `which is not a layer that ${manifest.name} may use`;
  }
  // The page is bundled whole, so users need none of what it imports.
  const bundled = file.startsWith(join(dir, "page/")) ? manifest.devDependencies : {};
  return name in { ...manifest.dependencies, ...bundled }
    ? undefined
    : `which ${manifest.name} does not depend on`;
}

/**
 * @param {string} root
 * @param {Package[]} packages
 * @returns {string[]}
 */
function checkLightEntries(root, packages) {
  const entries = sourceEntries(packages);
  return Object.entries(NEVER_LOADED).flatMap(([specifier, heavy]) => {
    const entry = entries.get(specifier);
    const chain = entry && findLoadChain({ entry, packages: heavy, entries });
    if (!chain) return [];
    const steps = chain.map((step) => (isAbsolute(step) ? relative(root, step) : step));
    return [`${specifier} must start quickly, but loads ${steps.join(" -> ")}.`];
  });
}

/**
 * The root package is the whole product, and is built from a git URL with its own manifest alone.
 * @param {string} root
 * @param {Package[]} packages
 * @returns {string[]}
 */
function checkRootManifest(root, packages) {
  const { version, dependencies = {}, devDependencies = {} } = readManifest(root);
  const unused = new Set(Object.keys(dependencies));
  const problems = [];
  for (const { manifest } of packages) {
    if (manifest.version !== version) {
      problems.push(`${manifest.name} is at version ${manifest.version}, but the root is at ${version}.`);
    }
    const lists = [
      { wanted: manifest.dependencies, atRoot: dependencies },
      { wanted: manifest.devDependencies, atRoot: { ...dependencies, ...devDependencies } },
    ];
    for (const { wanted = {}, atRoot } of lists) {
      for (const [name, range] of Object.entries(wanted)) {
        if (name.startsWith(SCOPE) || atRoot[name] === range) continue;
        problems.push(
          `${manifest.name} needs ${name} ${range}, but the root lists ${atRoot[name] ?? "none"}.`,
        );
      }
    }
    for (const name of Object.keys(manifest.dependencies ?? {})) {
      if (!name.startsWith(SCOPE)) unused.delete(name);
    }
  }
  return [
    ...problems,
    ...[...unused].map((name) => `The root depends on ${name}, which no package needs installed.`),
  ];
}
