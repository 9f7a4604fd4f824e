import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { Operation, Tool } from "@ptykeep/service";
import type { WireResult } from "@ptykeep/service/client";
import type { Arguments } from "./daemon-link.js";

/** How the operations look to a client: our own way, or PiloTY's. */
export interface Style {
  instructions: string;
  listTools(): Tool[];
  /** The names that `listTools` gives. */
  listed: ReadonlySet<string>;
  prepare(operation: Operation, args: Arguments): Arguments;
  present(operation: Operation, result: WireResult): CallToolResult;
}
