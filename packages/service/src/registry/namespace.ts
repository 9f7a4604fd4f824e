import { randomBytes } from "node:crypto";
import { ServiceError } from "../errors.js";
import type { Labels } from "../table/context.js";
import type { Entry } from "./entry.js";

/** Labels that wait for a session that may never come. Past this, the oldest is forgotten. */
const MAX_WAITING_LABELS = 1_024;
const MAX_IDS_SHOWN = 8;

/** The ids of sessions and jobs. An id means the latest entry that took it. */
export class Namespace {
  /** Ids whose job is still starting. */
  readonly reserved = new Set<string>();
  readonly #entries = new Map<string, Entry[]>();
  readonly #waitingLabels = new Map<string, Labels>();

  find(id: string): Entry | undefined {
    return this.#entries.get(id)?.at(-1);
  }

  require(id: string): Entry {
    const entry = this.find(id);
    if (entry) return entry;
    const live = this.listed()
      .filter(({ alive }) => alive)
      .map((other) => other.id);
    const shown = `${live.slice(-MAX_IDS_SHOWN).join(", ")}${live.length > MAX_IDS_SHOWN ? " and more" : ""}`;
    const next =
      live.length > 0
        ? `Live now: ${shown}. Use one, or call create_session.`
        : "Call create_session to open one.";
    throw new ServiceError("invalid_session", `There is no session or job "${id}". ${next}`);
  }

  /** Every entry that has had this id, oldest first. */
  history(id: string): readonly Entry[] {
    return this.#entries.get(id) ?? [];
  }

  /** What each id means now, oldest first, less the aliases of other clients' private sessions. */
  listed(): Entry[] {
    return [...this.#entries.keys()]
      .flatMap((id) => {
        const entry = this.find(id);
        return entry?.id === id ? [entry] : [];
      })
      .sort((a, b) => a.record.startedAt - b.record.startedAt);
  }

  add(id: string, entry: Entry): void {
    this.#entries.set(id, [...this.history(id), entry]);
  }

  remove(id: string, entry: Entry): void {
    const rest = this.history(id).filter((other) => other !== entry);
    if (rest.length > 0) this.#entries.set(id, rest);
    else this.#entries.delete(id);
  }

  /** Eight hex digits that nothing would take for a number. */
  freshId(prefix = ""): string {
    for (;;) {
      const digits = randomBytes(4).toString("hex");
      if (/^[a-f]/.test(digits) && !this.#entries.has(prefix + digits)) return prefix + digits;
    }
  }

  waitingLabels(id: string): Labels | undefined {
    return this.#waitingLabels.get(id);
  }

  setWaitingLabels(id: string, labels: Labels | undefined): void {
    this.#waitingLabels.delete(id);
    if (labels) this.#waitingLabels.set(id, labels);
    const [oldest] = this.#waitingLabels.keys();
    if (oldest && this.#waitingLabels.size > MAX_WAITING_LABELS) this.#waitingLabels.delete(oldest);
  }
}
