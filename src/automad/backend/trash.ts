import { ToolError } from '../../common/errors.js';
import type { DocumentStore } from './documents.js';

/** Automad's routes destroy whatever path they are given, live pages included. */
export async function requireInTrash(store: DocumentStore, trashPath: string): Promise<void> {
  if ((await store.listTrash()).some(({ path }) => path === trashPath)) return;
  throw new ToolError('NOT_FOUND', `${trashPath} is not in the trash. Use a path from trash_list.`);
}
