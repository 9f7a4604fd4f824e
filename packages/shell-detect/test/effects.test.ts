import { expect, test } from "vitest";
import { mayChangeState } from "../src/effects.js";

const names = new Set(["nvm", "ll"]);

test.each(["make test", "echo hi", "git log --format=%s | head -3 >out", "sleep 1 && ls"])(
  "%s changes nothing",
  (command) => {
    expect(mayChangeState(command, names)).toBe(false);
  },
);

test.each([
  "x=1",
  "a[1]=2",
  "x+=y",
  "ls;export A",
  "true&&cd /",
  "ex\\port A",
  "'unset' A",
  ". ./env",
  "nvm use",
  "time ll",
  "f() { :; }",
  ": ${x:=1}",
  "((n++))",
  "$cmd",
  "for i in 1; do :; done",
  "ls\nread x",
  "printf -v x 1",
  ": {fd}>f",
])("%s may change the shell", (command) => {
  expect(mayChangeState(command, names)).toBe(true);
});
