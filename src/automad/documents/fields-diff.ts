import { unifiedDiff } from '../../changes/diff.js';
import { hashOf } from '../../common/hash.js';
import { isRecord } from '../../common/records.js';
import { type ContentContext, fieldToMarkdown } from '../content/markdown-field.js';
import { contentOf, type Fields } from '../store/document.js';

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
  return name.startsWith('+') ? fieldToMarkdown(value, context) : asJson(value);
}

function entry(name: string, text: string | undefined): string {
  if (text === undefined) return '';
  return text.includes('\n') ? `${name}:\n${text.trimEnd()}\n` : `${name}: ${text}\n`;
}

/** The changed fields of a document as a unified diff, with blocks as Markdown. */
export function fieldsDiff(
  label: string,
  before: Fields | undefined,
  after: Fields | undefined,
  context: ContentContext,
): string {
  const sides = [contentOf(before ?? {}), contentOf(after ?? {})];
  const texts = ['', ''];
  for (const name of new Set(sides.flatMap((side) => Object.keys(side)))) {
    const values = sides.map((side) => side[name]);
    if (hashOf(values[0] ?? null) === hashOf(values[1] ?? null)) continue;
    let shown = values.map((value) => (value === undefined ? undefined : readableText(name, value, context)));
    // Markdown does not show everything that a block holds, and no change may go unseen.
    if (shown[0] === shown[1]) shown = values.map(asJson);
    for (const side of [0, 1]) texts[side] += entry(name, shown[side]);
  }
  return unifiedDiff(label, before && texts[0], after && texts[1]).diff;
}
