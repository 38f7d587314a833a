import { firstFew } from '../../../common/paging.js';
import { isRecord } from '../../../common/records.js';
import { referencesIn } from '../../content/references/references.js';
import {
  currentFields,
  type DocumentRef,
  isPage,
  type PageUrl,
  revisionOf,
  samePublished,
  textOf,
  type Versions,
} from '../../model/document.js';
import { childUrl, lastSegment, parentUrl } from '../../model/page-urls.js';
import { openDocument } from '../../steps/open-document.js';
import { visibilityOf } from '../../steps/visibility.js';
import { deadEndNotes } from '../documents/dead-ends.js';
import { findNewFiles, missingFileNotes } from '../documents/new-files.js';
import { sideEffectsOf } from '../documents/side-effects.js';
import { waitingMoveNote } from '../pages/update-page.js';
import type { Outcome } from './outcome.js';
import type { StagedSite } from './staged-site.js';

type Reply = Record<string, unknown>;

/**
 * Notes which page a call's reply is about. The function that it returns gives that reply as it is true after the
 * last call, which may have moved, published, hidden or deleted the page.
 */
export async function followReply(staged: StagedSite, given: object): Promise<() => Promise<object>> {
  const { site, overlay } = staged;
  // The batch itself tells who is left with a dead link.
  const reply: Reply = { ...given, used_by: undefined };
  const { url, published, revision, results } = reply;
  if (Array.isArray(results) && results.every(isRecord)) {
    const items = await Promise.all(results.map((item) => followReply(staged, item)));
    return async () => ({ ...reply, results: await Promise.all(items.map((item) => item())) });
  }
  const isAboutPage = typeof url === 'string' && url.startsWith('/') && typeof published === 'boolean';
  const page = isAboutPage && overlay.tree.at(url as PageUrl);
  if (!page) return async () => reply;
  const then = await openDocument(site, page.url);
  const wasShown = (await visibilityOf(site, page.url, then)).published;

  return async () => {
    if (!page.isInTree)
      return { ...reply, published: false, why: 'A later call deletes the page.', revision: undefined };
    const now = await openDocument(site, page.url);
    // A draft of a later call takes nothing from what this one published, and one that is dropped shows nothing.
    const isDropped = then.draft && !now.draft && samePublished(then, now);
    const visibility = await visibilityOf(site, page.url, then.draft ? now : { published: now.published });
    const shown = isDropped
      ? { why: 'A later call drops the draft.' }
      : visibility.published !== wasShown && { why: undefined, ...visibility };
    return { ...reply, url: page.url, ...shown, revision: revision && revisionOf(now) };
  };
}

async function notesOn(
  { site }: StagedSite,
  ref: DocumentRef,
  { before, after }: { before?: Versions; after: Versions },
): Promise<string[]> {
  const fields = currentFields(after);
  const known = new Set(before && referencesIn(currentFields(before)).map(({ target }) => target));
  const added = referencesIn(fields).filter(({ target }) => !known.has(target));
  const destination = { at: ref, lenient: true };
  const files = await findNewFiles(site, added, destination);
  const slug = textOf(after.draft?.['slug']);
  const waitsToMove = isPage(ref) && before && slug && slug !== textOf(currentFields(before)['slug']);
  return [
    ...(waitsToMove && slug !== lastSegment(ref) ? [waitingMoveNote(childUrl(parentUrl(ref), slug))] : []),
    ...files.renamed.map(([written, name]) => `${written} is stored as ${name}. Write that name instead.`),
    ...missingFileNotes(files),
    ...(await deadEndNotes(site, added, fields, destination)),
    ...(await sideEffectsOf(site, { kind: 'document', ref, before: before ?? after, after })),
  ].map((note) => `${ref}: ${note}`);
}

/** What the calls of a batch have kept back, for the site as the last one leaves it. */
export async function closingNotes(staged: StagedSite, outcome: Outcome): Promise<string[] | undefined> {
  const notes: string[] = [];
  for (const { after, versions, isEdited } of outcome.pages)
    if (after && versions && isEdited) notes.push(...(await notesOn(staged, after.url, versions)));
  for (const { ref, ...versions } of outcome.siteWide) notes.push(...(await notesOn(staged, ref, versions)));
  return firstFew(notes);
}
