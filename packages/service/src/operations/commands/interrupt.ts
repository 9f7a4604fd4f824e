import { sessionArgs, stopArgs, waitArgs } from "../../table/arguments.js";
import { callOptions, stopOptions, toWire } from "../../table/convert.js";
import { DESTROYS, defineOperation } from "../../table/operation.js";
import { outputFields } from "../../table/results.js";

export const interrupt = defineOperation({
  name: "interrupt",
  description: "Stop the foreground command, by force if need be, and keep the shell.",
  hints: DESTROYS,
  toolSet: "standard",
  args: { ...sessionArgs, ...stopArgs, ...waitArgs },
  rare: ["deadline_s"],
  result: outputFields,
  async handle(args, context) {
    const options = { ...callOptions(args, context), ...stopOptions(args) };
    return toWire(await context.session(args.session_id).interrupt(options));
  },
});
