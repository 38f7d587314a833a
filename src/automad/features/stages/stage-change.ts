import { planReply } from '../../../changes/change-reply.js';
import { kindOf } from '../../../changes/executor.js';
import type { AtomicPlan, BatchPlan, Plan, Planning, Step } from '../../../changes/plan.js';
import { foresightOf, type Foresight } from '../../../changes/rehearsal.js';
import { Stage } from '../../../changes/stage.js';
import type { Undoing } from '../../../changes/write-path.js';
import { ToolError } from '../../../common/errors.js';
import { trashPathFor } from '../../backend/trash.js';
import { hidesPublished } from '../../model/document.js';
import { changesPublished } from '../../steps/document-change.js';
import type { PurgeStep } from '../../steps/purge-step.js';
import type { ShowableStep } from '../../steps/show-step.js';
import { positionOf } from '../../steps/sibling-order.js';
import type { StagedTrashStep } from './staged-pages.js';
import type { StagedSite } from './staged-site.js';

/** A stage that is kept, or one that is released in the same call. */
export type StageUse = 'stage' | 'batch';

export interface StageablePlan {
  plan: (AtomicPlan | BatchPlan) & Undoing;
  foresight: Foresight;
}

function refusal(use: StageUse, what: string, why: string): ToolError {
  const where = use === 'stage' ? 'staged' : 'part of a batch';
  return new ToolError(
    'UNSUPPORTED',
    `${what} cannot be ${where}, because ${why}. It has to be done by itself, on the site${use === 'stage' ? ": without a stage, or in Automad's dashboard if every write is staged" : ''}.`,
  );
}

function refuseStep({ site, overlay }: StagedSite, any: Step, use: StageUse): void {
  const step = any as ShowableStep | PurgeStep;
  if (step.kind === 'page-purge') throw refusal(use, 'Deleting from the trash', 'it cannot be taken back');
  if (step.kind === 'config' && step.credentials && use === 'stage')
    throw refusal(
      use,
      `Setting ${step.credentials.names.join(' and ')}`,
      'a stage is stored and holds no secret',
    );
  const around = step.kind === 'file' && overlay.themes.addedAround(step.path);
  if (around && overlay.themes.added.get(around)?.trashed)
    throw refusal(use, `An edit of ${around}`, 'that theme is in the trash until it is restored for real');
  if (step.kind !== 'document' || step.follows) return;
  const { ref, before, after } = step;
  // A batch makes a page as a draft first, and that draft is nobody else's.
  if (!before.draft || after.draft || step.isNew) return;
  if (hidesPublished(after))
    throw refusal(use, `Discarding the draft of ${ref}`, 'a live site does not reveal the version behind it');
  if (use === 'stage' && changesPublished(step) && site.ownDrafts.find(ref, before.draft) === undefined)
    throw refusal(
      use,
      `Publishing the draft of ${ref}`,
      "it holds someone else's work, which a release never publishes",
    );
}

/** Rehearses a plan on a stage, and refuses what no stage can hold. */
export async function rehearseOn(
  staged: StagedSite,
  action: string,
  plan: Plan & Undoing,
  planning: Planning,
  use: StageUse,
): Promise<StageablePlan> {
  if ('task' in plan) throw refusal(use, action, 'it takes effect at once and leaves nothing to release');
  const foresight = await foresightOf(staged.site.ledger.rehearse, plan, planning);
  for (const step of foresight.steps) refuseStep(staged, step, use);
  return { plan, foresight };
}

/** A step with what it would find out when it ran. */
async function completed({ overlay, pages, log }: StagedSite, step: Step): Promise<Step> {
  if (step.kind !== 'page-trash') return step;
  const { url } = step as StagedTrashStep;
  const position = await positionOf(overlay, url);
  const trashPath = await trashPathFor(overlay, position.name);
  // Nobody can add a file between the calls of a batch and its release.
  const seenFiles = log instanceof Stage ? await pages.fileListsAt(url) : undefined;
  return { ...step, position, trashPath, seen: await pages.revisionsAt(url), seenFiles } as StagedTrashStep;
}

/** Puts a change on top of a stage, in memory, and returns the action's reply as it would be after the release. */
export async function putOnStage(
  staged: StagedSite,
  action: string,
  { plan, foresight }: StageablePlan,
  planning: Planning,
): Promise<object> {
  const steps: Step[] = [];
  for (const planned of foresight.steps) {
    const step = await completed(staged, planned);
    const run = { ...planning, resuming: false, remember: () => {} };
    if (step.kind === 'theme-check') await kindOf(staged.site.ledger.kinds, step).apply(step, run);
    await staged.show(step);
    steps.push(step);
  }
  if (steps.length > 0)
    staged.log.add({ action, summary: plan.summary, caller: planning.caller, ...plan.undoing }, steps);
  const added = { ...foresight.facts, changed: steps.length > 0 ? undefined : false };
  return planReply({ plan, steps, added }, steps, planning);
}
