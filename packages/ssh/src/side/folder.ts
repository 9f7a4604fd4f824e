import { type FolderFiles, type PrivateFolder, PtykeepError } from "@ptykeep/core/internal";
import { printable } from "../messages.js";
import type { Side } from "./channel.js";
import { privatePath } from "./names.js";
import { printfWords } from "./quote.js";

/** Runs work on the host's present side channel, which need not be the one that made the folder. */
export type WithSide = <T>(work: (side: Side) => Promise<T>) => Promise<T>;

export async function createFolder(withSide: WithSide, files: FolderFiles): Promise<PrivateFolder> {
  const path = await withSide(async ({ system }) => privatePath(system));
  const write = (name: string, data: string | Uint8Array): Promise<void> =>
    withSide(async (side) =>
      checkWrite(side, path, await side.channel.call("pk_write", path, name, printfWords(data))),
    );

  const folder: PrivateFolder = {
    path,
    write,
    read: (name, offset, length) =>
      withSide(async ({ channel }) => {
        const [data = Buffer.alloc(0), size] = await channel.call(
          "pk_read",
          `${path}/${name}`,
          offset,
          Math.min(length, Number.MAX_SAFE_INTEGER),
        );
        return { data, size: Number(size ?? 0) };
      }),
    delete: (name) =>
      withSide(async ({ channel }) => {
        await channel.call("rm", "-f", `${path}/${name}`);
      }),
    remove: () =>
      withSide(async ({ channel }) => {
        await channel.call("rm", "-rf", path);
      }).catch(() => {}),
  };
  try {
    // Sent together, so that any number of files take one round trip.
    await Promise.all([
      withSide(async (side) => checkWrite(side, path, await side.channel.call("pk_write", path))),
      ...Object.entries(files).map(([name, data]) => write(name, data)),
    ]);
  } catch (error) {
    await folder.remove();
    throw error;
  }
  return folder;
}

export function checkWrite({ channel }: Side, path: string, reply: Buffer[]): void {
  const complaint = printable(String(reply[0] ?? "")).split("\n")[0];
  if (!complaint) return;
  const message = `Cannot write to ${path} on ${channel.connection.hop.label}: ${complaint}. Check that its disk has room.`;
  throw new PtykeepError("limit", message);
}
