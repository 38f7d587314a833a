import { ToolError } from '../../common/errors.js';
import { isRecord } from '../../common/records.js';
import { isoDate } from '../../common/dates.js';
import { asStored, type Fields, isOn, tagsOf, textOf } from '../model/document.js';
import { holdsBlocks, kindOfField } from '../model/field-kinds.js';
import { isUnchangedPart } from './field-parts.js';
import { MOST_FIELD_CHARACTERS, MOST_TITLE_CHARACTERS, refuseOver } from './limits.js';
import { refuseSpeltBreaks } from './markdown-code.js';
import { type ContentContext, fieldFromInput, fieldToMarkdown } from './markdown-field.js';
import { elementTags, shownPlain, storedPlain } from './plain-text.js';

const FIELD_NAME = /^\+?[a-z_][\w.-]*$/i;
const SWITCH_VALUES = new Map<unknown, boolean>([
  ...[true, 1, '1', 'true'].map((value) => [value, true] as const),
  ...[false, 0, '0', 'false'].map((value) => [value, false] as const),
]);

export type Format = 'markdown' | 'blocks';

export interface MergedFields {
  fields: Fields;
  notes: string[];
}

function invalid(message: string): never {
  throw new ToolError('VALIDATION', message);
}

function switchValue(name: string, value: unknown): boolean {
  return (
    SWITCH_VALUES.get(typeof value === 'string' ? value.toLowerCase() : value) ??
    invalid(`${name} must be true or false.`)
  );
}

function tagsValue(value: unknown): string {
  if (typeof value === 'string') return tagsOf(value).join(', ');
  if (!Array.isArray(value) || !value.every((tag) => typeof tag === 'string'))
    invalid('tags must be a list of strings.');
  const split = value.find((tag) => tag.includes(','));
  if (split)
    invalid(`The tag "${split}" holds a comma, which separates tags in Automad. Split it or drop the comma.`);
  return [...new Set(value.map((tag) => tag.trim()).filter(Boolean))].join(', ');
}

/** Automad stores any type, and a list where it expects text takes the whole site down. */
function plainValue(name: string, given: unknown, stored: string): string | boolean {
  const isExact = isRecord(given) && typeof given['html'] === 'string';
  const value = isExact ? given['html'] : given;
  if (value === '') return '';
  const kind = kindOfField(name);
  const limit = kind === 'title' ? MOST_TITLE_CHARACTERS : MOST_FIELD_CHARACTERS;
  const { length } = Array.isArray(value) ? value.join() : textOf(value);
  refuseOver(limit, length, `characters in ${name}`, 'Shorten it.');
  if (kind === 'flag') return switchValue(name, value);
  if (kind === 'tags')
    return storedPlain(name, value === shownPlain(name, stored) ? stored : tagsValue(value), stored);
  if (kind === 'checkbox') return switchValue(name, value) ? '1' : '0';
  if (typeof value !== 'string' && typeof value !== 'number') {
    invalid(
      `${name} takes text or {"html": "…"}. Only fields whose names start with "+" hold blocks, and only "checkbox" fields true or false.`,
    );
  }
  if (kind === 'markdown' && !isExact) refuseSpeltBreaks(name, String(value), () => JSON.stringify(stored));
  if (kind === 'date') return isoDate(name, String(value));
  return isExact ? String(value) : storedPlain(name, String(value), stored);
}

/** Validates what a caller sent and lays it over the stored fields. "" removes a field; null leaves it alone. */
export function mergeFields(stored: Fields, sent: Fields, context: ContentContext): MergedFields {
  const fields = { ...stored };
  const notes: string[] = [];
  for (const [name, value] of Object.entries(sent)) {
    if (value === null || value === undefined || value === stored[name]) continue;
    if (!FIELD_NAME.test(name) || name === '__proto__') {
      invalid(
        `"${name}" is not a field that can be written. Names have letters, digits, "_", "." and "-"; block fields start with "+".`,
      );
    }
    if (
      isUnchangedPart(name, value, stored[name], (format) => shownValue(name, stored[name], format, context))
    )
      continue;
    if (holdsBlocks(name)) {
      const converted = fieldFromInput(name, value, stored[name], context);
      fields[name] = converted.field;
      notes.push(...converted.notes);
    } else {
      const text = (fields[name] = plainValue(name, value, textOf(stored[name])));
      if (typeof value === 'string' && elementTags(value).length > 0 && !String(text).includes('<'))
        notes.push(`Visitors read the tags in ${name} as text. For markup, send {"html": "…"} in fields.`);
    }
  }
  return { fields: asStored(fields), notes };
}

function shownValue(name: string, value: unknown, format: Format, context: ContentContext): unknown {
  if (holdsBlocks(name)) return format === 'markdown' ? fieldToMarkdown(value, context) : value;
  if (kindOfField(name) === 'flag') return isOn(value) || undefined;
  return typeof value === 'string' ? shownPlain(name, value) : value;
}

/** Fields for a reply: without Automad's own, the empty ones and those in `omit`. */
export function shownFields(
  fields: Fields,
  format: Format,
  context: ContentContext,
  omit: string[] = [],
): Fields {
  const shown: Fields = {};
  for (const [name, value] of Object.entries(asStored(fields))) {
    if (kindOfField(name) !== 'internal' && !omit.includes(name))
      shown[name] = shownValue(name, value, format, context);
  }
  return shown;
}
