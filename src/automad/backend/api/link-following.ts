import { UncertainError } from '../../../common/errors.js';
import type { DocumentRef, PageUrl } from '../../model/document.js';
import { type LinkingDocument, linkingDocuments } from '../linking-documents.js';
import { linkRewriter, type PageMove, rewriteVersions } from '../links.js';
import { isBelow } from '../../model/page-urls.js';
import type { SiteStore } from '../backend.js';

function refAfter(ref: DocumentRef, { url: [from, to] }: PageMove): DocumentRef {
  return ref === from || isBelow(ref, from) ? ((to + ref.slice(from.length)) as PageUrl) : ref;
}

/**
 * Runs `relocate` after rewriting the links, so that Automad's own rewriting finds none. That misses buttons,
 * Markdown and redirects, and gives a page that was never published an empty version that answers 500. But only
 * Automad can reach a published version behind a draft, so those documents get their turn afterwards.
 */
export async function withLinksFollowing<T>(
  store: SiteStore,
  move: PageMove,
  relocate: () => Promise<T>,
  except?: DocumentRef,
): Promise<T> {
  const rewrite = linkRewriter(move);
  const linking = (await linkingDocuments(store, move)).filter(({ ref }) => ref !== except);
  // Automad counts a component's text as that of each page that embeds it, never published ones included.
  const hasUnpublished = (await store.listPages({ recent: true })).some(
    (page) => page.state !== 'published' && !page.live,
  );
  const comesAfter = ({ ref, document }: LinkingDocument): boolean =>
    document.published === 'unreadable' && !(ref === 'components' && hasUnpublished);
  const takeBack: (() => Promise<unknown>)[] = [];
  let result: T;
  try {
    for (const { ref, document } of linking.filter((other) => !comesAfter(other))) {
      const rewritten = rewriteVersions(document, rewrite);
      if (!rewritten) continue;
      await store.write(ref, document, rewritten);
      takeBack.push(() => store.write(ref, rewritten, document));
    }
    result = await relocate();
  } catch (error) {
    if (!(error instanceof UncertainError)) for (const write of takeBack) await write();
    throw error;
  }
  for (const { ref } of linking.filter(comesAfter)) {
    const document = await store.read(refAfter(ref, move));
    const rewritten = document && rewriteVersions(document, rewrite);
    if (rewritten) await store.write(refAfter(ref, move), document, rewritten);
  }
  return result;
}
