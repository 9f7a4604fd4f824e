import { closeSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { listFolder } from "../state/records.js";

const O_CLOEXEC = 0o2000000;

/**
 * Closes the descriptors above `last` that came from the first client's own parent, such as a script's lock,
 * or a pipe whose reader waits for its end. Node's own all close on exec, and these do not.
 */
export function closeInherited(last: number): void {
  for (const path of listFolder("/proc/self/fdinfo")) {
    const descriptor = Number(basename(path));
    try {
      const flags = /^flags:\s*([0-7]+)$/m.exec(readFileSync(path, "utf8"))?.[1];
      if (descriptor > last && flags && (Number.parseInt(flags, 8) & O_CLOEXEC) === 0) closeSync(descriptor);
    } catch {
      // The listing's own descriptor, which is closed by now.
    }
  }
}
