import { setTimeout as sleep } from 'node:timers/promises';
import { ToolError } from '../../common/errors.js';
import { didYouMean } from '../../common/near-matches.js';
import { type Freshness, RECENT } from '../backend/documents.js';
import {
  type Document,
  type DocumentRef,
  isPage,
  type PageUrl,
  revisionOf,
  textOf,
} from '../model/document.js';
import type { AutomadSite } from './site.js';

const LONGEST_URL = 2000;
const JUST_NOW_MS = 2000;
const ROUND_TRIPS_TO_PUBLISH = 4;

/** A page, the shared data or the components, as just read. */
export interface OpenDocument<Ref extends DocumentRef = DocumentRef> extends Document {
  ref: Ref;
  /** The caller whose work alone the waiting draft holds. */
  draftBy?: string;
  /** True when a draft is waiting that holds someone else's work. */
  foreignDraft: boolean;
}

/** A page URL as people write it: perhaps with a trailing slash or no leading one. */
export function pageUrl(given: string): PageUrl {
  const path = given.trim();
  const segments = path
    .replace(/[?#].*/s, '')
    .split('/')
    .filter(Boolean);
  if (
    path.length > LONGEST_URL ||
    segments.some((segment) => segment.startsWith('.') || /[\\\0]/.test(segment))
  ) {
    throw new ToolError(
      'VALIDATION',
      `"${given.slice(0, 100)}" is not a page URL. Use a URL from list, such as /about.`,
    );
  }
  return `/${segments.join('/')}`;
}

export async function noSuchPage(site: AutomadSite, url: string): Promise<ToolError> {
  const urls = (await site.backend.listPages(RECENT))
    .map((page) => page.url)
    .filter((other) => other !== url);
  return new ToolError(
    'NOT_FOUND',
    `No page at ${url}.${didYouMean(url, urls) || ' List the pages to find its URL.'}`,
  );
}

/** Adds what we know about a document's draft to what the store has read. */
export function opened<Ref extends DocumentRef>(
  site: AutomadSite,
  ref: Ref,
  document: Document,
): OpenDocument<Ref> {
  const { draft, fields } = document;
  const own = draft && site.ownDrafts.find(ref, draft);
  const { publishedAt } = document;
  // What was noted holds only as long as nobody has published since.
  const isKnown = own && publishedAt !== undefined && own.publishedAt === publishedAt;
  const published = isKnown ? own.published : document.published;
  return {
    ref,
    draft,
    published,
    publishedAt: isKnown ? undefined : publishedAt,
    fields,
    draftBy: own?.by,
    foreignDraft: draft !== undefined && own?.by !== site.caller,
  };
}

/** Automad serves the shared data from a cache, which can be behind; a merge would write the old values back. */
export async function readDocument(
  { backend, writing }: AutomadSite,
  ref: DocumentRef,
  { recent }: Freshness = {},
): Promise<Document | undefined> {
  if (ref === 'shared' && writing && !recent) await backend.refresh();
  return backend.read(ref);
}

export async function openDocument<Ref extends DocumentRef>(
  site: AutomadSite,
  ref: Ref,
  freshness?: Freshness,
): Promise<OpenDocument<Ref>> {
  const document = await readDocument(site, ref, freshness);
  if (!document) throw await noSuchPage(site, ref);
  return opened(site, ref, document);
}

/** Opens a document that is about to be edited. */
export async function claimDocument<Ref extends DocumentRef>(
  site: AutomadSite,
  ref: Ref,
): Promise<OpenDocument<Ref>> {
  if (!site.writing) return openDocument(site, ref);
  if (ref === 'shared') await site.backend.refresh();
  const claim = async (): Promise<OpenDocument<Ref>> => {
    const document = await site.backend.claim(ref);
    if (!document) throw await noSuchPage(site, ref);
    return opened(site, ref, document);
  };
  const started = Date.now();
  const document = await claim();
  // Only a page's draft has a time stamp.
  const savedAt = Date.parse(textOf(document.draft?.[':lastModified']));
  const mayBePassing =
    document.foreignDraft &&
    site.backend.behindDrafts &&
    (!isPage(ref) || Math.abs(started - savedAt) < JUST_NOW_MS);
  if (!mayBePassing) return document;
  // A live site publishes by way of a draft, and joining that of another writer would keep both edits from visitors.
  await sleep(Math.min(JUST_NOW_MS, ROUND_TRIPS_TO_PUBLISH * (Date.now() - started)));
  return claim();
}

function atRevision(page: OpenDocument<PageUrl>, expected: string | undefined): OpenDocument<PageUrl> {
  if (expected === undefined || expected === revisionOf(page)) return page;
  throw new ToolError(
    'CONFLICT',
    `${page.ref} has changed since revision ${expected}. Get it again and redo the edit.`,
  );
}

export async function openPage(
  site: AutomadSite,
  url: string,
  expectedRevision?: string,
): Promise<OpenDocument<PageUrl>> {
  return atRevision(await openDocument(site, pageUrl(url)), expectedRevision);
}

export async function claimPage(
  site: AutomadSite,
  url: string,
  expectedRevision?: string,
): Promise<OpenDocument<PageUrl>> {
  return atRevision(await claimDocument(site, pageUrl(url)), expectedRevision);
}
