import type { Difference } from '../../changes/diff.js';
import { hashOf } from '../../common/hash.js';
import { isRecord } from '../../common/records.js';
import { contentOf, type Fields } from '../model/document.js';
import { holdsBlocks } from '../model/field-kinds.js';
import { type ContentContext, fieldToMarkdown } from './markdown-field.js';

function asJson(value: unknown): string {
  return JSON.stringify(value, null, 1);
}

function componentsText(components: unknown[], context: ContentContext): string {
  const texts = components
    .filter(isRecord)
    .map(
      ({ id, name, blocks }) => `[${String(name)} (${String(id)})]\n${fieldToMarkdown({ blocks }, context)}`,
    );
  return texts.join('\n\n');
}

function readableText(name: string, value: unknown, context: ContentContext): string {
  if (typeof value === 'string') return value;
  if (name === 'components' && Array.isArray(value)) return componentsText(value, context);
  return holdsBlocks(name) ? fieldToMarkdown(value, context) : asJson(value);
}

/** The changed fields of a document with blocks as Markdown. */
export function fieldsDiff(
  label: string,
  before: Fields | undefined,
  after: Fields | undefined,
  context: ContentContext,
): Difference[] {
  const sides = [contentOf(before ?? {}), contentOf(after ?? {})];
  const shortFields = ['', ''];
  const longFields: Difference[] = [];
  for (const name of new Set(sides.flatMap((side) => Object.keys(side)))) {
    const values = sides.map((side) => side[name]);
    if (hashOf(values[0] ?? null) === hashOf(values[1] ?? null)) continue;
    let texts = values.map((value) => (value === undefined ? undefined : readableText(name, value, context)));
    // Markdown does not show everything that a block holds, and no change may go unseen.
    if (texts[0] === texts[1]) texts = values.map(asJson);
    if (texts.some((text) => text?.includes('\n'))) {
      // A hunk in the middle of a long field would not show which field it is, so the field gets its own heading.
      const [old, next] = texts.map((text) => text && `${text.trimEnd()}\n`);
      longFields.push({ path: `${label} ${name}`, before: old, after: next });
    } else {
      for (const side of [0, 1])
        if (texts[side] !== undefined) shortFields[side] += `${name}: ${texts[side]}\n`;
    }
  }
  return [{ path: label, before: before && shortFields[0], after: after && shortFields[1] }, ...longFields];
}
