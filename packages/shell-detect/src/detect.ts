import { execFile } from "node:child_process";
import detectScript from "./scripts/detect.sh" with { type: "text" };

/** `posix` is a Bourne-style shell that is none of the others. */
export type ShellKind = "bash" | "zsh" | "fish" | "dash" | "busybox" | "ksh" | "mksh" | "posix";

export interface ShellCapabilities {
  jobControl: boolean;
  aliases: boolean;
  /** Whether it can list its functions, so that a job starts with them. */
  functions: boolean;
}

export interface ShellIdentity {
  kind: ShellKind;
  /** Absent where the shell does not say, as with dash. */
  version?: string;
  capabilities: ShellCapabilities;
}

export interface ShellInfo extends ShellIdentity {
  path: string;
}

/** Runs a POSIX `sh` script with no stdin, and resolves to its stdout whatever its status. */
export type ScriptRunner = (script: string, args: readonly string[], timeoutMs: number) => Promise<string>;

export interface DetectOptions {
  /** Where to look for a bare name. Default: this process's PATH. */
  path?: string;
  /** Runs the detection on another machine. */
  run?: ScriptRunner;
}

/** A shell answers in milliseconds. This only bounds a program that looked like one. */
const ANSWER_TIMEOUT_MS = 10_000;

/** Words that fish and every Bourne-style shell expand alike. The last shows whether `echo` reads escapes. */
export const IDENTITY_WORDS = `"$BASH_VERSION|$ZSH_VERSION|$FISH_VERSION|$KSH_VERSION|$BB_ASH_VERSION|"'\\0101'`;

/** Identifies a shell by asking it. Undefined for a missing program, or one that is no known shell. */
export async function detectShell(
  program: string,
  options: DetectOptions = {},
): Promise<ShellInfo | undefined> {
  const { path: searchPath = process.env.PATH ?? "", run = runHere } = options;
  const question = `echo ptykeep:${IDENTITY_WORDS}`;
  const [path, answer] = (await run(detectScript, [program, searchPath, question], ANSWER_TIMEOUT_MS)).split(
    "\0",
  );
  const words = /^ptykeep:(.*)$/m.exec(answer ?? "")?.[1];
  const identity = words === undefined ? undefined : parseIdentity(words);
  return path && identity ? { ...identity, path } : undefined;
}

export function parseIdentity(words: string): ShellIdentity | undefined {
  const fields = words.trim().split("|");
  // A program that merely repeats its arguments has expanded nothing.
  if (fields.length !== 6 || words.includes("$BASH_VERSION")) return undefined;
  const [bash, zsh, fish, ksh, busybox, echoed] = fields;
  if (bash) return identity("bash", bash);
  if (zsh) return identity("zsh", zsh);
  if (fish) return identity("fish", fish);
  if (ksh) return identity(ksh.includes("MIRBSD") ? "mksh" : "ksh", ksh);
  if (busybox) return identity("busybox", busybox);
  return identity(echoed === "A" ? "dash" : "posix");
}

function identity(kind: ShellKind, banner?: string): ShellIdentity {
  const version = banner && (/\d+(\.\d+)+/.exec(banner) ?? /R\d+|\d+\w*/.exec(banner))?.[0];
  const functions = kind !== "dash" && kind !== "busybox" && kind !== "posix";
  return { kind, ...(version && { version }), capabilities: { jobControl: true, aliases: true, functions } };
}

function runHere(script: string, args: readonly string[], timeout: number): Promise<string> {
  return new Promise((resolve) => {
    execFile("/bin/sh", ["-c", script, "sh", ...args], { timeout }, (_error, stdout) =>
      resolve(stdout),
    ).stdin?.end();
  });
}
