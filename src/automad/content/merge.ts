import { hashOf } from '../../common/hash.js';
import { isRecord } from '../../common/records.js';
import { align } from './align.js';
import { mapStrings, roleOf, rulesOf } from './block-types.js';
import { dataOf, withData } from './blocks.js';
import { type ContentContext, type Escaping, escapingOf, unescapeText } from './escaping.js';
import { mergeHtml, readingOf } from './inline-html.js';
import type { ParsedBlock } from './parsed-blocks.js';

/** Merges a text, or the rows, cells and items that hold texts. Returns `stored` itself if it reads the same. */
function mergeText(stored: unknown, wanted: unknown, escaping: Escaping): unknown {
  if (typeof stored === 'string' && typeof wanted === 'string') return mergeHtml(stored, wanted, escaping);
  if (Array.isArray(stored) && Array.isArray(wanted)) {
    const keyed = (value: unknown): { key: string; value: unknown } => ({
      key: JSON.stringify(mapStrings(value, (html) => readingOf(html, escaping))),
      value,
    });
    const merged = align(stored.map(keyed), wanted.map(keyed)).flatMap(({ before, after }) =>
      after.map(({ value }, at) => (before[at] ? mergeText(before[at].value, value, escaping) : value)),
    );
    return merged.length === stored.length && merged.every((item, at) => item === stored[at])
      ? stored
      : merged;
  }
  if (isRecord(stored) && isRecord(wanted)) {
    const changed = Object.entries(wanted)
      .map(([key, value]) => [key, mergeText(stored[key], value, escaping)] as const)
      .filter(([key, value]) => value !== stored[key]);
    return changed.length === 0 ? stored : { ...stored, ...Object.fromEntries(changed) };
  }
  return sameSetting(stored, wanted) ? stored : wanted;
}

/** Automad reads numbers back as strings, and takes what is absent as empty. */
function sameSetting(stored: unknown, wanted: unknown): boolean {
  if (stored === undefined || stored === null) {
    return wanted === '' || wanted === null || (Array.isArray(wanted) && wanted.length === 0);
  }
  return typeof wanted === 'number' && typeof stored === 'string'
    ? stored === String(wanted)
    : hashOf(stored) === hashOf(wanted);
}

/** `wanted`, with the keys that it lacks at any depth taken from `stored`. */
export function overlaid(stored: unknown, wanted: unknown): unknown {
  if (!isRecord(stored) || !isRecord(wanted)) return wanted;
  const own = (key: string): unknown => (Object.hasOwn(stored, key) ? stored[key] : undefined);
  const entries = Object.entries(wanted).map(([key, value]) => [key, overlaid(own(key), value)]);
  return { ...stored, ...Object.fromEntries(entries) };
}

/** A stored block with the data of a parsed one. Returns the block itself when nothing changes. */
export function mergeBlock(
  stored: unknown,
  { type, data, tunes }: ParsedBlock,
  context: ContentContext,
): unknown {
  const before = dataOf(stored);
  const merged = Object.entries(data).map(([key, given]) => {
    const old = before[key];
    const rule = rulesOf(type)?.[key];
    const wanted = rule?.keys ? overlaid(old, given) : given;
    const role = roleOf(type, key);
    if (role === 'html') return [key, mergeText(old, wanted, escapingOf(type, context))];
    const sameAttribute =
      role === 'attribute' &&
      typeof old === 'string' &&
      typeof wanted === 'string' &&
      unescapeText(old, 'once') === unescapeText(wanted, 'once');
    const noLanguage = key === 'language' && !old && wanted === 'none';
    return [key, sameAttribute || noLanguage || sameSetting(old ?? rule?.whenAbsent, wanted) ? old : wanted];
  });
  const block = withData(stored, Object.fromEntries(merged));
  if (!tunes || !isRecord(block)) return block;
  const tuned = overlaid(block['tunes'], tunes);
  return sameSetting(block['tunes'], tuned) ? block : { ...block, tunes: tuned };
}
