import type { Host, Login, Question, Terminal, TerminalExit, TerminalSpec } from "@ptykeep/core";
import { onTestFinished } from "vitest";
import { type Relay, startRelay } from "../../../test/support/relay.js";
import { type Sshd, type SshdOptions, startSshd } from "../../../test/support/sshd.js";
import { type SshHostOptions, SshPool, type SshPoolOptions, sshHost } from "../src/index.js";

export interface Person extends Login {
  shown: string;
  questions: Question[];
}

/** Gives these answers in turn, and fails the login at any further question. */
export function person(...answers: (string | Promise<string>)[]): Person {
  const self: Person = {
    shown: "",
    questions: [],
    signal: new AbortController().signal,
    say(text) {
      self.shown += text;
    },
    async ask(question) {
      self.questions.push(question);
      const answer = answers.shift();
      if (answer === undefined) throw new Error(`Unexpected question: ${question.prompt}`);
      return answer;
    },
  };
  return self;
}

export async function server(options?: SshdOptions): Promise<Sshd> {
  const sshd = await startSshd(options);
  onTestFinished(() => sshd.stop());
  return sshd;
}

export async function relayTo(sshd: Sshd, options?: { delayMs: number }): Promise<Relay> {
  const relay = await startRelay(sshd.port, options);
  onTestFinished(() => relay.stop());
  return relay;
}

export function newPool(options?: SshPoolOptions): SshPool {
  const pool = new SshPool(options);
  onTestFinished(() => pool.close());
  return pool;
}

/** An environment with no agent, and a HOME that holds no config or key. */
export function callerEnv(sshd: Sshd): Record<string, string | undefined> {
  return { PATH: process.env.PATH, HOME: sshd.folder };
}

export function hostFor(sshd: Sshd, options: Partial<SshHostOptions> = {}): Host {
  const pool = options.pool ?? newPool();
  return sshHost({ host: sshd.alias, sshConfig: sshd.sshConfig, env: callerEnv(sshd), ...options, pool });
}

export interface Watched {
  terminal: Terminal;
  output: string;
  exit: Promise<TerminalExit>;
}

export async function open(
  host: Host,
  argv: string[],
  spec: Partial<TerminalSpec> = {},
  login: Login = person(),
): Promise<Watched> {
  const terminal = await host.openTerminal(
    { argv, cwd: "/", env: {}, inheritEnv: true, rows: 24, cols: 80, ...spec },
    login,
  );
  const chunks: Buffer[] = [];
  const exit = new Promise<TerminalExit>((resolve) =>
    terminal.listen({ data: (chunk) => chunks.push(chunk), exit: resolve }),
  );
  return {
    terminal,
    exit,
    get output() {
      return Buffer.concat(chunks).toString().replaceAll("\r\n", "\n");
    },
  };
}

/** All that a program prints in a terminal. */
export async function outputOf(
  host: Host,
  argv: string[],
  spec: Partial<TerminalSpec> = {},
): Promise<string> {
  const watched = await open(host, argv, spec);
  await watched.exit;
  return watched.output;
}
