import type { Foreground } from "@ptykeep/core";

export type Wait = Foreground["wait"];

/** The system calls that can wait for a terminal. `read` stands for all whose first argument is the source. */
export type Calls = Record<"read" | "sendfile" | "select" | "poll" | "epoll", readonly number[]> & {
  /** Resumes a poll, or a sleep, that was stopped and continued. */
  restart: number;
};

const X86_64: Calls = {
  read: [0, 17, 19, 275, 295, 327],
  sendfile: [40],
  select: [23, 270],
  poll: [7, 271],
  epoll: [232, 281, 441],
  restart: 219,
};
/** The table that Linux's newer architectures share. */
const GENERIC: Calls = {
  read: [63, 65, 67, 69, 76, 286],
  sendfile: [71],
  select: [72],
  poll: [73],
  epoll: [22, 441],
  restart: 128,
};
const BY_MACHINE: Partial<Record<string, Calls>> = {
  x86_64: X86_64,
  aarch64: GENERIC,
  riscv64: GENERIC,
  loongarch64: GENERIC,
};
const IO_URING_ENTER = 426;
/** POLLIN and POLLRDNORM, which epoll numbers alike. */
const READ_EVENTS = 0x41;
const POLLFD_BYTES = 8;

export function callsOf(machine: string): Calls | undefined {
  return BY_MACHINE[machine];
}

export interface ThreadFacts {
  /** The line of /proc/PID/task/TID/syscall. Empty when the kernel refused. */
  syscall: string;
  wchan: string;
  /** The descriptor set of a select or poll. */
  memory: Buffer | undefined;
  /** The process's descriptors that are open on the terminal, one a line. */
  ttys: string;
  /** The `tfd` lines of its fdinfo files, each after its path. */
  epolls: string;
}

export function threadWait(thread: ThreadFacts, calls: Calls | undefined): Wait {
  if (thread.syscall === "" || !calls) return "unknown";
  const [word, first = "0", second = "0"] = thread.syscall.split(" ");
  const number = Number(word);
  const ttys = thread.ttys.match(/\d+/g)?.map(Number) ?? [];
  const polls = (fds: number[] | undefined): Wait => {
    if (!fds) return "unknown";
    const reached = new Set(fds);
    for (const fd of reached) for (const inner of epollSet(thread.epolls, fd)) reached.add(inner);
    return ttys.some((fd) => reached.has(fd)) ? "poll" : "none";
  };
  if (calls.read.includes(number)) return ttys.includes(toInt(first)) ? "read" : "none";
  if (calls.sendfile.includes(number)) return ttys.includes(toInt(second)) ? "read" : "none";
  if (calls.epoll.includes(number)) return polls([toInt(first)]);
  if (calls.select.includes(number))
    return polls(selectSet(thread.memory, Number(second) ? toInt(first) : 0));
  if (calls.poll.includes(number) || (number === calls.restart && thread.wchan.includes("poll"))) {
    return polls(pollSet(thread.memory, toInt(second)));
  }
  return number === IO_URING_ENTER ? "unknown" : "none";
}

function toInt(register: string): number {
  return /^0x[\da-f]+$/.test(register) ? Number(BigInt.asIntN(32, BigInt(register))) : -1;
}

function selectSet(bits: Buffer | undefined, count: number): number[] | undefined {
  if (count <= 0) return [];
  if (!bits?.length) return undefined;
  const fds = Array.from({ length: Math.min(count, bits.length * 8) }, (_, fd) => fd);
  return fds.filter((fd) => bits.readUInt8(fd >> 3) & (1 << (fd & 7)));
}

function pollSet(entries: Buffer | undefined, count: number): number[] | undefined {
  if (count <= 0) return [];
  if (!entries?.length) return undefined;
  const fds: number[] = [];
  for (let at = 0; at + POLLFD_BYTES <= entries.length; at += POLLFD_BYTES) {
    if (entries.readInt16LE(at + 4) & READ_EVENTS) fds.push(entries.readInt32LE(at));
  }
  return fds;
}

function epollSet(lines: string, fd: number): number[] {
  return [...lines.matchAll(/\/(\d+):tfd:\s+(\d+) events:\s+([\da-f]+)/g)]
    .filter(([, owner, , events = "0"]) => Number(owner) === fd && Number.parseInt(events, 16) & READ_EVENTS)
    .map(([, , watched]) => Number(watched));
}
