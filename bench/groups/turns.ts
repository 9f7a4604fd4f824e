import { equal, match } from "node:assert/strict";
import { Mcp } from "../support/mcp.js";
import { type Contender, inTurns, sampled, time, timed } from "../support/measure.js";
import { findPython } from "../support/python.js";
import type { Row } from "../support/report.js";
import type { Stage } from "../support/stage.js";

export async function* turns(stage: Stage): AsyncIterable<Row> {
  const mcp = await Mcp.start(stage);
  const [plain, session_id] = [await mcp.open(), await mcp.open()];
  const ask = async (): Promise<void> => {
    const command = "read -rsp 'Password: ' typed; echo ${#typed}";
    equal((await mcp.call("run", { session_id, command })).terminal_state, "password");
  };
  const answer = async (): Promise<void> => {
    const { output, exit_code } = await mcp.call("send_password", { session_id, password: "hunter-two" });
    match(output ?? "", /10\n$/);
    equal(exit_code, 0);
  };
  const ms = await inTurns(
    {
      run: timed(() => mcp.run(plain)),
      repl: await replTurn(mcp),
      asked: sampled(() => time(ask).finally(answer)),
      answered: sampled(() => ask().then(() => time(answer))),
    },
    { rounds: 10, each: 20, warmUp: 300 },
  );

  const goal = { against: { name: "`run`", value: ms.run }, most: 10 };
  if (ms.repl) yield { work: "A turn in Python's REPL", value: ms.repl, ...goal };
  yield { work: "`run`, until it reports a password prompt", value: ms.asked, ...goal };
  yield { work: "`send_password`, until the exit code", value: ms.answered, ...goal };
}

async function replTurn(mcp: Mcp): Promise<Contender | undefined> {
  const python = findPython();
  if (!python) return undefined;
  const session_id = await mcp.open();
  await mcp.call("run", { session_id, command: `${python} -q` });
  let n = 0;
  return timed(async () => {
    const { output, terminal_state } = await mcp.call("send_line", { session_id, line: `${++n} * 2` });
    equal(output?.split("\n")[0], String(n * 2));
    equal(terminal_state, "repl");
  });
}
