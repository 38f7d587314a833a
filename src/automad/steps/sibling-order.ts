import type { PageUrl } from '../model/document.js';
import { lastSegment, parentUrl } from '../model/page-urls.js';
import type { Freshness, Place, SiteStore } from '../backend/backend.js';
import { slugOf } from '../model/slug.js';

/** A place, and the folder name of the sibling that follows it there; null when it is the last. */
export interface Position extends Place {
  next: string | null;
}

export async function childNames(
  store: SiteStore,
  parent: PageUrl,
  freshness?: Freshness,
): Promise<string[]> {
  return (await store.children(parent, freshness)).map((child) => lastSegment(child.path));
}

/** Where a page is now, as a place to return to: a folder that moves comes back with a plain name. */
export async function positionOf(store: SiteStore, url: PageUrl): Promise<Position> {
  const siblings = await store.children(parentUrl(url), { recent: true });
  const index = siblings.findIndex((sibling) => sibling.url === url);
  const [name = lastSegment(url), next = null] = siblings
    .slice(index, index + 2)
    .map(({ path }) => lastSegment(path));
  return { parent: parentUrl(url), name: slugOf(name), next };
}

/** The order that puts a page in its position, or undefined when it is there. A sibling that has gone means last. */
export async function orderFor(
  store: SiteStore,
  { parent, name, next }: Position,
): Promise<string[] | undefined> {
  const names = await childNames(store, parent);
  const others = names.filter((other) => other !== name);
  const index = next === null || !others.includes(next) ? others.length : others.indexOf(next);
  return names[index] === name ? undefined : others.toSpliced(index, 0, name);
}

export async function putInPosition(store: SiteStore, position: Position): Promise<void> {
  const order = await orderFor(store, position);
  if (order) await store.orderChildren(position.parent, order);
}
