import { explainResult } from "./glossary.js";
import { FIELD_SETS, type Field, fieldsOf, NESTED, OPERATIONS, variantsOf, without } from "./model.js";
import {
  HEADER,
  indent,
  nestedClass,
  optional,
  pascal,
  pythonType,
  resultClass,
  SET_CLASSES,
  sentence,
  spread,
} from "./python.js";

/** Absent text is "", so that `"x" in result.output` needs no check first. */
const TEXT_FIELDS = new Set(["output", "stderr", "screen", "scrollback", "transcript"]);
const KEYWORDS = new Set(["from", "in", "is", "class", "global", "import", "pass", "async", "await", "with"]);

const SET_DOCS = {
  common: "What every call gives. A field that does not apply is None, or empty if it is text or a list.",
  status: "A result about a session.",
  output: "A result that gives output.",
};

interface Class {
  name: string;
  base: string;
  /** That of its schema, for an object inside results. */
  title?: string;
  doc?: string;
  fields: Field[];
}

function classes(): Class[] {
  const nested = [...NESTED].map(([title, schema]) => ({
    name: nestedClass(title),
    base: "Record",
    title,
    fields: fieldsOf(schema),
  }));
  const sets = FIELD_SETS.map(({ name, fields }, at) => {
    const base = FIELD_SETS[at - 1];
    return {
      name: SET_CLASSES[name],
      base: base ? SET_CLASSES[base.name] : "Record",
      doc: SET_DOCS[name],
      fields: without(fields, base?.fields ?? []),
    };
  });
  const own = OPERATIONS.filter(({ own }) => own.length > 0).map((operation) => ({
    name: resultClass(operation),
    base: SET_CLASSES[operation.shared.name],
    doc: `What \`${operation.name}\` gives.`,
    fields: operation.own,
  }));
  return [...nested, ...sets, ...own];
}

/** Declares a field, and adds to `aliases` the choices that it has. */
function declare(owner: Class, field: Field, aliases: Map<string, string[]>): string[] {
  const { name, schema, required } = field;
  function literal(values: string[]): string {
    const known = [...aliases].find(([, others]) => others.join() === values.join())?.[0];
    const alias =
      known ??
      (name.includes("_") || name === "outcome"
        ? pascal(name)
        : owner.name.replace("Summary", "") + pascal(name));
    aliases.set(alias, values);
    return alias;
  }
  const type = pythonType(schema, { list: "list", dict: "dict", literal });
  const container = variantsOf(schema).length === 1 && /^(list|dict)\[/.exec(type)?.[1];
  let declared = optional(type);
  if (required) declared = type;
  else if (container) declared = `${type} = field(default_factory=${container})`;
  else if (TEXT_FIELDS.has(name)) declared = `${type} = ""`;
  const meaning = explainResult(field, owner.title);
  return [
    `${KEYWORDS.has(name) ? `${name}_` : name}: ${declared}`,
    ...(meaning ? [`"""${sentence(meaning)}"""`] : []),
  ];
}

/** packages/python/src/ptykeep/results.py */
export function pythonResults(): string {
  const aliases = new Map<string, string[]>();
  const definitions = classes().flatMap((owner) => [
    "",
    "",
    "@dataclass(frozen=True, kw_only=True, repr=False)",
    `class ${owner.name}(${owner.base}):`,
    ...indent([
      ...(owner.doc ? [`"""${owner.doc}"""`, ""] : []),
      ...owner.fields.flatMap((field) => declare(owner, field, aliases)),
    ]),
  ]);
  const lines = [
    HEADER,
    '"""The results of the operations."""',
    "",
    "from dataclasses import dataclass, field",
    "from typing import Literal",
    "",
    "from ._record import Record",
    "",
    ...[...aliases].flatMap(([name, values]) =>
      spread(
        `${name} = Literal[`,
        values.map((value) => `"${value}"`),
        "]",
      ),
    ),
    ...definitions,
  ];
  return `${lines.join("\n")}\n`;
}
