import { ToolError } from '../../common/errors.js';
import { isRecord } from '../../common/records.js';
import { type KeyRule, mapStrings, roleOf, rulesOf } from './block-types.js';
import { type BlockEntry, dataOf, typeOf } from './blocks.js';
import { type ContentContext, escapingOf } from './escaping.js';
import { refuseDeepJson } from './limits.js';
import { settingsOf } from './settings.js';
import { htmlToInline } from './write-inline.js';

/**
 * A marker is a line that stands for a block which Markdown cannot express: `::type id {data}`. With three
 * colons it opens a section, which `:::` closes. A new block has no id.
 */
export interface Marker {
  type: string;
  handle?: string;
  data: Record<string, unknown>;
  opens: boolean;
}

export const SECTION_END = ':::';
/** The marker that gives its keys to the block after it, which can then stay plain Markdown. */
export const NEXT = 'next';
const MARKER = /^(:::[ \t]*|::)([a-z]\w*)(?:[ \t]+([\w-]+))?(?:[ \t]*(\{[^]*))?$/i;

export function markerType(block: unknown): string {
  return /^[a-z]\w*$/i.test(typeOf(block)) ? typeOf(block) : 'invalid';
}

export function parseMarker(line: string): Marker | undefined {
  const [, colons, type, handle, json = '{}'] = MARKER.exec(line.trimEnd()) ?? [];
  if (!colons || !type) return undefined;
  let data: Record<string, unknown>;
  try {
    data = JSON.parse(json);
  } catch {
    throw new ToolError(
      'VALIDATION',
      `The data of "${line.slice(0, 80)}" must be JSON on one line. Write a quotation mark in it as \\".`,
    );
  }
  refuseDeepJson(data);
  return { type, handle, data, opens: colons !== '::' };
}

/** Text in a marker is inline Markdown, or `{html}` where no Markdown reads back the same. */
export function markerTextToHtml(value: unknown, convert: (markdown: string) => string): unknown {
  if (typeof value === 'string') return convert(value);
  if (Array.isArray(value)) return value.map((item) => markerTextToHtml(item, convert));
  if (!isRecord(value)) return value;
  if (typeof value['html'] === 'string') return value['html'];
  const inner = ['content', 'items'].filter((key) => key in value);
  return {
    ...value,
    ...Object.fromEntries(inner.map((key) => [key, markerTextToHtml(value[key], convert)])),
  };
}

export function writeMarker({ block, handle, children }: BlockEntry, context: ContentContext): string {
  const type = typeOf(block);
  const rules = rulesOf(type);
  const escaping = escapingOf(type, context);
  const isShown = ({ shown, shownWithout }: Partial<KeyRule> = {}): boolean | undefined =>
    shownWithout ? !dataOf(block)[shownWithout] : shown;
  const shown = Object.entries(dataOf(block))
    .filter(([key, value]) => (!rules || isShown(rules[key])) && value !== '' && value !== null)
    .map(([key, value]) => [
      key,
      roleOf(type, key) === 'html'
        ? mapStrings(value, (html) => htmlToInline(html, escaping) ?? { html })
        : value,
    ]);
  const keys = JSON.stringify({ ...Object.fromEntries(shown), ...settingsOf(block) });
  return `${children ? ':::' : '::'}${markerType(block)} ${handle}${keys === '{}' ? '' : ` ${keys}`}`;
}

/** The line above a block that is shown as plain Markdown, or "" if it has no settings. */
export function settingsLine(block: unknown): string {
  const keys = JSON.stringify(settingsOf(block));
  return keys === '{}' ? '' : `::${NEXT} ${keys}\n`;
}
