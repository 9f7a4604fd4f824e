import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { run } from "../lib/run.js";
import { ROOT, readManifest } from "../lib/workspace.js";

export const TOOLS = join(ROOT, ".tools");

/**
 * Stdin and stdout may be an MCP client's, so set-up reads nothing and writes to stderr.
 * @type {import("node:child_process").StdioOptions}
 */
export const SET_UP_STDIO = ["ignore", 2, 2];

/** Options of the npm that started us, which would redirect, thin out or silence our own installs. */
const CALLER_OPTIONS =
  /^npm_config_(global|location|prefix|local_prefix|dry_run|omit|production|loglevel|reporter)$/i;

const PNPM = readManifest(ROOT).packageManager ?? "pnpm";
const PNPM_DIR = join(TOOLS, PNPM.replace("@", "-"));

/**
 * The environment for development tools: the pinned pnpm and the workspace's programs come first on PATH.
 * @returns {NodeJS.ProcessEnv}
 */
export function toolEnv() {
  const kept = Object.entries(process.env).filter(([name]) => !CALLER_OPTIONS.test(name));
  const folders = [PNPM_DIR, ROOT].map((dir) => join(dir, "node_modules/.bin"));
  return {
    ...Object.fromEntries(kept),
    PATH: [...folders, process.env.PATH].join(delimiter),
    TURBO_TELEMETRY_DISABLED: "1",
    npm_config_update_notifier: "false",
  };
}

/** @returns {boolean} */
export function hasPnpm() {
  return existsSync(PNPM_DIR);
}

/**
 * Fetches the pinned pnpm with npm, since corepack may be missing or broken. Call it under the set-up lock.
 * @returns {Promise<void>}
 */
export async function installPnpm() {
  if (hasPnpm()) return;
  console.error(`ptykeep: installing ${PNPM} in ${TOOLS}`);
  const partial = `${PNPM_DIR}.partial`;
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  const flags = ["--no-save", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  await run("npm", ["install", "--prefix", partial, ...flags, PNPM], { env: toolEnv(), stdio: SET_UP_STDIO });
  renameSync(partial, PNPM_DIR);
}
