import { ToolError } from '../../../common/errors.js';
import { pageOf } from '../../../common/paging.js';
import { type Freshness, RECENT, type SiteFacts } from '../../backend/documents.js';
import type { PageUrl } from '../../model/document.js';
import { extensionOf } from '../../model/media-files.js';
import { isWithin } from '../../model/moves.js';
import type { PageSummary } from '../../model/page-summary.js';
import { childUrl } from '../../model/page-urls.js';
import { endOfChain, onlyForwards, pageOfTarget, redirectsAmong } from '../../model/redirects.js';
import type { AutomadSite } from '../../steps/site.js';
import type { Redirect } from './plan-redirects.js';

/** The redirect at a URL and those below it. None where a page is, or nothing. */
export async function redirectsAt({ backend }: AutomadSite, url: PageUrl): Promise<PageSummary[]> {
  const page = await backend.summary(url, RECENT);
  if (!page || !onlyForwards(page)) return [];
  const subtree = (await backend.listPages()).filter((other) => isWithin(other.url, url));
  return subtree.every(onlyForwards) ? subtree : [];
}

/** The names that a page which wants `name` cannot have. A redirect gives its own up, by `withRedirects`. */
export async function namesInTheWay(
  site: AutomadSite,
  { parent, name }: { parent: PageUrl; name: string },
  freshness?: Freshness,
): Promise<string[]> {
  const taken = await site.backend.takenNames(parent, freshness);
  const givesWay = taken.includes(name) && (await redirectsAt(site, childUrl(parent, name))).length > 0;
  return givesWay ? taken.filter((other) => other !== name) : taken;
}

export async function refuseRedirectAsParent(site: AutomadSite, parent: PageUrl): Promise<void> {
  const [page] = await redirectsAt(site, parent);
  if (page)
    throw new ToolError(
      'VALIDATION',
      `${parent} is only a redirect to ${page.redirect}. Pass a page as target_url.`,
    );
}

/** The page that an address leads to, which is another where the page has moved and left a redirect. */
export async function presentUrl(site: AutomadSite, url: PageUrl): Promise<PageUrl> {
  const [page] = await redirectsAt(site, url);
  return (page && pageOfTarget(page.redirect!)) ?? url;
}

export interface RedirectRow extends Redirect {
  problem?: string;
}

/** All redirects, each with what edits by hand have broken about it. */
export function redirectRows(all: PageSummary[], { dashboard, feed }: SiteFacts): RedirectRow[] {
  // Automad answers these itself. A live site gives its dashboard as a full URL.
  const routes = [(dashboard || '/dashboard').replace(/^.*\//, '/'), feed];
  const isRoute = (url: PageUrl): boolean => routes.some((route) => route && isWithin(url, route));
  const pages = new Map(all.map((page) => [page.url, page]));
  return redirectsAmong(all).map(({ url: from, redirect }) => {
    const to = redirect!;
    const end = endOfChain(to, (url) => pages.get(url)?.redirect);
    const url = end && pageOfTarget(end);
    if (!end) return { from, to, problem: 'It leads into a loop.' };
    if (url && (pages.has(url) ? !pages.get(url)!.live : !extensionOf(url) && !isRoute(url)))
      return { from, to, problem: `Visitors cannot reach ${url}.` };
    return { from, to, problem: end === to ? undefined : `It takes a detour. Set its url to ${end}.` };
  });
}

export interface RedirectList {
  total: number;
  redirects: RedirectRow[];
  next?: number;
}

export async function listRedirects(
  { offset, limit }: { offset?: number; limit?: number },
  site: AutomadSite,
): Promise<RedirectList> {
  const rows = redirectRows(await site.backend.listPages(), await site.backend.facts(RECENT));
  const { total, items, next } = pageOf(rows, offset, limit);
  return { total, redirects: items, next };
}
