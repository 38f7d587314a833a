import { posix } from 'node:path';
import type { Call } from '../../common/call.js';
import { escapeRegExp } from '../../common/find-replace.js';
import { RECENT } from '../backend/documents.js';
import { type Origin, pathOf, reaches, type SiteAddresses } from '../content/references/addresses.js';
import { type Reference, referencesIn } from '../content/references/references.js';
import { type DocumentRef, hidesPublished, isPage, knownVersions, textOf } from '../model/document.js';
import { SOURCE_FIELD } from '../model/field-kinds.js';
import { filesFolder, isWithin, type PageLocation } from '../model/moves.js';
import type { PageSummary } from '../model/page-summary.js';
import { lastSegment, parentUrl } from '../model/page-urls.js';
import { slugOf } from '../model/slug.js';
import { type OpenDocument, openDocument, opened } from './open-document.js';
import type { AutomadSite } from './site.js';

/** Automad cuts a resized image's name here. */
const RESIZED_STEM = 64;

export interface PlacedDocument extends OpenDocument {
  origin: Origin;
}

/**
 * The documents that may hold one of these texts in a reference, or all without any, and those that `also` picks.
 * Pages come first. A draft says nothing about the published version behind it, so each is among them.
 */
export async function suspects(
  site: AutomadSite,
  call: Call,
  texts?: string[],
  also: (page: PageSummary) => boolean = () => false,
): Promise<PlacedDocument[]> {
  const { backend } = site;
  const [found, listing, ...siteWide] = await Promise.all([
    texts && backend.referringPages([...new Set(texts)]),
    backend.listPages(),
    openDocument(site, 'shared', RECENT),
    openDocument(site, 'components'),
  ]);
  const named = new Set(found);
  const rows = found
    ? listing.filter((page) => named.has(page.url) || page.state === 'draft' || also(page))
    : listing;
  const pages = await backend.readPages(found && rows.map(({ url }) => url), call);
  const origins = new Map(rows.map((page) => [page.url, page]));
  return [
    ...pages.map((page) => ({ ...opened(site, page.url, page), origin: origins.get(page.url) })),
    ...siteWide.map((document) => ({ ...document, origin: undefined })),
  ];
}

export function spellingsOfPage(path: string): string[] {
  return [`/${lastSegment(path)}`, encodeURI(`/${lastSegment(path)}`)];
}

/** How a file's name can show in stored or rendered content. */
export function spellingsOfFile(path: string): string[] {
  const { name } = posix.parse(path);
  return [name, encodeURI(name), slugOf(name, { longest: RESIZED_STEM })];
}

/** What visitors get of a published version that is hidden behind a draft. Undefined where that cannot be had. */
async function renderedBehindDraft(
  { backend }: AutomadSite,
  { ref, fields }: OpenDocument,
): Promise<string | undefined> {
  const rendered = await backend.renderedVersions(ref, fields);
  return rendered && Object.values(rendered.published).map(textOf).join('\n');
}

/** Whether the published version behind a draft may show a file or link to it. `inDraft` is a witness of last resort. */
export async function mayUseUnseen(
  site: AutomadSite,
  document: OpenDocument,
  path: string,
  inDraft: boolean,
): Promise<boolean> {
  if (!hidesPublished(document)) return false;
  const html = await renderedBehindDraft(site, document);
  // Visitors get nothing of a page that cannot be rendered for them, but they may well get the components.
  if (html === undefined) return inDraft || !isPage(document.ref);
  // The home page, on which the shared data is seen, may cover some of it.
  if (inDraft && !isPage(document.ref)) return true;
  const [stem, encoded, resized] = spellingsOfFile(path).map(escapeRegExp);
  const extension = escapeRegExp(posix.extname(path));
  return new RegExp(`(?<![\\w.-])(?:${stem}|${encoded})${extension}|/cache/[^"'\\s]*\\b${resized}\\.`).test(
    html,
  );
}

export function usesFile(document: PlacedDocument, path: string, addresses: SiteAddresses): boolean {
  return knownVersions(document).some((fields) =>
    referencesIn(fields).some((reference) => reaches(reference, path, document.origin, addresses)),
  );
}

/** The documents outside a page's tree that link into it, or use its files. */
export async function usersOfPage(
  site: AutomadSite,
  page: PageLocation,
  call: Call,
  isAnswered: (path: string, reference: Reference) => boolean = () => false,
): Promise<DocumentRef[]> {
  const tops = [page.url, filesFolder(page).slice(0, -1)];
  const [documents, addresses] = await Promise.all([
    suspects(site, call, tops.flatMap(spellingsOfPage), ({ url }) => url === parentUrl(page.url)),
    site.backend.addresses(),
  ]);
  const leadsIn = (path: string): boolean => tops.some((top) => isWithin(path, top));
  // A translation names its source, but no visitor follows that.
  const usesIt = (document: PlacedDocument): boolean =>
    knownVersions(document).some((fields) =>
      referencesIn(fields).some((reference) => {
        const path = reference.holder !== SOURCE_FIELD && pathOf(reference, document.origin, addresses);
        return path && leadsIn(path) && !isAnswered(path, reference);
      }),
    );
  return documents
    .filter((document) => !isWithin(document.ref, page.url) && usesIt(document))
    .map(({ ref }) => ref);
}

/** The documents that use a file, in either version. */
export async function usersOfFile(site: AutomadSite, path: string, call: Call): Promise<DocumentRef[]> {
  const [documents, addresses] = await Promise.all([
    suspects(site, call, spellingsOfFile(path)),
    site.backend.addresses(),
  ]);
  const users: DocumentRef[] = [];
  for (const document of documents) {
    if (
      usesFile(document, path, addresses) ||
      (isPage(document.ref) && (await mayUseUnseen(site, document, path, false)))
    )
      users.push(document.ref);
  }
  return users;
}

/** The documents that have a reference of which `matches` is true, in either version. It reads them all. */
export async function documentsWith(
  site: AutomadSite,
  call: Call,
  matches: (reference: Reference) => boolean,
): Promise<DocumentRef[]> {
  return (await suspects(site, call))
    .filter((document) => knownVersions(document).some((fields) => referencesIn(fields).some(matches)))
    .map(({ ref }) => ref);
}
