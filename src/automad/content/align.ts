import { diffArrays } from 'diff';

/** Past this many differences, a stretch counts as rewritten. It keeps the comparison linear. */
const MOST_DIFFERENCES = 400;

/** A stretch that is the same on both sides, or one in which `before` gave way to `after`. */
export interface Run<A, B> {
  same: boolean;
  before: A[];
  after: B[];
}

/** Lines up two sequences by key. Matching ends are taken first, so one change among equal items stays put. */
export function align<A extends { key: string }, B extends { key: string }>(
  before: A[],
  after: B[],
): Run<A, B>[] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head]!.key === after[head]!.key) head++;
  let tail = 0;
  while (head + tail < shorter && before.at(-1 - tail)!.key === after.at(-1 - tail)!.key) tail++;
  const middle = (items: { key: string }[]): string[] =>
    items.slice(head, items.length - tail).map((item) => item.key);
  const changes = diffArrays(middle(before), middle(after), { maxEditLength: MOST_DIFFERENCES }) ?? [
    { added: false, removed: true, count: before.length - head - tail },
    { added: true, removed: false, count: after.length - head - tail },
  ];

  const runs: Run<A, B>[] = [];
  let [beforeAt, afterAt] = [0, 0];
  const unchanged = { added: false, removed: false };
  for (const { added, removed, count } of [
    { ...unchanged, count: head },
    ...changes,
    { ...unchanged, count: tail },
  ]) {
    const same = !added && !removed;
    if (count === 0) continue;
    if (runs.at(-1)?.same !== same) runs.push({ same, before: [], after: [] });
    const run = runs.at(-1)!;
    if (!added) run.before = run.before.concat(before.slice(beforeAt, (beforeAt += count)));
    if (!removed) run.after = run.after.concat(after.slice(afterAt, (afterAt += count)));
  }
  return runs;
}
