import type { Command } from "commander";
import { daemon } from "../io/daemon.js";
import { jsonOption } from "../io/flags.js";
import { report } from "../io/report.js";

async function readArguments(source: string): Promise<unknown> {
  const text = source === "-" ? await (await import("node:stream/consumers")).text(process.stdin) : source;
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which may hold a password.
    throw new Error(`The arguments are not JSON. Give one object, such as '{"session_id":"main"}'.`);
  }
}

async function call(operation: string, source: string): Promise<void> {
  const args = await readArguments(source);
  await report(await (await daemon()).callUnchecked(operation, args), { json: true }, () => {});
}

export function addCall(root: Command): void {
  root
    .command("call <operation>")
    .description("call any operation, and print its result as JSON")
    .argument("[json]", "its arguments, or - to read them from stdin", "{}")
    .addOption(jsonOption().hideHelp())
    .action(call);
}
