import { filesFolder, type PageLocation } from './moves.js';

export { sizeText } from '../../common/files.js';

export const SHARED_FOLDER = '/shared/';
/** The journal keeps a whole copy of each file. */
export const LARGEST_MEDIA_BYTES = 200 * 1024 * 1024;

export function extensionOf(name: string): string {
  return /\.([^./]+)$/.exec(name)?.[1]?.toLowerCase() ?? '';
}

/** The images that Automad resizes, shows in image blocks and keeps captions for. */
export const PHOTO_TYPES = ['jpg', 'jpeg', 'png', 'gif', 'webp'];

/** Where a page's files are, or without a page the shared ones. */
export function mediaFolder(page: Pick<PageLocation, 'path'> | undefined): string {
  return page ? filesFolder(page) : SHARED_FOLDER;
}
