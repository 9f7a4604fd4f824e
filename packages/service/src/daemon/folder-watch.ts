import { existsSync, type FSWatcher, watch } from "node:fs";
import type { Claim } from "./election.js";

/** Lets an `rm -r` finish, which would fail on a socket that came back under it. */
const SETTLE_MS = 100;

/** Calls `lost` once, when the socket has been deleted, with its folder or alone. */
export function watchClaim(home: string, claim: Claim, lost: () => void): void {
  let timer: NodeJS.Timeout | undefined;
  const watcher: FSWatcher = watch(home, { persistent: false }, look).on("error", look);

  function look(): void {
    if (claim.held) return;
    clearTimeout(timer);
    // Once the folder is gone, hurry: the next client to come would start a second daemon.
    timer = setTimeout(
      () => {
        watcher.close();
        lost();
      },
      existsSync(home) ? SETTLE_MS : 0,
    );
  }

  look();
}
