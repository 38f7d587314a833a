import { UncertainError } from '../../../common/errors.js';
import { type DocumentRef, sameContent } from '../document.js';
import { type LinkingDocument, linkingDocuments } from '../linking-documents.js';
import { linkRewriter, LINKS_AUTOMAD_SEES, type PageMove, rewriteVersions } from '../links.js';
import type { SiteStore } from '../site-store.js';

/**
 * Automad rewrites links when a page moves, but it misses some, and it gives a page that was never published an
 * empty published version that answers 500.
 */
function needsOurHelp({ ref, document: { fields, published } }: LinkingDocument, move: PageMove): boolean {
  // Only Automad can reach a published version that lies behind a draft.
  if (published === 'unreadable') return false;
  if (published === undefined || ref === 'components') return true;
  const byAutomad = { ...linkRewriter(move, LINKS_AUTOMAD_SEES)(fields), url: fields['url'] };
  return !sameContent(linkRewriter(move)(fields), byAutomad);
}

/** Runs `relocate` after rewriting the links that Automad would get wrong, so that it finds none of them. */
export async function withLinksFollowing<T>(
  store: SiteStore,
  move: PageMove,
  relocate: () => Promise<T>,
  except?: DocumentRef,
): Promise<T> {
  const takeBack: (() => Promise<unknown>)[] = [];
  try {
    for (const linking of await linkingDocuments(store, move)) {
      const { ref, document } = linking;
      const rewritten = rewriteVersions(document, linkRewriter(move));
      if (ref === except || !rewritten || !needsOurHelp(linking, move)) continue;
      await store.write(ref, document, rewritten);
      takeBack.push(() => store.write(ref, rewritten, document));
    }
    return await relocate();
  } catch (error) {
    if (!(error instanceof UncertainError)) for (const write of takeBack) await write();
    throw error;
  }
}
