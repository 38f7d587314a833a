import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { isRecord } from '../../../common/records.js';
import type { Fields } from '../../model/document.js';
import { BlockBuilder } from '../block-builder.js';
import { roleOf, rulesOf } from '../block-types.js';
import { dataOf, typeOf } from '../blocks.js';
import { type ContentContext, escapeAttribute } from '../escaping.js';
import { MOST_FIELD_CHARACTERS, refuseDeepJson, refuseOver } from '../limits.js';
import { markerType } from '../markers.js';
import { overlaid } from '../merge.js';
import { BlockParser } from '../parsed-blocks.js';
import { type EditedBlocks, withScope } from './edit-blocks.js';
import type { Located } from './locate-block.js';

const TUNES = ['id', 'className', 'spacing', 'layout'];
const LAYOUT = ['width', 'stretched'];

function invalid(message: string): never {
  throw new ToolError('VALIDATION', message);
}

/** Keys may be bare, nested or dotted: `width`, `{layout: {width}}` and `tunes.layout.width` are one. */
function sorted(block: unknown, keys: Fields): { data: Fields; tunes?: Fields } {
  const type = typeOf(block);
  const known = [...new Set([...Object.keys(rulesOf(type) ?? {}), ...Object.keys(dataOf(block))])];
  const placeOf = (key: string): string[] => {
    if (key === 'data' || key === 'tunes') return [];
    if (known.includes(key)) return ['data'];
    return TUNES.includes(key) ? ['tunes'] : LAYOUT.includes(key) ? ['tunes', 'layout'] : ['data'];
  };
  let all: unknown = {};
  for (const [name, value] of Object.entries(keys)) {
    const path = name.split('.');
    refuseOver(4, path.length, 'parts in a dotted key', 'Send an object.');
    if (value === null) continue;
    all = overlaid(
      all,
      [...placeOf(path[0]!), ...path].reduceRight((inner, key) => ({ [key]: inner }), value),
    );
  }
  const { data = {}, tunes } = all as Fields;
  if (!isRecord(data) || (tunes !== undefined && !isRecord(tunes))) invalid('data and tunes take objects.');
  const stray =
    Object.keys(tunes ?? {}).find((key) => !TUNES.includes(key)) ??
    (rulesOf(type) && Object.keys(data).find((key) => !known.includes(key)));
  if (stray !== undefined) {
    invalid(
      `${type} has no key "${stray.slice(0, 60)}".${didYouMean(stray, [...known, ...TUNES])} Its data: ${known.join(', ') || 'none'}. Its tunes: ${TUNES.join(', ')}.`,
    );
  }
  return { data, tunes };
}

/** Changes keys of one block's data or tunes. Values are written as in a marker, and objects are merged. */
export function setKeys(scope: Located, keys: Fields, context: ContentContext): EditedBlocks {
  const { block, handle } = scope.entry;
  if (!isRecord(block)) invalid(`Block ${handle} is no {type, data}. Replace it.`);
  refuseDeepJson(keys);
  refuseOver(MOST_FIELD_CHARACTERS, JSON.stringify(keys).length, 'characters in set', 'Send less.');
  const type = markerType(block);
  const { data, tunes } = sorted(block, keys);
  if (scope.entry.children && 'content' in data)
    invalid('set leaves the blocks of a section alone. Edit them by their own block_id.');
  for (const [key, value] of Object.entries(data)) {
    const role = roleOf(type, key);
    if (role === 'attribute' && typeof value === 'string') data[key] = escapeAttribute(value, 'once');
    else if (role !== 'html') data[key] = overlaid(dataOf(block)[key], value);
  }
  const parsed = new BlockParser(context).fromMarker({ type, handle, data });
  const builder = new BlockBuilder(scope.field, [scope.entry], new Set(), context);
  return { blocks: withScope(scope, builder.fromParsed([{ ...parsed, tunes }])), notes: [...builder.notes] };
}
