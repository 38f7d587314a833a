import { DEFAULT_STAGE } from '../../../actions/staging.js';
import type { AtomicPlan, Planning, Step, TaskPlan } from '../../../changes/plan.js';
import { Stage, type StageEndStep } from '../../../changes/stage.js';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { firstFew, pageOf } from '../../../common/paging.js';
import type { AutomadSite } from '../../steps/site.js';
import { type Conflict, conflictError, type Preference } from './conflicts.js';
import { obstaclesTo } from './obstacles.js';
import { type Effects, effectsOf, outcomeOf } from './outcome.js';
import { releaseSteps } from './release-steps.js';
import { StagedSite } from './staged-site.js';

/** The stage that a call means: the one that it names, or else the only one. */
export function stageNamed({ writes: { journal } }: AutomadSite, name: string | undefined): Stage {
  const names = name === undefined ? Stage.names(journal) : [];
  if (names.length > 1 && !names.includes(DEFAULT_STAGE))
    throw new ToolError('VALIDATION', `Several stages are open. Pass one as stage: ${names.join(', ')}.`);
  return Stage.existing(journal, name ?? (names.length === 1 ? names[0]! : DEFAULT_STAGE));
}

/** Works with a stage on the site as it is now, with all that is in the way of its release. */
export async function withExactStage<T>(
  site: AutomadSite,
  stage: Stage,
  use: (staged: StagedSite, conflicts: Conflict[]) => Promise<T>,
  prefer?: Preference,
): Promise<T> {
  const blobs = site.writes.journal.newBlobs().alsoFrom(stage.blobsFolder);
  const staged = await StagedSite.open(site, stage, blobs, { age: 'fresh', exact: true, prefer });
  try {
    const { conflicts, marks } = await obstaclesTo(staged);
    if (site.settings.writeMode !== 'read-only') stage.report(marks);
    return await use(staged, conflicts);
  } finally {
    staged.close();
  }
}

export interface ReleaseReply extends Effects {
  ok: true;
  released: string;
  /** Where `prefer: "site"` drops what was staged. */
  left_out?: string[];
}

export async function planRelease(
  args: { stage?: string; prefer?: Preference },
  site: AutomadSite,
  planning: Planning,
): Promise<AtomicPlan<Step, ReleaseReply, Effects>> {
  const stage = stageNamed(site, args.stage);
  const overruled =
    args.prefer === 'site' ? await withExactStage(site, stage, async (_staged, all) => all) : [];
  const left_out = firstFew(overruled.map(({ place }) => place));
  const asks = left_out && `What was staged is left out at: ${left_out.join('; ')}.`;
  const plan = async (
    staged: StagedSite,
    conflicts: Conflict[],
  ): Promise<AtomicPlan<Step, ReleaseReply, Effects>> => {
    if (conflicts.length > 0) throw conflictError(conflicts);
    const foresight = await releaseSteps(staged, planning);
    const effects = { ...effectsOf(await outcomeOf(staged)), left_out };
    const end: StageEndStep = { kind: 'stage-end', stage: stage.name, follows: true };
    const steps = foresight.steps.length > 0 ? [...foresight.steps, end] : [];
    return {
      summary: `Release the stage ${stage.name}`,
      target: stage.name,
      preview: effects,
      steps,
      foresight: { ...foresight, steps, consequences: [...foresight.consequences, { asks }] },
      reply() {
        if (steps.length === 0) stage.remove();
        return { ok: true, released: stage.name, ...effects };
      },
    };
  };
  return withExactStage(site, stage, plan, args.prefer);
}

export interface DiscardReply {
  ok: true;
  discarded: string;
  changes: number;
}

export async function planStageDiscard(
  args: { stage: string },
  site: AutomadSite,
): Promise<TaskPlan<DiscardReply>> {
  const stage = stageNamed(site, args.stage);
  const { name, changes } = stage;
  const others = [...new Set(changes.map(({ caller }) => caller))].filter((caller) => caller !== site.caller);
  return {
    summary: `Discard the stage ${name}`,
    target: name,
    diff: changes.map(({ id, summary }) => `drop ${id}: ${summary}\n`).join(''),
    confirm: others.length > 0 ? `It holds changes by ${others.join(', ')}.` : undefined,
    irreversible: 'Its changes cannot be brought back. The site stays as it is.',
    task: (call: Call) =>
      site.writes.exclusively('stage.discard', call, async () => {
        stage.remove();
        return { ok: true, discarded: name, changes: changes.length };
      }),
  };
}

export interface StageRow extends Effects {
  stage: string;
  changes: number;
  last_changed: string;
  by: string[];
  /** These, and the effects, are told of one stage alone. */
  latest?: string[];
  conflicts?: Conflict[];
}

export interface StageList {
  total: number;
  stages: StageRow[];
  next?: number;
}

function rowOf({ name, changes }: Stage): StageRow {
  const by = [...new Set(changes.map(({ caller }) => caller))];
  return { stage: name, changes: changes.length, last_changed: changes.at(-1)!.time, by };
}

export async function listStages(
  args: { stage?: string; offset?: number },
  site: AutomadSite,
): Promise<StageList> {
  if (args.stage === undefined) {
    const { total, items, next } = pageOf(Stage.names(site.writes.journal), args.offset, 50);
    return { total, stages: items.map((name) => rowOf(stageNamed(site, name))), next };
  }
  const stage = stageNamed(site, args.stage);
  const row = await withExactStage(site, stage, async (staged, conflicts) => ({
    ...rowOf(stage),
    latest: firstFew(stage.changes.toReversed().map(({ id, summary }) => `${id}: ${summary}`)),
    ...effectsOf(await outcomeOf(staged)),
    conflicts: conflicts.length > 0 ? conflicts.slice(0, 20) : undefined,
  }));
  return { total: 1, stages: [row] };
}
