import { currentFields, isOn, type PageUrl, readable, stateOf, type Versions } from '../../model/document.js';
import { summarise } from '../../model/page-summary.js';
import { childUrl, isBelow, parentUrl } from '../../model/page-urls.js';
import type { PageSummary, Place } from '../backend.js';

// After a write of our own, these keep the recent listing true without another request.

export function withPageAdded(pages: PageSummary[], { parent, name }: Place): PageSummary[] {
  const path = `${pages.find((page) => page.url === parent)?.path}${name}/`;
  const last = pages.findLastIndex((page) => page.url === parent || isBelow(page.url, parent));
  return pages.toSpliced(
    last + 1,
    0,
    summarise({}, { url: childUrl(parent, name), path, state: 'unpublished', live: false }),
  );
}

export function withPageWritten(pages: PageSummary[], url: PageUrl, versions: Versions): PageSummary[] {
  const published = readable(versions.published);
  const live = new Set<PageUrl>();
  return pages.map((page) => {
    let next = page;
    const reachable = page.url === '/' || live.has(parentUrl(page.url));
    if (page.url === url) {
      const isPublic =
        versions.published === 'unreadable'
          ? page.live
          : published !== undefined && !isOn(published['private']);
      next = summarise(currentFields(versions), {
        url,
        path: page.path,
        state: stateOf(versions),
        live: reachable && isPublic,
      });
    } else if (isBelow(page.url, url)) {
      next = { ...page, live: reachable && (page.live || (page.state === 'published' && !page.private)) };
    }
    if (next.live) live.add(next.url);
    return next;
  });
}
