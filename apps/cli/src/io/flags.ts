import { InvalidArgumentError, Option } from "commander";

export interface JsonFlag {
  json?: boolean;
}

export interface WaitFlags extends JsonFlag {
  deadline?: number;
}

/** Only the form is checked here. The daemon knows each range, and names it. */
export function amount(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError("Give a number, 0 or more.");
  return Number(text);
}

export function jsonOption(): Option {
  return new Option("--json", "print JSON");
}

export function deadlineOption(): Option {
  return new Option("--deadline <seconds>", "the longest wait, up to 300 (default: 30)").argParser(amount);
}
