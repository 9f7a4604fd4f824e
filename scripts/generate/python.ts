// What both Python writers share. They write what `ruff format` would, so that generating needs no Python.
import { type Described, type FieldSet, type Schema, valuesOf, variantsOf } from "./model.js";

/** As in packages/python/pyproject.toml. */
export const LINE_LENGTH = 110;

export const HEADER = "# Written by `npm run generate` from the table of operations. Edit that, not this.";

const SCALARS: Record<string, string> = {
  string: "str",
  integer: "int",
  number: "float",
  boolean: "bool",
  null: "None",
};

/** Titles that would be taken for a handle, or for the thing itself. */
const SUMMARIES = new Set(["Job", "Command", "Process", "Connection"]);

export const SET_CLASSES: Record<FieldSet["name"], string> = {
  common: "Result",
  status: "StatusResult",
  output: "OutputResult",
};

export function pascal(name: string): string {
  return name.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
}

export function nestedClass(title: string): string {
  return SUMMARIES.has(title) ? `${title}Summary` : title;
}

export function resultClass({ name, shared, own }: Described): string {
  return own.length > 0 ? `${pascal(name)}Result` : SET_CLASSES[shared.name];
}

export interface TypeStyle {
  list: string;
  dict: string;
  literal(values: string[]): string;
}

export function pythonType(schema: Schema, style: TypeStyle): string {
  const names = variantsOf(schema).map((variant) => {
    const values = valuesOf(variant);
    if (variant.title) return nestedClass(variant.title);
    if (variant.enum) return style.literal(variant.enum);
    if (variant.items) return `${style.list}[${pythonType(variant.items, style)}]`;
    if (values) return `${style.dict}[str, ${pythonType(values, style)}]`;
    const scalar = SCALARS[variant.type as string];
    if (!scalar) throw new Error(`No Python type for ${JSON.stringify(variant)}. Give an object a title.`);
    return scalar;
  });
  return names.join(" | ");
}

export function optional(type: string): string {
  return `${type.endsWith(" | None") ? type : `${type} | None`} = None`;
}

export function indent(lines: string[]): string[] {
  return lines.map((line) => line && `    ${line}`);
}

/** One item a line. The last comma keeps the formatter from joining them. */
export function spread(open: string, items: string[], close: string): string[] {
  return [open, ...indent(items.map((item) => `${item},`)), close];
}

export function wrap(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, "g")) ?? [];
}

export function sentence(text: string): string {
  return text.replaceAll("\\", "\\\\").replace(/(?<!\.)$/, ".");
}
