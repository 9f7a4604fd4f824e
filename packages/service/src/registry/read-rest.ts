import { setImmediate as nextTurn } from "node:timers/promises";
import type { CallOptions, Result } from "@ptykeep/core";
import { Budget, type OutputLog, RawDecoder, TextRenderer } from "@ptykeep/core/internal";
import { DEFAULT_OUTPUT_BYTES } from "../table/convert.js";

const CHUNK_BYTES = 64 * 1024;
/** At each end of a long rest, this many budgets are rendered. Escapes and repeats shrink, so one is too few. */
const BUDGETS_RENDERED = 64;

export interface Range {
  from: number;
  to: number;
}

/** These stretches of a log that no longer grows, as a result's output. */
export async function readRest(
  log: OutputLog,
  ranges: readonly Range[],
  options: CallOptions & { stripAnsi?: boolean },
): Promise<Pick<Result, "output" | "outputTruncated" | "droppedBytes">> {
  const { maxOutputBytes = DEFAULT_OUTPUT_BYTES } = options;
  const budget = new Budget(maxOutputBytes);
  const span = maxOutputBytes * BUDGETS_RENDERED;
  for (const range of ranges) {
    const end = Math.min(range.to, log.end);
    const decoder = options.stripAnsi === false ? new RawDecoder() : new TextRenderer(log.sizeAt(range.from));
    for (let offset = range.from; offset < end; await nextTurn()) {
      options.signal?.throwIfAborted();
      const { data, from } = log.read(
        offset > range.from + span ? Math.max(offset, end - span) : offset,
        CHUNK_BYTES,
      );
      if (from > offset) {
        budget.push(decoder.end());
        budget.skip(Math.min(from, end) - offset);
      }
      budget.push(decoder.push(data.subarray(0, Math.max(end - from, 0))));
      offset = from + data.length;
    }
    budget.push(decoder.end());
  }
  const { text, truncated, droppedBytes } = budget.result({ hint: "read_output command_id=0" });
  return truncated ? { output: text, outputTruncated: true, droppedBytes } : { output: text };
}
