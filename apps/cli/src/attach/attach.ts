import { spawnSync } from "node:child_process";
import type { ViewEvent, WireResult } from "@ptykeep/service/client";
import { accepted, call, daemon, liveSession, UNPRINTED } from "../io/daemon.js";
import { warn } from "../io/print.js";
import { describeExit } from "../io/report.js";
import { onEndingSignal } from "../io/signals.js";
import { Display } from "./display.js";
import { Keyboard } from "./keyboard.js";
import { SizeLoan, sameSize, windowSize } from "./size.js";

/** How long leaving waits for the daemon to take the last keys and the old size. It may be stuck. */
const FAREWELL_MS = 2_000;

interface Ending {
  exitCode: number;
  message?: string;
}

/** A session that showed itself would repeat its own output for ever. */
function isOurTerminal({ pid, host }: WireResult): boolean {
  if (!process.env.PTYKEEP_TREE || pid === undefined || host !== undefined) return false;
  const { stdout } = spawnSync("ps", ["-o", "tty=", "-p", `${pid},${process.pid}`], { encoding: "utf8" });
  const [theirs, ours] = (stdout ?? "").trim().split(/\s+/);
  return ours !== undefined && ours === theirs;
}

/** Shows a session until it ends or `leave` is called. It paints afresh whenever the two sizes come apart. */
class Viewer {
  readonly display = new Display();
  readonly #id: string;
  #viewing = new AbortController();
  #left = false;
  #exit = "";

  constructor(id: string) {
    this.#id = id;
  }

  async watch(): Promise<Ending> {
    const client = await daemon();
    while (!this.#left) {
      this.#viewing = new AbortController();
      const { signal } = this.#viewing;
      try {
        accepted(
          await client.view({ session_id: this.#id }, { signal, onEvent: (event) => this.#show(event) }),
        );
        break;
      } catch (error) {
        if (!signal.aborted) throw error;
      }
    }
    return { exitCode: 0, message: `Session ${this.#id} has ended${this.#exit && ` (${this.#exit})`}.` };
  }

  repaint(): void {
    this.#viewing.abort();
  }

  leave(): void {
    this.#left = true;
    this.#viewing.abort();
    this.display.restore();
  }

  async #show(event: ViewEvent): Promise<void> {
    if (event.type === "screen") await this.display.paint(event.data, event.rows);
    else if (event.type === "output") await this.display.write(event.data);
    else if (event.type === "end") this.#exit = describeExit(event);
    else if (event.type === "gap" || (event.type === "resize" && !sameSize(event, windowSize())))
      this.repaint();
  }
}

/** Joins the person's terminal to a session, and resolves to our exit code once they have parted. */
export async function attachTo(id: string, { readOnly }: { readOnly: boolean }): Promise<number> {
  // A daemon that dies while we watch is not ours to replace.
  await daemon({ start: false });
  const session = await liveSession(id);
  if (!readOnly && !(process.stdin.isTTY && process.stdout.isTTY)) {
    throw new Error("attach needs a terminal. From a script, use screen, write, or attach --read-only.");
  }
  if (isOurTerminal(session)) throw new Error(`This terminal is session ${id} itself. Attach from another.`);

  let end: (ending: Ending) => void = () => {};
  const interrupted = new Promise<Ending>((resolve) => {
    end = resolve;
  });
  const viewer = new Viewer(id);
  const loan = readOnly ? undefined : new SizeLoan(id, { rows: session.rows ?? 0, cols: session.cols ?? 0 });
  const onResize = (): unknown => (loan ? loan.fit() : viewer.repaint());
  const type = (keys: Buffer): Promise<unknown> =>
    call("terminal/type", { session_id: id, base64: keys.toString("base64"), reader: UNPRINTED });
  const detach = (): void => end({ exitCode: 0, message: `Detached from ${id}, which goes on.` });

  warn(`Attached to ${id}${readOnly ? ", read-only" : ""}. Ctrl-\\ detaches.`);
  const releaseSignals = onEndingSignal((exitCode) => end({ exitCode }));
  const keyboard = process.stdin.isTTY
    ? new Keyboard({ type: readOnly ? undefined : type, detach })
    : undefined;
  const restore = (): void => {
    viewer.leave();
    keyboard?.restore();
  };
  process.on("exit", restore);
  process.stdout.on("resize", onResize);
  let ending: Ending;
  try {
    const watched = Promise.resolve(loan?.fit()).then(() => viewer.watch());
    ending = await Promise.race([interrupted, watched]);
  } finally {
    restore();
    process.stdout.off("resize", onResize);
    process.off("exit", restore);
    releaseSignals();
    const patience = new Promise((resolve) => setTimeout(resolve, FAREWELL_MS).unref());
    await Promise.race([Promise.all([keyboard?.sent, loan?.giveBack()]), patience]);
  }
  if (ending.message) warn(ending.message);
  return ending.exitCode;
}
