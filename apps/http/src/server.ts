import websocket from "@fastify/websocket";
import { type AccessOptions, accessRules, ServiceError, WEBSOCKET_PROTOCOL } from "@ptykeep/service";
import Fastify, { type FastifyError, type FastifyInstance, type FastifyReply } from "fastify";
import { parseBody } from "./body.js";
import type { Daemon } from "./daemon.js";
import { failure, sendResult } from "./results.js";
import { addFeedRoutes } from "./routes/feeds.js";
import { addOperationRoutes } from "./routes/operations.js";
import { addPublicRoutes } from "./routes/public.js";
import type { SignIn } from "./sign-in.js";
import { webSocketUpgrades } from "./upgrades.js";

/** How long a stopping server lets clients take their last answers. One that reads nothing costs this much. */
const STOP_GRACE_MS = 1_000;

/** Time to send a request, not to answer it. Enough for the largest body on a slow link. */
const REQUEST_TIMEOUT_MS = 300_000;

declare module "fastify" {
  interface FastifyContextConfig {
    /** The route needs no token. Any route that does not say so needs one. */
    public?: boolean;
  }
}

export interface ServerOptions extends AccessOptions {
  maxBodyBytes: number;
  daemon: Daemon;
  signIn: SignIn;
}

export async function createServer(options: ServerOptions): Promise<FastifyInstance> {
  const { daemon, maxBodyBytes, signIn } = options;
  const server = Fastify({
    bodyLimit: maxBodyBytes,
    requestTimeout: REQUEST_TIMEOUT_MS,
    exposeHeadRoutes: false,
    frameworkErrors: (error, _request, reply) => sendError(reply, error, maxBodyBytes),
  });
  await server.register(websocket, {
    options: {
      server: webSocketUpgrades(server.server),
      maxPayload: maxBodyBytes,
      // The default picks the first on offer, which could send the token back.
      handleProtocols: (offered) => offered.has(WEBSOCKET_PROTOCOL) && WEBSOCKET_PROTOCOL,
    },
  });

  const access = accessRules(options);
  // Before the body is read, and for upgrades too.
  server.addHook("onRequest", (request, reply, done) => {
    const open = request.is404 ? !request.url.startsWith("/v1") : request.routeOptions.config.public;
    const denial = open ? access.checkSite(request.headers) : access.check(request.headers);
    if (denial) sendResult(reply.headers(denial.headers), failure("auth", denial.message), denial.status);
    else done();
  });

  // Every body is JSON, and Fastify would refuse a malformed type before any parser saw it.
  server.addHook("preParsing", (request, _reply, payload, done) => {
    request.headers["content-type"] = "application/json";
    done(null, payload);
  });
  server.removeAllContentTypeParsers();
  server.addContentTypeParser(
    "application/json",
    { parseAs: "buffer" },
    async (_request: unknown, body: Buffer) => parseBody(body),
  );
  server.setErrorHandler((error: FastifyError, request, reply) =>
    sendError(reply, error, request.routeOptions.bodyLimit),
  );
  server.setNotFoundHandler((request, reply) => {
    const route = `${request.method} ${request.url.replace(/\?.*/, "").slice(0, 100)}`;
    const message = `There is no route ${route}. GET /openapi.json lists them.`;
    sendResult(reply, failure("invalid_argument", message), 404);
  });

  addOperationRoutes(server, daemon);
  addFeedRoutes(server, daemon);
  addPublicRoutes(server, signIn);
  return server;
}

function sendError(reply: FastifyReply, error: FastifyError, maxBodyBytes: number): void {
  if (error.code === "FST_ERR_CTP_BODY_TOO_LARGE") {
    // Hanging up on a client that is still sending would cost it this answer.
    if (!reply.request.routeOptions.config.public) reply.removeHeader("connection");
    const message = `The body is over the limit of ${maxBodyBytes} bytes (--max-body). Put the data in a file.`;
    sendResult(reply, failure("limit", message));
  } else if (error instanceof ServiceError || (error.statusCode ?? 500) < 500) {
    sendResult(reply, failure("invalid_argument", error.message), error.statusCode);
  } else {
    process.stderr.write(`ptykeep http: ${error.stack}\n`);
    sendResult(reply, failure("internal", `The HTTP server failed (${error.message}). See its stderr.`));
  }
}

/** Answers what is open, then closes. Sessions are the daemon's, and go on. */
export async function stopServer(server: FastifyInstance, daemon: Daemon): Promise<void> {
  const closed = new Promise((resolve) => server.server.close(resolve));
  const timer = setTimeout(() => {
    server.server.closeAllConnections();
    for (const socket of server.websocketServer.clients) socket.terminate();
  }, STOP_GRACE_MS);
  await daemon.close();
  await closed;
  clearTimeout(timer);
}
