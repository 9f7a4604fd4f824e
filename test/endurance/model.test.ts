// Several clients work at random, and cancel, disconnect and give up at random.
// For a long run: PTYKEEP_MODEL_SECONDS=600 PTYKEEP_MODEL_SEED=2
import { readdirSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hasProgram } from "../support/programs.js";
import { scratchDir } from "../support/scratch.js";
import { Actor } from "./model/actor.js";
import { Ledger } from "./model/ledger.js";
import { OWN_ACTS, OwnSession } from "./model/own.js";
import { SHARED_ACTS, SHARED_IDS, SharedSessions } from "./model/shared.js";
import { descriptors, faults, PATIENTLY, Place, processesWith } from "./support/daemon.js";

const { PTYKEEP_MODEL_SECONDS = 0, PTYKEEP_MODEL_SEED = 1 } = process.env;
const SECONDS = Number(PTYKEEP_MODEL_SECONDS);
const SEED = Number(PTYKEEP_MODEL_SEED);
/** Few, so that most ended sessions answer from disk. Each keeps its temporary folder. */
const KEPT_IN_MEMORY = 4;
const MIN_STEPS = 40;
/** Each client is named for the shell of its own session. */
const NAMES = ["bash", "zsh", "dash"].filter(hasProgram);

const cut = fc.record({
  how: fc.constantFrom("none", "deadline", "cancel", "disconnect"),
  afterMs: fc.nat(15),
});
const step = fc.record({
  shared: fc.record({
    act: fc.constantFrom(...SHARED_ACTS),
    sessionId: fc.constantFrom(...SHARED_IDS),
    slow: fc.boolean(),
    cut,
  }),
  own: fc.record({
    act: fc.constantFrom(...OWN_ACTS),
    lines: fc.oneof(fc.nat(9), fc.nat(20_000)),
    other: fc.constantFrom(...NAMES),
    cuts: fc.array(cut, { maxLength: 4 }),
  }),
});

async function drive(actor: Actor, ledger: Ledger, seed: number): Promise<void> {
  const shared = new SharedSessions(actor, ledger);
  const own = new OwnSession(actor, ledger, actor.name);
  const others = NAMES.filter((name) => name !== actor.name);
  await own.open();
  for (let index = 0, end = Date.now() + SECONDS * 1000; index < MIN_STEPS || Date.now() < end; index++) {
    for (const next of fc.sample(step, { seed: seed + index, numRuns: 1, unbiased: true })) {
      try {
        await shared.take({ ...next.shared, token: `t-${actor.name}-${index}` });
        const other = others.includes(next.own.other) ? next.own.other : "a";
        await own.take({ ...next.own, other, token: `own-${actor.name}-${index}` });
      } catch (error) {
        console.error(`Step ${index} of ${actor.name} failed: ${JSON.stringify(next)}`);
        throw error;
      }
    }
  }
  actor.leave();
}

test("no output is lost or told twice, no command runs twice or elsewhere, and nothing is left", {
  timeout: (SECONDS + 120) * 1000,
}, async () => {
  const temporary = scratchDir();
  const place = new Place({
    PTYKEEP_MAX_ENDED_IN_MEMORY: `${KEPT_IN_MEMORY}`,
    TMPDIR: temporary,
    MODEL: temporary,
  });
  const ledger = new Ledger(place.folder);
  const watcher = await place.connect();
  const daemon = await watcher.pid();
  await watcher.open();
  await watcher.call("terminate", { session_id: "s" });
  const baseline = descriptors(daemon);

  await Promise.all(
    NAMES.map((name, index) => drive(new Actor(name, place), ledger, SEED * 1e7 + index * 1e6)),
  );
  for (const session_id of [...SHARED_IDS, ...NAMES]) await watcher.call("terminate", { session_id });

  expect(ledger.check()).toBeGreaterThan(MIN_STEPS / 2);
  expect(await watcher.client.status()).toMatchObject({ sessions: 0, jobs: 0 });
  expect(processesWith(`MODEL=${temporary}`)).toEqual([]);
  await expect.poll(() => descriptors(daemon), PATIENTLY).toEqual(baseline);
  expect(faults(place)).toEqual([]);
  expect(readdirSync(temporary).length).toBeLessThanOrEqual(KEPT_IN_MEMORY);
  await watcher.client.stop();
  await expect.poll(() => readdirSync(temporary), PATIENTLY).toEqual([]);
});
