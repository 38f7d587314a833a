import { firstFew, REPLY_CHARACTERS } from '../common/paging.js';
import type { Blobs } from './blobs.js';
import { clipDiff, diffText } from './diff.js';
import { kindOf } from './executor.js';
import type { Plan, Step, StepKinds } from './plan.js';
import type { Consequence } from './rehearsal.js';

const MOST_SENTENCES = 12;

/** One aspect of the consequences as a text, with nothing said twice. */
export function told(consequences: Consequence[], aspect: keyof Consequence): string | undefined {
  return firstFew([...new Set(consequences.flatMap((one) => one[aspect] ?? []))], MOST_SENTENCES)?.join(' ');
}

/** The diff of as many steps as fit a reply, and the names of the rest. */
export async function diffOfPlan(kinds: StepKinds, plan: Plan, steps: Step[], blobs: Blobs): Promise<string> {
  if (plan.diff !== undefined) return clipDiff(plan.diff, REPLY_CHARACTERS);
  let diff = '';
  for (const [index, step] of steps.entries()) {
    if (diff.length > REPLY_CHARACTERS) {
      const rest = steps.slice(index).map((other) => kindOf(kinds, other).subject(other));
      const list = `[and ${rest.length} more: ${rest.join(', ')}]`;
      return clipDiff(diff, REPLY_CHARACTERS) + clipDiff(list, REPLY_CHARACTERS / 5);
    }
    diff += diffText(await kindOf(kinds, step).diff(step, blobs));
  }
  return clipDiff(diff, REPLY_CHARACTERS);
}
