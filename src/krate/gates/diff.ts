import type { Blobs } from '../../changes/blobs.js';
import { type Difference, unifiedDiff } from '../../changes/diff.js';
import { diffOfFile, type FileStep } from '../../changes/file-steps.js';
import type { AtomicPlan } from '../../changes/plan.js';
import { diffOfPlan } from '../../changes/preview.js';
import type { Change } from './change.js';

/** The diff of a change, masked. A move shown as a deletion and a creation would bury the few lines that change. */
export function diffOf(
  plan: AtomicPlan,
  { before, after, steps, hasMoves }: Change,
  blobs: Blobs,
): Promise<string> {
  const masking = before.project.masking();
  const diff = (step: FileStep): Difference[] => {
    const { path, movedFrom: from } = step;
    const header = { event: `diff --git a/${from ?? path} b/${path}` };
    if (!from) return [...(hasMoves ? [header] : []), ...masking.value(diffOfFile(step, blobs))];
    const edits = unifiedDiff(path, ...masking.value([before.text(from), after.text(path)] as const)).diff;
    const lines = `rename from ${from}\nrename to ${path}\n${edits.replace(`--- a/${path}`, () => `--- a/${from}`)}`;
    return [header, { event: lines.slice(0, -1) }];
  };
  const shown = steps.filter((step) => step.after ?? !step.movedTo);
  const movesFirst = shown.sort((a, b) => Number(!a.movedFrom) - Number(!b.movedFrom));
  return diffOfPlan({ file: { ...before.project.writes.kinds['file']!, diff } }, plan, movesFirst, blobs);
}
