import { type DocumentRef, isPage, type PageUrl, readable, type Versions } from './document.js';
import { isBelow, lastSegment, urlAt } from './page-urls.js';
import { automadSlugOf } from './slug.js';

/** Where a page is: its URL, and its folder below pages/ with both slashes. */
export interface PageLocation {
  url: PageUrl;
  path: string;
}

/** A page goes elsewhere, with its children and its files. */
export interface PageMove {
  from: PageLocation;
  to: PageLocation;
}

/** Paths from the site's root that change, each with everything below it. */
export type Relocation = [from: string, to: string][];

/** As in Automad, a folder that moves gets a plain name. */
export function moveTo(
  page: PageLocation,
  parent: PageLocation,
  version: string | undefined,
  newName?: string,
): PageMove {
  const name = newName ?? automadSlugOf(lastSegment(page.path));
  return {
    from: { url: page.url, path: page.path },
    to: { url: urlAt(parent.url, name, version), path: `${parent.path}${name}/` },
  };
}

export function reversed({ from, to }: PageMove): PageMove {
  return { from: to, to: from };
}

/** Where a page's files are served, from the site's root and with both slashes. */
export function filesFolder({ path }: Pick<PageLocation, 'path'>): string {
  return `/pages${path}`;
}

export function relocationOf({ from, to }: PageMove): Relocation {
  return [
    [filesFolder(from).slice(0, -1), filesFolder(to).slice(0, -1)],
    [from.url, to.url],
  ];
}

export function isWithin(path: string, top: string): boolean {
  return path === top || isBelow(path, top);
}

export function relocated(path: string, relocation: Relocation): string {
  const plain = path.normalize();
  const [from, to] = relocation.find(([old]) => isWithin(plain, old.normalize())) ?? [];
  return from === undefined ? path : to + plain.slice(from.normalize().length);
}

export function refAfter<Ref extends DocumentRef>(ref: Ref, { from, to }: PageMove): Ref {
  return isPage(ref) && isWithin(ref, from.url) ? ((to.url + ref.slice(from.url.length)) as Ref) : ref;
}

export function locationAfter<Page extends PageLocation>(page: Page, move: PageMove): Page {
  if (!page.path.startsWith(move.from.path)) return page;
  return {
    ...page,
    url: refAfter(page.url, move),
    path: move.to.path + page.path.slice(move.from.path.length),
  };
}

/** A moved page's own versions: the slug of the published one is always its folder's name. */
export function versionsAfter({ draft, published }: Versions, { to }: Pick<PageMove, 'to'>): Versions {
  const known = readable(published);
  return { draft, published: known ? { ...known, slug: lastSegment(to.path) } : published };
}

export function oldPaths(relocation: Relocation): string[] {
  return relocation.map(([from]) => from);
}

export function newPaths(relocation: Relocation): string[] {
  return relocation.map(([, to]) => to);
}
