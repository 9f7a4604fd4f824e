import { expect, test } from "vitest";
import { screenWith } from "../support/screens.js";

const style = (code: string, text: string): string => `\x1b[${code}m${text}\x1b[m`;
const HIDE = "\x1b[?25l";
const FULL = "\x1b[?1049h";
const panel = (text: string): string => `\x1b[44m  \x1b[47m${text}\x1b[44m\n`;

test.each([
  ["inverse video", `one\n${style("7", " two ")}\nthree`, ["two"]],
  ["a row of one letter", `a\n${style("7", "b")}\nc`, ["b"]],
  ["a background", `one\n${style("44", "two")}\nthree`, ["two"]],
  ["an RGB background", `${FULL}one\n> ${style("48;2;9;9;99", "two")}\nthree`, ["> two"]],
  ["one of two buttons", `${FULL}  <Yes>   ${style("41", "<No>")}`, ["<No>"]],
  [
    "a row in a dialog on a backdrop",
    `${FULL}\x1b[44m\x1b[2J${["Title", "one", "\x1b[41mtwo\x1b[47m ", "three", "Ok"].map(panel).join("")}`,
    ["two"],
  ],
  ["a pointer", "? Fruit\n  apple\n❯ pear\n  plum", ["❯ pear"]],
  ["a pointer among tick boxes", "? Fruit\n ◉ apple\n❯◯ pear\n ◉ plum", ["❯◯ pear"]],
  ["a radio button in a frame", "◆  Fruit\n│  ○ apple\n│  ● pear\n└", ["│  ● pear"]],
  ["colour alone", `? Fruit\n  apple\n  ${style("36", "pear")}\n  plum\n`, ["pear"]],
  ["colour alone, of two", `Pick one\n${style("32", "yes")}\nno\n`, ["yes"]],
  ["colour alone, with no heading", `  apple\n  ${style("36", "pear")}\n  plum\n`, ["pear"]],
  ["the one row that is not dim", `${HIDE}${style("2", "apple")}\npear\n${style("2", "plum")}`, ["pear"]],
  [
    "colour, beside a disabled choice",
    `? Fruit\n  ${style("2", "fig")}\n  ${style("36", "pear")}\n  plum`,
    ["pear"],
  ],
])("selected: %s", (_, text, rows) => {
  expect(screenWith(text).snapshot().highlighted).toEqual(rows);
});

test.each([
  ["a listing", `a\n${style("01;34", "b")}\nc\n`],
  ["listings of folders, then a prompt", `d:\na\n${style("01;34", "b")}\nc\n$ `],
  ["a sticky folder in a listing", `bin\n${style("30;42", "tmp")}\nusr\n`],
  ["a badge", `${style("42", " PASS ")} test/screen.test.ts\n`],
  ["syntax colours", `${FULL}def f():\n  a = 1\n  ${style("33", "return")} a\n~\n~\x1b[H`],
  ["a drawn cursor", `name: ab${style("7", "c")}d`],
  ["a legend of keys", ["^G", "^O", "^W", "^K"].map((key) => `${style("7", key)} Do `).join("")],
  ["a diff with backgrounds", `${style("42", "+ added")}\n`.repeat(5)],
  ["a dev server's arrows", `${HIDE}  ➜  Local\n  ➜  Network\n`],
  ["a menu that was answered", "? Fruit\n❯ apple\n  pear\n$ "],
  ["a spinner", `${HIDE}fetched\nbuilt\n${style("36", "⠋")} linking`],
])("not selected: %s", (_, text) => {
  expect(screenWith(text).snapshot().highlighted).toBeUndefined();
});
