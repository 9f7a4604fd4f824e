import { Mcp } from "../support/mcp.js";
import { inTurns } from "../support/measure.js";
import { spawned } from "../support/python.js";
import type { Row } from "../support/report.js";
import { BIN, type Stage } from "../support/stage.js";

export async function* cli(stage: Stage): AsyncIterable<Row> {
  const id = await (await Mcp.start(stage)).open();
  const { execPath } = process;
  const { run, screen, node } = await inTurns(
    {
      run: spawned(stage, [[execPath, BIN, "run", "--session", id, "echo hi"]], "^hi\\n$"),
      screen: spawned(stage, [[execPath, BIN, "screen", id]], "\\nhi\\n"),
      node: spawned(stage, [[execPath, "-e", "0"]], "^$"),
    },
    { rounds: 20, each: 2, warmUp: 3 },
  );
  if (!run || !screen || !node) return;

  const goal = { against: { name: "`node -e 0`", value: node }, most: 2 };
  yield { work: "`ptykeep run --session ID 'echo hi'`", value: run, ...goal };
  yield { work: "`ptykeep screen ID`", value: screen, ...goal };
}
