// Reads declaration files as tsc writes them: a statement starts in the first column, and its members are indented.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const RE_EXPORT = /^export (?:type )?(\*|\{[^}]*\}) from "(.+)\.js";/;
const IMPORT = /^import (?:type )?(\{[^}]*\}) from "(\..+)\.js";/;
const DECLARATION = /^(export )?(?:declare )?(?:abstract )?(?:class|const|function|interface|type) (\w+)/;

function statementsOf(file: string): string[] {
  const text = readFileSync(file, "utf8").replace(/^ *\/\*\*[\s\S]*?\*\/\n/gm, "");
  return text.replace(/^ +(#private;|private .*)\n/gm, "").split(/\n(?=[a-z])/);
}

/** The names in `{ a, type b }`. */
function namesIn(list: string): string[] {
  return list.replace(/\btype /g, "").match(/\w+/g) ?? [];
}

function beside(file: string, specifier: string): string {
  return join(dirname(file), `${specifier}.d.ts`);
}

/** The file that declares each export, by name. */
function exportsOf(file: string): Map<string, string> {
  const found = new Map<string, string>();
  for (const statement of statementsOf(file)) {
    const [, exported, name] = DECLARATION.exec(statement) ?? [];
    if (exported && name) found.set(name, file);
    const [, list, specifier] = RE_EXPORT.exec(statement) ?? [];
    if (!list || !specifier) continue;
    for (const [name, source] of exportsOf(beside(file, specifier))) {
      if (list === "*" || namesIn(list).includes(name)) found.set(name, source);
    }
  }
  return found;
}

function declare(name: string, file: string): string {
  const statements = statementsOf(file).filter((statement) => DECLARATION.exec(statement)?.[2] === name);
  return statements
    .join("\n")
    .replace(/^(export )?(declare )?/gm, "")
    .trim();
}

/** The file that declares each name that a file can use. */
function scopeOf(file: string): Map<string, string> {
  const scope = new Map<string, string>();
  for (const statement of statementsOf(file)) {
    const name = DECLARATION.exec(statement)?.[2];
    if (name) scope.set(name, file);
    const [, list, specifier] = IMPORT.exec(statement) ?? [];
    if (!list || !specifier) continue;
    for (const [name, source] of exportsOf(beside(file, specifier)))
      if (namesIn(list).includes(name)) scope.set(name, source);
  }
  return scope;
}

/** An entry's exports in order of name, and then the unexported types from its own package that they are made of. */
export function describeEntry(file: string): string {
  const exported = exportsOf(file);
  const reached = new Map(exported);
  for (const [name, source] of reached) {
    const words = new Set(declare(name, source).match(/\w+/g));
    for (const [used, where] of scopeOf(source)) {
      const isOwnType = where.startsWith(dirname(file)) && /^(interface|type) /.test(declare(used, where));
      if (words.has(used) && isOwnType && !reached.has(used)) reached.set(used, where);
    }
  }
  const lines = [...reached].map(
    ([name, source]) => `${exported.has(name) ? "export " : ""}${declare(name, source)}`,
  );
  const key = (text: string): string => `${text.startsWith("export") ? 0 : 1}${DECLARATION.exec(text)?.[2]}`;
  return `${lines.sort((a, b) => (key(a) < key(b) ? -1 : 1)).join("\n\n")}\n`;
}
