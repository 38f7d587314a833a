import type { TrashedPage } from '../documents.js';
import { requireSign } from './documents.js';
import type { ApiSession } from './session.js';

export async function listTrash(session: ApiSession): Promise<TrashedPage[]> {
  const { data } = await session.read('page-trash/list');
  return Array.isArray(data) ? data : [];
}

/** Only for a path that the trash has just listed: the route destroys whatever it is given. */
export async function purgeListed(session: ApiSession, path: string): Promise<void> {
  const route = 'page-trash/permanently-delete';
  requireSign((await session.write(route, { path })).redirect, route);
}
