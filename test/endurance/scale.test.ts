import { expect, test } from "vitest";
import { scratchDir } from "../support/scratch.js";
import { descriptors, faults, HAS_PROC, PATIENTLY, Place, processesWith, refusal } from "./support/daemon.js";

const s = { session_id: "s" };
const LONG = { timeout: 300_000 };

/** Calls `work` for each number below `count`, `width` at a time. */
async function inParallel(
  count: number,
  width: number,
  work: (index: number) => Promise<void>,
): Promise<void> {
  let next = 0;
  const worker = async (): Promise<void> => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, worker));
}

test("200 programs that exit at once each give their last line", LONG, async () => {
  const agent = await new Place().connect();
  const all = Array.from({ length: 5000 }, (_, index) => `${index + 1}\n`).join("");
  const budget = { max_output_bytes: all.length };
  await inParallel(200, 200, async (index) => {
    const session_id = `s${index}`;
    const first = await agent.open(session_id, { argv: ["seq", "5000"], ...budget });
    const rest = await agent.call("wait_for_shell_prompt", { session_id, ...budget });
    expect(`${first.output}${rest.output}`).toBe(all);
    expect(rest).toMatchObject({ outcome: "eof", exit_code: 0 });
  });
});

test("256 sessions are alive at once, and one more is refused", LONG, async () => {
  const agent = await new Place().connect();
  await inParallel(256, 8, async (index) => void (await agent.open(`s${index}`, { argv: ["cat"] })));
  expect(await agent.call("create_session", { cwd: "." })).toMatchObject(refusal("limit", "256"));
  expect(await agent.ids()).toHaveLength(256);
  expect((await agent.call("send_line", { session_id: "s0", line: "still here" })).output).toBe(
    "still here\n",
  );
  expect(await agent.client.stop()).toMatchObject({
    survivors: [],
    killed: expect.objectContaining({ length: 256 }),
  });
});

test.skipIf(!HAS_PROC)("600 sessions that close, exit, die or never start leave nothing", LONG, async () => {
  const temporary = scratchDir();
  const place = new Place({ TMPDIR: temporary, CYCLE: temporary });
  const agent = await place.connect();
  const daemon = await agent.pid();
  await agent.open();
  await agent.call("terminate", s);
  const baseline = descriptors(daemon);

  await inParallel(600, 4, async (index) => {
    const session_id = `s${index}`;
    if (index % 4 === 0) {
      const missing = index % 8 === 0 ? { cwd: "nowhere" } : { cwd: ".", argv: ["nothing-by-this-name"] };
      expect((await agent.call("create_session", { session_id, ...missing })).error_code).toBe("spawn");
      return;
    }
    const { pid } = await agent.open(session_id, { shell: "sh" });
    expect((await agent.run("ls /proc/self/fd | cat", { session_id })).output).toBe("0\n1\n2\n3\n");
    if (index % 4 === 1) await agent.call("terminate", { session_id });
    else if (index % 4 === 2) await agent.run("exit", { session_id });
    else process.kill(pid as number, "SIGKILL");
  });

  await expect.poll(() => descriptors(daemon), PATIENTLY).toEqual(baseline);
  await expect.poll(() => processesWith(`CYCLE=${temporary}`), PATIENTLY).toEqual([]);
  expect(faults(place)).toEqual([]);
});

test("calls that meet a session as it exits get ordinary results", LONG, async () => {
  const place = new Place();
  const agent = await place.connect();
  await inParallel(12, 4, async (index) => {
    const one = { session_id: `s${index}`, deadline_s: 0 };
    const { session_id } = one;
    await agent.open(session_id, { argv: ["sleep", `0.0${index}`], deadline_s: 0 });
    for (let over = false; !over; ) {
      const results = await Promise.all([
        agent.call("resize", { session_id, rows: 10 + index, cols: 50 }),
        agent.call("send_text", { ...one, text: "x".repeat(3000) }),
        agent.call("send_signal", { ...one, signal: "WINCH" }),
        agent.call("terminal/type", { session_id, base64: "eA==" }),
        agent.call("snapshot_screen", { session_id }),
      ]);
      for (const { error, error_code = "conflict" } of results) expect(error_code, error).toBe("conflict");
      over = results[0].outcome === "eof";
    }
    expect(await agent.call("resize", { session_id, rows: 0, cols: 0 })).toMatchObject(
      refusal("invalid_argument", "rows"),
    );
  });
  expect(faults(place)).toEqual([]);
});
