import type { Hop } from "../config/hop.js";
import { CredentialCache } from "../login/credentials.js";
import { checkDuration } from "../options.js";
import { Link } from "./link.js";

export interface SshPoolOptions {
  /** How long a connection with no terminal stays open. Default 5 minutes. */
  idleMs?: number;
}

export interface ConnectionInfo {
  /** The alias or name that it was first opened for. */
  host: string;
  user: string;
  hostname: string;
  port: number;
  /** The hosts that it passes through, first one first. */
  jumps: string[];
  state: "connecting" | "open" | "idle";
  /** Terminals, tunnels to further hops, and the side channel. */
  channels: number;
  forwardAgent: boolean;
  /** ISO 8601. Absent while connecting. */
  openedAt?: string;
}

/** Spares an agent a new login between two tasks, without holding a server's resources all day. */
const DEFAULT_IDLE_MS = 300_000;

const linkFinders = new WeakMap<SshPool, (hop: Hop) => Link>();

/** Shares connections and cached credentials between hosts. It never keeps the process alive by itself. */
export class SshPool {
  /** The pool of every host that is given none. */
  static readonly default: SshPool = new SshPool();

  readonly #links = new Map<string, Link>();
  readonly #credentials = new CredentialCache();
  readonly #idleMs: number;

  constructor(options: SshPoolOptions = {}) {
    checkDuration("idleMs", options.idleMs, 0);
    this.#idleMs = options.idleMs ?? DEFAULT_IDLE_MS;
    linkFinders.set(this, (hop) => this.#link(hop));
  }

  list(): ConnectionInfo[] {
    return [...this.#links.values()].flatMap((link) => link.list());
  }

  /** Ends every connection and forgets every credential. Open terminals are lost. */
  async close(): Promise<void> {
    // Last hops first, so that each can still say goodbye through its jump.
    for (const link of [...this.#links.values()].reverse()) link.close();
    this.#credentials.clear();
  }

  #link(hop: Hop): Link {
    const identities = [];
    for (let step: Hop | undefined = hop; step; step = step.via) identities.push(step.identity);
    const key = JSON.stringify(identities);
    const link =
      this.#links.get(key) ??
      new Link({ via: hop.via && this.#link(hop.via), credentials: this.#credentials, idleMs: this.#idleMs });
    this.#links.set(key, link);
    return link;
  }
}

/** @internal What all hosts with this route share. */
export function findLink(pool: SshPool, hop: Hop): Link {
  const find = linkFinders.get(pool);
  if (!find) throw new TypeError("pool is not an SshPool.");
  return find(hop);
}
