import type { SessionSummary, ViewEvent, ViewRequest, WireResult } from "ptykeep/client";
import { expect, test } from "vitest";
import { until } from "../../../test/support/until.js";
import { Place, refusal, type Tester } from "./support/daemon.js";

const s = { session_id: "s" };

class Viewer {
  readonly events: ViewEvent[] = [];
  readonly done: Promise<WireResult | undefined>;
  readonly abort = new AbortController();
  hold: Promise<void> | undefined;

  constructor({ client }: Tester, request: Partial<ViewRequest> = {}) {
    const onEvent = (event: ViewEvent): unknown => this.events.push(event) && this.hold;
    this.done = client
      .view({ ...s, ...request }, { onEvent, signal: this.abort.signal })
      .catch(() => undefined);
  }

  get text(): string {
    return this.events.map((event) => (event.type === "output" ? event.data : "")).join("");
  }

  sees(part: object): Promise<unknown> {
    return until(() => this.events.find((event) => expect.objectContaining(part).asymmetricMatch(event)));
  }
}

test("a viewer gets the screen, then output, states, sizes and the end, and may type", async () => {
  const agent = await new Place().connect();
  await agent.open();
  await agent.run("echo be''fore");
  const viewer = new Viewer(agent);
  await viewer.sees({ type: "status", terminal_state: "ready", offset: expect.any(Number) });
  expect(viewer.events[0]).toMatchObject({
    type: "screen",
    rows: 40,
    data: expect.stringContaining("before"),
  });
  await agent.run("read -rs -p 'Password: ' x; echo got $x");
  await viewer.sees({ type: "status", terminal_state: "password" });
  expect(viewer.text).toMatch(/Password: $/);
  await agent.call("terminal/type", { ...s, base64: btoa("1\r") });
  expect(await agent.call("wait_for_shell_prompt", s)).toMatchObject({
    exit_code: 0,
    notices: [expect.stringContaining("person")],
  });
  await agent.call("resize", { ...s, rows: 9, cols: 33 });
  await viewer.sees({ type: "resize", rows: 9, cols: 33 });
  await agent.run("printf la''st; exit 3");
  expect(await viewer.done).toMatchObject({ outcome: "eof", exit_code: 3 });
  expect(viewer.text).toContain("last");
  expect(viewer.events.at(-1)).toMatchObject({ type: "end", terminated: false, exit_code: 3 });
});

test("terminal queries never reach a viewer, and split characters arrive whole", async () => {
  const agent = await new Place().connect();
  await agent.open();
  const viewer = new Viewer(agent);
  await viewer.sees({ type: "status" });
  await agent.run("printf '\\033[6n'; read -rs -d R; printf '\\346\\227'; sleep .1; printf '\\245\\n'");
  await until(() => viewer.text.includes("日"));
  expect(viewer.text).not.toMatch(/\x1b\[6n|\ufffd/);
});

test.each(["text", "raw"] as const)(
  "a %s viewer resumes from any event with nothing lost or repeated",
  async (format) => {
    const agent = await new Place().connect();
    await agent.open("s", { argv: ["sh", "-c", "seq -f 'é\x1b[1m%g' 40000; printf end"] });
    const whole = new Viewer(agent, { format, offset: 0 });
    await whole.done;
    const line = (number: number): string => (format === "raw" ? `é\x1b[1m${number}\r\n` : `é${number}\n`);
    expect(whole.text).toBe(`${Array.from({ length: 40_000 }, (_, index) => line(index + 1)).join("")}end`);
    const outputs = whole.events.filter((event) => event.type === "output");
    for (const index of [0, 2, outputs.length - 1]) {
      const rest = new Viewer(agent, { format, offset: outputs[index]?.offset });
      await rest.done;
      expect(rest.text).toBe(
        outputs
          .slice(index + 1)
          .map(({ data }) => data)
          .join(""),
      );
    }
    expect(await new Viewer(agent, { offset: 1e9 }).done).toMatchObject(
      refusal("invalid_argument", "offset"),
    );
    expect(await new Viewer(agent, { session_id: "no" }).done).toMatchObject({ outcome: "invalid_session" });
  },
);

test.each(["text", "raw"] as const)(
  "a stalled %s viewer holds nothing up, and is told of its gap",
  async (format) => {
    const agent = await new Place({
      PTYKEEP_MAX_SESSION_STORAGE_BYTES: format === "text" ? "500000" : "",
    }).connect();
    await agent.open();
    const viewer = new Viewer(agent, { format });
    await viewer.sees({ type: "status" });
    let release = (): void => {};
    viewer.hold = new Promise((resolve) => {
      release = resolve;
    });
    expect((await agent.run("yes $(seq -s, 30) | head -c 6000000; echo; echo la''st")).exit_code).toBe(0);
    release();
    await viewer.sees({ type: "gap" });
    await viewer.sees({
      type: format === "raw" ? "screen" : "output",
      data: expect.stringContaining("last"),
    });
    expect(viewer.text.length).toBeLessThan(1_500_000);
  },
);

test("the list of sessions is sent when it changes", async () => {
  const agent = await new Place().connect();
  let list: SessionSummary[] | undefined;
  const abort = new AbortController();
  const onChange = (sessions: SessionSummary[]): void => {
    list = sessions;
  };
  const watching = agent.client.watchSessions({ signal: abort.signal, onChange });
  await until(() => list?.length === 0);
  await agent.open();
  await until(() => list?.[0]?.terminal_state === "ready");
  await agent.run("sleep .3; read -s -p 'Password: '", { deadline_s: 0.01 });
  await until(() => list?.[0]?.terminal_state === "password");
  await agent.call("terminate", s);
  await until(() => list?.[0]?.terminated);
  await agent.call("delete_transcript", s);
  await until(() => list?.length === 0);
  abort.abort();
  await expect(watching).rejects.toThrow("aborted");
});
