import { ToolError } from '../../common/errors.js';
import { pageOf, REPLY_CHARACTERS } from '../../common/paging.js';
import { isRecord } from '../../common/records.js';
import type { Fields } from '../model/document.js';
import { blocksOf } from './blocks.js';

/** Up to a blank line, or else as much of a long stretch as still fits a reply when it is escaped. */
const PIECE = /[^]{1,3000}?(?:\n\n|$)|[^]{1,3000}\n|[^]{1,3000}/gu;
const EDGE_CHARACTERS = 80;

export interface FittedFields {
  fields: Fields;
  too_long?: string;
  /** The `offset` of a field's next part. */
  next?: number;
}

function sizeOf(value: unknown): number {
  return JSON.stringify(value ?? '').length;
}

/** Joined, the parts are the whole. */
function partsOf(shown: unknown): unknown[] {
  if (sizeOf(shown) <= REPLY_CHARACTERS) return [shown];
  const html = isRecord(shown) ? shown['html'] : undefined;
  if (html) return partsOf(html).map((part) => ({ html: part }));
  const pieces = typeof shown === 'string' ? shown.match(PIECE)! : blocksOf(shown);
  const parts: unknown[] = [];
  for (let offset: number | undefined = 0; offset !== undefined;) {
    const { items, next }: { items: unknown[]; next?: number } = pageOf(pieces, offset);
    parts.push(typeof shown === 'string' ? items.join('') : { blocks: items });
    offset = next;
  }
  return pieces.length > 0 ? parts : [shown];
}

/** One field, or the part of it that `offset` counts to. */
export function fieldInParts(name: string, shown: unknown, offset: number = 0): FittedFields {
  const parts = partsOf(shown);
  if (offset >= parts.length)
    throw new ToolError('VALIDATION', `The last part of ${name} is at offset ${parts.length - 1}.`);
  return {
    fields: { [name]: parts[offset] },
    too_long:
      parts.length > 1
        ? `Part ${offset + 1} of ${parts.length} of ${name}. Change it with edit, since update replaces all parts.`
        : undefined,
    next: offset + 1 < parts.length ? offset + 1 : undefined,
  };
}

/** All fields that fit a reply. The longest of the others comes in parts, and the rest are named. */
export function withinLimit(fields: Fields, offset: number = 0): FittedFields {
  let room = REPLY_CHARACTERS;
  const tooLong = Object.entries(fields)
    .map(([name, value]) => ({ name, size: sizeOf(value) }))
    .sort((a, b) => a.size - b.size)
    .filter(({ size }) => (room -= size) < 0)
    .map(({ name }) => name);
  const longest = tooLong.pop();
  if (longest === undefined) return { fields };
  const part = fieldInParts(longest, fields[longest], offset);
  if (offset > 0) return part;
  const leftOut = tooLong.length > 0 && `Left out: ${tooLong.join(', ')}. Pass field to get one.`;
  const fitting = Object.entries(fields).filter(([name]) => !tooLong.includes(name));
  return {
    fields: { ...Object.fromEntries(fitting), ...part.fields },
    too_long: [part.too_long, leftOut].filter(Boolean).join(' ') || undefined,
    next: part.next,
  };
}

/** A part that is written back would replace the whole field, so it is no change; an edited one is refused. */
export function isUnchangedPart(
  name: string,
  sent: unknown,
  stored: unknown,
  show: (format: 'markdown' | 'blocks') => unknown,
): boolean {
  if (sizeOf(stored) < REPLY_CHARACTERS / 2 || sizeOf(sent) > 2 * REPLY_CHARACTERS) return false;
  const parts = partsOf(show(typeof sent === 'string' ? 'markdown' : 'blocks'));
  if (parts.length === 1) return false;
  const spelt = (value: unknown): string =>
    typeof value === 'string' ? value.trim() : JSON.stringify(value);
  const text = spelt(sent);
  const texts = parts.map(spelt);
  if (texts.includes(text)) return true;
  const starts = (part: string): boolean => text.startsWith(part.slice(0, EDGE_CHARACTERS));
  const ends = (part: string): boolean => text.endsWith(part.slice(-EDGE_CHARACTERS));
  if ((starts(texts[0]!) && ends(texts.at(-1)!)) || !texts.some((part) => starts(part) && ends(part)))
    return false;
  throw new ToolError(
    'VALIDATION',
    `This is one of the ${parts.length} parts of ${name}, and would replace them all. Use edit, or send the parts joined.`,
  );
}
