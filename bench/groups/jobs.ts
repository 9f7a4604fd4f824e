import { equal } from "node:assert/strict";
import { Mcp } from "../support/mcp.js";
import { inTurns, sampled } from "../support/measure.js";
import type { Row } from "../support/report.js";
import type { Stage } from "../support/stage.js";

export async function* jobs(stage: Stage): AsyncIterable<Row> {
  const mcp = await Mcp.start(stage);
  const session_id = await mcp.open();
  const { job, session } = await inTurns(
    {
      // Until its first output, since a job that has only been given an id has not started.
      job: sampled(async () => {
        const start = performance.now();
        const command = "echo up; read -r line";
        const { job_id, ready } = await mcp.call("start_job", { session_id, command, ready_pattern: "up" });
        const ms = performance.now() - start;
        equal(ready, true);
        await mcp.call("stop_job", { job_id: String(job_id) });
        return ms;
      }),
      session: sampled(async () => {
        const start = performance.now();
        const id = await mcp.open();
        const ms = performance.now() - start;
        await mcp.call("terminate", { session_id: id });
        return ms;
      }),
    },
    { rounds: 10, each: 4, warmUp: 10 },
  );

  const against = { name: "`create_session`", value: session };
  yield { work: "`start_job`, until its first output", value: job, against, most: 1.5 };
}
