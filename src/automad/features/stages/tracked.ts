import { isDeepStrictEqual } from 'node:util';
import { hashOf } from '../../../common/hash.js';
import type { Finding, Judge } from './conflicts.js';
import type { Decide, Sides } from './three-way.js';

export type Merge<T> = (sides: Sides<T>, decide: Decide) => T;

/** For a value whose parts cannot be merged. */
export function mergeWhole<T>(sides: Sides<T>, decide: Decide): T {
  const { base, mine, theirs } = sides;
  if (hashOf([base]) === hashOf([theirs]) || hashOf([mine]) === hashOf([theirs])) return mine;
  return hashOf([base]) === hashOf([mine]) ? theirs : sides[decide({ path: [], mine, theirs })];
}

/** Something that a stage changes: as the stage found it, as it has left it, and as the site has it now. */
export class Tracked<T> {
  findings: Finding[] = [];
  readonly sides: Sides<T>;

  constructor(
    private readonly subject: string,
    found: T,
    theirs: T,
    private readonly merge: Merge<T>,
    /** A merge that refuses nothing, where `merge` can. */
    private readonly absorb: Merge<T> = merge,
  ) {
    this.sides = { base: found, mine: found, theirs };
  }

  /** Where `before` differs from what the stage had left, the step has seen outside edits. They are no overlap. */
  take(before: T, after: T): void {
    const { base, mine } = this.sides;
    if (!isDeepStrictEqual(before, mine))
      this.sides.base = this.absorb({ base: mine, mine: before, theirs: base }, () => 'mine');
    this.sides.mine = after;
  }

  /** The stage's changes on top of the site's. */
  result(judge: Judge): T {
    this.findings = [];
    return this.merge(this.sides, judge.deciding(this.subject, this.findings));
  }
}
