import { type ChildProcessByStdio, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { findProgram } from "../../test/support/programs.js";

export const BIN = fileURLToPath(new URL("../../bin/ptykeep.js", import.meta.url));

export interface Child {
  write(line: string): void;
  /** Rejects if the program has ended. */
  nextLine(): Promise<string>;
}

export function skip(what: string): undefined {
  console.error(`  SKIPPED: the figures that need ${what}.`);
}

export function has(...programs: string[]): boolean {
  const missing = programs.find((name) => !findProgram(name));
  if (missing) skip(`${missing}, which is not on PATH`);
  return !missing;
}

/** One group's scratch home and state folder, and the owner of all that it starts. */
export class Stage {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "ptykeep-bench-")));
  readonly env = {
    PATH: process.env.PATH ?? "",
    LANG: "C.UTF-8",
    HOME: this.home,
    SHELL: findProgram("bash") ?? "bash",
    PTYKEEP_HOME: join(this.home, "state"),
  };
  readonly #cleanUps: (() => unknown)[] = [
    () => rmSync(this.home, { recursive: true, force: true, maxRetries: 5 }),
    () => this.exec(process.execPath, BIN, "server", "stop"),
  ];
  #closing: Promise<void> | undefined;

  /** Clean-ups run last first. */
  defer(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  /** The stdout of a program that must succeed. */
  async exec(program: string, ...args: string[]): Promise<string> {
    return (await promisify(execFile)(program, args, { cwd: this.home, env: this.env })).stdout;
  }

  /** A program that speaks in lines, and stays until the stage closes. */
  start([program = "", ...args]: string[], env: Record<string, string> = {}): Child {
    const child = spawn(program, args, {
      cwd: this.home,
      env: { ...this.env, ...env },
      stdio: ["pipe", "pipe", "inherit"],
    });
    this.defer(() => end(child));
    // Its end shows in `nextLine`.
    child.stdin.on("error", () => {});
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    return {
      write: (line) => void child.stdin.write(`${line}\n`),
      async nextLine() {
        const { done, value } = await lines.next();
        if (done) throw new Error(`${program} ${args.join(" ")} has ended.`);
        return value;
      },
    };
  }

  close(): Promise<void> {
    this.#closing ??= this.#cleanUp();
    return this.#closing;
  }

  async #cleanUp(): Promise<void> {
    for (let cleanUp = this.#cleanUps.pop(); cleanUp; cleanUp = this.#cleanUps.pop()) {
      try {
        await cleanUp();
      } catch (error) {
        console.error(error);
        process.exitCode = 1;
      }
    }
  }
}

async function end(child: ChildProcessByStdio<Writable, Readable, null>): Promise<void> {
  if (child.kill()) await once(child, "exit");
}
