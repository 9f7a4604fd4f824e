import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hasProgram } from "../../../test/support/programs.js";
import { scratchDir } from "../../../test/support/scratch.js";
import { hostFor, outputOf, person, server } from "./support.js";

const NOISE = "echo Welcome; echo warning >&2; printf 'no newline'\n";
const files = {
  ".bashrc": NOISE,
  ".zshenv": NOISE,
  ".cshrc": "echo Welcome\n",
  ".config/fish/config.fish": NOISE,
};

describe.skipIf(!hasProgram("sshd"))("login shells", () => {
  for (const shell of ["bash", "zsh", "fish", "dash", "mksh"]) {
    test.skipIf(!hasProgram(shell))(
      `cwd, variables and arguments arrive exactly under a noisy ${shell}`,
      async () => {
        const tmp = scratchDir();
        const sshd = await server({ shell, files, env: { TMPDIR: tmp } });
        const host = hostFor(sshd);
        const facts = await host.connect(person());
        expect(facts).toMatchObject({ hasShell: true, home: sshd.home });
        expect(facts.env.SHELL).toMatch(new RegExp(`${shell}$`));

        const cwd = join(sshd.home, "a b'\\\"$x\n!");
        mkdirSync(cwd);
        const value = "x\\\\y 'a' \"b\" $HOME `c` %s !\né\x01\n";
        const script = 'printf "%s|" "$PWD" "$V" "$1" "${SSH_TTY:+tty}"';
        const output = await outputOf(host, ["sh", "-c", script, "sh", value], { cwd, env: { V: value } });
        expect(output).toBe(`${cwd}|${value}|${value}|tty|`);
        expect(await host.exec('printf %s "$1"', { args: [value] })).toEqual({
          stdout: value,
          stderr: "",
          code: 0,
        });
        expect(readdirSync(tmp).filter((name) => name.startsWith("ptykeep"))).toEqual([]);
      },
    );
  }
});
