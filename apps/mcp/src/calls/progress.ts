import type { ProgressToken, ServerNotification } from "@modelcontextprotocol/sdk/types.js";
import type { Arguments, DaemonLink } from "./daemon-link.js";

/** Often enough for a person to follow a build. A call that is quicker costs nothing. */
const INTERVAL_MS = 1_000;
const MAX_MESSAGE_CHARACTERS = 200;

interface ProgressOptions {
  progressToken: ProgressToken;
  send(notification: ServerNotification): Promise<void>;
  link: DaemonLink;
  args: Arguments;
}

/** Reports the seconds waited and the screen's last line, until the returned function is called. */
export function reportProgress({ progressToken, send, link, args }: ProgressOptions): () => void {
  const began = performance.now();
  // A reader of its own, to take neither the model's notices nor the base of its screen diffs.
  const look = { session_id: args.job_id ?? args.session_id, reader: "mcp-progress" };
  let stopped = false;
  let timer = setTimeout(report, INTERVAL_MS);

  async function report(): Promise<void> {
    try {
      const { screen = "" } = await link.call("snapshot_screen", look);
      if (stopped) return;
      const line = screen.trimEnd().split("\n").at(-1) ?? "";
      const message = [...line].slice(0, MAX_MESSAGE_CHARACTERS).join("") || undefined;
      const progress = Math.round((performance.now() - began) / 1000);
      await send({ method: "notifications/progress", params: { progressToken, progress, message } });
      if (!stopped) timer = setTimeout(report, INTERVAL_MS);
    } catch {
      // The client has gone, which also ends the call.
    }
  }

  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
