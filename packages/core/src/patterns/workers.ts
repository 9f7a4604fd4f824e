import { Worker } from "node:worker_threads";
import { PtykeepError } from "../errors.js";
import { type Found, SEARCH_SOURCE, type Search } from "./search.js";
import { quote } from "./translate.js";

/** A search is given up after this long. More lets a hopeless pattern keep a core busy for longer. */
const SEARCH_LIMIT_MS = 2000;
/** Each worker takes a core while it searches, and about 10 MB. */
const MAX_WORKERS = 2;
/** Slow searches beyond these are refused, since each holds its text and waits for those ahead. */
const MAX_WAITING = 32;
/** A worker stays this long for the next search, since starting one takes some 30 ms. */
const IDLE_MS = 2000;

const WORKER_SOURCE = `
const { parentPort } = require("node:worker_threads");
const search = ${SEARCH_SOURCE};
parentPort.on("message", (task) => {
  parentPort.postMessage({ started: true });
  parentPort.postMessage({ found: search(task) });
});`;

type Reply = { started: true } | { started?: undefined; found: Found };

const idle = new Map<Worker, NodeJS.Timeout>();
const waiting = new Set<() => void>();
let busy = 0;

function takeWorker(): Worker {
  for (const [worker, timer] of idle) {
    clearTimeout(timer);
    idle.delete(worker);
    worker.ref();
    return worker;
  }
  // The search in progress reports an error. One that comes after it was given up has no one to tell.
  return new Worker(WORKER_SOURCE, { eval: true, execArgv: [], env: {} }).on("error", () => {});
}

function keepWorker(worker: Worker): void {
  const retire = (): void => {
    idle.delete(worker);
    void worker.terminate();
  };
  worker.unref();
  idle.set(worker, setTimeout(retire, IDLE_MS).unref());
}

async function takeTurn(signal: AbortSignal | undefined): Promise<void> {
  if (busy < MAX_WORKERS) {
    busy++;
    return;
  }
  if (waiting.size >= MAX_WAITING) {
    throw new PtykeepError(
      "limit",
      `${MAX_WAITING} slow pattern searches are already waiting. Simplify the pattern, or try again later.`,
    );
  }
  await new Promise<void>((resolve, reject) => {
    const abort = (): void => {
      waiting.delete(start);
      reject(signal?.reason);
    };
    const start = (): void => {
      signal?.removeEventListener("abort", abort);
      resolve();
    };
    waiting.add(start);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

function passTurn(): void {
  const [next] = waiting;
  if (!next) {
    busy--;
    return;
  }
  waiting.delete(next);
  next();
}

function givenUp({ regex }: Search, reason: string): PtykeepError {
  return new PtykeepError(
    "limit",
    `pattern ${quote(regex.source)} was given up: ${reason}. Simplify it: nested repeats such as (a+)+ and a leading .* backtrack.`,
  );
}

function ask(worker: Worker, search: Search, signal: AbortSignal | undefined): Promise<Found> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const detach = (): void => {
      clearTimeout(timer);
      worker.off("message", onReply).off("error", onError);
      signal?.removeEventListener("abort", onAbort);
    };
    const fail = (error: unknown): void => {
      detach();
      void worker.terminate();
      reject(error);
    };
    const onAbort = (): void => fail(signal?.reason);
    const onError = (error: Error): void => fail(givenUp(search, error.message.split(": ").at(-1) as string));
    const onReply = (reply: Reply): void => {
      if (reply.started) {
        timer = setTimeout(() => fail(givenUp(search, `it ran for ${SEARCH_LIMIT_MS} ms`)), SEARCH_LIMIT_MS);
        return;
      }
      detach();
      keepWorker(worker);
      resolve(reply.found);
    };
    worker.on("message", onReply).on("error", onError).postMessage(search);
    signal?.addEventListener("abort", onAbort, { once: true });
  });
}

/** Searches on another thread, which is ended at the limit or on abort. */
export async function searchInWorker(search: Search, signal: AbortSignal | undefined): Promise<Found> {
  signal?.throwIfAborted();
  await takeTurn(signal);
  try {
    signal?.throwIfAborted();
    return await ask(takeWorker(), search, signal);
  } finally {
    passTurn();
  }
}
