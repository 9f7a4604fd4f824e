import { equal } from "node:assert/strict";
import type { ArgsOf, OperationName, ResultOf } from "ptykeep/client";
import { BIN, type Child, type Stage } from "./stage.js";

/** A client of the built `ptykeep mcp`, on stdio, with one call open at a time. */
export class Mcp {
  readonly #server: Child;
  readonly #home: string;
  #lastId = 0;

  private constructor(stage: Stage) {
    this.#server = stage.start([process.execPath, BIN, "mcp", "--max-wait", "300"]);
    this.#home = stage.home;
  }

  static async start(stage: Stage): Promise<Mcp> {
    const mcp = new Mcp(stage);
    const clientInfo = { name: "bench", version: "0" };
    await mcp.#request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    mcp.#server.write(JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" }));
    return mcp;
  }

  /** Throws unless the call went well. */
  async call<Name extends OperationName>(name: Name, args: ArgsOf<Name>): Promise<ResultOf<Name>> {
    const { structuredContent: result } = await this.#request("tools/call", { name, arguments: args });
    if (result.outcome !== (name === "terminate" ? "terminated" : "success"))
      throw new Error(`${name} gave ${JSON.stringify(result)}`);
    return result;
  }

  /** Opens a bash that reads no rc file, as the peers' do not. */
  async open(args: ArgsOf<"create_session"> = { cwd: this.#home }): Promise<string> {
    const { session_id, terminal_state } = await this.call("create_session", { rc: false, ...args });
    equal(terminal_state, "ready");
    return String(session_id);
  }

  async run(session_id: string, command = "echo hi", expected = "hi\n"): Promise<void> {
    const { output, exit_code } = await this.call("run", { session_id, command });
    equal(output, expected);
    equal(exit_code, 0);
  }

  async #request(method: string, params: object): Promise<ReturnType<typeof JSON.parse>> {
    this.#server.write(JSON.stringify({ jsonrpc: "2.0", id: ++this.#lastId, method, params }));
    const reply = JSON.parse(await this.#server.nextLine());
    if (reply.id !== this.#lastId || reply.error) throw new Error(`${method} gave ${JSON.stringify(reply)}`);
    return reply.result;
  }
}
