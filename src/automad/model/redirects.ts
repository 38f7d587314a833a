import { asStored, type Document, isOn, type PageUrl } from './document.js';
import { holdsBlocks } from './field-kinds.js';
import type { PageSummary } from './page-summary.js';
import { ancestorsOf } from './page-urls.js';

/** A page that is in no menu and sends its visitors on. One that is in a menu is a link there. */
export function onlyForwards({ url, hidden, redirect, state }: PageSummary): boolean {
  return hidden && redirect !== undefined && state === 'published' && url !== '/';
}

/** The same, told from a page's data. Its title only names it in the dashboard. */
export function isBareRedirect({ draft, fields }: Document): boolean {
  return (
    !draft &&
    isOn(fields['hidden']) &&
    Boolean(fields['url']) &&
    !Object.keys(asStored(fields)).some(holdsBlocks)
  );
}

/** The redirects: pages that only forward, as do all below them. They are addresses, and no content. */
export function redirectsAmong(pages: PageSummary[]): PageSummary[] {
  if (!pages.some(onlyForwards)) return [];
  const holders = new Set(pages.flatMap((page) => (onlyForwards(page) ? [] : ancestorsOf(page.url))));
  return pages.filter((page) => onlyForwards(page) && !holders.has(page.url));
}

export function withoutRedirects(pages: PageSummary[]): PageSummary[] {
  const redirects = new Set(redirectsAmong(pages));
  return pages.filter((page) => !redirects.has(page));
}

/** The page that a target names, without query and anchor. Undefined for a target elsewhere. */
export function pageOfTarget(target: string): PageUrl | undefined {
  return /^\/(?!\/)/.test(target)
    ? ((target.replace(/[?#].*/s, '').replace(/\/$/, '') || '/') as PageUrl)
    : undefined;
}

/** Where a visitor ends up, when `next` tells where each page sends them. Undefined for a loop. */
export function endOfChain(target: string, next: (url: PageUrl) => string | undefined): string | undefined {
  const seen = new Set<PageUrl>();
  for (let at = target; ;) {
    const url = pageOfTarget(at);
    const onward = url && next(url);
    if (!url || !onward) return at;
    if (seen.has(url)) return undefined;
    seen.add(url);
    at = onward;
  }
}
