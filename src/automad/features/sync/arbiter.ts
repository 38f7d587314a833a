import { ToolError } from '../../../common/errors.js';
import { firstFew } from '../../../common/paging.js';
import { conflictAt, excerpts } from '../stages/conflicts.js';
import type { Decide } from '../stages/three-way.js';

const MOST_DETAILED = 20;
/** The details have the rest. */
const MOST_IN_MESSAGE = 3;

export type Winner = 'source' | 'target';

const CHOOSE =
  'Make them agree, or repeat with prefer "source" (the other site wins) or "target" (this one).';
const REFUSALS = {
  merge: ['Both have changed the same places', CHOOSE],
  first: ['The two differ, and no earlier sync tells which has changed', CHOOSE],
  restore: [
    'The site has changed since this backup',
    'Repeat with prefer "source" to revert these, or "target" to bring back only what is missing. url limits it to one branch.',
  ],
} as const;

type Occasion = keyof typeof REFUSALS;

export interface SyncConflict {
  place: string;
  source?: string;
  target?: string;
  /** Other documents with the same two values at that place. */
  also?: string[];
}

/** Notes each place that both sites have changed, and decides it. In a merge, the source is "mine". */
export class Arbiter {
  private readonly conflicts = new Map<string, SyncConflict & { subject: string }>();

  constructor(private readonly prefer: Winner | undefined) {}

  deciding(subject: string): Decide {
    return (overlap) => {
      const { place, stage, site } = conflictAt(subject, { path: overlap.path, ...excerpts(overlap) });
      this.conflicts.set(place, { subject, place, source: stage, target: site });
      return this.prefer === 'target' ? 'theirs' : 'mine';
    };
  }

  /** For a conflict that is told in words. */
  settle(subject: string, source: string, target: string): Winner {
    return this.deciding(subject)({ path: [], mine: source, theirs: target }) === 'mine'
      ? 'source'
      : 'target';
  }

  get places(): string[] | undefined {
    return firstFew([...this.conflicts.keys()]);
  }

  refuseUnsettled(occasion: Occasion): void {
    if (this.prefer || this.conflicts.size === 0) return;
    const [cause, repair] = REFUSALS[occasion];
    const alike = this.grouped();
    throw new ToolError(
      'CONFLICT',
      `${cause}, so nothing was written: ${firstFew([...this.conflicts.keys()], MOST_IN_MESSAGE)!.join('; ')}. ${repair}`,
      {
        conflicts: alike.slice(0, MOST_DETAILED),
        more: firstFew(alike.slice(MOST_DETAILED).map(({ place }) => place)),
      },
    );
  }

  /** A new theme makes one conflict of every page, which is told once. */
  private grouped(): SyncConflict[] {
    const groups = new Map<string, Required<Pick<SyncConflict, 'also'>> & SyncConflict>();
    for (const { subject, ...conflict } of this.conflicts.values()) {
      const key = JSON.stringify([conflict.place.slice(subject.length), conflict.source, conflict.target]);
      if (groups.has(key)) groups.get(key)!.also.push(subject);
      else groups.set(key, { ...conflict, also: [] });
    }
    return [...groups.values()].map((group) => ({ ...group, also: firstFew(group.also) }));
  }
}
