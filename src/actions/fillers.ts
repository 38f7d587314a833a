import { ToolError } from '../common/errors.js';
import { isRecord } from '../common/records.js';
import type { JsonSchema } from './json-schema.js';

/**
 * Some clients send every argument of a tool, with "", [], false, 0 or "null" in those that they have no use
 * for. The same values are how a caller clears something. They count as meant unless the call shows filling:
 * an empty value where it cannot mean anything.
 */
export interface FillerContext {
  reads: boolean;
  /** The schema of an argument that only other actions take. */
  other(name: string): JsonSchema | undefined;
}

export interface ParsedArguments {
  args: Record<string, unknown>;
  /** The arguments that were dropped although their value would have cleared something. */
  ignored: string[];
}

interface Argument {
  owner: Record<string, unknown>;
  name: string;
  /** Absent for an argument of another action. */
  schema?: JsonSchema;
}

function isEmpty(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).every(isEmpty);
  return !value || ['null', 'false', '0', '[]', '{}'].includes(value as string);
}

/** The keys of a free-form object were chosen by the caller, so their values are always meant. */
function isBlank(value: unknown): boolean {
  if (Array.isArray(value)) return value.every((item) => item === '' || item === 'null');
  return isRecord(value) ? Object.keys(value).length === 0 : !value || value === 'null';
}

/** All arguments that a call could have left out, those of nested objects included. */
function* optionalArguments(value: unknown, schema: JsonSchema): Generator<Argument> {
  const { items, properties, required = [] } = schema;
  if (items && Array.isArray(value)) for (const item of value) yield* optionalArguments(item, items);
  if (!properties || !isRecord(value)) return;
  for (const [name, item] of Object.entries(value)) {
    const own = Object.hasOwn(properties, name) ? properties[name] : undefined;
    if (!required.includes(name)) yield { owner: value, name, schema: own };
    if (own) yield* optionalArguments(item, own);
  }
}

/** True when the empty value of this argument takes something away. */
function clears({ owner, name, schema }: Argument): boolean {
  const value = owner[name];
  if (schema?.type === 'array') return Array.isArray(value);
  return Boolean(schema?.keepsEmpty) && value === (schema?.type === 'boolean' ? false : '');
}

/** Beside a `find`, an empty `replace` can only delete the match, and an empty whole text only be a filler. */
function hasFind({ owner }: Argument): boolean {
  return Boolean(owner['find']) && owner['find'] !== 'null';
}

function showsFilling(argument: Argument, reads: boolean): boolean {
  const { owner, name, schema } = argument;
  const value = owner[name];
  if (!schema) return true;
  // Code is full of the word.
  if (value === 'null') return !['find', 'replace'].includes(name);
  if (clears(argument)) return value === '' && hasFind(argument) && name !== 'replace';
  if (schema.type === 'boolean') return value !== false;
  if (value !== 0 || schema.type === 'array' || schema.type === 'object') return true;
  // A lone 0 may be the text "0", or in a write a position counted from 0, which deserves its error.
  const isAlone = Object.values(owner).filter((other) => other === 0).length === 1;
  return schema.minimum !== 0 && (!isAlone || (reads && (schema.type !== 'string' || name === 'stage')));
}

/** Takes the fillers out of `args`, which it changes. */
export function withoutFillers(
  args: Record<string, unknown>,
  schema: JsonSchema,
  context: FillerContext,
): ParsedArguments {
  const optional = [...optionalArguments(args, schema)];
  const empty = optional.filter(({ owner, name, schema: own }) =>
    own
      ? isBlank(owner[name])
      : // A false under a mistyped name was meant, and gets its error.
        isEmpty(owner[name]) && (owner[name] === '' || context.other(name) !== undefined),
  );
  const signs = empty.filter((argument) => showsFilling(argument, context.reads));
  if (signs.length === 0) return { args, ignored: [] };
  const fillsWithNull = signs.some(({ owner, name }) => owner[name] === 'null');

  const fillers = empty.filter((argument) => {
    const { owner, name, schema: own } = argument;
    if (owner[name] === 'null') return fillsWithNull;
    if (name === 'replace' && owner[name] === '' && own && hasFind(argument)) return false;
    // A write's other flags do less when they are false: without its `publish: false`, a draft would go live.
    return owner[name] !== false || own?.type !== 'boolean' || context.reads || clears(argument);
  });
  const ignored = context.reads ? [] : [...new Set(fillers.filter(clears).map(({ name }) => name))];
  // A choice has no empty value, so it is filled with any of its own.
  const choices = optional.filter(({ name, schema: own }) => !own && context.other(name)?.enum);
  for (const { owner, name } of [...fillers, ...choices]) delete owner[name];
  return { args, ignored };
}

/** Tells the caller which values were taken for fillers, in the reply or the error. */
export async function tellingIgnored<Outcome extends { reply: object }>(
  ignored: string[],
  outcome: Promise<Outcome>,
): Promise<Outcome> {
  if (ignored.length === 0) return outcome;
  const note = `The empty ${ignored.join(', ')} counted as not sent, like this call's other empty arguments. To clear one, omit the arguments that you do not need, or send them as null.`;
  try {
    const result = await outcome;
    return { ...result, reply: { ...result.reply, ignored: note } };
  } catch (error) {
    if (!(error instanceof ToolError) || error.code !== 'VALIDATION') throw error;
    throw new ToolError(error.code, `${error.message} ${note}`, error.details);
  }
}
