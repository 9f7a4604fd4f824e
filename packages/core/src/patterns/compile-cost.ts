// No timeout interrupts the compiling that a first search does, and V8's can be exponential: seven
// groups of fifteen alternatives take a minute, and fifty `\p{L}` over a second. Only a pattern that is
// plainly cheap is compiled on this thread.

/** Each of these two limits keeps compiling to a few milliseconds. */
const MAX_LENGTH = 256;
const MAX_PATHS = 5000;
/** V8 looks about this many characters ahead, so further repeats add no paths. */
const LOOKAHEAD = 8;

/** An escape, a class, a group's opening, a quantifier, or any other character. */
const TOKEN = /\\[\s\S]|\[(?:\\[\s\S]|[^\]\\])*\]|\(\??|(?:[*+?]|\{\d+,?\d*\})\??|[\s\S]/g;

/** The paths through a group so far: its finished alternatives, and the last atom and those before it. */
interface Group {
  finished: number;
  before: number;
  last: number;
}

function repeated(paths: number, quantifier: string): number {
  if (quantifier.startsWith("+")) return paths * (paths + 1);
  if (!quantifier.startsWith("{")) return paths + 1;
  const most = Math.max(...(quantifier.match(/\d+/g) as string[]).map(Number), 1);
  return (paths + Number(quantifier.includes(","))) ** Math.min(most, LOOKAHEAD);
}

/** Roughly how many ways lead through a valid pattern. */
function countPaths(source: string): number {
  const outer: Group[] = [];
  let group: Group = { finished: 0, before: 1, last: 1 };
  const total = (): number => group.finished + group.before * group.last;
  for (const token of source.match(TOKEN) ?? []) {
    if (token.startsWith("(")) {
      outer.push(group);
      group = { finished: 0, before: 1, last: 1 };
    } else if (token === "|") group = { finished: total(), before: 1, last: 1 };
    else if (/^(?:[*+?]|\{\d)/.test(token)) group.last = repeated(group.last, token);
    else {
      const atom = token === ")" ? total() : 1;
      if (token === ")") group = outer.pop() as Group;
      group.before *= group.last;
      group.last = atom;
    }
  }
  return total();
}

export function isCheapToCompile({ source, flags }: RegExp): boolean {
  return source.length <= MAX_LENGTH && !/[uv]/.test(flags) && countPaths(source) <= MAX_PATHS;
}
