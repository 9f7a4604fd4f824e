import type { ProcessTree } from "../../host.js";
import { isMarker, NO_TREE, TREE_VARIABLE } from "../tree-marks.js";
import { allPids, isZombie, readArgv, readProc, readStat, readStats, type Stat } from "./proc-files.js";
import { procForeground } from "./proc-foreground.js";
import type { ProcessTable, System } from "./system.js";

const ENV_MARK = new RegExp(`(?:^|\0)${TREE_VARIABLE}=([^\0]*)`);

/** On a busy machine there are always newcomers. */
const MAX_PASSES = 4;

let bootId: string | undefined;

/** Linux. */
export const procSystem: System = {
  seesReads: true,
  births: async (pids) => new Map(readStats(pids).map((stat) => [stat.pid, birthOf(stat)])),
  table: async (trees) => readTable(trees),
  tableNow: readTable,
  foreground: async (tty) => procForeground(tty),
};

/** False too for a /proc of another pid namespace, whose numbers are not ours. */
export function hasProc(): boolean {
  return readProc("self/stat")?.startsWith(`${process.pid} (`) ?? false;
}

function birthPrefix(): string {
  bootId ??= readProc("sys/kernel/random/boot_id")?.trim() ?? "";
  return `${bootId}:`;
}

function birthOf(stat: Stat): string {
  return birthPrefix() + stat.startTicks;
}

function startTicksOf({ birth }: ProcessTree): number {
  return birth.startsWith(birthPrefix()) ? Number(birth.slice(birthPrefix().length)) : 0;
}

function readTable(trees: readonly ProcessTree[]): ProcessTable {
  const oldest = trees.reduce((ticks, tree) => Math.min(ticks, startTicksOf(tree)), Number.POSITIVE_INFINITY);
  const rows = readEveryStat()
    .filter((stat) => stat.startTicks >= oldest)
    .map((stat) => ({ ...stat, birth: birthOf(stat), zombie: isZombie(stat) }));
  const markers = new Map(rows.map(({ pid }) => [pid, markerOf(pid)]));
  return {
    rows,
    command: ({ pid }) => readArgv(pid).join(" ") || (readStat(pid)?.name ?? ""),
    marker: ({ pid }) => markers.get(pid),
  };
}

/** A process may fork and exit between the listing and its turn, so the newcomers are read too. */
function readEveryStat(): Stat[] {
  const stats = new Map<number, Stat | undefined>();
  for (let pass = 0, known = -1; pass < MAX_PASSES && stats.size > known; pass++) {
    known = stats.size;
    for (const pid of allPids()) if (!stats.has(pid)) stats.set(pid, readStat(pid));
  }
  return [...stats.values()].filter((stat) => stat !== undefined);
}

/** The limit comes first: an environment can be copied from one terminal to another. */
function markerOf(pid: number): string | undefined {
  const limit = /^Max file locks +(\d+)/m.exec(readProc(`${pid}/limits`) ?? "")?.[1] ?? "";
  if (limit === NO_TREE) return limit;
  const variable = ENV_MARK.exec(readProc(`${pid}/environ`) ?? "")?.[1];
  // A daemon that is still starting has shed only the variable.
  return isMarker(limit) && variable !== NO_TREE ? limit : variable;
}
