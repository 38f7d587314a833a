import { distance } from 'fastest-levenshtein';
import { isRecord } from '../../common/records.js';
import { withoutSecrets } from '../config/secrets.js';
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

export const FIELD_TYPES = [...TYPES.keys()];

/** JavaScript would read 30 February as a day in March. */
function isImpossibleDate(value: unknown): boolean {
  const [, year, month, day] = ((isString(value) && /^(\d{4})-(\d\d?)-(\d\d?)(?!\d)/.exec(value)) || []).map(
    Number,
  );
  return (
    day !== undefined &&
    (month! > 12 || new Date(Date.UTC(year!, month! - 1, day)).getUTCMonth() !== month! - 1)
  );
}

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
    if (field.type === 'date' && isImpossibleDate(value))
      return `"${name}" must be a day of the calendar, not ${given}`;
    if (field.enum && isString(value) && !field.enum.includes(value))
      return `"${name}" must be one of ${field.enum.join(', ')}, not ${given}`;
    return [];
  });
}

/** Krate takes any text for a date, but a page that sorts or formats by it does not. */
export function unreadableDates(fields: Fields, data: Record<string, unknown>): string[] {
  return Object.entries(data).flatMap(([name, value]) =>
    fields[name]?.type === 'date' && isString(value) && !/^\d{4}-\d\d?(-|$)|[a-z]{3}.*\d{4}/i.test(value)
      ? `"${name}" is no date that a page can read for sure. Write it as YYYY-MM-DD.`
      : [],
  );
}

/** The fields for a reply, or undefined for a collection without a schema. */
export function shownFields(fields: Fields): Record<string, unknown> | undefined {
  const specs = Object.entries(fields).map(([name, spec]) => [name, withoutSecrets(spec)]);
  return specs.length > 0 ? Object.fromEntries(specs) : undefined;
}

/** The same but for letter case, quotes, one wrong letter, or the order of the letters. */
function isSlipFor(key: string, name: string): boolean {
  const [typed, meant] = [key.toLowerCase().replace(/["']/g, ''), name.toLowerCase()];
  const sorted = (word: string): string => word.split('').sort().join('');
  return (
    Math.abs(typed.length - meant.length) <= 1 &&
    (distance(typed, meant) <= (meant.length > 3 ? 1 : 0) || sorted(typed) === sorted(meant))
  );
}

/** Krate lets unknown keys pass, so "Draft: true" hides nothing and no build says so. */
export function misspeltKeys(fields: Fields, data: Record<string, unknown>): string[] {
  const names = Object.keys(fields);
  return Object.keys(data).flatMap((key) => {
    const meant = !Object.hasOwn(fields, key) && names.find((name) => isSlipFor(key, name));
    return meant ? `The schema has no key ${key}. Did you mean ${meant}?` : [];
  });
}
