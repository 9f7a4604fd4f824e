import type { Login } from "@ptykeep/core/internal";
import { unlessAborted } from "../abort.js";
import type { Hop } from "../config/hop.js";
import type { Link, SessionChannel } from "../pool/link.js";
import { randomName } from "./names.js";

/** How long something that ends like a prompt may stand before it is tested. */
const PROMPT_QUIET_MS = 100;
/** The same for silence. A login slower than this runs its start-up files a second time. */
const SILENCE_MS = 2000;
/** How long a prompt may stand after the end of input, for a device that ignores that. */
const AFTER_EOF_MS = 1000;
/** More than start-up files print: a device that repeats its prompt at the end of input. */
const MAX_NOISE_BYTES = 256 * 1024;
const ENDS_LIKE_PROMPT = /[>#$%:?\]] ?$/;

type Outcome = "shell" | "no shell" | "slow shell";

/**
 * Opens a channel to a POSIX sh, or finds that the host has none. Nothing is written to the channel before
 * sh has proved itself by doing a sum, since a device would take our text for commands.
 */
export async function openShellChannel(
  link: Link,
  hop: Hop,
  login: Login,
): Promise<SessionChannel | undefined> {
  for (const patient of [false, true]) {
    const session = await link.openSession(hop, login);
    let outcome: Outcome | undefined;
    try {
      outcome = await unlessAborted(greet(session, { patient, timeoutMs: hop.timeoutMs }), login.signal);
    } finally {
      if (outcome !== "shell") session.channel.resume().close();
    }
    if (outcome !== "slow shell") return outcome === "shell" ? session : undefined;
  }
  return undefined;
}

/** A device and a slow login look alike until input ends: then one quits, and the other still greets. */
function greet(
  { connection, channel }: SessionChannel,
  options: { patient: boolean; timeoutMs: number },
): Promise<Outcome> {
  const nonce = randomName();
  return new Promise((resolve, reject) => {
    let tail = "";
    let noise = 0;
    let inputEnded = false;
    let exited = false;
    let quiet: NodeJS.Timeout | undefined;
    const limit = setTimeout(() => {
      // A dead link is silent too.
      const askedAt = performance.now();
      const dead = setTimeout(() => connection.loseIfSilentSince(askedAt), options.timeoutMs).unref();
      connection
        .roundTrip()
        .then(() => finish("no shell"), reject)
        .finally(() => clearTimeout(dead));
    }, options.timeoutMs);

    const stopTimers = (): void => {
      clearTimeout(limit);
      clearTimeout(quiet);
    };
    const stopWatching = connection.onLoss((loss) => {
      stopTimers();
      // Some devices hang up once they have turned a command down.
      if (exited) resolve("no shell");
      else reject(loss);
    });
    function finish(outcome: Outcome): void {
      stopTimers();
      stopWatching();
      channel.off("data", hear).stderr.off("data", hear);
      resolve(outcome);
    }
    function watchQuiet(): void {
      clearTimeout(quiet);
      const prompted = ENDS_LIKE_PROMPT.test(tail);
      if (options.patient || (inputEnded && !prompted)) return;
      quiet = setTimeout(onQuiet, inputEnded ? AFTER_EOF_MS : prompted ? PROMPT_QUIET_MS : SILENCE_MS);
    }
    function onQuiet(): void {
      if (inputEnded) {
        finish("no shell");
        return;
      }
      inputEnded = true;
      channel.eof();
      watchQuiet();
    }
    function hear(chunk: Buffer): void {
      const text = tail + chunk.toString("latin1");
      tail = text.slice(-2 * nonce.length);
      noise += chunk.length;
      if (text.includes(`${nonce}-2`)) finish(inputEnded ? "slow shell" : "shell");
      else if (noise > MAX_NOISE_BYTES) finish("no shell");
      else watchQuiet();
    }

    channel.on("data", hear).stderr.on("data", hear);
    channel.once("exit", () => {
      exited = true;
    });
    channel.once("close", () => finish("no shell"));
    // Means the same to sh, fish and csh: single quotes around no backslash, newline or "!".
    const command = `exec /bin/sh -c 'echo ${nonce}-$((1+1)); exec /bin/sh'`;
    connection
      .start(channel, { command })
      .then((status) => status === "started" || finish("no shell"), reject);
    watchQuiet();
  });
}
