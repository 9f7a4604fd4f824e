import { chmodSync, lstatSync, mkdirSync, readdirSync, type Stats } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { errnoOf, messageOf, ServiceError } from "../errors.js";

export type Environment = Readonly<Record<string, string | undefined>>;

export const SOCKET_NAME = "daemon.sock";
const LOG_NAME = "daemon.log";
export const SETTINGS_NAME = "settings.json";

/** Makes a path absolute as the caller's shell would, `~` included. */
export function resolvePath(path: string, caller: { env: Environment; cwd?: string }): string {
  const expanded = /^~(\/|$)/.test(path) ? (caller.env.HOME || homedir()) + path.slice(1) : path;
  return resolve(caller.cwd ?? "", expanded);
}

/** The state folder: `$PTYKEEP_HOME`, else `~/.ptykeep`. */
export function stateFolder(env: Environment = process.env): string {
  return resolvePath(env.PTYKEEP_HOME || "~/.ptykeep", { env });
}

export function daemonLogPath(home: string): string {
  return join(home, LOG_NAME);
}

function refuse(home: string, problem: string, remedy: string): never {
  throw new ServiceError("spawn", `The state folder ${home} ${problem}. ${remedy}`);
}

/**
 * Whether the state folder exists. Throws unless it is a real folder that only this user can enter:
 * whoever reaches the socket can run commands, and whoever can replace it receives our environment.
 */
export function checkStateFolder(home: string): boolean {
  const elsewhere = "Set PTYKEEP_HOME to a folder of your own.";
  let stats: Stats;
  try {
    stats = lstatSync(home);
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return false;
    refuse(home, `cannot be used (${messageOf(error)})`, elsewhere);
  }
  if (stats.isSymbolicLink()) refuse(home, "is a symbolic link", "Set PTYKEEP_HOME to the real folder.");
  if (!stats.isDirectory()) refuse(home, "is not a folder", elsewhere);
  if (stats.uid !== process.getuid?.()) refuse(home, `belongs to another user (uid ${stats.uid})`, elsewhere);
  if ((stats.mode & 0o077) === 0) return true;
  // What a plain `mkdir` leaves is safe to close: nobody else could write there, and nothing else lives there.
  if ((stats.mode & 0o022) === 0 && readdirSync(home).every((name) => name === SETTINGS_NAME)) {
    chmodSync(home, 0o700);
  }
  // Looked at again, since another first caller may have closed it and begun to fill it.
  if ((lstatSync(home).mode & 0o077) === 0) return true;
  const mode = (stats.mode & 0o777).toString(8);
  return refuse(home, `is open to other users (mode ${mode})`, "Run chmod 700 on it, or set PTYKEEP_HOME.");
}

/** Makes the state folder if it is missing, and checks it. */
export function ensureStateFolder(home: string): void {
  if (checkStateFolder(home)) return;
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch (error) {
    refuse(home, `cannot be made (${messageOf(error)})`, "Set PTYKEEP_HOME to a folder that you can write.");
  }
  checkStateFolder(home);
}
