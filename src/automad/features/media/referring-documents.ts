import { posix } from 'node:path';
import type { Call } from '../../../common/call.js';
import { type OpenDocument, openDocument, opened } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { contentOf, type DocumentRef, isPage, type PageUrl, versionsOf } from '../../model/document.js';
import { rewriteVersions } from '../../backend/links.js';
import type { MediaFile } from '../../backend/media.js';
import { slugOf } from '../../model/slug.js';
import { type Relink, relinkFields } from './file-references.js';
import type { RelinkStep } from '../../steps/relink-step.js';

/** Automad cuts a resized image's name here. */
const RESIZED_STEM = 64;

/** The given pages or all of them, and the shared data and the components. */
export async function openDocuments(
  site: AutomadSite,
  call: Call,
  urls?: PageUrl[],
): Promise<OpenDocument[]> {
  const pages = await site.store.readPages(urls, call);
  return [
    ...pages.map((page) => opened(site, page.url, page)),
    await openDocument(site, 'shared'),
    await openDocument(site, 'components'),
  ];
}

async function relinksFor(
  site: AutomadSite,
  from: string,
  to: string,
): Promise<(ref: DocumentRef) => Relink> {
  const { source } = site.settings;
  const siteUrl = source.type === 'live' ? source.url : undefined;
  const pages = await site.store.listPages({ recent: true });
  const folders = new Map<DocumentRef, string>(pages.map(({ url, path }) => [url, `/pages${path}`]));
  return (ref) => ({ from, to, folder: folders.get(ref), siteUrl });
}

/** How a file's name can show in stored or rendered content. */
function formsOf(path: string): string[] {
  const { name } = posix.parse(path);
  return [...new Set([name, encodeURI(name), slugOf(name, { longest: RESIZED_STEM })])];
}

/** The documents that may refer to a file. A draft says nothing about the published version behind it. */
async function suspects(site: AutomadSite, path: string, call: Call): Promise<OpenDocument[]> {
  const urls = await site.store.referringPages(formsOf(path));
  const drafts = (await site.store.listPages({ recent: true })).filter((page) => page.state === 'draft');
  return openDocuments(site, call, urls && [...new Set([...urls, ...drafts.map((page) => page.url)])]);
}

/** Whether the published version behind a draft may refer to a file, judging by what visitors get. */
async function mayReferUnseen(
  site: AutomadSite,
  { ref, fields, published }: OpenDocument,
  path: string,
): Promise<boolean> {
  if (published !== 'unreadable') return false;
  // The home page may cover a shared value with its own, so it is no witness for the shared data.
  if (!isPage(ref)) return true;
  const names = new Set([...Object.keys(contentOf(fields)), ...site.store.possibleFields(ref)]);
  const rendered = await site.store.renderedVersions(ref, [...names]);
  if (!rendered) return true;
  const text = JSON.stringify(rendered.published);
  return formsOf(path).some((form) => text.includes(form));
}

/** The steps that point every reference to a file at its new path. */
export async function relinkSteps(
  site: AutomadSite,
  from: string,
  to: string,
  call: Call,
): Promise<RelinkStep[]> {
  const documents = await suspects(site, from, call);
  const relinkOf = await relinksFor(site, from, to);
  const steps: RelinkStep[] = [];
  for (const document of documents) {
    const { ref, foreignDraft } = document;
    const relink = relinkOf(ref);
    const before = versionsOf(document);
    const after = rewriteVersions(before, (fields) => relinkFields(fields, relink));
    if (after || (await mayReferUnseen(site, document, from)))
      steps.push({
        kind: 'media-relink',
        ref,
        relink,
        before,
        after: after ?? before,
        ownDraft: !foreignDraft,
      });
  }
  return steps;
}

/** The documents that refer to a file, for a preview. */
export async function usersOf(site: AutomadSite, file: MediaFile, call: Call): Promise<DocumentRef[]> {
  const documents = await suspects(site, file.path, call);
  const relinkOf = await relinksFor(site, file.path, `${file.path}-`);
  return documents
    .filter((document) => rewriteVersions(document, (fields) => relinkFields(fields, relinkOf(document.ref))))
    .map(({ ref }) => ref);
}
