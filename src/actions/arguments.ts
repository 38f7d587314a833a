import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { ToolError } from '../common/errors.js';
import { didYouMean } from '../common/near-matches.js';
import { isRecord } from '../common/records.js';
import { type JsonSchema, jsonSchemaOf } from './json-schema.js';

export const DEEPEST_ARGUMENT = 200;
const PROBLEMS_SHOWN = 5;

function parseIfJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text; // Validation then names the expected type.
  }
}

/** Mends what clients do to arguments: JSON sent as a string, and null or "" sent for absent. */
function repair(given: unknown, schema: JsonSchema, path: string): unknown {
  const value =
    typeof given === 'string' && schema.type && schema.type !== 'string' ? parseIfJson(given) : given;
  // Some clients parse every argument that looks like JSON, a search for 2027 included.
  if (schema.type === 'string' && typeof value === 'number') return String(value);
  const { items, properties } = schema;
  if (items && Array.isArray(value))
    return value.map((item, index) => repair(item, items, `${path}[${index}]`));
  if (!properties || !isRecord(value)) return value;

  const repaired: Record<string, unknown> = {};
  for (const [name, item] of Object.entries(value)) {
    const property = Object.hasOwn(properties, name) ? properties[name] : undefined;
    if (item === null || item === undefined || (item === '' && !property?.keepsEmpty)) continue;
    if (!property) {
      const valid = Object.keys(properties);
      const offer = valid.length > 0 ? `Valid arguments: ${valid.join(', ')}.` : 'It takes none.';
      throw new ToolError(
        'VALIDATION',
        `${path} has no argument "${name}".${didYouMean(name, valid)} ${offer}`,
      );
    }
    repaired[name] = repair(item, property, `${path}.${name}`);
  }
  return repaired;
}

/** PHP reads JSON that nests too deeply, or holds half a character, as no JSON at all: the page would vanish. */
function refuseUnstorable(value: unknown, depth: number): void {
  if (typeof value === 'string' && !value.isWellFormed()) {
    throw new ToolError(
      'VALIDATION',
      'An argument holds half of a character, such as a cut emoji. Send whole characters.',
    );
  }
  if (typeof value !== 'object' || value === null) return;
  if (depth > DEEPEST_ARGUMENT) {
    throw new ToolError(
      'VALIDATION',
      `An argument nests deeper than ${DEEPEST_ARGUMENT} levels. Flatten it.`,
    );
  }
  for (const child of Object.entries(value).flat()) refuseUnstorable(child, depth + 1);
}

function describeIssue(issue: z.core.$ZodIssue, schema: JsonSchema): string {
  const name = toDotPath(issue.path);
  if (issue.input !== undefined) return `${name}: ${issue.message}`;
  const description = schema.properties?.[name]?.description;
  return `${name} is required${description ? ` (${description})` : ''}`;
}

export type ArgumentParser = (given: Record<string, unknown>) => Record<string, unknown>;

export function argumentParser(action: string, shape: z.ZodRawShape): ArgumentParser {
  const schema = jsonSchemaOf(shape);
  const validator = z.object(shape);
  return (given) => {
    const repaired = repair(given, schema, action);
    refuseUnstorable(repaired, 0);
    const parsed = validator.safeParse(repaired, { reportInput: true });
    if (parsed.success) return parsed.data;
    const problems = parsed.error.issues
      .slice(0, PROBLEMS_SHOWN)
      .map((issue) => describeIssue(issue, schema));
    throw new ToolError('VALIDATION', `${action}: ${problems.join('; ')}.`);
  };
}
