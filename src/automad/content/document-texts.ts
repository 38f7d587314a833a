import { isRecord } from '../../common/records.js';
import { type Fields, textOf } from '../model/document.js';
import { holdsBlocks, holdsProse } from '../model/field-kinds.js';
import { mapStrings, rulesOf } from './block-types.js';
import { type BlockEntry, blockTree, dataOf, typeOf, withBlocks, withChildren, withData } from './blocks.js';
import { type ContentContext, escapingOf } from './escaping.js';
import type { StoredText } from './visible-text.js';

export interface PlacedText extends StoredText {
  /** The field's name, or a component's. */
  field: string;
  blockId?: string;
}

/** Returns the source that a text is to have. */
export type TextVisitor = (text: PlacedText) => string;

/** Visits the texts of blocks. A paragraph or heading that loses all its text goes. */
export function mapBlockTexts(
  field: string,
  tree: BlockEntry[],
  context: ContentContext,
  visit: TextVisitor,
): unknown[] {
  return tree.flatMap(({ block, handle, children }) => {
    const type = typeOf(block);
    const escaping = escapingOf(type, context);
    const changes: Fields = {};
    for (const [key, { role }] of Object.entries(rulesOf(type) ?? {})) {
      if (role !== 'html' && role !== 'attribute' && role !== 'code' && role !== 'markup') continue;
      changes[key] = mapStrings(dataOf(block)[key], (source) =>
        visit({ source, role, escaping, field, blockId: handle }),
      );
    }
    const changed = withData(block, changes);
    if (changed !== block && changes['text'] === '' && (type === 'paragraph' || type === 'header')) return [];
    return [
      children?.length ? withChildren(changed, mapBlockTexts(field, children, context, visit)) : changed,
    ];
  });
}

/** Visits every text that a visitor may see in a page, the shared data or the components. */
export function mapDocumentTexts(fields: Fields, context: ContentContext, visit: TextVisitor): Fields {
  const inBlocks = (field: string, value: unknown): unknown =>
    withBlocks(value, mapBlockTexts(field, blockTree(value), context, visit));
  const inField = (field: string, value: unknown): unknown => {
    if (holdsBlocks(field)) return inBlocks(field, value);
    if (field === 'components' && Array.isArray(value)) {
      return value.map((one) =>
        isRecord(one) ? inBlocks(textOf(one['name']) || textOf(one['id']), one) : one,
      );
    }
    const isText = typeof value === 'string' && holdsProse(field, value);
    return isText ? visit({ source: value, role: 'markup', escaping: 'once', field }) : value;
  };
  return Object.fromEntries(Object.entries(fields).map(([field, value]) => [field, inField(field, value)]));
}
