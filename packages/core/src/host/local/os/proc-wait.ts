import type { Foreground } from "../../host.js";
import { descriptorTarget, readMemory, readProc } from "./proc-files.js";

export type Wait = Foreground["wait"];

type Call = "read" | "sendfile" | "select" | "poll" | "epoll" | "restart" | "io_uring";

/** The system calls that can wait for a terminal. `read` stands for all whose first argument is the source. */
const CALLS: Partial<Record<string, Record<Call, readonly number[]>>> = {
  x64: {
    read: [0, 17, 19, 275, 295, 327], // read, pread64, readv, splice, preadv, preadv2
    sendfile: [40],
    select: [23, 270], // select, pselect6
    poll: [7, 271], // poll, ppoll
    epoll: [232, 281, 441], // epoll_wait, epoll_pwait, epoll_pwait2
    restart: [219],
    io_uring: [426],
  },
  arm64: {
    read: [63, 65, 67, 69, 76, 286], // read, readv, pread64, preadv, splice, preadv2
    sendfile: [71],
    select: [72],
    poll: [73],
    epoll: [22, 441],
    restart: [128],
    io_uring: [426],
  },
};

const callByNumber = new Map(
  Object.entries(CALLS[process.arch] ?? {}).flatMap(([call, numbers]) =>
    numbers.map((number) => [number, call as Call] as const),
  ),
);

/** A terminal is among a program's first descriptors. A server's thousands of sockets are not looked at. */
const MAX_DESCRIPTORS = 256;

/** The kernel allows no deeper nesting. */
const MAX_EPOLL_DEPTH = 5;

/** POLLIN and POLLRDNORM, which epoll numbers alike. */
const READ_EVENTS = 0x41;
const POLLFD_BYTES = 8;

/** How one thread stands towards the terminal at `ttyPath`, which is its process's controlling one. */
export function threadWait(pid: number, tid: number, ttyPath: string): Wait {
  const file = `${pid}/task/${tid}/syscall`;
  const text = readProc(file);
  if (text === undefined || callByNumber.size === 0) return "unknown";
  const wait = callWait(text, { pid, tid, ttyPath });
  // The thread may have gone on meanwhile, and opened the terminal under the number of the pipe that it read.
  return wait === "none" || readProc(file) === text ? wait : "none";
}

function callWait(text: string, { pid, tid, ttyPath }: { pid: number; tid: number; ttyPath: string }): Wait {
  const [number, first = "0", second = "0"] = text.split(" ", 3);
  const anyIsTty = (fds: readonly number[] | undefined): Wait => {
    if (!fds) return "unknown";
    return holdsTty(pid, fds, ttyPath, 0) ? "poll" : "none";
  };
  switch (callByNumber.get(Number(number))) {
    case "read":
      return isTty(descriptorTarget(pid, toInt(first)), ttyPath) ? "read" : "none";
    case "sendfile":
      return isTty(descriptorTarget(pid, toInt(second)), ttyPath) ? "read" : "none";
    case "select":
      return anyIsTty(selectSet(pid, toInt(first), BigInt(second)));
    case "poll":
      return anyIsTty(pollSet(pid, BigInt(first), toInt(second)));
    case "epoll":
      return anyIsTty(epollSet(pid, toInt(first)));
    case "restart":
      // A poll or a sleep that was stopped and continued. Its arguments are still in place.
      if (!readProc(`${pid}/task/${tid}/wchan`)?.includes("poll")) return "none";
      return anyIsTty(pollSet(pid, BigInt(first), toInt(second)));
    case "io_uring":
      return "unknown";
    default:
      return "none";
  }
}

/** Changes each time that the thread gets a processor. */
export function threadActivity(pid: number, tid: number): string {
  const task = `${pid}/task/${tid}`;
  const counts = readProc(`${task}/schedstat`)?.trim();
  if (counts && counts !== "0 0 0") return `${tid} ${counts}`;
  const switches = readProc(`${task}/status`)?.match(/(?<=ctxt_switches:\s)\d+/g) ?? [];
  return `${tid} ${switches.join(" ")}`;
}

function toInt(register: string): number {
  return Number(BigInt.asIntN(32, BigInt(register)));
}

/** In a chroot the path has a prefix. */
function isTty(target: string, ttyPath: string): boolean {
  return target.endsWith(ttyPath) || target.endsWith("/dev/tty");
}

function holdsTty(pid: number, fds: readonly number[], ttyPath: string, depth: number): boolean {
  return fds.some((fd) => {
    const target = descriptorTarget(pid, fd);
    if (target !== "anon_inode:[eventpoll]") return isTty(target, ttyPath);
    return depth < MAX_EPOLL_DEPTH && holdsTty(pid, epollSet(pid, fd) ?? [], ttyPath, depth + 1);
  });
}

function selectSet(pid: number, count: number, address: bigint): number[] | undefined {
  const limit = Math.min(count, MAX_DESCRIPTORS);
  if (address === 0n || limit <= 0) return [];
  const bits = readMemory(pid, address, Math.ceil(limit / 8));
  if (!bits) return undefined;
  return Array.from({ length: limit }, (_, fd) => fd).filter(
    (fd) => bits.readUInt8(fd >> 3) & (1 << (fd & 7)),
  );
}

function pollSet(pid: number, address: bigint, count: number): number[] | undefined {
  const limit = Math.min(count, MAX_DESCRIPTORS);
  if (limit <= 0) return [];
  const entries = readMemory(pid, address, limit * POLLFD_BYTES);
  if (!entries) return undefined;
  const fds: number[] = [];
  for (let at = 0; at < entries.length; at += POLLFD_BYTES) {
    const fd = entries.readInt32LE(at);
    if (fd >= 0 && entries.readInt16LE(at + 4) & READ_EVENTS) fds.push(fd);
  }
  return fds;
}

function epollSet(pid: number, fd: number): number[] | undefined {
  const text = readProc(`${pid}/fdinfo/${fd}`);
  if (text === undefined) return undefined;
  return [...text.matchAll(/^tfd:\s+(\d+) events:\s+([\da-f]+)/gm)]
    .filter(([, , events = "0"]) => Number.parseInt(events, 16) & READ_EVENTS)
    .map(([, watched]) => Number(watched))
    .sort((a, b) => a - b)
    .slice(0, MAX_DESCRIPTORS);
}
