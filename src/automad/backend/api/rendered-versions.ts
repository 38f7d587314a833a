import { contentOf, type DocumentRef, type Fields, isPage } from '../../model/document.js';
import type { ApiDocuments } from './documents.js';
import { queryPages } from './page-listing.js';
import type { ApiSession } from './session.js';

/** A draft and the published version that it hides, as the page list renders them for an editor and for a visitor. */
export async function renderedVersions(
  session: ApiSession,
  documents: ApiDocuments,
  ref: DocumentRef,
  fields: Fields,
): Promise<{ published: Fields; draft: Fields } | undefined> {
  if (ref === 'components') return undefined;
  // Shared values show through on any page that does not set its own.
  const url = isPage(ref) ? ref : '/';
  const covered = isPage(ref) ? {} : ((await documents.look('/'))?.fields ?? {});
  // Fields that the draft lacks count too, because it may have emptied them.
  const offered = [...Object.keys(contentOf(fields)), ...(documents.offeredFields.get(ref) ?? [])];
  const names = [...new Set(offered)].filter((name) => !(name in covered));
  const published = (await queryPages(session, 'visitor', names, url)).get(url);
  const draft = published && (await queryPages(session, 'editor', names, url)).get(url);
  return published && draft && { published, draft };
}
