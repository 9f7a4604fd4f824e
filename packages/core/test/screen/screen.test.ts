import { expect, test } from "vitest";
import { Screen } from "../../src/screen/screen.js";

test("shows what was written, and answers a query", () => {
  const answers: string[] = [];
  const screen = new Screen({ rows: 3, cols: 10, onAnswer: (bytes) => answers.push(bytes.toString()) });
  screen.write(Buffer.from("a\r\nb\r\nc\r\nd\x1b[6n"));
  expect(answers).toEqual(["\x1b[3;2R"]);
  expect(screen.snapshot().screen).toBe("b\nc\nd");
  expect(screen.scrollback(0).scrollback).toBe("a\nb\nc\nd");
  expect(screen.serialize()).toContain("d");
});
