import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, readManifest } from "../lib/workspace.js";

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;

/**
 * The licences of the third-party packages that a bundle holds code from. Empty when it holds none.
 * @param {string[]} inputs
 * @returns {string}
 */
export function licenceNotices(inputs) {
  const folders = new Set(inputs.flatMap((input) => PACKAGE_FOLDER.exec(input) ?? []));
  const notices = [...folders].map((folder) => noticeOf(join(ROOT, folder)));
  return [...new Set(notices)].sort().join(`\n${"-".repeat(80)}\n\n`);
}

/**
 * @param {string} dir
 * @returns {string}
 */
function noticeOf(dir) {
  const { name, version, license } = readManifest(dir);
  const texts = readdirSync(dir)
    .filter((file) => LICENCE_FILE.test(file))
    .map((file) => readFileSync(join(dir, file), "utf8").trim());
  return `${[`${name} ${version} (${license})`, ...texts].join("\n\n")}\n`;
}
