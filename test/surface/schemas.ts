/** A JSON Schema, as far as these snapshots look into it. */
export interface Schema {
  [keyword: string]: unknown;
  type?: string | string[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  enum?: unknown[];
}

const BOUNDS = ["minimum", "exclusiveMinimum", "maximum", "minLength", "maxLength", "minItems", "pattern"];

/** A schema as a type would be written, with its bounds and without its prose. */
export function describeSchema(schema: Schema, indent = ""): string {
  const { type, properties, required = [], items, anyOf, additionalProperties: values } = schema;
  const inner = (part: Schema): string => describeSchema(part, indent);
  if (anyOf) return anyOf.map(inner).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (properties) {
    const fields = Object.entries(properties).map(
      ([name, field]) =>
        `${indent}  ${name}${required.includes(name) ? "" : "?"}: ${describeSchema(field, `${indent}  `)}\n`,
    );
    return `{\n${fields.join("")}${indent}}`;
  }
  const bounds = BOUNDS.filter((name) => name in schema).map((name) => ` ${name}=${schema[name]}`);
  if (items) return `list of ${inner(items)}${bounds.join("")}`;
  if (typeof values === "object") return `map of ${inner(values as Schema)}`;
  return `${[type].flat().join(" | ")}${bounds.join("")}`;
}
