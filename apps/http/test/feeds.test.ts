import { expect, test } from "vitest";
import { until } from "../../../test/support/until.js";
import { EventReader, SocketReader } from "./support/feeds.js";
import { Site } from "./support/site.js";

const EVENTS = "/v1/sessions/s/events";
/** More than the kernel's buffers and the daemon's allowance for lag, together. */
const FLOOD = "head -c 30000000 /dev/zero | tr '\\0' x | fold -w 2000; echo; echo the-$((1+1))-end";

async function withSession(env?: Record<string, string>): Promise<Site> {
  const site = await (env ? Site.start({ env }) : Site.shared());
  await site.create();
  return site;
}

test("events give output as text, the state, and the end, and consume nothing", async () => {
  const site = await withSession();
  const events = await EventReader.open(site, EVENTS);
  expect(events.events[0]).toMatchObject({ type: "status", terminal_state: "ready" });
  const asked = await site.run("printf '\\033[31mred\\033[m\\n'; read -sp 'PIN: ' x; exit 4");
  expect(asked.output).toBe("red\nPIN: ");
  await events.next("status", { terminal_state: "password" });
  expect(events.output).toContain("\nred\n");
  await site.call("send_password", { session_id: "s", password: "hunter2" });
  await events.ended;
  expect(events.events.at(-1)).toMatchObject({ type: "end", exit_code: 4 });
  expect(JSON.stringify(events.events)).not.toContain("hunter2");
});

test("Last-Event-ID resumes with nothing lost or told twice", async () => {
  const site = await withSession();
  let seen = "";
  let lastEventId: string | undefined;
  // The first connection breaks before it has had any output.
  for (const round of [0, 1, 2]) {
    const events = await EventReader.open(site, EVENTS, { "last-event-id": lastEventId });
    if (round > 0) await until(() => events.output.includes(`\n${round}99\n`));
    events.response.destroy();
    seen += events.output;
    lastEventId = events.lastEventId ?? lastEventId;
    await site.run(`seq ${round + 1}00 ${round + 1}99`);
  }
  expect(seen.match(/^\d+$/gm)).toEqual(Array.from({ length: 200 }, (_, index) => `${100 + index}`));
});

test("offset=0 replays an ended session, and format=raw keeps escapes", async () => {
  const site = await withSession();
  await site.run("printf '\\033[31mred\\033[m\\n'; exit");
  const events = await EventReader.open(site, `${EVENTS}?offset=0&format=raw`);
  await events.next("end");
  expect(events.output).toContain("\x1b[31mred");
});

test("an unknown id and a bad query get a status, not a stream", async () => {
  const site = await withSession();
  expect((await site.send("/v1/sessions/absent/events")).status).toBe(404);
  expect((await site.send(`${EVENTS}?offset=-1`)).body.error).toContain("offset");
  expect((await site.send(`${EVENTS}?fromat=raw`)).body.error).toContain('"format"');
  expect(await site.send(EVENTS, { headers: { "last-event-id": "x" } })).toMatchObject({ status: 400 });
  expect(await new SocketReader(site, "/v1/sessions/absent/terminal").status).toBe(404);
  expect(await new SocketReader(site, "/v1/sessions/s/terminal?ack=maybe").status).toBe(400);
  expect((await site.send("/v1/sessions/s/terminal")).status).toBe(426);
});

test("the list of sessions can be followed, as events and on a WebSocket", async () => {
  const site = await Site.shared();
  const readers = [
    await EventReader.open(site, "/v1/sessions/events"),
    await SocketReader.open(site, "/v1/sessions/events"),
  ];
  await site.create();
  await site.run("read -s x");
  const sessions = [expect.objectContaining({ session_id: "s", terminal_state: "password" })];
  for (const reader of readers) await reader.next("sessions", { sessions });
});

test("readers that stop reading hold nothing up, and are told of their gap", async () => {
  const site = await withSession({ PTYKEEP_MAX_SESSION_STORAGE_BYTES: "1000000" });
  const events = await EventReader.open(site, EVENTS);
  const socket = await SocketReader.open(site);
  events.response.pause();
  socket.socket.pause();
  expect((await site.run(FLOOD, { deadline_s: 55 })).exit_code).toBe(0);
  await site.call("terminate", { session_id: "s" });

  events.response.resume();
  socket.socket.resume();
  for (const reader of [events, socket]) {
    await reader.next("end");
    expect((await reader.next("gap")).dropped_bytes).toBeGreaterThan(0);
    // Had the server taken the flood in for it, all of it would arrive now.
    expect(reader.output.length).toBeLessThan(20_000_000);
    expect(JSON.stringify(reader.events.slice(-20))).toContain("the-2-end");
  }
});

test("the WebSocket paints the screen, types in order, resizes, and closes at the end", async () => {
  const site = await withSession();
  await site.run("echo before-$((1+1))");
  const terminal = await SocketReader.open(site);
  expect(terminal.events[0]).toMatchObject({
    type: "screen",
    rows: 40,
    data: expect.stringContaining("before-2"),
  });

  terminal.send({ type: "resize", rows: 20, cols: 70 });
  for (const key of "echo é$(stty size)") terminal.send({ type: "input", data: key });
  terminal.socket.send(Buffer.from("\r"));
  await terminal.next("resize", { rows: 20, cols: 70 });
  await until(() => terminal.output.includes("é20 70"));
  expect((await site.call("wait_for_shell_prompt", { session_id: "s" })).notices?.join()).toContain("typed");

  terminal.send({ type: "input", data: "exit 5\r" });
  expect(await terminal.closed).toBe(1000);
  expect(terminal.events.at(-1)).toMatchObject({ type: "end", exit_code: 5 });
});

test("a bad message on the WebSocket gets an error, and the link stays", async () => {
  const site = await withSession();
  const terminal = await SocketReader.open(site);
  for (const message of ["ls\r", "null", '{"type":"input"}', '{"type":"resize","rows":0,"cols":0}']) {
    terminal.socket.send(message);
  }
  terminal.send({ type: "input", data: "echo $((6*7))\r" });
  await until(() => terminal.output.includes("42"));
  expect(terminal.events.filter(({ type }) => type === "error")).toHaveLength(4);
});

test("with ack=true, the client sets the pace", async () => {
  const site = await withSession();
  const paced = await SocketReader.open(site, "/v1/sessions/s/terminal?ack=true");
  const free = await SocketReader.open(site);
  await site.run("seq 150000; exit");
  await free.next("end");
  await until(() => paced.events.length >= 8);
  expect(paced.events).toHaveLength(8);

  paced.socket.on("message", () => paced.send({ type: "ack" }));
  paced.send({ type: "ack" });
  await paced.next("end");
  expect(paced.output).toContain("\n150000\r\n");
});
