import { ToolError } from '../../../common/errors.js';
import type { Fields } from '../../model/document.js';
import { holdsBlocks } from '../../model/field-kinds.js';
import { type BlockEntry, blockTree, findEntry, flatten, typeOf } from '../blocks.js';
import { mapBlockTexts } from '../document-texts.js';
import type { ContentContext } from '../escaping.js';
import { Query } from '../query.js';
import { referencesIn } from '../references/references.js';
import { visibleText } from '../visible-text.js';

const MOST_LISTED = 40;
const OPENING_CHARACTERS = 30;

export interface Located {
  field: string;
  /** All blocks of the field. */
  tree: BlockEntry[];
  entry: BlockEntry;
}

function ownText({ field, entry }: Located, context: ContentContext): string {
  const texts: string[] = [];
  mapBlockTexts(field, [{ ...entry, children: undefined }], context, (text) => {
    texts.push(visibleText(text));
    return text.source;
  });
  return texts.join('\n').trim();
}

function ownTargets({ field, entry }: Located): string[] {
  return entry.children
    ? []
    : referencesIn({ [field]: { blocks: [entry.block] } }).map(({ target }) => target);
}

function listed(blocks: Located[], context: ContentContext): string {
  const lines = blocks.slice(0, MOST_LISTED).map((block) => {
    const opening = (ownText(block, context) || ownTargets(block).join(' '))
      .slice(0, OPENING_CHARACTERS)
      .toWellFormed();
    return `${block.field} ${block.entry.handle} ${typeOf(block.entry.block)} ${opening.replaceAll('\n', ' ')}`.trim();
  });
  const more =
    blocks.length > MOST_LISTED ? `; ${blocks.length - MOST_LISTED} more, which site search finds` : '';
  return lines.join('; ') + more || 'none';
}

/** The blocks of all block fields, for `pickBlock` to choose from. */
export function blocksIn(fields: Fields): Located[] {
  return Object.entries(fields).flatMap(([field, value]) => {
    const tree = holdsBlocks(field) ? blockTree(value) : [];
    return flatten(tree).map((entry) => ({ field, tree, entry }));
  });
}

/** The one block that has this id, or else this as its whole text, or else in its text, or else as a file or link. */
export function pickBlock(blocks: Located[], name: string, context: ContentContext): Located {
  const trees = [...new Set(blocks.map(({ tree }) => tree))];
  const byId = new Set(trees.map((tree) => findEntry(flatten(tree), name)));
  const query = new Query({ query: name, is_case_sensitive: true });
  const tests = [
    (block: Located): boolean => byId.has(block.entry),
    (block: Located): boolean => ownText(block, context) === name.normalize(),
    (block: Located): boolean => query.matches(ownText(block, context)).length > 0,
    (block: Located): boolean => ownTargets(block).some((target) => `/${target}`.endsWith(`/${name}`)),
  ];
  const shown = JSON.stringify(name.slice(0, 60));
  for (const test of tests) {
    const found = blocks.filter(test);
    if (found.length === 1) return found[0]!;
    if (found.length === 0) continue;
    throw new ToolError(
      'VALIDATION',
      `${shown} fits ${found.length} blocks. Pass the id and field of one: ${listed(found, context)}.`,
    );
  }
  throw new ToolError(
    'NOT_FOUND',
    `No block has the id or text ${shown}. Blocks: ${listed(blocks, context)}.`,
  );
}
