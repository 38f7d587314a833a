import { ToolError } from '../../common/errors.js';
import { didYouMean } from '../../common/near-matches.js';
import type { Freshness } from '../backend/documents.js';
import {
  type Document,
  type DocumentRef,
  hidesPublished,
  type PageUrl,
  revisionOf,
} from '../model/document.js';
import type { AutomadSite } from './site.js';

const LONGEST_URL = 2000;

/** A page, the shared data or the components, as just read. */
export interface OpenDocument<Ref extends DocumentRef = DocumentRef> extends Document {
  ref: Ref;
  /** The caller whose work alone the waiting draft holds. */
  draftBy?: string;
  /** True when a draft is waiting that holds someone else's work. */
  foreignDraft: boolean;
}

/** A page URL as people write it: perhaps with a host, a trailing slash or no leading one. */
export function pageUrl(given: string): PageUrl {
  const path = (/^https?:\/\//i.test(given) && URL.canParse(given) ? new URL(given).pathname : given).trim();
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
  const urls = (await site.backend.listPages({ recent: true }))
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
  const published = own && hidesPublished(document) ? own.published : document.published;
  return {
    ref,
    draft,
    published,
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

export async function openPage(
  site: AutomadSite,
  url: string,
  expectedRevision?: string,
): Promise<OpenDocument<PageUrl>> {
  const page = await openDocument(site, pageUrl(url));
  if (expectedRevision !== undefined && expectedRevision !== revisionOf(page)) {
    throw new ToolError(
      'CONFLICT',
      `${page.ref} has changed since revision ${expectedRevision}. Get it again and redo the edit.`,
    );
  }
  return page;
}
