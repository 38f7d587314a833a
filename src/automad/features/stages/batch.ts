import type { ActionPlanning } from '../../../actions/declare.js';
import { tellingIgnored } from '../../../actions/fillers.js';
import type { AtomicPlan, Step } from '../../../changes/plan.js';
import type { Consequence } from '../../../changes/rehearsal.js';
import { StageLog } from '../../../changes/stage.js';
import { describeError, ToolError } from '../../../common/errors.js';
import { isRecord } from '../../../common/records.js';
import { type AutomadSite, siteWith } from '../../steps/site.js';
import { closingNotes, followReply } from './batch-results.js';
import { type Effects, effectsOf, outcomeOf } from './outcome.js';
import { releaseSteps } from './release-steps.js';
import { putOnStage, rehearseOn } from './stage-change.js';
import { StagedSite } from './staged-site.js';

export interface SiteBatchReply {
  ok: true;
  /** Each call's own reply, with its page as the last call leaves it. */
  results: object[];
  notes?: string[];
}

function failedAt(index: number, action: unknown, error: unknown): ToolError {
  const { code, message, details } = describeError(error);
  return new ToolError(
    code,
    `Call ${index + 1} (${String(action)}) failed, so nothing was changed. ${message}`,
    details,
  );
}

/** An action that carries on past a bad item must not do so in a change that is whole or not at all. */
function refusedItem(preview: object | undefined): ToolError | undefined {
  const [item] = preview && 'refused' in preview && Array.isArray(preview.refused) ? preview.refused : [];
  return isRecord(item)
    ? new ToolError(item['code'] as ToolError['code'], `${String(item['url'])}: ${String(item['message'])}`)
    : undefined;
}

export async function planBatch(
  calls: Record<string, unknown>[],
  site: AutomadSite,
  planning: ActionPlanning<AutomadSite>,
): Promise<AtomicPlan<Step, SiteBatchReply, Effects & Pick<SiteBatchReply, 'notes'>>> {
  const routed = calls.map((call, index) => {
    try {
      return planning.inner(call);
    } catch (error) {
      throw failedAt(index, call['action'], error);
    }
  });
  const log = new StageLog(site.ledger.journal, 'b');
  const staged = await StagedSite.open(site, log, planning.blobs, { age: 'fresh' });
  try {
    const interim = siteWith(staged.site, { isInterim: true });
    const replies: (() => Promise<object>)[] = [];
    const asks: Consequence[] = [];
    for (const [index, { label, effect, ignored, plan }] of routed.entries()) {
      try {
        const planned = await rehearseOn(staged, label, await plan(interim, planning), planning, 'batch');
        const refused = refusedItem(planned.plan.preview);
        if (refused) throw refused;
        const { steps, consequences } = planned.foresight;
        if (effect === 'destructive' && steps.length > 0 && !consequences.some((one) => one.asks))
          asks.push({ asks: `${planned.plan.summary}.` });
        const done = putOnStage(staged, label, planned, planning).then((reply) => ({ reply }));
        replies.push(await followReply(staged, (await tellingIgnored(ignored, done)).reply));
      } catch (error) {
        planning.signal.throwIfAborted();
        throw failedAt(index, label, error);
      }
      planning.progress(index + 1, routed.length, 'Planning the calls');
    }
    const foresight = await releaseSteps(staged, planning);
    const outcome = await outcomeOf(staged);
    const results = await Promise.all(replies.map((reply) => reply()));
    const notes = await closingNotes(staged, outcome);
    const { changes } = log;
    const named = changes
      .slice(0, 3)
      .map(({ summary }) => summary)
      .join('; ');
    return {
      summary: `Batch: ${named || 'no change'}${changes.length > 3 ? `; and ${changes.length - 3} more` : ''}`,
      target: calls.length === 1 ? '1 call' : `${calls.length} calls`,
      preview: { ...effectsOf(outcome), notes },
      steps: foresight.steps,
      foresight: { ...foresight, consequences: [...foresight.consequences, ...asks] },
      reply: () => ({ ok: true, results, notes }),
    };
  } finally {
    staged.close();
  }
}
