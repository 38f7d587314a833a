import { type DocumentRef, isPage } from './document.js';

/** The name under which the dashboard locks a document when its form opens. */
export function lockHandleOf(ref: DocumentRef): string {
  return isPage(ref) ? `page-${ref}` : ref;
}
