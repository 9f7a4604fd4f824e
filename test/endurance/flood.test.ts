import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { folderBytes, Place } from "./support/daemon.js";

const MIB = 1024 * 1024;
const s = { session_id: "s" };
// Lines of one letter take the kernel's terminal driver many minutes, so they are for a run by hand.
const { PTYKEEP_FLOOD_LINE } = process.env;

/** The last result of a command that may outlast the longest deadline. */
async function runToEnd(agent, command) {
  let result = await agent.run(command, { deadline_s: 300 });
  while (result.outcome === "deadline_exceeded")
    result = await agent.call("wait_for_shell_prompt", { ...s, deadline_s: 300 });
  return result;
}

test("in a flood of 700 MB, memory is flat, the disk is at its cap, and a neighbour answers", {
  timeout: PTYKEEP_FLOOD_LINE ? 3_600_000 : 300_000,
}, async () => {
  const place = new Place();
  const agent = await place.connect();
  await Promise.all([agent.open(), agent.open("neighbour")]);
  const before = (await agent.client.status()).rss_bytes;
  let flooding = true;
  const command = `yes ${PTYKEEP_FLOOD_LINE ?? "y".repeat(99)} | head -c 700000000; echo end; false`;
  const flood = runToEnd(agent, command).finally(() => {
    flooding = false;
  });
  // A viewer that never takes its second event must hold nothing either.
  void agent.client.view(s, { onEvent: () => new Promise(() => {}) });
  let [answers, most] = [0, before];
  for (; flooding; answers++) {
    expect((await agent.run("echo ok", { session_id: "neighbour" })).output).toBe("ok\n");
    most = Math.max(most, (await agent.client.status()).rss_bytes);
    // Asked without a pause, it would take a core from the flood.
    await Promise.race([flood, delay(20)]);
  }
  expect(await flood).toMatchObject({
    exit_code: 1,
    output_truncated: true,
    output: expect.stringMatching(/^\n?y[\s\S]*\nend\n$/),
  });
  expect(answers).toBeGreaterThan(10);
  expect(most - before).toBeLessThan(100 * MIB);
  expect((await agent.call("read_output", s)).notices).toHaveLength(1);
  await agent.client.stop();
  const sessions = join(place.home, "sessions");
  const stored = folderBytes(
    join(sessions, readdirSync(sessions).find((name) => name.startsWith("s-")) ?? "", "log"),
  );
  expect(stored).toBeGreaterThan(240 * MIB);
  expect(stored).toBeLessThan(256 * MIB + 1024);
});
