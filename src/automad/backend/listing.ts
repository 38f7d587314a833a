import {
  currentFields,
  type Fields,
  isOpen,
  type PageUrl,
  stateOf,
  type Versions,
} from '../model/document.js';
import { isWithin, locationAfter, type PageMove } from '../model/moves.js';
import { type PageSummary, summarise } from '../model/page-summary.js';
import { childUrl, isBelow, lastSegment, parentUrl } from '../model/page-urls.js';
import type { PageDocument, Place } from './documents.js';

// What a change does to the list of all pages, so that nobody has to ask the site again.

function withReach(pages: PageSummary[]): PageSummary[] {
  const reached = new Set<PageUrl>();
  return pages.map((page) => {
    const live = page.open && (page.url === '/' || reached.has(parentUrl(page.url)));
    if (live) reached.add(page.url);
    return live === page.live ? page : { ...page, live };
  });
}

function asLastChildren(pages: PageSummary[], parent: PageUrl, added: PageSummary[]): PageSummary[] {
  const end = pages.findLastIndex((page) => isWithin(page.url, parent)) + 1;
  return [...pages.slice(0, end), ...added, ...pages.slice(end)];
}

export function withPageAdded(pages: PageSummary[], { parent, name }: Place): PageSummary[] {
  const location = {
    url: childUrl(parent, name),
    path: `${pages.find((page) => page.url === parent)?.path}${name}/`,
  };
  return asLastChildren(pages, parent, [
    summarise({}, { ...location, state: 'unpublished', open: false, live: false }),
  ]);
}

export function withSubtreeAdded(pages: PageSummary[], parent: PageUrl, added: PageSummary[]): PageSummary[] {
  return withReach(asLastChildren(pages, parent, added));
}

export function withPagesWritten(
  pages: PageSummary[],
  written: ReadonlyMap<string, Versions>,
): PageSummary[] {
  const rows = pages.map((page) => {
    const versions = written.get(page.url);
    if (!versions) return page;
    return summarise(currentFields(versions), {
      ...page,
      state: stateOf(versions),
      open: isOpen(versions) ?? page.open,
    });
  });
  return withReach(rows);
}

export function withPageMoved(pages: PageSummary[], move: PageMove): PageSummary[] {
  const parent = parentUrl(move.to.url);
  const moved = pages.map((page) => locationAfter(page, move));
  if (parent === parentUrl(move.from.url)) return moved;
  const staying = moved.filter((page, index) => page === pages[index]);
  return withReach(
    asLastChildren(
      staying,
      parent,
      moved.filter((page, index) => page !== pages[index]),
    ),
  );
}

/** Undefined unless `names` are the folders of all the children, and of no others. */
export function withChildrenOrdered(
  pages: PageSummary[],
  parent: PageUrl,
  names: string[],
): PageSummary[] | undefined {
  const subtrees = new Map<string, PageSummary[]>();
  const others: PageSummary[] = [];
  let subtree: PageSummary[] = [];
  for (const page of pages) {
    if (!isBelow(page.url, parent)) others.push(page);
    else if (parentUrl(page.url) !== parent) subtree.push(page);
    else subtrees.set(lastSegment(page.path), (subtree = [page]));
  }
  if (subtrees.size !== names.length || !names.every((name) => subtrees.has(name))) return undefined;
  return asLastChildren(
    others,
    parent,
    names.flatMap((name) => subtrees.get(name)!),
  );
}

export function fieldsByUrl(pages: PageDocument[]): Map<PageUrl, Fields> {
  return new Map(pages.map(({ url, fields }) => [url, fields]));
}

export function childrenIn(pages: PageSummary[], url: PageUrl): PageSummary[] {
  return pages.filter((page) => page.url !== '/' && parentUrl(page.url) === url);
}
