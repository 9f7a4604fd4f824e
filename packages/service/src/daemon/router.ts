import type { Caller } from "../registry/caller.js";
import type { Services } from "../registry/scope.js";
import { nearMiss } from "../table/near-miss.js";
import { parseArguments, quote } from "../table/parse.js";
import { watchSessionList } from "../viewers/session-list.js";
import { TerminalViewer, VIEW_CALL } from "../viewers/terminal-viewer.js";
import { type DaemonStatus, PROTOCOL_VERSION, RPC_ERRORS, type StopReport } from "../wire/protocol.js";
import { CALLS, describeFailure, perform } from "./call.js";
import type { Peer } from "./connection.js";
import { greet } from "./hello.js";
import type { DaemonLog } from "./log.js";
import { type OpenRequest, RpcError } from "./request.js";

export interface DaemonControls {
  readonly services: Services;
  readonly log: DaemonLog;
  status(): DaemonStatus;
  stop(reason: string): Promise<StopReport>;
}

/** Takes one client's requests to what serves them. */
export class Router implements Peer {
  readonly #daemon: DaemonControls;
  #caller: Caller | undefined;

  constructor(daemon: DaemonControls) {
    this.#daemon = daemon;
  }

  async serve(method: string, params: unknown, request: OpenRequest): Promise<unknown> {
    const { services, log } = this.#daemon;
    const caller = this.#caller;
    if (method === "daemon/status") return this.#daemon.status();
    if (method === "daemon/stop") return this.#daemon.stop("a client asked");
    if (method === "hello") {
      if (caller) throw new RpcError(RPC_ERRORS.invalidRequest, "This connection has already said hello.");
      this.#caller = greet(params, services.registry.shared, PTYKEEP_VERSION);
      return { protocol: PROTOCOL_VERSION, version: PTYKEEP_VERSION, pid: process.pid };
    }
    if (!caller) throw new RpcError(RPC_ERRORS.invalidRequest, "Send hello first.");
    const operation = CALLS.get(method);
    if (operation) return perform(operation, params, { services, log, caller, request });
    if (method === "watch/sessions") return watchSessionList(services.registry, caller, request);
    if (method === VIEW_CALL.name) return this.#view(caller, params, request);
    const names = [...CALLS.keys()].filter((name) => !name.includes("/"));
    const meant = nearMiss(method, names);
    const next = meant ? `Did you mean "${meant}"?` : `The operations are: ${names.join(", ")}.`;
    throw new RpcError(RPC_ERRORS.unknownMethod, `There is no operation ${quote(method)}. ${next}`);
  }

  fault(error: unknown): void {
    this.#daemon.log.fault("a request failed", error);
  }

  closed(): void {
    if (this.#caller) this.#daemon.services.registry.leave(this.#caller).catch((error) => this.fault(error));
  }

  async #view(caller: Caller, params: unknown, request: OpenRequest): Promise<unknown> {
    try {
      const view = parseArguments(VIEW_CALL, params);
      return await new TerminalViewer(caller.names.require(view.session_id), view, request).follow();
    } catch (error) {
      if (request.signal.aborted) throw error;
      return describeFailure(error, this.#daemon.log);
    }
  }
}
