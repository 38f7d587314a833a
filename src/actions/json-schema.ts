import * as z from 'zod';

/** The part of JSON Schema that every client accepts, and what only the server uses. */
export interface JsonSchema {
  type?: string;
  description?: string;
  enum?: unknown[];
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  minimum?: number;
  /** Marks a string whose "", or a flag whose false, replaces what is stored. */
  keepsEmpty?: boolean;
  /** Marks an object whose properties are arguments of the same tool, so they need no second description. */
  repeatsArguments?: boolean;
  /** Marks an argument that is accepted, but worth no tokens in the tool list. */
  unlisted?: boolean;
}

export function jsonSchemaOf(shape: z.ZodRawShape): JsonSchema {
  return z.toJSONSchema(z.object(shape), { io: 'input' }) as JsonSchema;
}

/** Leaves out the keywords that some clients refuse. The server still enforces all of them. */
export function portable(schema: JsonSchema): JsonSchema {
  const { type, description, enum: values, items, properties, required } = schema;
  if (schema.repeatsArguments) return { type, description };
  return {
    type,
    description,
    enum: values,
    items: items && portable(items),
    properties:
      properties &&
      Object.fromEntries(
        Object.entries(properties)
          .filter(([, child]) => !child.unlisted)
          .map(([name, child]) => [name, portable(child)]),
      ),
    required: required?.length ? required : undefined,
  };
}
