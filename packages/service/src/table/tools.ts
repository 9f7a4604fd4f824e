import { z } from "zod";
import { OPERATIONS } from "../operations/index.js";
import { briefWaitArgs } from "./arguments.js";
import { BRIEF_DEADLINE_S, DEFAULT_DEADLINE_S } from "./convert.js";
import { type Operation, TOOL_SETS, type ToolSet } from "./operation.js";

export const operations: readonly Operation[] = OPERATIONS;

export interface ObjectSchema {
  type: "object";
  properties: Record<string, Record<string, unknown>>;
  required?: string[];
  additionalProperties?: boolean;
}

/** An operation as MCP's `tools/list` gives it. */
export interface Tool {
  name: string;
  description: string;
  inputSchema: ObjectSchema;
  annotations: { readOnlyHint: boolean; destructiveHint: boolean };
}

/** The daemon checks these anyway, and names what it refuses. Listing them only costs a model tokens. */
const CONSTRAINTS = [
  "pattern",
  "minimum",
  "exclusiveMinimum",
  "maximum",
  "minLength",
  "maxLength",
  "minItems",
];

export function findOperation(name: string): Operation | undefined {
  return operations.find((operation) => operation.name === name);
}

/** The seconds that it waits when given no `deadline_s`. Undefined if it takes none. */
export function defaultDeadline({ args }: Operation): number | undefined {
  if (!args.shape.deadline_s) return undefined;
  return args.shape.deadline_s === briefWaitArgs.deadline_s ? BRIEF_DEADLINE_S : DEFAULT_DEADLINE_S;
}

function toJsonSchema(schema: z.ZodObject): ObjectSchema {
  const { $schema, ...json } = z.toJSONSchema(schema, {
    override({ jsonSchema }) {
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      delete jsonSchema.propertyNames;
    },
  });
  return json as ObjectSchema;
}

/** JSON Schema of the arguments. The smaller sets leave out rare arguments and constraints. */
export function argumentsSchema(operation: Operation, set: ToolSet = "all"): ObjectSchema {
  const schema = toJsonSchema(operation.args);
  if (set === "all") return schema;
  delete schema.additionalProperties;
  for (const name of operation.rare) delete schema.properties[name];
  for (const property of Object.values(schema.properties)) {
    for (const constraint of CONSTRAINTS) delete property[constraint];
  }
  return schema;
}

/** JSON Schema of the result. Each nested object has a `title`, to name its type by. */
export function resultSchema(operation: Operation): ObjectSchema {
  return toJsonSchema(operation.result);
}

export function describeTool(operation: Operation, set: ToolSet): Tool {
  return {
    name: operation.name,
    description: operation.description,
    inputSchema: argumentsSchema(operation, set),
    annotations: { readOnlyHint: operation.hints.readOnly, destructiveHint: operation.hints.destructive },
  };
}

export function operationsIn(set: ToolSet): Operation[] {
  return operations.filter(({ toolSet }) => TOOL_SETS.indexOf(toolSet) <= TOOL_SETS.indexOf(set));
}

export function listTools(set: ToolSet): Tool[] {
  return operationsIn(set).map((operation) => describeTool(operation, set));
}
