import { align } from './align.js';
import { rulesOf, stringsOf } from './block-types.js';
import { findEntry, flatten, typeOf } from './blocks.js';
import { markerType } from './markers.js';
import type { ParsedBlock } from './parsed-blocks.js';
import type { ShownBlock } from './write-markdown.js';

const LEAST_LIKENESS = 0.5;
const MOST_COMPARISONS = 100_000;

function contentKey({ type, data }: ParsedBlock): string {
  return JSON.stringify([type, Object.entries(data).filter(([key]) => rulesOf(type)?.[key]?.shown)]);
}

/** Blocks are known by their content, and by their settings only where that is needed to tell stored ones apart. */
function keyAmong(stored: ShownBlock[]): (parsed: ParsedBlock) => string {
  const settingsByContent = new Map<string, string | undefined>();
  const ambiguous = new Set<string>();
  for (const { parsed, settings } of stored) {
    const key = parsed ? contentKey(parsed) : '';
    if (settingsByContent.has(key) && settingsByContent.get(key) !== settings) ambiguous.add(key);
    settingsByContent.set(key, settings);
  }
  return (parsed) => {
    const key = contentKey(parsed);
    return ambiguous.has(key) ? JSON.stringify([parsed.type, parsed.data, parsed.tunes]) : key;
  };
}

function wordsOf({ data }: ParsedBlock): Set<string> {
  return new Set(
    Object.values(data)
      .flatMap(stringsOf)
      .join(' ')
      .match(/\p{Ideographic}|[\p{L}\p{N}]+/gu),
  );
}

function likeness(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return (2 * shared) / (a.size + b.size || 1);
}

/** A paragraph that becomes a heading is still the same block. */
function family(type: string): string {
  return type === 'header' ? 'paragraph' : type;
}

/** Pairs of blocks that share most of their words, the likest first. */
function likePairs(stored: ShownBlock[], parsedBlocks: ParsedBlock[]): [ShownBlock, ParsedBlock][] {
  if (stored.length * parsedBlocks.length > MOST_COMPARISONS) return [];
  const parsedWords = parsedBlocks.map(wordsOf);
  return stored
    .flatMap((shown) => {
      const words = wordsOf(shown.parsed!);
      return parsedBlocks.map((parsed, at) => ({
        pair: [shown, parsed] as [ShownBlock, ParsedBlock],
        score: family(parsed.type) === family(shown.parsed!.type) ? likeness(words, parsedWords[at]!) : 0,
      }));
    })
    .filter(({ score }) => score >= LEAST_LIKENESS)
    .sort((a, b) => b.score - a.score)
    .map(({ pair }) => pair);
}

/** Finds the stored block that each parsed one stands for: by its marker, its text, or else its place. */
export function matchBlocks(
  storedTree: ShownBlock[],
  parsedTree: ParsedBlock[],
): Map<ParsedBlock, ShownBlock> {
  const stored = flatten(storedTree);
  const parsedBlocks = flatten(parsedTree);
  const keyOf = keyAmong(stored);
  const matches = new Map<ParsedBlock, ShownBlock>();
  const taken = new Set<ShownBlock>();
  const pair = (shown: ShownBlock | undefined, parsed: ParsedBlock): void => {
    if (!shown || taken.has(shown) || matches.has(parsed)) return;
    matches.set(parsed, shown);
    taken.add(shown);
  };

  const byHandle = new Map(stored.map((shown) => [shown.handle, shown]));
  for (const parsed of parsedBlocks) {
    const shown =
      parsed.handle && (byHandle.get(parsed.handle) ?? (findEntry(stored, parsed.handle) as ShownBlock));
    if (!shown || markerType(shown.block) !== parsed.type) continue;
    matches.set(parsed, shown);
    taken.add(shown);
  }

  const gaps: { before: ShownBlock[]; after: ParsedBlock[] }[] = [];
  for (const { same, before, after } of align(
    stored.map((shown) => ({
      shown,
      key: shown.parsed && !taken.has(shown) ? keyOf(shown.parsed) : shown.handle,
    })),
    parsedBlocks.map((parsed) => ({ parsed, key: matches.get(parsed)?.handle ?? keyOf(parsed) })),
  )) {
    if (same) after.forEach(({ parsed }, at) => pair(before[at]!.shown, parsed));
    else gaps.push({ before: before.map(({ shown }) => shown), after: after.map(({ parsed }) => parsed) });
  }
  const leftOver = (gap: (typeof gaps)[number]): [ShownBlock[], ParsedBlock[]] => [
    gap.before.filter((shown) => shown.parsed && !taken.has(shown)),
    gap.after.filter((parsed) => !parsed.handle && !matches.has(parsed)),
  ];
  const everywhere = { before: stored, after: parsedBlocks };

  const [unplaced, unmatched] = leftOver(everywhere);
  const moved = new Map<string, ShownBlock[]>(unplaced.map((shown) => [keyOf(shown.parsed!), []]));
  for (const shown of unplaced.reverse()) moved.get(keyOf(shown.parsed!))!.push(shown);
  for (const parsed of unmatched) pair(moved.get(keyOf(parsed))?.pop(), parsed);

  for (const gap of gaps) {
    for (const [shown, parsed] of likePairs(...leftOver(gap))) pair(shown, parsed);
    // The same run of types is a rewording or a translation, and keeps its layout.
    const [before, after] = leftOver(gap);
    if (before.length === after.length && after.every(({ type }, at) => type === typeOf(before[at]!.block))) {
      after.forEach((parsed, at) => pair(before[at], parsed));
    }
  }
  for (const [shown, parsed] of likePairs(...leftOver(everywhere))) pair(shown, parsed);
  return matches;
}
