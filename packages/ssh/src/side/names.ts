import { randomBytes } from "node:crypto";
import type { RemoteSystem } from "./facts.js";

/** Cannot be guessed, and needs no quoting in any shell. */
export function randomName(): string {
  return randomBytes(12).toString("hex");
}

export function privateName(): string {
  return `ptykeep-${randomName()}`;
}

/** A path for a new file or folder of ours on the host. */
export function privatePath({ tmp }: RemoteSystem): string {
  return `${tmp}/${privateName()}`;
}
