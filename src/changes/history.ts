import { pageOf } from '../common/paging.js';
import type { Change, ChangeStatus, Progress } from './journal.js';
import type { ChangeLog } from './ledger.js';

const LISTED_BY_DEFAULT = 20;

export interface HistoryRow extends Partial<Progress> {
  change_id: string;
  time: string;
  caller: string;
  action: string;
  summary: string;
  status: ChangeStatus | 'undone' | 'partly undone';
  irreversible?: string;
  error?: string;
}

export interface History {
  /** The name under which the rows show the one who asks. */
  you: string;
  total: number;
  changes: HistoryRow[];
  next?: number;
}

export function statusOf(journal: ChangeLog, { status, undoneBy }: Change): HistoryRow['status'] {
  if (!undoneBy) return status;
  return journal.find(undoneBy)?.inPart ? 'partly undone' : 'undone';
}

export function listChanges(
  journal: ChangeLog,
  you: string,
  offset?: number,
  limit: number = LISTED_BY_DEFAULT,
): History {
  const changes = [...journal.newestFirst()];
  const { total, items, next } = pageOf(changes, offset, limit);
  const rows = items.map((change) => {
    const { id, time, caller, action, summary, irreversible, error } = change;
    return {
      change_id: id,
      time,
      caller,
      action,
      summary,
      status: statusOf(journal, change),
      ...(change.status === 'running' && journal.progress(change)),
      irreversible,
      error,
    };
  });
  return { you, total, changes: rows, next };
}
