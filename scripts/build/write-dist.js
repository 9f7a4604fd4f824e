import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { listFiles } from "../lib/workspace.js";
import { licenceNotices } from "./notices.js";

/**
 * A daemon from an earlier build may still load that build's chunks. Keeping them longer protects older
 * daemons, and lets more of them pile up.
 */
const OLD_CHUNK_LIFE_MS = 24 * 60 * 60 * 1000;

/**
 * Updates a `dist/` that programs may be starting from at this moment: no file is ever missing or half
 * written, and chunks are in place before the entries that name them.
 * @param {string} dist
 * @param {import("./bundle.js").Bundle[]} bundles
 * @param {{ keepOldChunks: boolean }} options
 * @returns {void}
 */
export function writeDist(dist, bundles, { keepOldChunks }) {
  const files = new Map(bundles.flatMap((bundle) => [...bundle.files]));
  const notices = licenceNotices(bundles.flatMap((bundle) => bundle.inputs));
  if (notices) files.set("THIRD-PARTY-NOTICES.txt", notices);

  const chunksFirst = [...files].sort(([a], [b]) => Number(isChunk(b)) - Number(isChunk(a)));
  for (const [name, contents] of chunksFirst) replaceFile(join(dist, name), contents);

  for (const path of listFiles(dist)) {
    const name = relative(dist, path);
    if (files.has(name) || name.endsWith(".tmp")) continue;
    if (keepOldChunks && isChunk(name) && ageMs(path) < OLD_CHUNK_LIFE_MS) continue;
    rmSync(path, { force: true });
  }
}

/**
 * @param {string} name
 * @returns {boolean}
 */
function isChunk(name) {
  return name.startsWith("chunk-");
}

/**
 * @param {string} path
 * @returns {number}
 */
function ageMs(path) {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

/**
 * @param {string} path
 * @param {string} contents
 * @returns {void}
 */
function replaceFile(path, contents) {
  // A chunk is always written, since its age counts from the last build that used it.
  if (!isChunk(basename(path)) && existsSync(path) && contents === readFileSync(path, "utf8")) return;
  mkdirSync(dirname(path), { recursive: true });
  const temporary = `${path}.${process.pid}.tmp`;
  writeFileSync(temporary, contents);
  renameSync(temporary, path);
}
