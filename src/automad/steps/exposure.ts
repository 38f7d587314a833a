import type { Consequence } from '../../changes/rehearsal.js';
import { firstFew } from '../../common/paging.js';
import { type Freshness, RECENT } from '../backend/documents.js';
import type { PageUrl } from '../model/document.js';
import { parentUrl } from '../model/page-urls.js';
import type { AutomadSite } from './site.js';

const PAGES_NAMED = 20;

/** The pages below one that visitors reach whenever they reach it, in tree order. */
export async function openBelow({ backend }: AutomadSite, url: PageUrl): Promise<PageUrl[]> {
  const reached = new Set([url]);
  if ((await backend.children(url, RECENT)).length === 0) return [];
  for (const page of await backend.listPages(RECENT)) {
    if (page.url === '/' || !page.open || !reached.has(parentUrl(page.url))) continue;
    // Of a page with a draft that visitors cannot reach, only its own data tells whether it was ever published.
    if (page.live || page.state === 'published' || (await backend.read(page.url))?.published)
      reached.add(page.url);
  }
  return [...reached].slice(1);
}

export async function isReachable(
  { backend }: AutomadSite,
  url: PageUrl,
  freshness?: Freshness,
): Promise<boolean> {
  return url === '/' || (await backend.summary(parentUrl(url), freshness))?.live === true;
}

export function namedPages(urls: string[]): string {
  return firstFew(urls, PAGES_NAMED)?.join(', ') ?? '';
}

export function becomesPublic(urls: string[]): Consequence {
  return { asks: `Visitors get ${namedPages(urls)}, which they cannot see now.` };
}

export function becomesHidden(urls: string[], parent: PageUrl): Consequence {
  return { asks: `Visitors lose ${namedPages(urls)}, because they cannot reach ${parent}.` };
}
