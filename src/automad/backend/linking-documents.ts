import type { Document, DocumentRef, PageUrl } from '../model/document.js';
import { linkRewriter, type PageMove, rewriteVersions } from './links.js';
import { lastSegment, urlAt } from '../model/page-urls.js';
import type { SiteStore } from './backend.js';
import { slugOf } from '../model/slug.js';

export interface LinkingDocument {
  ref: DocumentRef;
  document: Document;
}

/** Where a page goes. As in Automad, a folder that moves gets a plain name. */
export async function pageMove(
  store: SiteStore,
  url: PageUrl,
  parent: PageUrl,
  newName?: string,
): Promise<PageMove> {
  const pathOf = async (page: PageUrl): Promise<string> =>
    (await store.summary(page, { recent: true }))?.path ?? '';
  const [path, parentPath] = [await pathOf(url), await pathOf(parent)];
  const name = newName ?? slugOf(lastSegment(path));
  return { url: [url, urlAt(parent, name)], path: [path, `${parentPath}${name}/`] };
}

/** The documents that link to a page, to its children or to their files. */
export async function linkingDocuments(store: SiteStore, ...moves: PageMove[]): Promise<LinkingDocument[]> {
  if (moves.length === 0) return [];
  const oldPlaces = moves.flatMap(({ url, path }) => [url[0], path[0].replace(/\/$/, '')]);
  const [pages, shared, components] = await Promise.all([
    store.referringPages([...new Set(oldPlaces)]).then((urls) => store.readPages(urls)),
    store.read('shared', { recent: true }),
    store.read('components'),
  ]);
  const rewriters = moves.map(linkRewriter);
  const links = (document: Document | undefined): document is Document =>
    document !== undefined && rewriters.some((rewrite) => rewriteVersions(document, rewrite));
  const linking: LinkingDocument[] = pages.filter(links).map((page) => ({ ref: page.url, document: page }));
  // What may be written back is read afresh.
  const freshShared = links(shared) ? await store.read('shared') : undefined;
  if (links(freshShared)) linking.push({ ref: 'shared', document: freshShared });
  if (links(components)) linking.push({ ref: 'components', document: components });
  return linking;
}
