// Sessions that every client uses at once. Any call may lose a race, so these are checked by what must never happen.
import type { WireResult } from "ptykeep/client";
import { expect } from "vitest";
import type { Actor, Cut } from "./actor.js";
import type { Ledger } from "./ledger.js";

export const SHARED_IDS = ["a", "b"];
export const SHARED_ACTS = [
  "run",
  "run",
  "run",
  "run",
  "detach",
  "job",
  "look",
  "interrupt",
  "exit",
  "restart",
  "terminate",
] as const;

export interface SharedStep {
  act: (typeof SHARED_ACTS)[number];
  sessionId: string;
  token: string;
  slow: boolean;
  cut: Cut;
}

export class SharedSessions {
  readonly #told = new Set<string>();

  constructor(
    readonly actor: Actor,
    readonly ledger: Ledger,
  ) {}

  async take(step: SharedStep): Promise<void> {
    const { actor } = this;
    const { act, cut, sessionId: session_id } = step;
    const s = { session_id };
    const create = { ...s, cwd: ".", rc: false, env: { WHERE: session_id } };
    this.#hear(
      await (act === "look"
        ? actor.cut(cut, "create_session", create)
        : actor.call("create_session", create)),
    );
    const acts = {
      run: () => this.#run(step),
      detach: () => actor.cut(cut, "run", { ...s, command: "(nohup sleep 300 >/dev/null 2>&1 &)" }),
      job: () =>
        actor.cut(cut, "start_job", { ...s, command: "sleep 300", name: `job-${actor.name}`, replace: true }),
      look: () => actor.call("list_sessions", {}),
      interrupt: () => actor.cut(cut, "interrupt", s),
      exit: () => actor.cut(cut, "run", { ...s, command: "exit" }),
      restart: () => actor.cut(cut, "restart_session", s),
      terminate: () => actor.call("terminate", s),
    };
    this.#hear(await acts[act]());
  }

  async #run({ sessionId: session_id, token, slow, cut }: SharedStep): Promise<WireResult | undefined> {
    const command = `${slow ? "sleep .02; " : ""}${this.ledger.entry(token, session_id)}; echo ${token}`;
    const result = await this.actor.cut(cut, "run", { session_id, command });
    if (result?.outcome === "error") this.ledger.refused(token);
    if (result?.outcome === "success" && result.exit_reason === "exited" && result.exit_code === 0)
      expect(result.output, JSON.stringify(result)).toBe(`${token}\n`);
    if (result && result.outcome !== "deadline_exceeded") return result;
    this.#hear(result);
    return this.actor.call("wait_for_shell_prompt", { session_id });
  }

  #hear(result: WireResult | undefined): void {
    for (const token of result?.output?.match(/^t-\w+-\d+$/gm) ?? []) {
      expect(this.#told.has(token), `${this.actor.name} is told ${token} twice`).toBe(false);
      this.#told.add(token);
    }
  }
}
