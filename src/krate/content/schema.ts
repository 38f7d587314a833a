import { isRecord } from '../../common/records.js';
import { UNKNOWN_KEYS } from '../source/static-value.js';

export interface Field {
  type: string;
  required: boolean;
  enum?: string[];
  default?: unknown;
}

export type Fields = Record<string, Field>;

const isString = (value: unknown): value is string => typeof value === 'string';
const isNumber = (value: unknown): boolean => typeof value === 'number';
const isBoolean = (value: unknown): boolean => typeof value === 'boolean';

/** Any other type name accepts anything, as it does in Krate. */
const TYPES = new Map<string, (value: unknown) => boolean>([
  ['string', isString],
  ['date', isString],
  ['number', isNumber],
  ['boolean', isBoolean],
  ['bool', isBoolean],
  ['string[]', (value) => Array.isArray(value) && value.every(isString)],
  ['number[]', (value) => Array.isArray(value) && value.every(isNumber)],
]);

function fieldOf(declared: unknown): Field {
  const spec = isRecord(declared) ? declared : { type: declared };
  const { type, required, optional, enum: choices } = spec;
  return {
    type: isString(type) ? type.trim() : 'any',
    required: required === true || optional === false,
    enum: Array.isArray(choices) && choices.length > 0 && choices.every(isString) ? choices : undefined,
    default: spec['default'],
  };
}

export function fieldsOf(schema: unknown): Fields {
  const declared = Object.entries(isRecord(schema) ? schema : {}).filter(([name]) => name !== UNKNOWN_KEYS);
  return Object.fromEntries(declared.map(([name, spec]) => [name, fieldOf(spec)]));
}

export const DOCS_FIELDS: Fields = fieldsOf({
  title: 'string',
  description: 'string',
  template: 'string',
  editUrl: 'string',
  order: 'number',
  draft: 'boolean',
  keywords: 'string[]',
  tags: 'string[]',
  categories: 'string[]',
});

/** What Krate would hold against this frontmatter. */
export function schemaViolations(fields: Fields, data: Record<string, unknown>): string[] {
  return Object.entries(fields).flatMap(([name, field]) => {
    const value = Object.hasOwn(data, name) ? data[name] : undefined;
    if (value === undefined && field.default !== undefined) return [];
    if (value === undefined || value === null)
      return field.required ? `"${name}" (${field.type}) is required` : [];
    const given = JSON.stringify(value).slice(0, 60);
    if (TYPES.get(field.type)?.(value) === false)
      return `"${name}" must be of type ${field.type}, not ${given}`;
    if (field.enum && isString(value) && !field.enum.includes(value))
      return `"${name}" must be one of ${field.enum.join(', ')}, not ${given}`;
    return [];
  });
}
