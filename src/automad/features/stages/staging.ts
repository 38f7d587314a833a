import type { StagedWrite } from '../../../actions/staging.js';
import { isStagedId } from '../../../changes/undo.js';
import type { Purpose } from '../../../changes/plan.js';
import { diffOfPlan } from '../../../changes/preview.js';
import { Stage } from '../../../changes/stage.js';
import type { Call } from '../../../common/call.js';
import { didYouMean } from '../../../common/near-matches.js';
import { isRecord } from '../../../common/records.js';
import { RECENT } from '../../backend/documents.js';
import { type AutomadSite, siteWith } from '../../steps/site.js';
import { putOnStage, rehearseOn } from './stage-change.js';
import { StagedSite } from './staged-site.js';

/** `published` and `undone` promise that visitors get a change, which in a stage they do not. */
function asStaged(reply: object): object {
  const { published, results, ...rest } = reply as Record<string, unknown>;
  const { undone } = rest;
  const staysOnSite = typeof undone === 'string' && !isStagedId(undone);
  return {
    ...rest,
    ...(staysOnSite && { why: `The site keeps ${undone} until this stage is released.` }),
    ...(typeof published === 'boolean' ? { published: false, would_publish: published } : { published }),
    results: Array.isArray(results)
      ? results.map((result) => (isRecord(result) ? asStaged(result) : result))
      : results,
  };
}

/** Runs a read on a stage, and returns it with what the reply should say of that stage. */
export async function readInStage<T>(
  real: AutomadSite,
  name: string,
  purpose: Purpose,
  read: (site: AutomadSite) => Promise<T>,
): Promise<{ result: T; stage: string }> {
  const { journal } = real.writes;
  const stage = new Stage(journal, name);
  const site = siteWith(real, purpose);
  const readAndPrepare = async (shown: AutomadSite): Promise<T> => {
    const result = await read(shown);
    // With these at hand too, a staged edit of what was read needs no request.
    const { backend } = site;
    if (backend.behindDrafts) await Promise.all([backend.facts(RECENT), backend.listPages(RECENT)]);
    return result;
  };
  if (stage.changes.length === 0) {
    const result = await readAndPrepare(site);
    const hint = didYouMean(name, Stage.names(journal));
    return { result, stage: `${stage.name} (empty, so this is the site as it is${hint && `.${hint}`})` };
  }
  const staged = await StagedSite.open(site, stage, journal.newBlobs().alsoFrom(stage.blobsFolder), {
    age: 'fresh',
  });
  try {
    return { result: await readAndPrepare(staged.site), stage: stage.name };
  } finally {
    staged.close();
  }
}

export function writeInStage(
  real: AutomadSite,
  name: string,
  write: StagedWrite<AutomadSite>,
  call: Call,
): Promise<object> {
  const { action, caller, dryRun } = write;
  const work = async (): Promise<object> => {
    const { journal } = real.writes;
    const stage = new Stage(journal, name);
    const blobs = journal.newBlobs().alsoFrom(stage.blobsFolder);
    const purpose = { caller, writing: false };
    const planning = { ...call, ...purpose, dryRun, blobs, now: new Date() };
    const staged = await StagedSite.open(siteWith(real, purpose), stage, blobs, { age: 'recent' });
    try {
      const planned = await rehearseOn(
        staged,
        action,
        await write.plan(staged.site, planning),
        planning,
        'stage',
      );
      const { plan, foresight } = planned;
      if (dryRun) {
        const diff = await diffOfPlan(staged.site.ledger.kinds, plan, foresight.steps, blobs);
        return {
          dry_run: true,
          stage: stage.name,
          summary: plan.summary,
          ...plan.preview,
          ...foresight.facts,
          diff,
        };
      }
      const count = stage.changes.length;
      const reply = await putOnStage(staged, action, planned, planning);
      call.signal.throwIfAborted();
      stage.store(blobs);
      return { ...asStaged(reply), stage: stage.name, change_id: stage.changes[count]?.id };
    } finally {
      staged.close();
    }
  };
  return dryRun ? work() : real.writes.exclusively(action, call, work);
}
