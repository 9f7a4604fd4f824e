import { execFileSync } from "node:child_process";

function idOfNobody(flag: string): number {
  return Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
}

/** Spawn options for the account that installs and runs the product: ours, unless that is root. */
export const account: { uid?: number; gid?: number } =
  process.getuid?.() === 0 ? { uid: idOfNobody("-u"), gid: idOfNobody("-g") } : {};

export function giveToAccount(folder: string): void {
  if (account.uid !== undefined) execFileSync("chown", ["-hR", `${account.uid}:${account.gid}`, folder]);
}
