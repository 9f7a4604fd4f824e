import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hasProgram } from "../../../test/support/programs.js";
import { scratchDir } from "../../../test/support/scratch.js";
import type { Sshd } from "../../../test/support/sshd.js";
import { until } from "../../../test/support/until.js";
import { parseDestination } from "../src/config/destination.js";
import { sshHost } from "../src/index.js";
import { callerEnv, configWith, hostFor, loginsTo, newPool, outputOf, person, server } from "./support.js";

const HAS_IPV6 = Object.values(networkInterfaces()).some((list) =>
  list?.some(({ address }) => address === "::1"),
);

const entry = (sshd: Sshd): string => `[127.0.0.1]:${sshd.port} ${sshd.hostKeys[0]}\n`;
const address = (sshd: Sshd): string => `${sshd.user}@127.0.0.1:${sshd.port}`;

test.each([
  ["box", { host: "box" }],
  ["me@box:2222", { user: "me", host: "box", port: 2222 }],
  ["ssh://me@corp.example@box/", { user: "me@corp.example", host: "box" }],
  ["::1", { host: "::1" }],
  ["me@[fe80::1%eth0]:22", { user: "me", host: "fe80::1%eth0", port: 22 }],
])("the host %s is understood", (text, expected) => {
  expect(parseDestination(text)).toEqual(expected);
});

test.each([
  "",
  "-oProxyCommand=x",
  "-me@box",
  "me@-box",
  "@box",
  "box:0",
  "box:x",
  "a b",
  "a$(b)",
  "a`b`@box",
  "a:b:c",
])("the host %j is refused at once, as a jump too", (host) => {
  const refusal = expect.objectContaining({ code: "invalid_argument" });
  expect(() => sshHost({ host })).toThrow(refusal);
  expect(() => sshHost({ host: "box", jump: [host] })).toThrow(refusal);
});

test("a bad duration is refused by name", () => {
  expect(() => sshHost({ host: "box", keepaliveMs: -1 })).toThrow("keepaliveMs");
  expect(() => sshHost({ host: "box", connectTimeoutMs: Number.NaN })).toThrow("connectTimeoutMs");
});

describe.skipIf(!hasProgram("sshd"))("the ssh config", () => {
  test("with Include, a wildcard and two jumps leads where ssh goes, and errors name the hop", async () => {
    const [outer, inner, target] = [
      await server(),
      await server(),
      await server({ env: { WHERE: "target" } }),
    ];
    const block = (name: string, sshd: Sshd): string =>
      `Host ${name}\n Port ${sshd.port}\n IdentityFile ${sshd.identityFile}\n`;
    const folder = scratchDir({
      known: [outer, inner, target].map(entry).join(""),
      "conf.d/hops": block("outer", outer) + block("inner", inner) + block("*.lab", target),
    });
    const sshConfig = join(folder, "config");
    writeFileSync(
      sshConfig,
      `# as saved on Windows\r\ninclude ${folder}/conf.d/*\r\nHOST *.lab\r\n\tproxyjump=outer,inner\r\n` +
        `Host *\r\n  HostName = "127.0.0.1"\r\n  UserKnownHostsFile ${folder}/known`,
    );
    const args = ["-F", sshConfig, "db.lab", "echo $WHERE"];
    expect(execFileSync("ssh", args, { env: callerEnv(target), encoding: "utf8" })).toBe("target\n");

    const pool = newPool();
    const options = { host: "db.lab", sshConfig };
    expect(await outputOf(hostFor(target, { ...options, pool }), ["printenv", "WHERE"])).toBe("target\n");
    expect(pool.list().map(({ host, jumps }) => [...jumps, host].join(" "))).toEqual([
      "outer",
      "outer inner",
      "outer inner db.lab",
    ]);

    writeFileSync(inner.authorizedKeys, "");
    await expect(hostFor(target, options).connect(person())).rejects.toThrow("Login to jump host inner");
    await inner.stop();
    await expect(hostFor(target, options).connect(person())).rejects.toThrow(
      /jump host inner .* from jump host outer.*refused/,
    );
  });

  test("a jump argument replaces the config's proxy, and a circle of jumps is refused", async () => {
    const sshd = await server();
    const sshConfig = configWith(sshd, "Host testhost\n ProxyCommand false");
    await hostFor(sshd, { sshConfig, jump: "none" }).connect(person());
    await hostFor(sshd, { sshConfig, jump: address(sshd) }).connect(person());
    await until(() => loginsTo(sshd) === 3);
    const circle = hostFor(sshd, { sshConfig: configWith(sshd, "ProxyJump testhost") });
    await expect(circle.connect(person())).rejects.toThrow("circle");
  });

  test("tokens in ProxyJump stand for the final host's values", async () => {
    const sshd = await server();
    const sshConfig = configWith(sshd, `Host testhost\n ProxyJump %r@%h:${sshd.port}`);
    execFileSync("ssh", ["-F", sshConfig, sshd.alias, "true"], { env: callerEnv(sshd) });
    const pool = newPool();
    await hostFor(sshd, { sshConfig, pool }).connect(person());
    expect(pool.list().at(-1)?.jumps).toEqual(["127.0.0.1"]);
  });

  test("a ProxyCommand carries the connection, ends with it, and explains its failure", async () => {
    const sshd = await server();
    const folder = scratchDir({
      "proxy.cjs": `require("fs").writeFileSync(__dirname + "/pid", String(process.pid));
        process.stdin.pipe(require("net").connect(process.argv[3], process.argv[2])).pipe(process.stdout);`,
    });
    const pool = newPool();
    const sshConfig = configWith(sshd, `ProxyCommand "${process.execPath}" ${folder}/proxy.cjs %h %p`);
    expect(await outputOf(hostFor(sshd, { sshConfig, pool }), ["echo", "through"])).toBe("through\n");
    await pool.close();
    const pid = readFileSync(join(folder, "pid"), "utf8");
    await until(
      () => !execFileSync("ps", ["-A", "-o", "pid="], { encoding: "utf8" }).split(/\s+/).includes(pid),
    );

    const failing = hostFor(sshd, {
      sshConfig: configWith(sshd, "ProxyCommand sh -c 'echo no VPN >&2; exit 7'"),
    });
    await expect(failing.connect(person())).rejects.toThrow(
      /testhost.*ProxyCommand ended with code 7 \(no VPN\)/,
    );
  });

  test("the caller's HOME supplies the config, its includes, the keys and known_hosts", async () => {
    const sshd = await server();
    const HOME = join(
      scratchDir({
        "my home/.ssh/config": "Include more\n",
        "my home/.ssh/more": `Host box\n HostName 127.0.0.1\n Port ${sshd.port}\n`,
        "my home/.ssh/id_ed25519": readFileSync(sshd.identityFile, "utf8"),
      }),
      "my home",
    );
    const options = { host: "box", env: { PATH: process.env.PATH, HOME, LOCAL_ONLY: "1" } };
    const facts = await sshHost({ ...options, pool: newPool() }).connect(person("yes"));
    expect(facts.env).not.toHaveProperty("LOCAL_ONLY");
    expect(readFileSync(join(HOME, ".ssh/known_hosts"), "utf8")).toContain(sshd.hostKeys[0]);
    await sshHost({ ...options, pool: newPool() }).connect(person());
  });

  test.skipIf(!HAS_IPV6)("an IPv6 address is reached, also as a jump", async () => {
    const sshd = await server({ address: "::1" });
    const host = `${sshd.user}@[::1]:${sshd.port}`;
    expect(await outputOf(hostFor(sshd, { host, jump: host }), ["echo", "ok"])).toBe("ok\n");
  });

  test("SetEnv reaches a server that accepts it", async () => {
    const sshd = await server({ config: ["AcceptEnv STAGE"] });
    const host = hostFor(sshd, { sshConfig: configWith(sshd, 'SetEnv STAGE="a b=c"') });
    expect(await outputOf(host, ["printenv", "STAGE"])).toBe("a b=c\n");
  });

  test("explicit arguments work where no ssh is installed", async () => {
    const sshd = await server();
    const env = { PATH: scratchDir(), HOME: scratchDir({ ".ssh/known_hosts": entry(sshd) }) };
    const options = {
      host: address(sshd),
      jump: address(sshd),
      identityFile: sshd.identityFile,
      env,
      pool: newPool(),
    };
    expect(await outputOf(sshHost(options), ["echo", "ok"])).toBe("ok\n");
    await expect(sshHost({ ...options, sshConfig: sshd.sshConfig }).connect(person())).rejects.toThrow(
      "needs ssh",
    );
  });

  test("one that is missing or wrong is named", async () => {
    const sshd = await server();
    const connect = (sshConfig: string): Promise<unknown> =>
      hostFor(sshd, { host: address(sshd), sshConfig }).connect(person());
    await expect(connect("/no/config")).rejects.toThrow("/no/config does not exist");
    await expect(connect(sshd.folder)).rejects.toThrow(`${sshd.folder} is a folder`);
    await expect(connect(configWith(sshd, "Colour blue"))).rejects.toMatchObject({
      code: "invalid_argument",
      message: expect.stringMatching(/line 1.*colour/i),
    });
  });

  test("a time in it that is too long for a timer does not end at once", async () => {
    const sshd = await server();
    const sshConfig = configWith(sshd, "ConnectTimeout 9999999\nServerAliveInterval 9999999");
    expect(await outputOf(hostFor(sshd, { sshConfig }), ["echo", "ok"])).toBe("ok\n");
  });

  test("its algorithms decide what is offered", async () => {
    const sshd = await server({ config: ["Ciphers aes128-cbc"] });
    await expect(hostFor(sshd).connect(person())).rejects.toThrow(/testhost.*no matching.*cipher/);
    const sshConfig = configWith(sshd, "Ciphers +aes128-cbc\nCompression yes");
    expect(await outputOf(hostFor(sshd, { sshConfig }), ["echo", "ok"])).toBe("ok\n");
  });
});
