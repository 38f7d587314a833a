import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../../common/records.js';
import { align } from '../../content/align.js';
import { idOf, typeOf } from '../../content/blocks.js';

/** A place that both sides have changed, each in its own way. */
export interface Overlap {
  /** Keys, "block ID" and "line N", from the outside in. */
  path: string[];
  mine: unknown;
  theirs: unknown;
}

export type Decide = (overlap: Overlap) => 'mine' | 'theirs';

export interface Sides<T> {
  base: T;
  mine: T;
  theirs: T;
}

/** The block editor stamps these on a field at every save. */
const STAMPS = ['time', 'version', 'automadVersion'];

/** The dashboard saves every key of a block, set or not, and PHP turns an empty map into a list. */
export function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(withoutBlanks) : undefined;
  if (!isRecord(value)) return value === '' || value === null || value === false ? undefined : value;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, withoutBlanks(item)])
    .filter(([, item]) => item !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function same(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(withoutBlanks(a), withoutBlanks(b));
}

/** One side has put `items` in the place of the base's from `start` up to `end`. */
interface Hunk {
  side: 'mine' | 'theirs';
  start: number;
  end: number;
  items: string[];
}

function hunksOf(sides: Sides<string[]>, side: Hunk['side']): Hunk[] {
  const keyed = (items: string[]): { key: string }[] => items.map((key) => ({ key }));
  let end = 0;
  return align(keyed(sides.base), keyed(sides[side])).flatMap((run) => {
    const start = end;
    end += run.before.length;
    return run.same ? [] : { side, start, end, items: run.after.map(({ key }) => key) };
  });
}

/** Merges two edits of a sequence. `settle` gets each stretch in which they meet, and where it starts in the base. */
function mergeSequences(
  sides: Sides<string[]>,
  settle: (stretch: Sides<string[]>, start: number) => string[],
): string[] {
  const { base } = sides;
  const hunks = [...hunksOf(sides, 'theirs'), ...hunksOf(sides, 'mine')].sort(
    (a, b) => a.start - b.start || a.end - b.end,
  );
  const parts: string[][] = [];
  let done = 0;
  for (let next = 0; next < hunks.length;) {
    const group = [hunks[next++]!];
    const { start } = group[0]!;
    let { end } = group[0]!;
    for (let hunk = hunks[next]; hunk && (hunk.start < end || hunk.end === start); hunk = hunks[++next]) {
      group.push(hunk);
      end = Math.max(end, hunk.end);
    }
    const stretchOf = (side: Hunk['side']): string[] =>
      group
        .filter((hunk) => hunk.side === side)
        .reduceRight(
          (items, hunk) => [
            ...items.slice(0, hunk.start - start),
            ...hunk.items,
            ...items.slice(hunk.end - start),
          ],
          base.slice(start, end),
        );
    const [mine, theirs] = [stretchOf('mine'), stretchOf('theirs')];
    const isAgreed = group.length === 1 || isDeepStrictEqual(mine, theirs);
    parts.push(
      base.slice(done, start),
      isAgreed ? stretchOf(group[0]!.side) : settle({ base: base.slice(start, end), mine, theirs }, start),
    );
    done = end;
  }
  return [...parts, base.slice(done)].flat();
}

export function mapSides<T, U>({ base, mine, theirs }: Sides<T>, change: (side: T) => U): Sides<U> {
  return { base: change(base), mine: change(mine), theirs: change(theirs) };
}

function mergeLines(sides: Sides<string>, decide: Decide, path: string[]): string {
  const lines = mapSides(sides, (text) => text.split(/(?<=\n)/));
  return mergeSequences(lines, (stretch, start) => {
    const { mine, theirs } = mapSides(stretch, (part) => part.join(''));
    return stretch[decide({ path: [...path, `line ${start + 1}`], mine, theirs })];
  }).join('');
}

function hasIds(list: unknown[]): boolean {
  return new Set(list.flatMap((item) => idOf(item) ?? [])).size === list.length;
}

/** Blocks, or components. What both sides add at one point is all kept. */
function mergeById(sides: Sides<unknown[]>, decide: Decide, path: string[]): unknown[] {
  const byId = mapSides(sides, (list) => new Map(list.map((item) => [idOf(item)!, item])));
  const ids = mapSides(byId, (items) => [...items.keys()]);
  const nameOf = (id: string): string => `${typeOf(byId.base.get(id)) ? 'block' : 'component'} ${id}`;
  const order = mergeSequences(ids, (stretch) => {
    if (stretch.base.length === 0) return [...stretch.theirs, ...stretch.mine];
    const [mine, theirs] = (['mine', 'theirs'] as const).map((side) =>
      stretch[side].map((id) => byId[side].get(id)),
    );
    return stretch[decide({ path: [...path, nameOf(stretch.base[0]!)], mine, theirs })];
  });
  const merged = new Map(
    [...new Set([...ids.mine, ...ids.theirs])].map((id) => [
      id,
      mergeValues(
        mapSides(byId, (items) => items.get(id)),
        decide,
        [...path, nameOf(id)],
      ),
    ]),
  );
  // An item that one side removed, and that stays for the other's edit, goes back behind its neighbour.
  const placed = new Set(order);
  for (const [index, id] of ids.base.entries()) {
    const isEdited = merged.get(id) !== undefined && !same(merged.get(id), byId.base.get(id));
    if (placed.has(id) || !isEdited) continue;
    const neighbour = ids.base.slice(0, index).findLast((other) => placed.has(other));
    order.splice(neighbour ? order.indexOf(neighbour) + 1 : 0, 0, id);
    placed.add(id);
  }
  return [...new Set(order)].map((id) => merged.get(id)).filter((item) => item !== undefined);
}

/** Whether a side has moved an item, which a comparison by position would take for edits. */
function isShifted({ base, mine, theirs }: Sides<unknown[]>): boolean {
  const texts = base.map((item) => JSON.stringify(item));
  const known = new Set(texts);
  return [mine, theirs].some((list) =>
    list.map((item) => JSON.stringify(item)).some((text, index) => text !== texts[index] && known.has(text)),
  );
}

function asRecord(value: unknown): Record<string, unknown> | undefined {
  return isRecord(value) ? value : withoutBlanks(value) === undefined ? {} : undefined;
}

function mergeRecords(sides: Sides<Record<string, unknown>>, decide: Decide, path: string[]): object {
  const entries = Object.keys({ ...sides.theirs, ...sides.mine }).map((key) => {
    const values = mapSides(sides, (record) => record[key]);
    const isStamp = STAMPS.includes(key) && 'blocks' in sides.theirs;
    return [key, isStamp ? values.theirs : mergeValues(values, decide, [...path, key])];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Merges two edits of a JSON value: maps by key, blocks by id, and texts by line. `decide` settles each overlap. */
export function mergeValues(sides: Sides<unknown>, decide: Decide, path: string[] = []): unknown {
  const { base, mine, theirs } = sides;
  if (isDeepStrictEqual(base, theirs)) return mine;
  if (same(base, mine) || same(mine, theirs)) return theirs;
  if (same(base, theirs)) return mine;
  const all = [base, mine, theirs];
  if (all.every((value) => typeof value === 'string') && all.some((text) => text.includes('\n')))
    return mergeLines(sides as Sides<string>, decide, path);
  if (Array.isArray(mine) && Array.isArray(theirs)) {
    const lists = { base: Array.isArray(base) ? base : [], mine, theirs };
    if (Object.values(lists).every(hasIds)) return mergeById(lists, decide, path);
    // Rows, cells and list items have no ids, so only edits in place can be told apart.
    if (mine.length === lists.base.length && theirs.length === mine.length && !isShifted(lists))
      return mine.map((_item, index) =>
        mergeValues(
          mapSides(lists, (list) => list[index]),
          decide,
          [...path, `item ${index + 1}`],
        ),
      );
  }
  const records = mapSides(sides, asRecord);
  const isOneKind = typeOf(mine) === typeOf(theirs) && isRecord(mine) && isRecord(theirs);
  if (records.base && isOneKind) return mergeRecords(records as Sides<Record<string, unknown>>, decide, path);
  return sides[decide({ path, mine, theirs })];
}
