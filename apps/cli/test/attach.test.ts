// The person's terminal is a session of a second daemon, so that the one under test can be killed.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Client, connect } from "ptykeep/client";
import { afterAll, beforeAll, expect, test } from "vitest";
import { BIN, Product } from "../../../test/support/product.js";
import { until } from "../../../test/support/until.js";

const desk = new Product();
const product = new Product();
let people: Client;
let agent: Client;

beforeAll(async () => {
  people = await connect({ name: "test", env: desk.env, cwd: desk.home });
  agent = await connect({ name: "test", env: product.env, cwd: product.home });
});

afterAll(() => {
  people.close();
  agent.close();
});

class Terminal {
  constructor(
    readonly client: Client,
    readonly session_id: string,
  ) {}

  static async open(client: Client, args: object = {}): Promise<Terminal> {
    const { session_id, error } = await client.call("create_session", { cwd: "~", rc: false, ...args });
    if (session_id === undefined) throw new Error(error);
    return new Terminal(client, session_id);
  }

  call(name: string, args: object = {}): ReturnType<Client["callUnchecked"]> {
    return this.client.callUnchecked(name, { session_id: this.session_id, ...args });
  }

  type(text: string): Promise<unknown> {
    return this.call("terminal/type", { base64: Buffer.from(text).toString("base64") });
  }

  async screen(): Promise<string> {
    return (await this.call("snapshot_screen")).screen ?? "";
  }

  async shows(pattern: RegExp): Promise<void> {
    await expect.poll(() => this.screen(), { timeout: 30_000, interval: 20 }).toMatch(pattern);
  }

  async size(): Promise<string> {
    const { rows, cols } = await this.call("get_metadata");
    return `${cols}x${rows}`;
  }
}

/** Runs the CLI in a new terminal of 100x30, which then says its exit code and whether its settings are as before. */
async function person(args: string, of: Product = product): Promise<Terminal & { pid(): number }> {
  const script = `before=$(stty -g); sh -c 'echo $$ > "$PID_FILE"; exec "$@"' - "$@"; code=$?
    [ "$before" = "$(stty -g)" ] && echo "left $code, as found"; exec cat`;
  const PID_FILE = join(desk.home, `${crypto.randomUUID()}.pid`);
  const terminal = await Terminal.open(people, {
    argv: ["sh", "-c", script, "-", process.execPath, BIN, ...args.split(" ")],
    env: { PTYKEEP_HOME: of.env.PTYKEEP_HOME, PID_FILE },
    rows: 30,
    cols: 100,
    deadline_s: 0,
  });
  return Object.assign(terminal, { pid: () => Number(readFileSync(PID_FILE, "utf8")) });
}

const FULL_SCREEN = String.raw`printf '\033[?1049h\033[?1000h\033[?25l\033[2;9r\033[H%s-screen' full; sleep 99`;

test("paints the screen, takes keys, lends its size, and detaches", async () => {
  const session = await Terminal.open(agent);
  await session.call("run", { command: "echo before-$((1 + 1))" });
  const viewer = await person(`attach ${session.session_id}`);
  await viewer.shows(/echo before-\$\(\(1 \+ 1\)\)\nbefore-2/);
  await viewer.type("stty size\r");
  await viewer.shows(/^30 100$/m);
  await viewer.call("resize", { rows: 20, cols: 90 });
  await until(async () => (await session.size()) === "90x20");
  await viewer.type("\x1c");
  await viewer.shows(/Detached.*\nleft 0, as found/);
  expect(await session.size()).toBe("120x40");
  expect(await session.call("run", { command: "echo ok" })).toMatchObject({ output: "ok\n" });
});

test("a bare line feed keeps its column, as it does in the session", async () => {
  const session = await Terminal.open(agent);
  const viewer = await person(`attach ${session.session_id}`);
  await viewer.shows(/[$#] *$/m);
  await session.call("run", { command: String.raw`stty -opost; printf 'ab\ncd\r\n'; stty opost` });
  await viewer.shows(/^ab\n {2}cd$/m);
});

test("read-only types nothing and resizes nothing", async () => {
  const session = await Terminal.open(agent, { rows: 10, cols: 60 });
  await session.call("run", { command: "seq 50" });
  const viewer = await person(`attach ${session.session_id} --read-only`);
  await viewer.shows(/^50$/m);
  await session.call("run", { command: "seq 60 80" });
  await until(async () => (await viewer.screen()).trimEnd() === (await session.screen()).trimEnd());
  await viewer.type("typed\r\x1c");
  await viewer.shows(/left 0, as found/);
  expect(await session.screen()).not.toContain("typed");
  expect(await session.size()).toBe("60x10");
});

test("a session that grows to the window's size scrolls over all of it", async () => {
  const session = await Terminal.open(agent, { rows: 10, cols: 100 });
  const viewer = await person(`attach ${session.session_id} --read-only`);
  await viewer.shows(/[$#] *$/m);
  await session.call("resize", { rows: 30, cols: 100 });
  await session.call("run", { command: "seq 50" });
  await viewer.shows(/^25\n[\d\n]*^50$/m);
});

test("a window that is closed gives the session its size back", async () => {
  const session = await Terminal.open(agent);
  const viewer = await person(`attach ${session.session_id}`);
  await viewer.shows(/[$#] *$/m);
  expect(await session.size()).toBe("100x30");
  await viewer.call("terminate", { grace_s: 30 });
  await until(async () => (await session.size()) === "120x40");
});

test("a session's last output and its exit code are shown", async () => {
  const session = await Terminal.open(agent);
  const viewer = await person(`attach ${session.session_id}`);
  await viewer.shows(/[$#] *$/m);
  await viewer.type("seq 1000000; exit 3\r");
  await viewer.shows(/^1000000$[\s\S]*has ended \(exit 3\)\.\nleft 0, as found/m);
});

type Parting = (session: Terminal, viewer: Awaited<ReturnType<typeof person>>) => unknown;

test.each<[string, number, Parting]>([
  ["Ctrl-\\ as a modified key", 0, (_session, viewer) => viewer.type("\x1b[27;5;92~")],
  ["SIGTERM", 143, (_session, viewer) => process.kill(viewer.pid(), "SIGTERM")],
  ["SIGHUP", 129, (_session, viewer) => process.kill(viewer.pid(), "SIGHUP")],
  ["the session's end", 0, (session) => session.call("terminate")],
])("%s leaves the terminal as it was found", async (_name, code, part) => {
  const session = await Terminal.open(agent, { argv: ["sh", "-c", FULL_SCREEN], deadline_s: 0 });
  const viewer = await person(`attach ${session.session_id}`);
  await viewer.shows(/full-screen/);
  await part(session, viewer);
  await viewer.shows(new RegExp(`left ${code}, as found`));
  expect((await viewer.call("snapshot_screen")).alt_screen).toBe(false);
  const { output = "" } = await viewer.call("read_output", { raw: true, command_id: 0 });
  expect(output.lastIndexOf("\x1b[?1000l")).toBeGreaterThan(output.lastIndexOf("\x1b[?1000h"));
  expect(output.lastIndexOf("\x1b[?25h")).toBeGreaterThan(output.lastIndexOf("\x1b[?25l"));
});

test("a daemon that dies leaves the terminal as it was found, and is not replaced", async () => {
  const doomed = new Product();
  const id = await doomed.ok("start", "--", "sh", "-c", FULL_SCREEN.replace("sleep 99", "cat"));
  const viewer = await person(`attach ${id}`, doomed);
  await viewer.shows(/full-screen/);
  process.kill((await doomed.json("server", "status")).pid, "SIGKILL");
  await viewer.shows(/daemon[\s\S]*left 1, as found/);
  expect((await viewer.call("snapshot_screen")).alt_screen).toBe(false);
  expect(await doomed.json("server", "status")).toMatchObject({ running: false });
});

test("with two viewers, a query gets one answer", async () => {
  const session = await Terminal.open(agent);
  const viewers = await Promise.all([1, 2].map(() => person(`attach ${session.session_id}`)));
  for (const viewer of viewers) await viewer.shows(/[$#] *$/m);
  const command = String.raw`stty -echo; printf '\033[6n'; read -r -d R p; echo asked-$?; read -r rest; stty echo; echo "rest=[$rest]"`;
  await session.call("terminal/exec", { line: command });
  for (const viewer of viewers) await viewer.shows(/asked-0/);
  // A viewer's answer would have been typed before these.
  await viewers[0]?.type("a");
  await viewers[1]?.type("a");
  await viewers[1]?.type("\r");
  await session.shows(/^rest=\[a+\]$/m);
});

test("a frozen viewer holds nothing up, and catches up", async () => {
  const session = await Terminal.open(agent);
  const viewer = await person(`attach ${session.session_id}`);
  await viewer.shows(/[$#] *$/m);
  process.kill(viewer.pid(), "SIGSTOP");
  const flood = await session.call("run", { command: "seq 1000000; echo the-$?-end" });
  process.kill(viewer.pid(), "SIGCONT");
  expect(flood).toMatchObject({ exit_code: 0 });
  await viewer.shows(/1000000\nthe-0-end/);
});

test("a session cannot be attached to itself, nor from a pipe", async () => {
  const session = await Terminal.open(agent);
  const command = `'${process.execPath}' '${BIN}' attach ${session.session_id}`;
  expect(await session.call("run", { command })).toMatchObject({
    exit_code: 1,
    output: expect.stringContaining("itself"),
  });
  expect((await product.run("attach", session.session_id)).stderr).toContain("needs a terminal");
});

test("password asks on the person's terminal, without echo", async () => {
  const session = await Terminal.open(agent);
  await session.call("run", { command: 'read -s x; echo "length ${#x}"' });
  const asked = await person(`password ${session.session_id}`);
  await asked.shows(/Password for session/);
  await asked.type("hunter22\x7f\r");
  await asked.shows(/length 7\nleft 0, as found/);
  expect(await asked.screen()).not.toContain("hunter");
});
