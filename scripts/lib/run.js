import { spawn } from "node:child_process";
import { constants } from "node:os";
import { ROOT } from "./workspace.js";

/** @type {NodeJS.Signals[]} */
const FORWARDED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/**
 * Runs one step of a script, in the root unless told otherwise. Signals reach the step, and when it fails
 * or was signalled, this process ends in the same way.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnOptions} [options]
 * @returns {Promise<void>}
 */
export async function run(program, args, options) {
  const child = spawn(program, args, { cwd: ROOT, stdio: "inherit", ...options });
  /** @type {NodeJS.Signals | undefined} */
  let received;
  /** @type {(signal: NodeJS.Signals) => void} */
  const forward = (signal) => {
    received = signal;
    child.kill(signal);
  };
  for (const signal of FORWARDED_SIGNALS) process.on(signal, forward);
  await new Promise((resolve) => {
    child.once("exit", resolve);
    child.once("error", (error) => fail(`Cannot run ${program}: ${error.message}. Is it on PATH?`));
  });
  for (const signal of FORWARDED_SIGNALS) process.off(signal, forward);

  const signal = received ?? child.signalCode;
  if (signal) {
    process.kill(process.pid, signal);
    // Reached for the signals that Node ignores, such as SIGPIPE.
    process.exit(128 + constants.signals[signal]);
  }
  if (child.exitCode !== 0) process.exit(child.exitCode);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}
