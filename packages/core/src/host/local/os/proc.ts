import { isMarker, NO_TREE, TREE_VARIABLE } from "../tree-marks.js";
import { allPids, isZombie, readArgv, readProc, readStat, readStats, type Stat } from "./proc-files.js";
import { procForeground } from "./proc-foreground.js";
import type { ProcessTable, System } from "./system.js";

const ENV_MARK = new RegExp(`(?:^|\0)${TREE_VARIABLE}=([^\0]*)`);

let bootId: string | undefined;

/** Linux. */
export const procSystem: System = {
  seesReads: true,
  births: async (pids) => new Map(readStats(pids).map((stat) => [stat.pid, birthOf(stat)])),
  table: async () => readTable(),
  tableNow: readTable,
  foreground: async (tty) => procForeground(tty),
};

/** False too for a /proc of another pid namespace, whose numbers are not ours. */
export function hasProc(): boolean {
  return readProc("self/stat")?.startsWith(`${process.pid} (`) ?? false;
}

function birthOf(stat: Stat): string {
  bootId ??= readProc("sys/kernel/random/boot_id")?.trim() ?? "";
  return `${bootId}:${stat.startTicks}`;
}

function readTable(): ProcessTable {
  const rows = readStats(allPids())
    // Kernel threads have no session.
    .filter((stat) => stat.session !== 0 || stat.parent > 2)
    .map((stat) => ({ ...stat, birth: birthOf(stat), zombie: isZombie(stat) }));
  return {
    rows,
    command: ({ pid }) => readArgv(pid).join(" ") || (readStat(pid)?.name ?? ""),
    marker: ({ pid }) => markerOf(pid),
  };
}

/** The limit comes first: an environment can be copied from one terminal to another. */
function markerOf(pid: number): string | undefined {
  const limit = /^Max file locks +(\d+)/m.exec(readProc(`${pid}/limits`) ?? "")?.[1] ?? "";
  if (limit === NO_TREE) return limit;
  const variable = ENV_MARK.exec(readProc(`${pid}/environ`) ?? "")?.[1];
  // A daemon that is still starting has shed only the variable.
  return isMarker(limit) && variable !== NO_TREE ? limit : variable;
}
