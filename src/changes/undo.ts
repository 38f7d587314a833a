import { ToolError } from '../common/errors.js';
import { firstFew, pageOf } from '../common/paging.js';
import { changedSince, kindOf } from './executor.js';
import type { Change, Journal } from './journal.js';
import type { AtomicPlan, Reply } from './plan.js';
import type { WritePath } from './write-path.js';

const LISTED_BY_DEFAULT = 20;

export function listChanges(journal: Journal, offset?: number, limit: number = LISTED_BY_DEFAULT): Reply {
  const rows = [...journal.newestFirst()]
    .filter((change) => change.status !== 'failed')
    .map(({ id, time, action, summary, status, undoneBy, irreversible }) => ({
      change_id: id,
      time,
      action,
      summary,
      status: undoneBy ? 'undone' : status,
      irreversible,
    }));
  const { total, items, next } = pageOf(rows, offset, limit);
  return { total, changes: items, next };
}

/** Undos are skipped, so that repeated calls walk back through the history. */
function latestUndoable(journal: Journal): Change {
  for (const change of journal.newestFirst()) {
    if (change.status !== 'failed' && !change.undoneBy && !change.undoes) return change;
  }
  throw new ToolError('NOT_FOUND', 'The journal holds no change to undo.');
}

function changeToUndo(journal: Journal, id: string | undefined): Change {
  const change = id === undefined ? latestUndoable(journal) : journal.find(id);
  if (!change)
    throw new ToolError('NOT_FOUND', `The journal holds no change ${id}. List the history for valid ids.`);
  if (change.status === 'failed')
    throw new ToolError('CONFLICT', `Change ${change.id} failed and changed nothing.`);
  if (change.undoneBy) {
    throw new ToolError(
      'CONFLICT',
      `${change.undoneBy} already undid ${change.id}. Undo ${change.undoneBy} to redo it.`,
    );
  }
  return change;
}

export async function planUndo(
  writes: WritePath,
  id: string | undefined,
): Promise<AtomicPlan & { undoes: string }> {
  const change = changeToUndo(writes.journal, id);
  const steps = writes.journal
    .steps(change.id)
    .filter(({ status }) => status === 'done')
    .map(({ step }) => kindOf(writes.kinds, step).invert(step))
    .reverse();
  for (const step of steps) {
    const kind = kindOf(writes.kinds, step);
    if (['changed', 'partial'].includes(await kind.inspect(step))) throw changedSince(kind, step);
    // The remaining steps make sense only once this one has run; each is checked again in its turn.
    if (kind.shiftsOthers?.(step)) break;
  }
  return {
    summary: `Undo ${change.id}: ${change.summary}`,
    target: change.id,
    undoes: change.id,
    irreversible: change.irreversible,
    steps,
    reply: (done) => {
      const subjects = [...new Set(done.map((step) => kindOf(writes.kinds, step).subject(step)))];
      return {
        ok: true,
        undone: change.id,
        summary: change.summary,
        affected: firstFew(subjects),
      };
    },
  };
}
