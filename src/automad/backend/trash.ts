import { ToolError } from '../../common/errors.js';
import { lastSegment } from '../model/page-urls.js';
import { automadSlugOf, freeName } from '../model/slug.js';
import type { Backend } from './backend.js';
import type { DocumentStore } from './documents.js';

/** Automad's routes destroy whatever path they are given, live pages included. */
export async function requireInTrash(store: DocumentStore, trashPath: string): Promise<void> {
  if ((await store.listTrash()).some(({ path }) => path === trashPath)) return;
  throw new ToolError('NOT_FOUND', `${trashPath} is not in the trash. Use a path from trash_list.`);
}

/** The path that a folder of this name gets when it is trashed now. */
export async function trashPathFor(store: Backend, name: string): Promise<string> {
  const inTrash =
    store.many?.foldersInTrash() ?? (await store.listTrash()).map((page) => lastSegment(page.path));
  return `/.trash/${freeName(automadSlugOf(name), inTrash)}`;
}
