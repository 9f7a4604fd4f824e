import type { Login } from "@ptykeep/core/internal";
import type { Hop } from "../config/hop.js";
import type { Link } from "../pool/link.js";
import { SharedWork } from "../pool/shared-work.js";
import { type Side, SideChannel } from "./channel.js";
import { openShellChannel } from "./greeting.js";

const keepers = new WeakMap<Link, SideKeeper>();

/** Keeps one side channel for all the hosts and connections of a link, and starts another when it ends. */
export class SideKeeper {
  readonly #link: Link;
  readonly #starting = new SharedWork<Side | undefined>();
  #side: Side | undefined;
  /** Holds while the connection on which that was found does. */
  #stillHasNoShell = (): boolean => false;

  static of(link: Link): SideKeeper {
    const keeper = keepers.get(link) ?? new SideKeeper(link);
    keepers.set(link, keeper);
    return keeper;
  }

  private constructor(link: Link) {
    this.#link = link;
  }

  /** Undefined for a host with no shell. */
  async side(hop: Hop, login: Login): Promise<Side | undefined> {
    if (this.#side && !this.#side.channel.ended) return this.#side;
    if (this.#stillHasNoShell()) return undefined;
    return this.#starting.run(login, async (asker) => {
      const first = await this.#link.connection(hop, asker);
      const session = await openShellChannel(this.#link, hop, asker);
      this.#side = session && (await SideChannel.start(session, hop, asker));
      if (session && !this.#side) {
        asker.say(`${hop.label} has no writable temporary folder, so this is a plain terminal.\n`);
      }
      this.#stillHasNoShell = () => !this.#side && !first.loss;
      return this.#side;
    });
  }
}
