import { afterAll, describe } from "vitest";
import { hasProgram } from "../../../test/support/programs.js";
import { type Sshd, type SshdOptions, startSshd } from "../../../test/support/sshd.js";
import { describeHost } from "../../core/test/support/host-suite.js";
import { SshPool } from "../src/index.js";
import { hostFor } from "./support.js";

const SERVERS: Record<string, SshdOptions> = {
  "the SSH host": {},
  "the SSH host, without /proc": { shell: "dash", env: { PTYKEEP_NO_PROC: "1" } },
};

describe.skipIf(!hasProgram("sshd"))("over SSH", () => {
  const pool = new SshPool();
  const started: Sshd[] = [];
  afterAll(async () => {
    await pool.close();
    for (const sshd of started) await sshd.stop();
  });
  for (const [name, options] of Object.entries(SERVERS)) {
    describeHost(name, async () => {
      const sshd = await startSshd(options);
      started.push(sshd);
      return hostFor(sshd, { pool });
    });
  }
});
