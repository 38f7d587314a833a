import { ToolError } from '../../common/errors.js';
import { isRecord } from '../../common/records.js';
import type { Fields } from '../model/document.js';
import { type BlockRules, type KeyRule, rulesOf, TUNES } from './block-types.js';
import { dataOf, typeOf } from './blocks.js';
import { refuseOver } from './limits.js';
import { overlaid } from './merge.js';

// A block keeps its settings in its data, a section's style and its tunes. Markers and `set` name them side by side.

const MOST_KEYS = 200;
const ANCHOR = ['tunes', 'id'];

/** The path in a block of each key that can be named bare. The data comes first: an embed has a `width` of its own. */
export function placesOf(type: string): Map<string, string[]> {
  const rules = rulesOf(type) ?? {};
  const below = (path: string[], keys: BlockRules = {}): [string, string[]][] =>
    Object.keys(keys).map((key) => [key, [...path, key]]);
  return new Map([
    ['anchor', ANCHOR],
    ...below(['tunes'], TUNES),
    ...below(['tunes', 'layout'], TUNES['layout']!.keys),
    ...below(['data', 'style'], rules['style']?.keys),
    ...below(['data'], rules),
  ]);
}

/** Keys may be bare, nested or dotted: `width`, `{layout: {width}}` and `tunes.layout.width` are one. */
export function placed(type: string, keys: Fields): { data: Fields; tunes?: Fields } {
  const rules = rulesOf(type) ?? {};
  refuseOver(MOST_KEYS, Object.keys(keys).length, 'keys for one block', 'Send those that it has.');
  const places = placesOf(type).set('data', ['data']).set('tunes', ['tunes']);
  let all: unknown = {};
  for (const [name, given] of Object.entries(keys)) {
    const [first = '', ...rest] = name.split('.');
    refuseOver(3, rest.length, 'dots in a key', 'Send an object.');
    // Automad fails on a text where it expects a map.
    const value = given === '' && (rules[name] ?? TUNES[name])?.expects === 'an object' ? [] : given;
    const isColumnWidth = name === 'width' && TUNES['layout']!.keys![name]!.accepts(value);
    const path = isColumnWidth
      ? ['tunes', 'layout', name]
      : [...(places.get(first) ?? ['data', first]), ...rest];
    if (value !== null)
      all = overlaid(
        all,
        path.reduceRight((inner, key) => ({ [key]: inner }), value),
      );
  }
  const { data = {}, tunes } = all as Fields;
  if (!isRecord(data) || (tunes !== undefined && !isRecord(tunes)))
    throw new ToolError('VALIDATION', 'data and tunes take objects.');
  return { data, tunes };
}

/** What a value sets, or undefined where a new block would be the same without it. */
function telling(value: unknown, { accepts, fallback, keys }: Partial<KeyRule> = {}): unknown {
  if (value === undefined || value === null || value === '' || accepts?.(value) === false) return undefined;
  if (isRecord(value)) {
    const entries = Object.entries(value)
      .map(([key, inner]) => [key, keys ? telling(inner, keys[key] ?? { fallback: false }) : inner])
      .filter(([, inner]) => inner !== undefined);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }
  if (Array.isArray(value)) return value.length > 0 ? value : undefined;
  const isDefault =
    typeof fallback === 'boolean' ? !!value === fallback : `${value as string}` === `${fallback as string}`;
  return isDefault ? undefined : value;
}

/** All that makes a block look unlike a new one with the same content, by the shortest names. */
export function settingsOf(block: unknown): Fields {
  const type = typeOf(block);
  const rules = rulesOf(type);
  if (!rules || !isRecord(block)) return {};
  const data = dataOf(block);
  const places = placesOf(type);
  const settings: Fields = {};
  const add = (path: string[], value: unknown): void => {
    const name = path.join() === ANCHOR.join() ? 'anchor' : path.at(-1)!;
    const isGroup = /^(data,style|tunes,layout)$/.test(path.join()) && isRecord(value);
    if (isGroup) for (const [key, inner] of Object.entries(value)) add([...path, key], inner);
    else if (value !== undefined && /^\w+$/.test(name))
      settings[places.get(name)?.join() === path.join() ? name : path.join('.').replace(/^data\./, '')] =
        value;
  };
  for (const [key, rule] of Object.entries(rules)) {
    const isIdle = rule.partOf && !data[rule.partOf];
    if (!rule.shown && !rule.shownWithout && !isIdle && key !== 'content')
      add(['data', key], telling(data[key] ?? rule.whenAbsent, rule));
  }
  const { tunes } = block;
  if (isRecord(tunes))
    for (const [key, rule] of Object.entries(TUNES)) add(['tunes', key], telling(tunes[key], rule));
  return settings;
}
