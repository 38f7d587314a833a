import { filesFolder, type PageLocation } from './moves.js';

export const SHARED_FOLDER = '/shared/';
/** Files are held in memory and in the journal whole. */
export const LARGEST_MEDIA_BYTES = 200 * 1024 * 1024;

const UNITS = ['B', 'KB', 'MB', 'GB', 'TB'];

/** A size as Automad's file list spells it. */
export function sizeText(bytes: number, unit: number = 0): string {
  return bytes > 1024 ? sizeText(bytes / 1024, unit + 1) : `${Math.round(bytes * 100) / 100} ${UNITS[unit]}`;
}

export function extensionOf(name: string): string {
  return /\.([^./]+)$/.exec(name)?.[1]?.toLowerCase() ?? '';
}

/** The images that Automad resizes, shows in image blocks and keeps captions for. */
export const PHOTO_TYPES = ['jpg', 'jpeg', 'png', 'gif', 'webp'];

/** Where a page's files are, or without a page the shared ones. */
export function mediaFolder(page: Pick<PageLocation, 'path'> | undefined): string {
  return page ? filesFolder(page) : SHARED_FOLDER;
}
