// Several clients share a few sessions, and cancel, disconnect and terminate at random.
// For a long run: PTYKEEP_MODEL_STEPS=5000 PTYKEEP_MODEL_SEED=2
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import type { WireResult } from "ptykeep/client";
import { expect, test } from "vitest";
import { until } from "../../../test/support/until.js";
import { isRunning, Place } from "./support/daemon.js";

const STEPS = Number(process.env.PTYKEEP_MODEL_STEPS ?? 60);
const SEED = Number(process.env.PTYKEEP_MODEL_SEED ?? 1);
const IDS = ["a", "b"];

const step = fc.record({
  session_id: fc.constantFrom(...IDS),
  act: fc.constantFrom(
    "run",
    "run",
    "run",
    "deadline",
    "cancel",
    "cancel",
    "disconnect",
    "job",
    "look",
    "terminate",
  ),
  slow: fc.boolean(),
  afterMs: fc.nat(15),
});

class Model {
  readonly place = new Place({ PTYKEEP_MAX_ENDED_IN_MEMORY: "4" });
  readonly pids = new Set<number>();
  /** Where each token's command was sent. */
  readonly sent = new Map<string, string>();

  /** Each command appends its token, and the id of the shell that it finds itself in. */
  ran(): string[][] {
    const path = join(this.place.folder, "ran");
    return existsSync(path)
      ? readFileSync(path, "utf8")
          .trim()
          .split("\n")
          .map((line) => line.split(" "))
      : [];
  }

  async drive(name: string, seed: number): Promise<void> {
    let agent = await this.place.connect({ name });
    const told = new Set<string>();
    const hear = <Result extends WireResult | undefined>(result: Result): Result => {
      expect(result?.error_code, result?.error).not.toBe("internal");
      if (result?.pid) this.pids.add(result.pid);
      for (const token of result?.output?.match(/^t-\w+-\d+$/gm) ?? []) {
        expect(told, `${name} is told twice`).not.toContain(token);
        told.add(token);
      }
      return result;
    };

    for (const [index, { session_id, act, slow, afterMs }] of fc
      .sample(step, { seed, numRuns: STEPS, unbiased: true })
      .entries()) {
      const token = `t-${name}-${index}`;
      const command = `${slow ? "sleep .02; " : ""}echo ${token} $WHERE >>ran; echo ${token}`;
      const create = { session_id, cwd: ".", rc: false, env: { WHERE: session_id } };
      const { pid } = hear(await agent.call("create_session", create));
      this.sent.set(token, session_id);
      if (act === "terminate") hear(await agent.call("terminate", { session_id }));
      else if (act === "look") hear(await agent.call("list_sessions", {}));
      else if (act === "job")
        hear(
          await agent.call("start_job", {
            session_id,
            command: "sleep 300",
            name: `job-${name}`,
            replace: true,
          }),
        );
      else if (act === "disconnect") {
        const { client } = agent;
        setTimeout(() => client.close(), afterMs);
        hear(await agent.run(command, { session_id }));
        agent = await this.place.connect({ name });
      } else {
        const signal = act === "cancel" ? AbortSignal.timeout(afterMs) : undefined;
        const args = { session_id, command, deadline_s: act === "deadline" ? afterMs / 1000 : undefined };
        const result = hear(
          await agent
            .call("run", args, { signal })
            .catch((error) => (signal?.aborted ? undefined : Promise.reject(error))),
        );
        if (result?.outcome === "success")
          expect(result).toMatchObject({ output: `${token}\n`, exit_code: 0 });
        if (result?.outcome === "error") this.sent.delete(token);
        if (result?.outcome !== undefined && result.outcome !== "deadline_exceeded") continue;
        hear(await agent.call("wait_for_shell_prompt", { session_id }));
        const now = await agent.call("get_metadata", { session_id });
        if (now.alive && now.pid === pid && this.ran().some(([ran]) => ran === token))
          expect(told, "lost").toContain(token);
      }
    }
    agent.client.close();
  }
}

test("no output is lost or told twice, no command runs twice or elsewhere, and nothing is left", {
  timeout: STEPS * 1_000,
}, async () => {
  const model = new Model();
  const watcher = await model.place.connect();
  const proc = `/proc/${await watcher.pid()}/fd`;
  const descriptors = (): number => (existsSync(proc) ? readdirSync(proc).length : 0);
  await watcher.open();
  await watcher.call("terminate", { session_id: "s" });
  const baseline = descriptors();

  await Promise.all(["x", "y", "z"].map((name, index) => model.drive(name, SEED * 10 + index)));
  for (const session_id of IDS) await watcher.call("terminate", { session_id });

  const ran = model.ran();
  expect(ran.length).toBeGreaterThan(STEPS / 2);
  expect(new Set(ran.map(([token]) => token)).size).toBe(ran.length);
  for (const [token = "", where] of ran) expect(where, token).toBe(model.sent.get(token));
  expect(await watcher.client.status()).toMatchObject({ sessions: 0, jobs: 0 });
  expect([...model.pids].filter(isRunning)).toEqual([]);
  await until(() => descriptors() <= baseline);
  expect(readFileSync(join(model.place.home, "daemon.log"), "utf8")).not.toMatch(/failed|uncaught|registry:/);
});
