import { equal } from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import type { WireResult } from "ptykeep/client";
import { Mcp } from "../support/mcp.js";
import { BRIEF, type Contender, inTurns, timed } from "../support/measure.js";
import { inPython } from "../support/python.js";
import type { Row } from "../support/report.js";
import { BIN, type Stage } from "../support/stage.js";

export async function* fronts(stage: Stage): AsyncIterable<Row> {
  const mcp = await Mcp.start(stage);
  const id = await mcp.open();
  const ms = await inTurns(
    {
      mcp: timed(() => mcp.run(id)),
      http: await overHttp(stage, await mcp.open()),
      python: inPython(stage, { name: "client_echo", args: [await mcp.open()] }),
    },
    { ...BRIEF, each: 50 },
  );

  const goal = { against: { name: "over MCP", value: ms.mcp }, most: 1.5 };
  yield { work: "`run` over HTTP", value: ms.http, ...goal };
  if (ms.python) yield { work: "`run` from Python", value: ms.python, ...goal };
}

async function overHttp(stage: Stage, session_id: string): Promise<Contender> {
  const token = randomUUID();
  const server = stage.start([process.execPath, BIN, "http", "--port", "0"], { PTYKEEP_TOKEN: token });
  const url = new URL("/v1/run", await server.nextLine());
  const agent = new Agent({ keepAlive: true });
  stage.defer(() => agent.destroy());
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  return timed(async () => {
    const body = JSON.stringify({ session_id, command: "echo hi" });
    const [response] = await once(request(url, { method: "POST", agent, headers }).end(body), "response");
    const { output, exit_code } = (await json(response)) as WireResult;
    equal(output, "hi\n");
    equal(exit_code, 0);
  });
}
