import { ToolError } from '../common/errors.js';
import { firstFew } from '../common/paging.js';
import { blobsForUndo } from './blobs.js';
import { changedSince, kindOf } from './executor.js';
import { statusOf } from './history.js';
import type { Change } from './journal.js';
import type { ChangeLog, Ledger } from './ledger.js';
import type { AtomicPlan, Planning, Step } from './plan.js';
import type { Consequence, Foresight } from './rehearsal.js';
import type { Undoing } from './write-path.js';

export interface UndoReply {
  ok: true;
  /** Absent when nothing of the change was left to take back. */
  undone?: string;
  summary: string;
  affected?: string[];
  /** What has changed since, and stays as it is. */
  conflicts?: string[];
  note?: string;
}

/** Undos are skipped, so that repeated calls walk back through the caller's own history. */
function latestUndoable(journal: ChangeLog, caller: string): Change {
  for (const change of journal.newestFirst()) {
    const isOpen = change.status !== 'failed' && !change.undoneBy && !change.undoes && !change.spent;
    if (isOpen && change.caller === caller) return change;
  }
  throw new ToolError(
    'NOT_FOUND',
    "The journal holds no change of yours to undo. For someone else's, pass its change_id.",
  );
}

/** Staged changes are s1, s2 and so on. */
export function isStagedId(id: string | undefined): boolean {
  return id?.startsWith('s') ?? false;
}

function changeToUndo(journal: ChangeLog, id: string | undefined, caller: string): Change {
  const change = id === undefined ? latestUndoable(journal, caller) : journal.find(id);
  if (!change) {
    const repair = isStagedId(id)
      ? 'For a staged change, pass its stage too.'
      : 'List the history for valid ids.';
    throw new ToolError('NOT_FOUND', `The journal holds no change ${id}. ${repair}`);
  }
  if (change.status === 'failed')
    throw new ToolError('CONFLICT', `Change ${change.id} failed and changed nothing.`);
  if (statusOf(journal, change) === 'undone') {
    throw new ToolError(
      'CONFLICT',
      isStagedId(change.undoneBy) && !isStagedId(change.id)
        ? `The undo of ${change.id} is already in this stage, as ${change.undoneBy}. Release the stage to undo it on the site.`
        : `${change.undoneBy} already undid ${change.id}. Undo ${change.undoneBy} to redo it.`,
    );
  }
  return change;
}

/** Names the later changes that stand in the way, where the journal has any. */
function blocked({ journal, kinds }: Ledger, change: Change, step: Step): ToolError {
  const subjectOf = (other: Step): string => kindOf(kinds, other).subject(other);
  const later: string[] = [];
  for (const other of journal.newestFirst()) {
    if (other.id === change.id) break;
    const isInForce = !other.undoneBy && !other.undoes;
    if (isInForce && journal.doneSteps(other).map(subjectOf).includes(subjectOf(step))) later.push(other.id);
  }
  if (later.length === 0 && change.undoes)
    return new ToolError(
      'CONFLICT',
      `${subjectOf(step)} has changed since, or cannot be put back as it was. To redo ${change.undoes}, repeat its calls.`,
    );
  if (later.length === 0) return changedSince(kindOf(kinds, step), step);
  return new ToolError(
    'CONFLICT',
    `${subjectOf(step)} has changed since. Undo ${firstFew(later)?.join(', ')} first, or edit it directly.`,
  );
}

/** Steps that are reversed already are left out. Those that followed from others follow anew. */
async function rehearseReverse(
  ledger: Ledger,
  change: Change,
  planning: Planning,
): Promise<{ foresight: Foresight; conflicts: Step[] }> {
  const { journal, kinds } = ledger;
  const { blobs } = planning;
  const done = journal.doneSteps(change);
  const rehearsal = ledger.rehearse(planning, done);
  const steps = done
    .flatMap((step) => (step.follows || step.undoneAlong ? [] : kindOf(kinds, step).invert(step)))
    .reverse();
  const separable = steps.every((step) => kindOf(kinds, step).standsAlone);
  const conflicts: Step[] = [];
  for (const [index, step] of steps.entries()) {
    planning.signal.throwIfAborted();
    const kind = kindOf(kinds, step);
    const state = await rehearsal.inspect(step);
    if (state === 'before') {
      if (!blobsForUndo([step]).every((id) => blobs.has(id))) await kind.keepContent?.(step, blobs);
      await rehearsal.add(step);
    } else if (state !== 'after') {
      if (!separable) throw blocked(ledger, change, step);
      conflicts.push(step);
    }
    if (steps.length > 1) planning.progress(index + 1, steps.length, 'Looking for later changes');
  }
  const foresight = await rehearsal.result();
  if (conflicts[0] && foresight.steps.length === 0) throw blocked(ledger, change, conflicts[0]);
  return { foresight, conflicts };
}

export async function planUndo(
  ledger: Ledger,
  id: string | undefined,
  planning: Planning,
): Promise<AtomicPlan & Undoing> {
  const { journal, kinds } = ledger;
  const change = changeToUndo(journal, id, planning.caller);
  if (!change.blobsForUndo.every((blob) => planning.blobs.has(blob))) {
    throw new ToolError(
      'NOT_FOUND',
      `The journal has dropped the files that undoing ${change.id} needs. To go past it, pass an earlier change_id.`,
    );
  }
  const subjectsOf = (steps: Step[]): string[] | undefined =>
    firstFew([...new Set(steps.map((step) => kindOf(kinds, step).subject(step)))]);
  const { foresight, conflicts: left } = await rehearseReverse(ledger, change, planning);
  const conflicts = subjectsOf(left);
  const consequences: Consequence[] = [
    {
      asks: conflicts && `Changed since, and so left as it is: ${conflicts.join(', ')}. The rest is undone.`,
    },
    { asks: change.caller === planning.caller ? undefined : `${change.caller} made this change, not you.` },
    { irreversible: change.irreversible },
    ...foresight.consequences,
  ];
  const { steps } = foresight;
  const { summary } = change;
  const note =
    steps.length === 0
      ? `Nothing of ${change.id} is left to take back. ${change.irreversible ?? ''}`.trim()
      : undefined;
  return {
    summary: `Undo ${conflicts ? 'part of ' : ''}${change.id}: ${summary}`,
    target: change.id,
    undoing: { undoes: change.id, inPart: conflicts && true },
    foresight: { ...foresight, consequences },
    preview: { conflicts, note },
    steps,
    reply(): UndoReply {
      if (!note) return { ok: true, undone: change.id, summary, affected: subjectsOf(steps), conflicts };
      journal.save({ ...(journal.find(change.id) ?? change), spent: true });
      return { ok: true, summary, note };
    },
  };
}
