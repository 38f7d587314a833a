import { ToolError } from '../../common/errors.js';
import { REPLY_CHARACTERS } from '../../common/paging.js';
import { isoDate } from '../model/dates.js';
import { asStored, type Fields, isOn, tagsOf } from '../model/document.js';
import { holdsBlocks, kindOfField } from '../model/field-kinds.js';
import { type ContentContext, fieldFromInput, fieldToMarkdown } from './markdown-field.js';

const FIELD_NAME = /^\+?[a-z_][\w.-]*$/i;
const SWITCH_VALUES = new Map<unknown, boolean>([
  ...[true, 1, '1', 'true'].map((value) => [value, true] as const),
  ...[false, 0, '0', 'false'].map((value) => [value, false] as const),
]);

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
function plainValue(name: string, value: unknown): string | boolean {
  if (value === '') return '';
  const kind = kindOfField(name);
  if (kind === 'flag') return switchValue(name, value);
  if (kind === 'tags') return tagsValue(value);
  if (kind === 'checkbox') return switchValue(name, value) ? '1' : '0';
  if (typeof value !== 'string' && typeof value !== 'number') {
    invalid(
      `${name} takes text. Only fields whose names start with "+" hold blocks, and only "checkbox" fields true or false.`,
    );
  }
  return kind === 'date' ? isoDate(name, String(value)) : String(value);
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
    if (holdsBlocks(name)) {
      const converted = fieldFromInput(name, value, stored[name], context);
      fields[name] = converted.field;
      notes.push(...converted.notes);
    } else {
      fields[name] = plainValue(name, value);
    }
  }
  return { fields: asStored(fields), notes };
}

/** Fields for a reply: without Automad's own, the empty ones and those in `omit`. */
export function shownFields(
  fields: Fields,
  format: 'markdown' | 'blocks',
  context: ContentContext,
  omit: string[] = [],
): Fields {
  const shown: Fields = {};
  for (const [name, value] of Object.entries(asStored(fields))) {
    if (name.startsWith(':') || omit.includes(name)) continue;
    if (kindOfField(name) === 'flag') shown[name] = isOn(value) || undefined;
    else shown[name] = holdsBlocks(name) && format === 'markdown' ? fieldToMarkdown(value, context) : value;
  }
  return shown;
}

/** A field too long for one reply is named in place of its content, never cut: cut text would be written back. */
export function withinLimit(fields: Fields): { fields: Fields; too_long?: string } {
  let room = REPLY_CHARACTERS;
  const sizes = Object.entries(fields).map(([name, value]) => ({
    name,
    size: JSON.stringify(value ?? '').length,
  }));
  const tooLong = sizes.sort((a, b) => a.size - b.size).filter(({ size }) => (room -= size) < 0);
  if (tooLong.length === 0) return { fields };
  return {
    fields: Object.fromEntries(
      Object.entries(fields).filter(([name]) => !tooLong.some((entry) => entry.name === name)),
    ),
    too_long: `Left out: ${tooLong.map(({ name, size }) => `${name} (${size} characters)`).join(', ')}. Pass field to get one whole.`,
  };
}
