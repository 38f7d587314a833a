import type { Content } from '../../../common/content.js';
import { ALT_PLACEHOLDER } from '../../../common/placeholders.js';
import type { Blobs } from '../../../changes/blobs.js';
import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { pageOf } from '../../../common/paging.js';
import type { Prepared } from '../../../photos/prepare.js';
import { storedName } from '../../../workspace/near-files.js';
import type { MediaFile } from '../../backend/media.js';
import type { PageUrl } from '../../model/document.js';
import { extensionOf, mediaFolder, PHOTO_TYPES, SHARED_FOLDER, sizeText } from '../../model/media-files.js';
import type { FileState } from '../../steps/media-change.js';
import { noSuchPage, pageUrl } from '../../steps/open-document.js';
import type { AutomadSite } from '../../steps/site.js';
import { lastName, safeName } from './file-names.js';

/** The files of one page, or the shared ones, as just listed. */
export interface MediaFolder {
  /** Undefined for the shared files. */
  url?: PageUrl;
  /** From the site's root, with both slashes. */
  path: string;
  files: MediaFile[];
  /** True for a page that visitors cannot reach. */
  unlisted: boolean;
}

/** No page can be at /shared, so that URL can name the shared files. */
export async function openFolder(site: AutomadSite, given: string | undefined): Promise<MediaFolder> {
  const media = site.backend.media;
  const url = pageUrl(given ?? SHARED_FOLDER);
  if (`${url}/` === SHARED_FOLDER) return { path: SHARED_FOLDER, files: await media.list(), unlisted: false };
  const page = await site.backend.summary(url, { recent: true });
  if (!page) throw await noSuchPage(site, url);
  return { url, path: mediaFolder(page), files: await media.list(url), unlisted: !page.live };
}

/** Only listed files are acted on: Automad would delete a page's data file just as readily. */
export function findFile({ url, files }: MediaFolder, given: string): MediaFile {
  const wanted = given.trim();
  const key = wanted.includes('/') ? 'path' : 'name';
  const stored = storedName(
    wanted,
    files.map((one) => one[key]),
  );
  const file = files.find((one) => one[key] === stored);
  if (file) return file;
  const names = files.map(({ name }) => name);
  // An upload gets a plain name, which the caller may not have taken note of.
  const hint = didYouMean(safeName(lastName(wanted)), names) || didYouMean(wanted, names);
  const where = url ? `${url} has` : 'The shared files have';
  throw new ToolError(
    'NOT_FOUND',
    `${where} no file ${given.slice(0, 200)}.${hint || (url ? ' List its files.' : ' For a file of a page, pass url.')}`,
  );
}

/** The file that a new name would collide with. Some file systems ignore letter case. */
export function occupantOf({ files }: MediaFolder, name: string): MediaFile | undefined {
  return files.find((file) => file.name === name) ?? files.find((file) => file.name.toLowerCase() === name);
}

/** A file's state, with its bytes in the journal if they can be had. */
export async function keptState(site: AutomadSite, file: MediaFile, blobs: Blobs): Promise<FileState> {
  const bytes = await site.backend.media.read(file);
  return { size: file.size, caption: file.caption, content: bytes && blobs.add(bytes) };
}

export interface StoredFile {
  filename: string;
  path: string;
  markdown: string;
  note?: string;
}

/** Where a file now is, and how content refers to it. */
export function storedReply({ url, path, unlisted }: MediaFolder, name: string): StoredFile {
  const isImage = [...PHOTO_TYPES, 'svg', 'avif'].includes(extensionOf(name));
  return {
    filename: name,
    path: path + name,
    markdown: `${isImage ? `![${ALT_PLACEHOLDER}]` : '[link text]'}(${path}${name})`,
    note: unlisted
      ? `Visitors cannot reach ${url}, but anyone with this path can download the file.`
      : undefined,
  };
}

export interface PhotoFacts extends Pick<Prepared, 'width' | 'height' | 'photo'> {
  size: string;
}

export function photoFacts({ bytes, width, height, photo }: Prepared<Content>): PhotoFacts {
  return { size: sizeText(bytes.length), width, height, photo };
}

export interface MediaRow {
  basename: string;
  size: string;
  width?: number;
  height?: number;
  caption?: string;
}

export interface MediaList {
  folder: string;
  total: number;
  files: MediaRow[];
  next?: number;
}

export async function listMedia(
  args: { url?: string; offset?: number; limit?: number },
  site: AutomadSite,
): Promise<MediaList> {
  const { path, files } = await openFolder(site, args.url);
  const rows = files.map(({ name, size, width, height, caption }): MediaRow => ({
    basename: name,
    size,
    width,
    height,
    caption: caption || undefined,
  }));
  const { total, items, next } = pageOf(rows, args.offset, args.limit);
  return { folder: path, total, files: items, next };
}
