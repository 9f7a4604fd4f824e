import { ServiceError } from "../errors.js";
import { type Limits, MIN_TERMINAL_SIZE } from "../state/limits.js";

const INPUTS = ["command", "stdin", "line", "text", "password", "keys", "base64"];

function inputBytes(name: string, value: unknown): number {
  const text = Array.isArray(value) ? value.join("") : String(value);
  return Buffer.byteLength(text, name === "base64" ? "base64" : "utf8");
}

/** The limits that can be set, which a schema therefore cannot state. An argument means the same in every operation. */
export function checkLimits(args: Record<string, unknown>, limits: Limits): void {
  for (const name of INPUTS) {
    const bytes = args[name] === undefined ? 0 : inputBytes(name, args[name]);
    if (bytes <= limits.max_input_bytes) continue;
    throw new ServiceError(
      "limit",
      `The ${name === "base64" ? "input" : name} is ${bytes} bytes, over the limit of ${limits.max_input_bytes} (max_input_bytes). Put the data in a file, or send it in parts.`,
    );
  }
  if (Number(args.max_output_bytes) > limits.max_output_bytes) {
    throw new ServiceError(
      "invalid_argument",
      `max_output_bytes is ${args.max_output_bytes}, over the limit of ${limits.max_output_bytes}. Ask for less, and page with read_output.`,
    );
  }
  for (const name of ["rows", "cols"]) {
    const size = Number(args[name]);
    if (size < MIN_TERMINAL_SIZE || size > limits.max_terminal_size) {
      throw new ServiceError(
        "invalid_argument",
        `${name} is ${size}. Give ${MIN_TERMINAL_SIZE} to ${limits.max_terminal_size} (max_terminal_size).`,
      );
    }
  }
}
