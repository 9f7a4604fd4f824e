import { explainArgument, explainResult } from "./glossary.js";
import {
  type Described,
  FIELD_SETS,
  type Field,
  type FieldSet,
  fieldsOf,
  NESTED,
  OPERATIONS,
  type Schema,
  valuesOf,
  variantsOf,
  without,
} from "./model.js";

const SETS: Record<FieldSet["name"], { title: string; lead: string }> = {
  common: { title: "Common fields", lead: "Every result may have these. Only `outcome` is always there." },
  status: { title: "Status fields", lead: "A result about a session has the common fields, and these." },
  output: { title: "Output fields", lead: "A result that gives output has the status fields, and these." },
};

/** A bound above this only guards a timer, and would be noise here. */
const LARGEST_SHOWN_BOUND = 1_000_000;

function link(text: string, heading: string): string {
  return `[${text}](#${heading.toLowerCase().replaceAll(" ", "-")})`;
}

/** Marks as code the names, and what Markdown would otherwise take for its own. */
function prose(text: string): string {
  return text
    .replace(/\["[^\]]*\]|\$[A-Z]+|\S+@\S+|\b[a-z]+(_[a-z]+)+(=\w+)?\b/g, "`$&`")
    .replaceAll("|", "\\|");
}

function range({ minimum, maximum }: Schema): string {
  const bounded = minimum !== undefined && maximum !== undefined && maximum <= LARGEST_SHOWN_BOUND;
  return bounded ? `, ${minimum} to ${maximum}` : "";
}

function typeOf(schema: Schema): string {
  const names = variantsOf(schema).map((variant) => {
    const values = valuesOf(variant);
    if (variant.title) return link(variant.title, variant.title);
    if (variant.enum) return variant.enum.map((value) => `\`${value}\``).join(", ");
    if (variant.items) return `list of ${typeOf(variant.items)}`;
    return values ? `map of ${typeOf(values)}` : `${variant.type}${range(variant)}`;
  });
  return names.join(" or ");
}

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  return [line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)].join("\n");
}

function fieldTable(fields: Field[], owner?: string): string {
  const rows = fields.map((field) => [
    `\`${field.name}\``,
    typeOf(field.schema),
    prose(explainResult(field, owner)),
  ]);
  return table(["Field", "Type", "Meaning"], rows);
}

function section({ name, description, args, shared, own }: Described): string[] {
  const rows = args.map((field) => {
    const { meaning, fallback = "" } = explainArgument(name, field);
    return [
      `\`${field.name}\``,
      typeOf(field.schema),
      field.required ? "**required**" : prose(fallback),
      prose(meaning),
    ];
  });
  const { title } = SETS[shared.name];
  const returns = `Returns the ${link(title.toLowerCase(), title)}`;
  return [
    `### ${name}`,
    prose(description),
    table(["Argument", "Type", "Default", "Meaning"], rows),
    ...(own.length > 0 ? [`${returns}, and:`, fieldTable(own)] : [`${returns}.`]),
  ];
}

/** docs/operations.md */
export function reference(): string {
  const index = OPERATIONS.map(({ name, description }) => [
    link(`\`${name}\``, name),
    prose(description.replace(/\. .*/, ".")),
  ]);
  const blocks = [
    "# Operations",
    "<!-- Written by `npm run generate` from packages/service/src/operations. Edit those, not this. -->",
    "Every front end serves these under the same names: as MCP tools, as `ptykeep call NAME`, as `POST /v1/NAME` over [HTTP](http.md), and as methods in [Python](python.md).",
    "Null for an optional argument means absent, and an unknown argument is refused by name. A field is left out of a result when it does not apply. Names that end in `_s` are seconds. `deadline_s` is how long a call waits, and never stops a command; `timeout_s` does.",
    table(["Operation", "Does"], index),
    "## Results",
    ...FIELD_SETS.flatMap(({ name, fields }, at) => [
      `### ${SETS[name].title}`,
      SETS[name].lead,
      fieldTable(without(fields, FIELD_SETS[at - 1]?.fields ?? [])),
    ]),
    "## Each operation",
    ...OPERATIONS.flatMap(section),
    "## Objects inside results",
    ...[...NESTED].flatMap(([title, schema]) => [`### ${title}`, fieldTable(fieldsOf(schema), title)]),
  ];
  return `${blocks.join("\n\n")}\n`;
}
