import type { BlobId } from '../../../changes/blobs.js';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { sha256 } from '../../../common/hash.js';
import { RECENT } from '../../backend/documents.js';
import type { SiteWideRef } from '../../backend/overlay/overlay.js';
import { currentFields, type PageUrl, textOf, type Versions, versionsOf } from '../../model/document.js';
import type { PageLocation } from '../../model/moves.js';
import { parentUrl } from '../../model/page-urls.js';
import { addressOf } from '../../model/settings.js';
import { opened } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';

export const SITE_WIDE = ['shared', 'components'] as const;

export interface FileCopy {
  hash: BlobId;
  caption: string;
}

/** What a page is known by on one site. */
export interface Mark {
  url: PageUrl;
  title: string;
  /** Automad's time stamp. Each site may have its own. */
  created?: string;
}

export interface PageCopy extends PageLocation {
  parent?: PageCopy;
  versions: Versions;
  /** The time stamp of a published version that is hidden. */
  publishedAt?: string;
  /** Whether it is private or unpublished. A baseline does not keep this. */
  isClosed?: boolean;
}

/** The documents of a site at one moment. */
export interface SiteCopy<Page extends PageCopy = PageCopy> {
  /** In tree order. */
  pages: Page[];
  siteWide: Partial<Record<SiteWideRef, Versions>>;
}

/** Names a site in what is stored. */
export function keyOf(address: string): string {
  return sha256(address).slice(0, 16);
}

export function siteKey({ settings }: AutomadSite): string {
  return keyOf(addressOf(settings));
}

export function markOf({ url, versions }: PageCopy): Mark {
  const fields = currentFields(versions);
  return { url, title: textOf(fields['title']), created: textOf(fields[':created']) || undefined };
}

/** Gives pages in tree order their parents. */
export function withParents<Page extends PageCopy>(pages: Page[]): Page[] {
  const latest = new Map<PageUrl, Page>();
  for (const page of pages) {
    if (page.url !== '/') page.parent = latest.get(parentUrl(page.url));
    latest.set(page.url, page);
  }
  return pages;
}

/** Reads each document once. */
export async function readCopy(site: AutomadSite, call: Call): Promise<SiteCopy> {
  const { backend } = site;
  const documents = await backend.readPages(undefined, call);
  const rows = await backend.listPages(RECENT);
  // A page that is missed would count as deleted.
  if (rows.length !== documents.length || rows.some(({ url }, index) => url !== documents[index]!.url))
    throw new ToolError('CONFLICT', 'Pages were moved or deleted while the site was being read. Try again.');
  if (rows.length === 0)
    throw new ToolError('NOT_FOUND', 'The site has no home page. Repair pages/data, or save the page once.');
  const pages = documents.map((document, index): PageCopy => {
    const { url, path, open } = rows[index]!;
    return {
      url,
      path,
      versions: versionsOf(opened(site, url, document)),
      publishedAt: document.publishedAt,
      isClosed: !open,
    };
  });
  const siteWide: SiteCopy['siteWide'] = {};
  for (const ref of SITE_WIDE) siteWide[ref] = versionsOf(opened(site, ref, (await backend.read(ref))!));
  return { pages: withParents(pages), siteWide };
}
