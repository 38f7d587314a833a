import type { Place } from '../../../audit/findings.js';
import type { Call } from '../../../common/call.js';
import type { MediaStore } from '../../backend/media.js';
import type { PageSummary } from '../../model/page-summary.js';
import { fetchAhead } from './fetch-ahead.js';

/** The files of a page, or without one the shared files. */
export interface FolderOfFiles {
  page?: PageSummary;
  names: string[];
}

export async function listFolders(
  pages: PageSummary[],
  media: MediaStore,
  call: Call,
): Promise<FolderOfFiles[]> {
  const folders: FolderOfFiles[] = [];
  const listings = fetchAhead([...pages, undefined], (page) => media.names(page), call, 'Listing files');
  for await (const [page, names] of listings) folders.push({ page, names });
  return folders;
}

export function placeOfFile({ page }: FolderOfFiles, file: string): Place {
  return page ? { url: page.url, file } : { document: 'shared', file };
}
