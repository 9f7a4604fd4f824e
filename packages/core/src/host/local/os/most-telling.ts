import { isShellName } from "../../../processes/shells.js";

export interface Member {
  pid: number;
  name: string;
}

/** Programs that only start another, which is the one that a person would name. */
const WRAPPERS = new Set([
  "env",
  "time",
  "timeout",
  "nohup",
  "nice",
  "xargs",
  "sudo",
  "su",
  "doas",
  "busybox",
]);

/**
 * The process that a person would say a group is running: the first that is no shell or wrapper. So it is
 * `make` and not its compiler of the moment, `sleep` for `sh -c 'sleep 9'`, and a pipeline's first stage.
 */
export function mostTelling<T extends Member>(members: readonly T[]): T | undefined {
  const inOrder = members.toSorted((a, b) => a.pid - b.pid);
  return inOrder.find(({ name }) => !isShellName(name) && !WRAPPERS.has(name)) ?? inOrder.at(-1);
}
