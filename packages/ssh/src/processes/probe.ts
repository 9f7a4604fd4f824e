import { type CallTable, callTable, type Foreground, mostTelling, programName } from "@ptykeep/core/internal";
import type { Side } from "../side/channel.js";
import type { SshTerminal } from "../terminal/terminal.js";
import { parseCommands, parsePs, parseStats, type Row } from "./rows.js";
import { threadWait, type Wait } from "./waits.js";

interface Thread {
  process: Row;
  wait: Wait;
  activity: string;
}

/** sshd reads a terminal 4 KB at a time, so after less than this nothing was left behind. */
const BURST_BYTES = 2048;
/** A background job can write for ever. */
const MAX_CATCH_UPS = 8;

export async function probe(side: Side, terminal: SshTerminal): Promise<Foreground | undefined> {
  const { tree, tty, connection } = terminal;
  if (!tree || !tty) return undefined;
  let seen = terminal.receivedBytes;
  const { bootId } = side.system;
  const found = await (bootId === undefined
    ? askPs(side, tree.pid, tty)
    : askProc(side, { leader: tree.pid, tty, bootId }));

  // The prompt must arrive before the news of the wait. It trails only a burst, or on another connection.
  let behind = connection !== side.channel.connection || terminal.receivedBytes - seen >= BURST_BYTES;
  for (let round = 0; behind && found && found.wait !== "none" && round < MAX_CATCH_UPS; round++) {
    seen = terminal.receivedBytes;
    await connection.roundTrip();
    behind = terminal.receivedBytes - seen >= BURST_BYTES;
  }
  return terminal.ended ? undefined : found;
}

async function askProc(
  { channel, system }: Side,
  line: { leader: number; tty: string; bootId: string },
): Promise<Foreground | undefined> {
  const calls = callTable(system.machine);
  const numbers = calls
    ? [calls.select, [...calls.poll, ...calls.restart], calls.epoll]
    : [["-"], ["-"], ["-"]];
  const [group, ...rest] = await channel.call(
    "pk_proc_probe",
    line.leader,
    line.tty,
    ...numbers.map((list) => list.join(" ")),
  );
  const items = new Map<string, Buffer | undefined>();
  for (let at = 0; at < rest.length; at += 2) items.set(String(rest[at]), rest[at + 1]);

  const stats = [...items].filter(([label]) => label.startsWith("stat ")).map(([, text]) => text);
  const members = parseStats(stats.join(""), line.bootId).filter((row) => !row.zombie);
  const threads = members
    .filter((row) => row.group === Number(group))
    .flatMap((row) => threadsOf(row, items, calls));
  // A read beats a poll, and a poll beats a refusal. Of two polls, the later process's wins.
  const waiter =
    threads.find(({ wait }) => wait === "read") ?? threads.findLast(({ wait }) => wait === "poll");
  // A short-lived foreground, such as a loop's, often ends while it is being looked at.
  const leader = parseStats(String(items.get("leader")), line.bootId).find((row) => !row.zombie);
  const subject = waiter?.process ?? mostTelling(members) ?? leader;
  if (!subject) return undefined;

  const wait = waiter?.wait ?? (threads.some((thread) => thread.wait === "unknown") ? "unknown" : "none");
  const argv = parseCommands(String(items.get("commands"))).get(subject.pid) ?? [];
  return {
    group: Number(group),
    pid: subject.pid,
    program: programName(subject, argv),
    argv,
    wait,
    ...(wait === "unknown" && { asleep: members.every(({ state }) => state === "S") }),
    activity: (waiter ?? threads.find((thread) => thread.process === subject))?.activity,
    ...parseModes(String(items.get("modes"))),
  };
}

function threadsOf(
  process: Row,
  items: ReadonlyMap<string, Buffer | undefined>,
  calls: CallTable | undefined,
): Thread[] {
  const ttys = String(items.get(`ttys ${process.pid}`) ?? "");
  const epolls = String(items.get(`epolls ${process.pid}`) ?? "");
  return [...items]
    .filter(([label]) => label.startsWith(`thread ${process.pid} `))
    .map(([label, text]) => {
      const [syscall = "", wchan = "", before, after] = String(text).split("\n");
      const memory = items.get(label.replace("thread", "memory"));
      const wait = threadWait({ syscall, wchan, memory, ttys, epolls }, calls);
      // A stopped thread still shows its call, and one that ran meanwhile may have left it.
      // A thread that has just ended cannot be read either, but that is no refusal.
      const stale = wait === "unknown" ? !after : /[Tt]/.test(process.state) || before !== after;
      return { process, wait: stale ? "none" : wait, activity: `${label} ${after}` };
    });
}

async function askPs({ channel }: Side, leader: number, tty: string): Promise<Foreground | undefined> {
  const [listing = "", modes = ""] = (await channel.call("pk_ps_probe", tty)).map(String);
  const rows = parsePs(listing).filter((row) => !row.zombie);
  const first = rows.find((row) => row.pid === leader);
  if (!first) return undefined;
  const members = rows.filter((row) => row.group === first.foregroundGroup);
  const subject = mostTelling(members) ?? first;
  return {
    group: first.foregroundGroup,
    pid: subject.pid,
    program: subject.name,
    argv: subject.command.split(" "),
    wait: "unknown",
    asleep: members.length > 0 && members.every(({ state }) => /[SI]/.test(state)),
    ...parseModes(modes),
  };
}

function parseModes(stty: string): Pick<Foreground, "echo" | "canonical"> {
  const flags = stty.split(/\s+/);
  if (!flags.includes("echo") && !flags.includes("-echo")) return {};
  return { echo: flags.includes("echo"), canonical: flags.includes("icanon") };
}
