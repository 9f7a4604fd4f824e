import { join } from "node:path";
import { scratchDir } from "../../../../test/support/scratch.js";
import { type LogOptions, OutputLog } from "../../src/log/output-log.js";
import { split } from "../support/bytes.js";

export function newLog(options: Partial<LogOptions> = {}): { log: OutputLog; folder: string } {
  const folder = join(scratchDir(), "log");
  return { log: OutputLog.create({ folder, rows: 24, cols: 80, ...options }), folder };
}

export function append(log: OutputLog, output: string | Buffer): void {
  for (const part of split(Buffer.from(output), [4095, 60_000])) log.append(part);
}

/** Records a command as a session does, and gives its id. */
export function record(log: OutputLog, output: string | Buffer, { ended } = { ended: true }): number {
  const command = { id: (log.commands.at(-1)?.id ?? 0) + 1, text: "cmd", startedAt: 1, startOffset: log.end };
  log.noteCommand(command);
  append(log, output);
  if (ended) log.noteCommand({ ...command, endOffset: log.end, exitCode: 0, exitReason: "exited" });
  return command.id;
}

export function contents(log: OutputLog): string {
  const parts: Buffer[] = [];
  for (let at = 0; at < log.end; ) {
    const { data, from } = log.read(at, 50_000);
    parts.push(data);
    at = from + data.length;
  }
  return Buffer.concat(parts).toString();
}
