export interface Match {
  index: number;
  match: string;
  groups: (string | null)[];
  namedGroups: Record<string, string | null>;
}

export interface LineMatch {
  /** Which line of the text it is, from 0. */
  line: number;
  /** Where the line starts in the text, and where it ends, before its newline. */
  start: number;
  end: number;
  /** Where the first match starts in the line. */
  index: number;
}

export interface Search {
  regex: RegExp;
  text: string;
  /** Test each line by itself. */
  byLine?: true;
}

export type Found = Match | LineMatch[] | undefined;

/** The source of a function from `Search` to `Found`. As text it reaches another process whatever a bundler does. */
export const SEARCH_SOURCE = `({ regex, text, byLine }) => {
  if (!byLine) {
    const found = regex.exec(text);
    if (!found) return undefined;
    const namedGroups = Object.fromEntries(Object.entries(found.groups ?? {}).map(([name, value]) => [name, value ?? null]));
    return { index: found.index, match: found[0], groups: found.slice(1).map((value) => value ?? null), namedGroups };
  }
  const matches = [];
  for (let start = 0, line = 0; start < text.length; line++) {
    let end = text.indexOf("\\n", start);
    if (end < 0) end = text.length;
    const content = text.slice(start, end);
    if (regex.test(content)) matches.push({ line, start, end, index: content.search(regex) });
    start = end + 1;
  }
  return matches;
}`;
