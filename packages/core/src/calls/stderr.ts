import type { Command } from "../shell/command.js";
import { Budget } from "../text/budget.js";
import { renderText } from "../text/renderer.js";
import type { Call } from "./call.js";

/** Each end of a long stderr is read to this length at least, since escapes and redraws shrink it. */
const MIN_END_BYTES = 256 * 1024;

/** Reads what is new in a command's separate stderr. It counts as given only once `take` is called. */
export async function readStderr(call: Call, command: Command): Promise<{ take(): string } | undefined> {
  const { link, recorder } = call.parts;
  const { stderr, over } = command;
  const folder = link.shell?.folder;
  if (!stderr || !folder || link.state === "lost") return undefined;

  const endBytes = Math.max(MIN_END_BYTES, call.maxBytes);
  const budget = new Budget(call.maxBytes);
  const head = await folder.read(stderr.file, stderr.offset, 2 * endBytes);
  budget.push(renderText(head.data, recorder.size));
  let readTo = stderr.offset + head.data.length;
  if (head.data.length === 2 * endBytes && head.size > readTo) {
    const tailFrom = Math.max(readTo, head.size - endBytes);
    const tail = await folder.read(stderr.file, tailFrom, endBytes);
    if (tailFrom > readTo) budget.skip(tailFrom - readTo);
    budget.push(renderText(tail.data, recorder.size));
    readTo = tailFrom + tail.data.length;
  }
  const { text, truncated } = budget.result({ hint: `${folder.path}/${stderr.file}` });
  return {
    take: () => {
      stderr.offset = readTo;
      stderr.keep ||= truncated;
      if (over) command.stderr = undefined;
      if (over && !stderr.keep) folder.delete(stderr.file).catch(() => {});
      return text;
    },
  };
}
