import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { isRecord } from '../../../common/records.js';
import type { Fields } from '../../model/document.js';
import { BlockBuilder } from '../block-builder.js';
import { roleOf, rulesOf, TUNES } from '../block-types.js';
import { dataOf, typeOf } from '../blocks.js';
import { type ContentContext, escapeAttribute } from '../escaping.js';
import { MOST_FIELD_CHARACTERS, refuseDeepJson, refuseOver } from '../limits.js';
import { markerType } from '../markers.js';
import { overlaid } from '../merge.js';
import { BlockParser } from '../parsed-blocks.js';
import { placed, placesOf } from '../settings.js';
import { type EditedBlocks, withScope } from './edit-blocks.js';
import type { Located } from './locate-block.js';

function invalid(message: string): never {
  throw new ToolError('VALIDATION', message);
}

function refuseStrays(block: unknown, { data, tunes = {} }: ReturnType<typeof placed>): void {
  const type = typeOf(block);
  const rules = rulesOf(type);
  const stray =
    Object.keys(tunes).find((key) => !Object.hasOwn(TUNES, key)) ??
    (rules &&
      Object.keys(data).find((key) => !Object.hasOwn(rules, key) && !Object.hasOwn(dataOf(block), key)));
  if (stray === undefined) return;
  const known = [...placesOf(type).keys()];
  invalid(
    `${type} has no key "${stray.slice(0, 60)}".${didYouMean(stray, known)} Its keys: ${known.join(', ')}.`,
  );
}

/** Changes keys of one block's data or tunes. Values are written as in a marker, and objects are merged. */
export function setKeys(scope: Located, keys: Fields, context: ContentContext): EditedBlocks {
  const { block, handle } = scope.entry;
  if (!isRecord(block)) invalid(`Block ${handle} is no {type, data}. Replace it.`);
  refuseDeepJson(keys);
  refuseOver(MOST_FIELD_CHARACTERS, JSON.stringify(keys).length, 'characters in set', 'Send less.');
  const type = markerType(block);
  const { data, tunes } = placed(type, keys);
  refuseStrays(block, { data, tunes });
  if (scope.entry.children && 'content' in data)
    invalid('set leaves the blocks of a section alone. Edit them by their own block_id.');
  for (const [key, value] of Object.entries(data)) {
    const role = roleOf(type, key);
    if (role === 'attribute' && typeof value === 'string') data[key] = escapeAttribute(value, 'once');
    else if (role !== 'html') data[key] = overlaid(dataOf(block)[key], value);
  }
  const parsed = new BlockParser(context).fromPlaced(type, { data, tunes });
  const builder = new BlockBuilder(scope.field, [scope.entry], new Set(), context);
  return { blocks: withScope(scope, builder.fromParsed([{ ...parsed, handle }])), notes: [...builder.notes] };
}
