import { hashOf } from '../../common/hash.js';
import { isRecord } from '../../common/records.js';

/** One block of a `+field`. Keys and types that we do not know are kept as they are. */
export interface Block {
  id?: string;
  type: string;
  data: Record<string, unknown>;
  tunes?: unknown;
}

export interface BlockField {
  blocks: Block[];
}

/** A stored block, which may be anything, since Automad validates nothing. */
export interface BlockEntry {
  block: unknown;
  /** Its id, shortened where that is unambiguous. A block without an id of its own gets a made-up one. */
  handle: string;
  /** Set for a section. */
  children?: BlockEntry[];
}

const SHORTEST_HANDLE = 4;
const LONGEST_WHOLE_ID = 12;

export function typeOf(block: unknown): string {
  return isRecord(block) && typeof block['type'] === 'string' ? block['type'] : '';
}

export function idOf(block: unknown): string | undefined {
  return isRecord(block) && typeof block['id'] === 'string' && block['id'] ? block['id'] : undefined;
}

export function dataOf(block: unknown): Record<string, unknown> {
  return isRecord(block) && isRecord(block['data']) ? block['data'] : {};
}

/** The top-level blocks of a stored field, or of a component. */
export function blocksOf(field: unknown): unknown[] {
  return isRecord(field) && Array.isArray(field['blocks']) ? field['blocks'] : [];
}

export function isSection(type: string): boolean {
  return type === 'layoutSection' || type === 'collapsibleSection' || type === 'section';
}

/** Undefined for a block that is no section. */
export function childrenOf(block: unknown): unknown[] | undefined {
  return isSection(typeOf(block)) ? blocksOf(dataOf(block)['content']) : undefined;
}

/** The same object when nothing differs, so that untouched blocks can be told by identity. */
export function withData(block: unknown, changes: Record<string, unknown>): unknown {
  const data = dataOf(block);
  if (Object.keys(changes).every((key) => data[key] === changes[key])) return block;
  return { ...(block as Block), data: { ...data, ...changes } };
}

export function withBlocks(field: unknown, blocks: unknown[]): unknown {
  const before = blocksOf(field);
  if (before.length === blocks.length && before.every((block, at) => block === blocks[at])) return field;
  return { ...(isRecord(field) ? field : {}), blocks };
}

export function withChildren(section: unknown, children: unknown[]): unknown {
  return withData(section, { content: withBlocks(dataOf(section)['content'], children) });
}

/** The blocks of a tree, with some of them replaced by what `change` returns for them. */
export function spliceBlocks(
  tree: BlockEntry[],
  change: (entry: BlockEntry) => unknown[] | undefined,
): unknown[] {
  return tree.flatMap((entry) => {
    const { block, children } = entry;
    return change(entry) ?? [children?.length ? withChildren(block, spliceBlocks(children, change)) : block];
  });
}

export function flatten<Node extends { children?: Node[] }>(nodes: Node[], into: Node[] = []): Node[] {
  for (const node of nodes) {
    into.push(node);
    if (node.children) flatten(node.children, into);
  }
  return into;
}

function sharedPrefixLength(a: string, b: string = ''): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** The blocks of a stored field as a tree, each with a handle that is unique in the field. */
export function blockTree(field: unknown): BlockEntry[] {
  const names = new Set<string>();
  const enter = (block: unknown): BlockEntry => {
    const id = idOf(block) ?? '';
    const handle = /^[\w-]+$/.test(id) && !names.has(id) ? id : hashOf([names.size, block ?? null]);
    names.add(handle);
    return { block, handle, children: childrenOf(block)?.map(enter) };
  };
  const tree = blocksOf(field).map(enter);
  const long = flatten(tree).filter(({ handle }) => handle.length > LONGEST_WHOLE_ID);
  const sorted = long.length > 0 ? [...names].sort() : [];
  const needed = new Map(
    sorted.map((name, at) => [
      name,
      1 + Math.max(sharedPrefixLength(name, sorted[at - 1]), sharedPrefixLength(name, sorted[at + 1])),
    ]),
  );
  for (const entry of long)
    entry.handle = entry.handle.slice(0, Math.max(SHORTEST_HANDLE, needed.get(entry.handle)!));
  return tree;
}

/** Every block of a stored field in reading order, those inside sections included. */
export function walkBlocks(field: unknown): BlockEntry[] {
  return flatten(blockTree(field));
}

/** By handle, by whole id, or by a start of an id that only one block has. */
export function findEntry(entries: BlockEntry[], name: string): BlockEntry | undefined {
  const exact = entries.find((entry) => entry.handle === name || idOf(entry.block) === name);
  if (exact || name.length < SHORTEST_HANDLE) return exact;
  const started = entries.filter((entry) => idOf(entry.block)?.startsWith(name));
  return started.length === 1 ? started[0] : undefined;
}

/** Makes ids that follow from a block's content, so that planning twice gives the same plan. */
export function idMaker(fieldName: string, taken: Iterable<string | undefined>): (block: unknown) => string {
  const used = new Set(taken);
  return (block) => {
    let id = `b${hashOf([fieldName, used.size, typeOf(block), dataOf(block)]).slice(0, 7)}`;
    while (used.has(id)) id = `b${hashOf(id).slice(0, 7)}`;
    used.add(id);
    return id;
  };
}
