import { writeFileSync } from "node:fs";
import { startJob } from "@ptykeep/jobs";
import { SshPool, sshHost } from "@ptykeep/ssh";
import { expect, onTestFinished, test } from "vitest";
import { hasProgram } from "../support/programs.js";
import { startRelay } from "../support/relay.js";
import { openOn } from "../support/sessions.js";
import { startSshd } from "../support/sshd.js";

test.skipIf(!hasProgram("sshd"))(
  "a broken link makes a job lost, and closing still ends what it left",
  async () => {
    const server = await startSshd();
    const relay = await startRelay(server.port);
    const pool = new SshPool();
    onTestFinished(async () => {
      await pool.close();
      await relay.stop();
      await server.stop();
    });
    const env = { HOME: server.folder, PATH: process.env.PATH };
    const { sshConfig } = server;
    writeFileSync(server.knownHosts, `[127.0.0.1]:${relay.port} ${server.hostKeys[0]}\n`);
    const session = await openOn(sshHost({ host: `${server.alias}:${relay.port}`, sshConfig, env, pool }));
    const job = await startJob(session, {
      command: `sh -c 'trap "" HUP; echo up; exec sleep 607' & wait`,
      name: "server",
      readyPattern: "^up",
    });
    await job.waitUntilReady();

    relay.reset();
    expect(await job.ended).toEqual({ exitReason: "lost" });
    expect((await session.waitForShellPrompt()).notices).toContainEqual(
      expect.stringMatching(/^Job server .* was lost/),
    );
    expect((await session.close()).killed).toContainEqual(expect.objectContaining({ command: "sleep 607" }));
  },
);
