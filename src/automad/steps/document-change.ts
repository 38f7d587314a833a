import type { Step } from '../../changes/plan.js';
import { type DocumentRef, isPage, type PageUrl, samePublished, type Versions } from '../model/document.js';
import type { Relocation } from '../model/moves.js';

/** What every step on a page, the shared data or the components holds. */
export interface DocumentChange extends Step {
  kind: 'document';
  ref: DocumentRef;
  before: Versions;
  after: Versions;
  /** The caller whose work alone the resulting draft holds. */
  draftBy?: string;
  /** Set when the step only makes references follow this relocation. */
  follows?: Relocation;
  /** True when Automad has done some or all of that during the move. */
  begunByAutomad?: boolean;
  /** True for a page that the same change creates, or that it takes away as an undo. */
  isNew?: boolean;
  /** Set when the step translates the components, which have no ledger that would show it. */
  translates?: true;
}

export function changesPublished({ before, after }: DocumentChange): boolean {
  return !samePublished(before, after);
}

/** Automad duplicates no other document. */
export function canBeCopied(ref: DocumentRef): ref is PageUrl {
  return isPage(ref) && ref !== '/';
}
