import { ToolError } from '../common/errors.js';
import { isRecord } from '../common/records.js';
import type { JsonSchema } from './json-schema.js';

/**
 * Some clients send every argument of a tool, with "", [], false, 0 or "null" in those that they have no use
 * for. The same values are how a caller clears something. They count as meant unless the call shows filling:
 * an empty value where it cannot mean anything.
 */
export interface Setting {
  reads: boolean;
  /** The schema of an argument that only other actions take. */
  other(name: string): JsonSchema | undefined;
}

export interface Unfilled {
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
function isEmptyAs(value: unknown, schema: JsonSchema): boolean {
  if (value === '' || value === 'null') return true;
  if (schema.type === 'string') return false;
  if (Array.isArray(value)) return value.every((item) => item === '' || item === 'null');
  return isRecord(value) ? Object.keys(value).length === 0 : !value;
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
  return owner[name] !== 'null' && Boolean(schema?.keepsEmpty ?? Array.isArray(owner[name]));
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
  // In a write, a lone 0 is more likely a position counted from 0, which deserves its error.
  if (value === 0) return reads && schema.minimum !== 0;
  return value !== false;
}

/** Takes the fillers out of `args`, which it changes. */
export function withoutFillers(
  args: Record<string, unknown>,
  schema: JsonSchema,
  setting: Setting,
): Unfilled {
  const optional = [...optionalArguments(args, schema)];
  const empty = optional.filter(({ owner, name, schema: own }) =>
    own
      ? isEmptyAs(owner[name], own)
      : // A false under a mistyped name was meant, and gets its error.
        isEmpty(owner[name]) && (owner[name] === '' || setting.other(name) !== undefined),
  );
  const signs = empty.filter((argument) => showsFilling(argument, setting.reads));
  if (signs.length === 0) return { args, ignored: [] };
  const fillsWithNull = signs.some(({ owner, name }) => owner[name] === 'null');

  const fillers = empty.filter((argument) => {
    const { owner, name, schema: own } = argument;
    if (owner[name] === 'null') return fillsWithNull;
    if (name === 'replace' && owner[name] === '' && own && hasFind(argument)) return false;
    // A write's other flags do less when they are false: without its `publish: false`, a draft would go live.
    return owner[name] !== false || !own || setting.reads || clears(argument);
  });
  const ignored = setting.reads ? [] : [...new Set(fillers.filter(clears).map(({ name }) => name))];
  // A choice has no empty value, so it is filled with any of its own.
  const choices = optional.filter(({ name, schema: own }) => !own && setting.other(name)?.enum);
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
