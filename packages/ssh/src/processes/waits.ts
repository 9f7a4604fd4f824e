import {
  type CallTable,
  callNamed,
  type Foreground,
  polledIn,
  READ_EVENTS,
  selectedIn,
  toInt,
} from "@ptykeep/core/internal";

export type Wait = Foreground["wait"];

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

export function threadWait(thread: ThreadFacts, calls: CallTable | undefined): Wait {
  if (thread.syscall === "" || !calls) return "unknown";
  const [word, first = "0", second = "0"] = thread.syscall.split(" ");
  const call = callNamed(calls, Number(word));
  const ttys = thread.ttys.match(/\d+/g)?.map(Number) ?? [];
  const polls = (fds: number[] | undefined): Wait => {
    if (!fds) return "unknown";
    const reached = new Set(fds);
    for (const fd of reached) for (const inner of epollSet(thread.epolls, fd)) reached.add(inner);
    return ttys.some((fd) => reached.has(fd)) ? "poll" : "none";
  };
  if (call === "read") return ttys.includes(toInt(first)) ? "read" : "none";
  if (call === "sendfile") return ttys.includes(toInt(second)) ? "read" : "none";
  if (call === "epoll") return polls([toInt(first)]);
  if (call === "select") return polls(selectSet(thread.memory, Number(second) ? toInt(first) : 0));
  if (call === "poll" || (call === "restart" && thread.wchan.includes("poll"))) {
    return polls(pollSet(thread.memory, toInt(second)));
  }
  return call === "io_uring" ? "unknown" : "none";
}

function selectSet(bits: Buffer | undefined, count: number): number[] | undefined {
  if (count <= 0) return [];
  return bits?.length ? selectedIn(bits, count) : undefined;
}

function pollSet(entries: Buffer | undefined, count: number): number[] | undefined {
  if (count <= 0) return [];
  return entries?.length ? polledIn(entries) : undefined;
}

function epollSet(lines: string, fd: number): number[] {
  return [...lines.matchAll(/\/(\d+):tfd:\s+(\d+) events:\s+([\da-f]+)/g)]
    .filter(([, owner, , events = "0"]) => Number(owner) === fd && Number.parseInt(events, 16) & READ_EVENTS)
    .map(([, , watched]) => Number(watched));
}
