import type { Backend } from '../backend/backend.js';
import type { Freshness, Place } from '../backend/documents.js';
import type { PageUrl } from '../model/document.js';
import { lastSegment, parentUrl } from '../model/page-urls.js';
import { storableName } from './move-consequences.js';

/** A place, and the folder name of the sibling that follows it there; null when it is the last. */
export interface Position extends Place {
  next: string | null;
}

export async function childNames(
  backend: Backend,
  parent: PageUrl,
  freshness?: Freshness,
): Promise<string[]> {
  return (await backend.children(parent, freshness)).map((child) => lastSegment(child.path));
}

/** Where a page is now, as a place to return to. */
export async function positionOf(backend: Backend, url: PageUrl): Promise<Position> {
  const siblings = await backend.children(parentUrl(url), { recent: true });
  const index = siblings.findIndex((sibling) => sibling.url === url);
  const [name = lastSegment(url), next = null] = siblings
    .slice(index, index + 2)
    .map(({ path }) => lastSegment(path));
  return { parent: parentUrl(url), name: storableName(backend, name), next };
}

/** The order that puts a page in its position, or undefined when it is there. A sibling that has gone means last. */
export async function orderFor(
  backend: Backend,
  { parent, name, next }: Position,
): Promise<string[] | undefined> {
  const names = await childNames(backend, parent);
  const others = names.filter((other) => other !== name);
  const index = next === null || !others.includes(next) ? others.length : others.indexOf(next);
  return names[index] === name ? undefined : others.toSpliced(index, 0, name);
}

export async function putInPosition(backend: Backend, position: Position): Promise<void> {
  const order = await orderFor(backend, position);
  if (order) await backend.orderChildren(position.parent, order);
}
