import { ToolError } from '../../../common/errors.js';
import { type BlockEntry, flatten, spliceBlocks } from '../blocks.js';
import type { ContentContext } from '../escaping.js';
import { blocksFromInput } from '../markdown-field.js';

/** A block field, or one block in it. */
export interface BlockScope {
  field: string;
  tree: BlockEntry[];
  entry?: BlockEntry;
}

/** The field's blocks after an edit. */
export interface EditedBlocks {
  blocks: unknown[];
  notes: string[];
}

export type Side = 'before' | 'after';

export function entriesOf({ tree, entry }: BlockScope): BlockEntry[] {
  return entry ? [entry] : tree;
}

/** The field's blocks, with these in the place of the scope. */
export function withScope({ tree, entry }: BlockScope, blocks: unknown[]): unknown[] {
  return entry ? spliceBlocks(tree, (other) => (other === entry ? blocks : undefined)) : blocks;
}

export function replaceBlocks(scope: BlockScope, input: string, context: ContentContext): EditedBlocks {
  const place = { replaced: entriesOf(scope), all: flatten(scope.tree) };
  const { blocks, notes } = blocksFromInput(scope.field, input, place, context);
  return { blocks: withScope(scope, blocks), notes };
}

export function insertBlocks(
  scope: BlockScope,
  side: Side,
  input: string,
  context: ContentContext,
): EditedBlocks {
  const { blocks, notes } = blocksFromInput(
    scope.field,
    input,
    { replaced: [], all: flatten(scope.tree) },
    context,
  );
  const own = entriesOf(scope).map(({ block }) => block);
  return { blocks: withScope(scope, side === 'before' ? [...blocks, ...own] : [...own, ...blocks]), notes };
}

export function moveBlock(
  tree: BlockEntry[],
  moved: BlockEntry,
  side: Side,
  target: BlockEntry,
): EditedBlocks {
  if (flatten([moved]).includes(target)) {
    throw new ToolError(
      'VALIDATION',
      'A block cannot move next to itself or into itself. Name another block.',
    );
  }
  const withoutMoved = (entry: BlockEntry): unknown[] | undefined => (entry === moved ? [] : undefined);
  const blocks = spliceBlocks(tree, (entry) => {
    if (entry !== target) return withoutMoved(entry);
    const [neighbour] = spliceBlocks([target], withoutMoved);
    return side === 'before' ? [moved.block, neighbour] : [neighbour, moved.block];
  });
  return { blocks, notes: [] };
}
