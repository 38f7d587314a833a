import { align } from './align.js';
import { stringsOf } from './block-types.js';
import { findEntry, flatten, typeOf } from './blocks.js';
import type { Draft } from './drafts.js';
import { markerType } from './markers.js';
import type { ShownBlock } from './write-markdown.js';

const LEAST_LIKENESS = 0.5;
const MOST_COMPARISONS = 100_000;

function keyOf({ type, data }: Draft): string {
  return JSON.stringify([type, data]);
}

function wordsOf({ data }: Draft): Set<string> {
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
function likePairs(stored: ShownBlock[], drafts: Draft[]): [ShownBlock, Draft][] {
  if (stored.length * drafts.length > MOST_COMPARISONS) return [];
  const draftWords = drafts.map(wordsOf);
  return stored
    .flatMap((shown) => {
      const words = wordsOf(shown.draft!);
      return drafts.map((draft, at) => ({
        pair: [shown, draft] as [ShownBlock, Draft],
        score: family(draft.type) === family(shown.draft!.type) ? likeness(words, draftWords[at]!) : 0,
      }));
    })
    .filter(({ score }) => score >= LEAST_LIKENESS)
    .sort((a, b) => b.score - a.score)
    .map(({ pair }) => pair);
}

/** Finds the stored block that each draft stands for: by its marker, its text, or else its place. */
export function matchBlocks(storedTree: ShownBlock[], draftTree: Draft[]): Map<Draft, ShownBlock> {
  const stored = flatten(storedTree);
  const drafts = flatten(draftTree);
  const matches = new Map<Draft, ShownBlock>();
  const taken = new Set<ShownBlock>();
  const pair = (shown: ShownBlock | undefined, draft: Draft): void => {
    if (!shown || taken.has(shown) || matches.has(draft)) return;
    matches.set(draft, shown);
    taken.add(shown);
  };

  const byHandle = new Map(stored.map((shown) => [shown.handle, shown]));
  for (const draft of drafts) {
    const shown =
      draft.handle && (byHandle.get(draft.handle) ?? (findEntry(stored, draft.handle) as ShownBlock));
    if (!shown || markerType(shown.block) !== draft.type) continue;
    matches.set(draft, shown);
    taken.add(shown);
  }

  const gaps: { before: ShownBlock[]; after: Draft[] }[] = [];
  for (const { same, before, after } of align(
    stored.map((shown) => ({
      shown,
      key: shown.draft && !taken.has(shown) ? keyOf(shown.draft) : shown.handle,
    })),
    drafts.map((draft) => ({ draft, key: matches.get(draft)?.handle ?? keyOf(draft) })),
  )) {
    if (same) after.forEach(({ draft }, at) => pair(before[at]!.shown, draft));
    else gaps.push({ before: before.map(({ shown }) => shown), after: after.map(({ draft }) => draft) });
  }
  const leftOver = (gap: (typeof gaps)[number]): [ShownBlock[], Draft[]] => [
    gap.before.filter((shown) => shown.draft && !taken.has(shown)),
    gap.after.filter((draft) => !draft.handle && !matches.has(draft)),
  ];
  const everywhere = { before: stored, after: drafts };

  const [unplaced, unmatched] = leftOver(everywhere);
  const moved = new Map<string, ShownBlock[]>(unplaced.map((shown) => [keyOf(shown.draft!), []]));
  for (const shown of unplaced.reverse()) moved.get(keyOf(shown.draft!))!.push(shown);
  for (const draft of unmatched) pair(moved.get(keyOf(draft))?.pop(), draft);

  for (const gap of gaps) {
    for (const [shown, draft] of likePairs(...leftOver(gap))) pair(shown, draft);
    // The same run of types is a rewording or a translation, and keeps its layout.
    const [before, after] = leftOver(gap);
    if (before.length === after.length && after.every(({ type }, at) => type === typeOf(before[at]!.block))) {
      after.forEach((draft, at) => pair(before[at], draft));
    }
  }
  for (const [shown, draft] of likePairs(...leftOver(everywhere))) pair(shown, draft);
  return matches;
}
