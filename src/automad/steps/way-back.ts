import type { Backend } from '../backend/backend.js';
import { RECENT } from '../backend/documents.js';
import { hidesPublished, type PageUrl, readable, sameContent, type Versions } from '../model/document.js';
import { lastSegment, PAGE_FILES } from '../model/page-urls.js';
import { freeName } from '../model/slug.js';
import type { DocumentChange } from './document-change.js';
import type { AutomadSite } from './site.js';
import type { KeptDocument } from './trash-change.js';

// Without `restoreInPlace`, a page comes back at the top level, where no parent hides it and its name may be taken.

type Drafted = Omit<KeptDocument, 'url'>;

/** A live site changes a published version only by way of the draft, so that must be the caller's own. */
export function canRepublish({ caller }: AutomadSite, page: Drafted): boolean {
  return !page.draft || (page.draftBy === caller && !hidesPublished(page));
}

export function withPrivacy({ draft, published }: Versions, isPrivate: boolean): Versions {
  const known = readable(published);
  return { draft, published: known ? { ...known, private: isPrivate } : published };
}

/** The step that makes a page private before it goes to the trash. Undefined where that would cost a draft. */
export function veilFor(site: AutomadSite, ref: PageUrl, page: Drafted): DocumentChange | undefined {
  const { draft, published, draftBy } = page;
  const after = withPrivacy(page, true);
  // Automad drops a draft that equals the published version.
  if (!canRepublish(site, page) || sameContent(draft, readable(after.published))) return undefined;
  return { kind: 'document', ref, before: { draft, published }, after, draftBy, follows: [] };
}

export async function freeFolder(
  backend: Backend,
  parent: PageUrl,
  name: string,
  leaving?: PageUrl,
): Promise<string> {
  const children = (await backend.children(parent, RECENT)).filter(({ url }) => url !== leaving);
  return freeName(name, [...PAGE_FILES, ...children.map(({ path }) => lastSegment(path))]);
}

/** The name that a page has when it arrives under `parent`. `leaving` is the page itself, while it is on the site. */
export async function nameOnArrival(
  backend: Backend,
  trashPath: string,
  parent: PageUrl,
  leaving?: PageUrl,
): Promise<string> {
  let name = lastSegment(trashPath);
  for (const stop of new Set<PageUrl>(['/', parent])) name = await freeFolder(backend, stop, name, leaving);
  return name;
}

export function keptNameNote(url: PageUrl, wanted: PageUrl): string {
  return `It comes back as ${url}, not as ${wanted}: a live site renames a page only by publishing it, and a draft is waiting.`;
}
