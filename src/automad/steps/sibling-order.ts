import type { Backend } from '../backend/backend.js';
import { type Freshness, type Place, RECENT } from '../backend/documents.js';
import type { PageUrl } from '../model/document.js';
import { lastSegment, parentUrl } from '../model/page-urls.js';
import { storableName } from './move-consequences.js';

const SIBLINGS_NOTED = 10;

/** A place, and the folder name of the sibling that follows it there; null when it is the last. */
export interface Position extends Place {
  next: string | null;
  /** Some of the siblings after that one, for when it has gone. */
  later?: string[];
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
  const own = lastSegment((await backend.summary(url, RECENT))?.path ?? url);
  const siblings =
    backend.many?.foldersFrom(parentUrl(url), own) ?? (await childNames(backend, parentUrl(url), RECENT));
  const index = siblings.indexOf(own);
  const [name = own, next = null, ...later] = siblings.slice(index, index + SIBLINGS_NOTED);
  return { parent: parentUrl(url), name: storableName(backend, name), next, later };
}

/** The order that puts a page in its position, or undefined when it is there. */
export async function orderFor(
  backend: Backend,
  { parent, name, next, later = [] }: Position,
): Promise<string[] | undefined> {
  const names = await childNames(backend, parent);
  const others = names.filter((other) => other !== name);
  const follower = [next, ...later].find((other) => other !== null && others.includes(other));
  const index = follower ? others.indexOf(follower) : others.length;
  return names[index] === name ? undefined : others.toSpliced(index, 0, name);
}

export async function putInPosition(backend: Backend, position: Position): Promise<void> {
  const order = await orderFor(backend, position);
  if (order) await backend.orderChildren(position.parent, order);
}
