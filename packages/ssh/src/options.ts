import { PtykeepError } from "@ptykeep/core";
import { MAX_TIMER_MS } from "@ptykeep/core/internal";
import type { SshPool } from "./pool/pool.js";

export interface SshHostOptions {
  /** An alias from the ssh config, or `user@host:port`. An IPv6 address with a port goes in brackets. */
  host: string;
  /** Hosts to pass through, first one first, as for `ssh -J`. `none` overrides the config's. */
  jump?: string | readonly string[];
  /** A private key to try before the config's. Jump hosts are offered it after their own. */
  identityFile?: string;
  /** A config file to read in place of the user's and the system's, as for `ssh -F`. */
  sshConfig?: string;
  /** Lets programs on the host use the caller's agent. Default false, whatever the config says. */
  forwardAgent?: boolean;
  /** For each phase of connecting; stands still while a question waits. Default `ConnectTimeout`, else 20 s. */
  connectTimeoutMs?: number;
  /** How often a silent link is tested; 0 for never. Default `ServerAliveInterval`, else 15 s. */
  keepaliveMs?: number;
  /** How long passwords and unlocked keys stay in memory; 0 for not at all. Default 15 minutes. */
  credentialTtlMs?: number;
  /** The caller's environment, for HOME, PATH and SSH_AUTH_SOCK. None of it reaches the host. */
  env?: Readonly<Record<string, string | undefined>>;
  /** The caller's folder, for relative paths. */
  cwd?: string;
  /** Default: `SshPool.default`. */
  pool?: SshPool;
}

/** The process on whose behalf a connection is made, which in the daemon is not this one. */
export interface Caller {
  env: Readonly<Record<string, string | undefined>>;
  cwd: string;
}

export function checkDuration(name: string, value: number | undefined, least: number): void {
  if (value === undefined || (typeof value === "number" && value >= least && value <= MAX_TIMER_MS)) return;
  throw new PtykeepError("invalid_argument", `${name} is ${value}. Give ${least} to ${MAX_TIMER_MS} ms.`);
}
