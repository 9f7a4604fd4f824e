import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { findOperation, nearMiss, operations } from "@ptykeep/service";
import type { DaemonLink } from "./calls/daemon-link.js";
import { fitResult } from "./calls/fit.js";
import { noteCut, waitsTooLong } from "./calls/max-wait.js";
import { nativeStyle } from "./calls/native.js";
import { pilotyStyle } from "./calls/piloty.js";
import { reportProgress } from "./calls/progress.js";
import type { Style } from "./calls/style.js";
import type { Options } from "./options.js";

/** The SDK would set up Ajv at every start, only to check answers to forms, and we show none. */
const NO_VALIDATOR = {
  getValidator(): never {
    throw new Error("This server asks for no forms.");
  },
};

function unknownTool(name: string, style: Style): CallToolResult {
  const known = operations.map((operation) => operation.name);
  const meant = nearMiss(name, known);
  const next = meant ? `Did you mean "${meant}"?` : `The tools are: ${[...style.listed].join(", ")}.`;
  const error = `There is no tool ${JSON.stringify(name.slice(0, 80))}. ${next}`;
  return {
    content: [{ type: "text", text: `[error invalid_argument: ${error}]` }],
    structuredContent: { outcome: "error", error_code: "invalid_argument", error },
    isError: true,
  };
}

/**
 * One MCP client's server. It is the SDK's low-level one, since `McpServer` can neither accept a tool
 * that it does not list nor leave the checking of arguments to the daemon.
 */
export function createServer({ piloty, tools, maxWaitS }: Options, link: DaemonLink): Server {
  const style = piloty ? pilotyStyle : nativeStyle(tools);
  const server = new Server(
    { name: "ptykeep", version: PTYKEEP_VERSION },
    { capabilities: { tools: {} }, instructions: style.instructions, jsonSchemaValidator: NO_VALIDATOR },
  );

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: style.listTools() }));

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const operation = findOperation(params.name);
    if (!operation) return unknownTool(params.name, style);
    link.clientName ??= server.getClientVersion()?.name;
    const given = style.prepare(operation, params.arguments ?? {});
    const cut = waitsTooLong(operation, given, maxWaitS);
    const args = cut ? { ...given, deadline_s: maxWaitS } : given;
    const progressToken = params._meta?.progressToken;
    const stopProgress =
      progressToken === undefined
        ? undefined
        : reportProgress({ progressToken, send: sendNotification, link, args });
    try {
      const result = await link.call(operation.name, args, signal);
      return style.present(operation, fitResult(cut ? noteCut(result, maxWaitS) : result));
    } finally {
      stopProgress?.();
    }
  });

  return server;
}
