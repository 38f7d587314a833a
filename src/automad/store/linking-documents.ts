import type { Document, DocumentRef } from './document.js';
import { linkRewriter, type PageMove, rewriteVersions } from './links.js';
import type { SiteStore } from './site-store.js';

export interface LinkingDocument {
  ref: DocumentRef;
  document: Document;
}

/** The documents that link to a page, to its children or to their files. */
export async function linkingDocuments(store: SiteStore, move: PageMove): Promise<LinkingDocument[]> {
  const [pages, shared, components] = await Promise.all([
    store
      .referringPages([...new Set([move.url[0], move.path[0].replace(/\/$/, '')])])
      .then((urls) => store.readPages(urls)),
    store.read('shared', { recent: true }),
    store.read('components'),
  ]);
  const rewrite = linkRewriter(move);
  const links = (document: Document | undefined): document is Document =>
    Boolean(document && rewriteVersions(document, rewrite));
  const linking: LinkingDocument[] = pages.filter(links).map((page) => ({ ref: page.url, document: page }));
  // What may be written back is read afresh.
  const freshShared = links(shared) ? await store.read('shared') : undefined;
  if (links(freshShared)) linking.push({ ref: 'shared', document: freshShared });
  if (links(components)) linking.push({ ref: 'components', document: components });
  return linking;
}
