import type { Journal } from './journal.js';
import type { StepKinds } from './plan.js';
import type { Rehearser } from './rehearsal.js';

export type ChangeLog = Pick<
  Journal,
  'newestFirst' | 'find' | 'steps' | 'extracts' | 'doneSteps' | 'progress' | 'save'
>;

/** The changes made to a site or in a stage, and what it takes to preview or reverse one. */
export interface Ledger {
  readonly journal: ChangeLog;
  readonly kinds: StepKinds;
  readonly rehearse: Rehearser;
}
