import type { Call } from '../common/call.js';
import { describeError } from '../common/errors.js';
import { firstFew } from '../common/paging.js';
import { kindOf } from './executor.js';
import type { Change, Journal } from './journal.js';
import type { AtomicPlan, BatchPlan, Step, StepKinds, StepResult } from './plan.js';
import type { JournalReply, WriteReply } from './replies.js';

export interface Replying {
  plan: AtomicPlan | BatchPlan;
  steps: Step[];
  /** What the write path adds to the action's own reply. */
  added: object;
}

export async function planReply(
  { plan, steps, added }: Replying,
  results: StepResult<Step>[],
  call: Call,
): Promise<object> {
  const own = results.filter((_result, index) => !steps[index]?.follows);
  const reply = 'replyPerStep' in plan ? plan.replyPerStep(own) : plan.reply(own as Step[], call);
  return { ...(await Promise.resolve(reply)), ...added };
}

/** The reply to a change that this process has planned. */
export async function changeReply(
  id: string,
  replying: Replying,
  results: StepResult<Step>[],
  call: Call,
): Promise<WriteReply> {
  const changeId = results.some((result) => result && !(result instanceof Error)) ? id : undefined;
  const unfinished = firstFew(
    results.flatMap((result, index) =>
      result instanceof Error && replying.steps[index]?.follows ? result.message : [],
    ),
  );
  try {
    const reply = await planReply(replying, results, call);
    return { ...reply, ...(unfinished && { ok: false, unfinished }), change_id: changeId };
  } catch (error) {
    // The change is made, so a failed read for the reply must not be reported as a failed write.
    const note = `Done, but its result could not be read back: ${describeError(error).message}`;
    return { ok: true, note, change_id: changeId };
  }
}

/** The reply to a change whose plan has ended with its process. */
export function journalReply(
  journal: Journal,
  kinds: StepKinds,
  change: Change,
  results: StepResult<Step>[] = [],
): JournalReply {
  const steps = journal.steps(change);
  const subjects = (done: boolean): string[] | undefined =>
    firstFew([
      ...new Set(
        steps.flatMap(({ step, status }) =>
          (status === 'done') === done ? kindOf(kinds, step).subject(step) : [],
        ),
      ),
    ]);
  const { foreseen } = journal.notes(change);
  const applied = change.status === 'applied';
  return {
    // A batch's preview names the items that were refused before it began.
    ok: applied && !(foreseen && 'refused' in foreseen),
    summary: change.summary,
    ...foreseen,
    undone: applied ? change.undoes : undefined,
    affected: subjects(true),
    not_changed: subjects(false),
    unfinished: firstFew(
      results.flatMap((result) => (result instanceof Error ? describeError(result).message : [])),
    ),
    irreversible: change.irreversible,
    change_id: change.id,
  };
}
