import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { ToolError } from '../common/errors.js';
import { didYouMean } from '../common/near-matches.js';
import { isRecord } from '../common/records.js';
import { type FillerContext, type ParsedArguments, withoutFillers } from './fillers.js';
import { type JsonSchema, jsonSchemaOf } from './json-schema.js';

export const DEEPEST_ARGUMENT = 200;
const PROBLEMS_SHOWN = 5;
/** Gemini CLI adds this to every tool's schema for its own use, and passes it on. */
const CLIENTS_OWN = 'wait_for_previous';

function parseIfJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text; // Validation then names the expected type.
  }
}

/** Mends what clients do to arguments: JSON sent as a string, and null sent for absent. */
function repair(given: unknown, schema: JsonSchema): unknown {
  const isJson = typeof given === 'string' && given !== 'null' && schema.type && schema.type !== 'string';
  const value = isJson ? parseIfJson(given) : given;
  const { items, properties, required } = schema;
  if (items && Array.isArray(value)) return value.map((item) => repair(item, items));
  if (!properties || !isRecord(value)) return value;

  const repaired = Object.entries(value).flatMap(([name, item]) => {
    const property = Object.hasOwn(properties, name) ? properties[name] : undefined;
    const isMissing = item === '' && required?.includes(name) && !property?.keepsEmpty;
    if (item === null || item === undefined || isMissing || name === CLIENTS_OWN) return [];
    return [[name, property ? repair(item, property) : item]];
  });
  return Object.fromEntries(repaired);
}

/** What is left to do once the fillers are gone. */
function settle(value: unknown, { type, items, properties }: JsonSchema, path: string): unknown {
  // Some clients parse every argument that looks like JSON, a search for 2027 included.
  if (type === 'string' && typeof value === 'number') return String(value);
  if (items && Array.isArray(value))
    return value.map((item, index) => settle(item, items, `${path}[${index}]`));
  if (!properties || !isRecord(value)) return value;
  const valid = Object.keys(properties);
  const settled = Object.entries(value).map(([name, item]) => {
    if (valid.includes(name)) return [name, settle(item, properties[name]!, `${path}.${name}`)];
    const offer = valid.length > 0 ? `Valid arguments: ${valid.join(', ')}.` : 'It takes none.';
    throw new ToolError(
      'VALIDATION',
      `${path} has no argument "${name}".${didYouMean(name, valid)} ${offer}`,
    );
  });
  return Object.fromEntries(settled);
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

export type { ParsedArguments };
export type ArgumentParser = (given: Record<string, unknown>) => ParsedArguments;

export function argumentParser(action: string, shape: z.ZodRawShape, context: FillerContext): ArgumentParser {
  const schema = jsonSchemaOf(shape);
  const validator = z.object(shape);
  return (given) => {
    const repaired = repair(given, schema) as Record<string, unknown>;
    refuseUnstorable(repaired, 0);
    const { args, ignored } = withoutFillers(repaired, schema, context);
    const parsed = validator.safeParse(settle(args, schema, action), { reportInput: true });
    if (parsed.success) return { args: parsed.data, ignored };
    const problems = parsed.error.issues
      .slice(0, PROBLEMS_SHOWN)
      .map((issue) => describeIssue(issue, schema));
    throw new ToolError('VALIDATION', `${action}: ${problems.join('; ')}.`);
  };
}
