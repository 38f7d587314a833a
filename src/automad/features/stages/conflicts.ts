import type { ReportedOverlap } from '../../../changes/stage.js';
import { ToolError } from '../../../common/errors.js';
import { hashOf } from '../../../common/hash.js';
import { firstFew } from '../../../common/paging.js';
import { isRecord } from '../../../common/records.js';
import { DRAFT_PLACE } from './merge-versions.js';
import type { Decide, Overlap } from './three-way.js';

const REPAIR =
  'Settle each overlap: edit that place in the stage, undo the staged change, or release with prefer "stage" or "site".';
const LONGEST_VALUE = 160;
const MOST_DETAILED = 20;
/** These keys only lead to a block's content. */
const WAYS_IN = ['blocks', 'data', 'content', 'components'];

/** The place of an overlap in which the two sides are not the same page. */
export const REPLACED_PLACE = ':replaced';

/** The overlaps in which the stage's side cannot win. */
const PROBLEMS = new Map([
  [
    DRAFT_PLACE,
    'A draft has been saved since it was staged, and a release would publish or drop that. Publish or discard the draft first.',
  ],
  [
    REPLACED_PLACE,
    'The site has another page at this URL now. Bring the former one back there, or release with prefer "site" to leave its edits out.',
  ],
]);

export type Preference = 'stage' | 'site';

/** A place that stands in the way of a release. */
export interface Conflict {
  place: string;
  /** What each side has there. */
  stage?: string;
  site?: string;
  /** The cause and the repair, where there are no two values to choose from. */
  problem?: string;
}

/** A conflict in something whose name can still change. */
export interface Finding extends Omit<Conflict, 'place'> {
  path: string[];
  mark?: ReportedOverlap;
}

function textsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(textsIn);
  if (isRecord(value)) {
    if ('type' in value) return textsIn(value['data']);
    // Amid text, a switch is told by its name, and only when it is on.
    return Object.entries(value).flatMap(([key, one]) =>
      one === true ? `[${key}]` : one === false ? [] : textsIn(one),
    );
  }
  return value === undefined || value === null || value === '' ? [] : [String(value as string)];
}

/** The two values, from a little ahead of where they begin to differ. */
export function excerpts({ mine, theirs }: Overlap): Pick<Conflict, 'stage' | 'site'> {
  const [stage = '', site = ''] = [mine, theirs].map((value) => textsIn(value).join(' '));
  let common = 0;
  while (common < stage.length && stage[common] === site[common]) common++;
  const start = common < LONGEST_VALUE / 2 ? 0 : common - LONGEST_VALUE / 4;
  const clip = (text: string): string =>
    (start ? '…' : '') +
      text.slice(start, start + LONGEST_VALUE) +
      (text.length > start + LONGEST_VALUE ? '…' : '') || '(nothing)';
  return { stage: clip(stage), site: clip(site) };
}

/** Decides overlaps. The stage's side is shown in each, and those that nothing has settled are collected. */
export class Judge {
  constructor(
    private readonly reported: ReportedOverlap[],
    readonly prefer?: Preference,
  ) {}

  /** `subject` names the same thing in every replay. */
  deciding(subject: string, findings: Finding[]): Decide {
    return (overlap) => {
      const { path } = overlap;
      const problem = PROBLEMS.get(path[0] ?? '');
      if (problem) {
        if (this.prefer === 'site') return 'theirs';
        findings.push({ path: [], problem });
        return 'mine';
      }
      const mark = {
        place: hashOf([subject, path, overlap.theirs ?? null]),
        staged: hashOf(overlap.mine ?? null),
      };
      // Whoever edits a place after being told of its overlap has seen both sides.
      const isRepaired = this.reported.some(
        ({ place, staged }) => place === mark.place && staged !== mark.staged,
      );
      if (!isRepaired && !this.prefer) findings.push({ path, mark, ...excerpts(overlap) });
      return !isRepaired && this.prefer === 'site' ? 'theirs' : 'mine';
    };
  }
}

export function conflictAt(subject: string, { path, stage, site, problem }: Finding): Conflict {
  const keys = path.filter((key, index) => !WAYS_IN.includes(key) || (index === 0 && path.length === 1));
  return { place: [subject, ...keys].join(', '), stage, site, problem };
}

export function conflictError(conflicts: Conflict[]): ToolError {
  const repair = firstFew([...new Set(conflicts.map(({ problem }) => problem ?? REPAIR))])!.join(' ');
  const places = firstFew([...new Set(conflicts.map(({ place }) => place))])!.join('; ');
  return new ToolError(
    'CONFLICT',
    `The site has changed in the same places, so nothing was written: ${places}. ${repair}`,
    {
      conflicts: conflicts.slice(0, MOST_DETAILED),
    },
  );
}
