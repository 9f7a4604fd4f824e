import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Shorter notices a free lock sooner, and wakes more often. */
const POLL_MS = 50;
/** A lock this old is taken although its pid is alive, since pids are reused. It must outlast a slow install. */
const ABANDONED_MS = 20 * 60 * 1000;

/**
 * Runs `work` while no other process holds this lock.
 *
 * The lock is a folder that holds one file, named for its holder's pid. A rename takes it, which succeeds
 * only onto a missing or empty folder. A dead holder's file is removed by its name, so two processes that
 * both find it dead cannot remove a live successor's.
 * @param {string} lock
 * @param {() => Promise<void>} work
 * @returns {Promise<void>}
 */
export async function withLock(lock, work) {
  for (let tries = 0; !take(lock); tries++) {
    const holder = liveHolder(lock);
    if (holder && tries === 0)
      console.error(`ptykeep: waiting for the set-up that process ${holder} is doing`);
    if (holder) await sleep(POLL_MS);
  }
  try {
    await work();
  } finally {
    rmSync(join(lock, String(process.pid)), { force: true });
  }
}

/**
 * @param {string} lock
 * @returns {boolean}
 */
function take(lock) {
  const claim = `${lock}.${process.pid}`;
  mkdirSync(claim, { recursive: true });
  writeFileSync(join(claim, String(process.pid)), "");
  try {
    renameSync(claim, lock);
    return true;
  } catch (error) {
    rmSync(claim, { recursive: true });
    if (["ENOTEMPTY", "EEXIST"].includes(codeOf(error))) return false;
    throw error;
  }
}

/**
 * Clears away dead holders.
 * @param {string} lock
 * @returns {string | undefined} The live holder's pid.
 */
function liveHolder(lock) {
  for (const pid of readdirSync(lock)) {
    const since = statSync(join(lock, pid), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (isAnotherProcess(Number(pid)) && Date.now() - since < ABANDONED_MS) return pid;
    rmSync(join(lock, pid), { force: true });
  }
  return undefined;
}

/**
 * @param {number} pid
 * @returns {boolean}
 */
function isAnotherProcess(pid) {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/**
 * @param {unknown} error
 * @returns {string}
 */
function codeOf(error) {
  return /** @type {NodeJS.ErrnoException} */ (error).code ?? "";
}
