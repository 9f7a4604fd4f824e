import { chmodSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Place } from "./support/daemon.js";

const fixtures = new URL("./fixtures/", import.meta.url);

// Never edit a fixture. When a format changes, add the folder that the new release writes.
test.each(readdirSync(fixtures))("the state folder %s still opens", async (name) => {
  const place = new Place({ PTYKEEP_RETENTION_S: "0" });
  cpSync(new URL(name, fixtures), place.home, { recursive: true });
  chmodSync(place.home, 0o700);
  const agent = await place.connect();
  expect(await agent.call("get_metadata", { session_id: "ended" })).toMatchObject({
    terminated: true,
    description: "an example",
    shell: "bash",
    commands: [{ command: "echo one", exit_code: 0 }, { exit_code: 3 }],
  });
  expect((await agent.call("read_output", { session_id: "ended", command_id: 1 })).output).toBe("one\n");
  expect((await agent.call("list_jobs", { session_id: "ended" })).jobs).toMatchObject([
    { job_id: "job", exit_code: 4 },
  ]);
  expect(await agent.run("true", { session_id: "lost" })).toMatchObject({
    outcome: "eof",
    exit_reason: "lost",
  });
  const { transcript } = await agent.call("transcript", { session_id: "lost", format: "cast" });
  expect(readFileSync(transcript as string, "utf8")).toContain("so far");
});
