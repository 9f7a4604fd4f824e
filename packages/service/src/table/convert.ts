import type { CallOptions, SendOptions, StopOptions } from "@ptykeep/core";
import type { CallContext } from "./context.js";

export const DEFAULT_DEADLINE_S = 30;
/** For control keys and signals, whose effect shows at once or never. */
export const BRIEF_DEADLINE_S = 5;
/** About 4,000 tokens. */
export const DEFAULT_OUTPUT_BYTES = 16_000;
/** A command that is still running will be asked again, so a glimpse is enough. */
const DEADLINE_OUTPUT_BYTES = 2_000;

type Snake<S> = S extends `${infer Head}${infer Tail}`
  ? `${Head extends Lowercase<Head> ? Head : `_${Lowercase<Head>}`}${Snake<Tail>}`
  : S;
type SnakeKeys<T> = { [K in keyof T as Snake<K>]: T[K] };

const snakeNames = new Map<string, string>();

/** Renames the top level only: deeper keys are data, such as the names of variables. */
export function toWire<T extends object>(value: T): SnakeKeys<T> {
  const wire: Record<string, unknown> = {};
  for (const key in value) {
    if (value[key] === undefined) continue;
    let name = snakeNames.get(key);
    if (name === undefined) {
      name = key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
      snakeNames.set(key, name);
    }
    wire[name] = value[key];
  }
  return wire as SnakeKeys<T>;
}

export function toMs(seconds: number | undefined): number | undefined {
  return seconds === undefined ? undefined : seconds * 1000;
}

export interface WaitArgs {
  deadline_s?: number;
  max_output_bytes?: number;
}

export function outputBudget(args: WaitArgs, context: CallContext): number {
  return args.max_output_bytes ?? Math.min(DEFAULT_OUTPUT_BYTES, context.limits.max_output_bytes);
}

export function callOptions(
  args: WaitArgs,
  context: CallContext,
  deadlineS = DEFAULT_DEADLINE_S,
): CallOptions {
  const maxOutputBytes = outputBudget(args, context);
  return {
    reader: context.reader,
    signal: context.signal,
    deadlineMs: toMs(args.deadline_s ?? (context.noDeadline ? undefined : deadlineS)),
    maxOutputBytes,
    deadlineOutputBytes: args.max_output_bytes ?? Math.min(DEADLINE_OUTPUT_BYTES, maxOutputBytes),
  };
}

export function sendOptions(
  args: WaitArgs & { quiet_ms?: number; strip_ansi?: boolean },
  context: CallContext,
  deadlineS = DEFAULT_DEADLINE_S,
): SendOptions {
  return { ...callOptions(args, context, deadlineS), quietMs: args.quiet_ms, stripAnsi: args.strip_ansi };
}

export function stopOptions(args: { grace_s?: number; escalate?: boolean }): StopOptions {
  return { graceMs: toMs(args.grace_s), escalate: args.escalate };
}
