import { existsSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { PtykeepError } from "../../errors.js";

// Named so that it cannot clash with the `require` that a bundler adds.
const requireHere = createRequire(import.meta.url);

export const IS_LINUX = process.platform === "linux";

/** Loads a package with a native part on first use, so that importing ptykeep stays cheap. */
export function loadNative<Module>(name: string): Module {
  if (process.platform === "win32") {
    throw new PtykeepError("unsupported", "ptykeep does not run on Windows itself. Run it inside WSL.");
  }
  try {
    return requireHere(name) as Module;
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message.split("\n")[0] : String(cause);
    throw new PtykeepError(
      "spawn",
      `Cannot load ${name} on ${process.platform}-${process.arch}: ${reason}. ` +
        "Install ptykeep again on this machine, with optional dependencies allowed.",
      { cause },
    );
  }
}

export function resolveNative(name: string): string {
  return requireHere.resolve(name);
}

/** Whether this Node runs on musl. A musl loader that merely sits beside glibc does not count. */
export function runsOnMusl(): boolean {
  if (!IS_LINUX || !existsSync("/lib")) return false;
  if (!readdirSync("/lib").some((name) => name.startsWith("ld-musl-"))) return false;
  const report = process.report?.getReport() as { header?: { glibcVersionRuntime?: string } } | undefined;
  return report?.header?.glibcVersionRuntime === undefined;
}
