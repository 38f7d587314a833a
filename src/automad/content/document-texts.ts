import { isRecord } from '../../common/records.js';
import { type Fields, textOf } from '../model/document.js';
import { holdsBlocks, holdsProse, kindOfField } from '../model/field-kinds.js';
import { mapStrings, rulesOf } from './block-types.js';
import { type BlockEntry, blockTree, dataOf, typeOf, withBlocks, withChildren, withData } from './blocks.js';
import { type ContentContext, escapingOf } from './escaping.js';
import type { StoredText } from './visible-text.js';

export interface PlacedText extends StoredText {
  /** The field's name, or a component's. */
  field: string;
  blockId?: string;
  /** True for a target or a setting, which visitors do not read. */
  unseen?: boolean;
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

/** Maps the block fields and the plain ones of a document. Each component counts as a block field of its name. */
export function mapFields(
  fields: Fields,
  inBlocks: (field: string, tree: BlockEntry[]) => unknown[],
  inPlain: (field: string, value: string) => unknown,
): Fields {
  const inBlockField = (field: string, value: unknown): unknown =>
    withBlocks(value, inBlocks(field, blockTree(value)));
  const inField = (field: string, value: unknown): unknown => {
    if (holdsBlocks(field)) return inBlockField(field, value);
    if (field === 'components' && Array.isArray(value)) {
      return value.map((one) =>
        isRecord(one) ? inBlockField(textOf(one['name']) || textOf(one['id']), one) : one,
      );
    }
    return typeof value === 'string' ? inPlain(field, value) : value;
  };
  return Object.fromEntries(Object.entries(fields).map(([field, value]) => [field, inField(field, value)]));
}

export function visitPlain(field: string, source: string, visit: TextVisitor): string {
  const role = kindOfField(field) === 'markdown' ? 'markup' : 'plain';
  return holdsProse(field, source) ? visit({ source, role, escaping: 'once', field }) : source;
}

/** Visits every text that a visitor may see in a page, the shared data or the components. */
export function mapDocumentTexts(fields: Fields, context: ContentContext, visit: TextVisitor): Fields {
  return mapFields(
    fields,
    (field, tree) => mapBlockTexts(field, tree, context, visit),
    (field, source) => visitPlain(field, source, visit),
  );
}
