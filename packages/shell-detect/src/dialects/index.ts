import type { ShellIdentity, ShellKind } from "../detect.js";
import type { Dialect, DialectFactory } from "../dialect.js";
import { bash } from "./bash.js";
import { fish } from "./fish.js";
import { posix } from "./posix.js";
import { zsh } from "./zsh.js";

const DIALECTS: Partial<Record<ShellKind, DialectFactory>> = { bash, zsh, fish };

export function dialectFor(shell: ShellIdentity): Dialect {
  return (DIALECTS[shell.kind] ?? posix)(shell);
}
