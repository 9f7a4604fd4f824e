import type { Host } from "@ptykeep/core";
import { localHost } from "@ptykeep/core/internal";
import { errnoOf, ServiceError } from "../errors.js";
import type { SessionRequest } from "../table/context.js";
import { toMs, toWire } from "../table/convert.js";
import type { ConnectionSummary } from "../table/results.js";
import type { Caller } from "./caller.js";

/** A client that fills in every default also sends the switches and times, so only these are refused. */
const NEED_A_HOST = ["jump", "identity_file", "ssh_config"] as const;

function explainMissingCode(error: unknown): never {
  if (errnoOf(error) !== "ERR_MODULE_NOT_FOUND") throw error;
  throw new ServiceError(
    "unsupported",
    "SSH cannot be loaded: ptykeep was upgraded or moved after this daemon started. Run `ptykeep server stop`, which ends its sessions, and call again.",
  );
}

/** Chooses the machine for a session. SSH is loaded on first use, since most daemons never need it. */
export class Hosts {
  #ssh: typeof import("@ptykeep/ssh") | undefined;

  async choose(request: SessionRequest, { env, cwd, umask }: Caller): Promise<Host> {
    if (request.host === undefined) {
      const stray = NEED_A_HOST.find((name) => request[name] !== undefined);
      if (stray)
        throw new ServiceError("invalid_argument", `${stray} is for SSH. Give host too, or leave it out.`);
      return localHost({ env, umask });
    }
    this.#ssh ??= await import("@ptykeep/ssh").catch(explainMissingCode);
    return this.#ssh.sshHost({
      host: request.host,
      jump: request.jump,
      identityFile: request.identity_file,
      sshConfig: request.ssh_config,
      forwardAgent: request.forward_agent,
      connectTimeoutMs: toMs(request.connect_timeout_s),
      keepaliveMs: toMs(request.keepalive_s),
      credentialTtlMs: toMs(request.credential_ttl_s),
      env,
      cwd,
    });
  }

  connections(): ConnectionSummary[] {
    return this.#ssh?.SshPool.default.list().map(toWire) ?? [];
  }

  async close(): Promise<void> {
    await this.#ssh?.SshPool.default.close();
  }
}
