import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { FastifyInstance } from "fastify";
import { describeApi } from "../openapi/document.js";
import { failure, sendResult } from "../results.js";
import type { SignIn } from "../sign-in.js";

/** Anyone may send this body, so it has room for a code and no more. */
const MAX_SIGN_IN_BYTES = 1024;

const FILES = [
  { url: "/", name: "index.html", type: "text/html" },
  { url: "/main.js", name: "main.js", type: "text/javascript" },
  { url: "/main.css", name: "main.css", type: "text/css" },
];

const PAGE_HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // With no policy allowed, the browser refuses to parse any string as HTML.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join("; "),
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cache-control": "no-cache",
};

/** What needs no token: the page, the API's description, and signing in. None of it tells of a session. */
export function addPublicRoutes(server: FastifyInstance, signIn: SignIn): void {
  const config = { public: true };
  for (const { url, name, type } of FILES) {
    const body = readFileSync(new URL(`./page/${name}`, import.meta.url));
    const etag = `"${createHash("sha256").update(body).digest("base64url")}"`;
    server.get(url, { config, exposeHeadRoute: true }, (request, reply) => {
      reply.headers({ ...PAGE_HEADERS, etag });
      if (request.headers["if-none-match"] === etag) reply.code(304).send();
      else reply.type(`${type}; charset=utf-8`).send(body);
    });
  }

  let description: string | undefined;
  server.get("/openapi.json", { config, exposeHeadRoute: true }, (_request, reply) => {
    description ??= JSON.stringify(describeApi());
    reply.type("application/json").send(description);
  });

  server.post("/sign-in", { config, bodyLimit: MAX_SIGN_IN_BYTES }, (request, reply) => {
    const code = (request.body as { code?: unknown } | undefined)?.code;
    const token = typeof code === "string" ? signIn.redeem(code) : undefined;
    const message = "This link has been used, or is from an earlier run. Open the last one that was printed.";
    if (token) reply.header("cache-control", "no-store").send({ token });
    else sendResult(reply, failure("auth", message), 401);
  });
}
