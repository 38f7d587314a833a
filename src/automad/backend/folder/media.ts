import { isUtf8 } from 'node:buffer';
import { lstatSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type BlobId, blobIdOf } from '../../../changes/blobs.js';
import { type Content, contentOfFile, piecesOf } from '../../../common/content.js';
import { ToolError } from '../../../common/errors.js';
import { unlessMissing } from '../../../common/files.js';
import { writeAtomically } from '../../../workspace/atomic-write.js';
import { type PageUrl, tagsOf } from '../../model/document.js';
import {
  extensionOf,
  LARGEST_MEDIA_BYTES,
  mediaFolder,
  PHOTO_TYPES,
  SHARED_FOLDER,
  sizeText,
} from '../../model/media-files.js';
import type { PageLocation } from '../../model/moves.js';
import type { MediaFile, MediaPlace, MediaStore, StampedFile } from '../media.js';
import { dropCache } from './cache.js';
import type { FolderBackend } from './folder-backend.js';
import { readConfig } from './installation.js';
import { hasSettled, stampOf } from './json-files.js';

const DEFAULT_TYPES =
  'dmg, iso, rar, tar, zip, aiff, m4a, mp3, ogg, wav, ai, dxf, eps, gif, ico, jpg, jpeg, png, psd, svg, tga, ' +
  'tiff, webp, avi, flv, mov, mp4, mpeg, webm, css, js, md, pdf';

async function dimensionsOf(file: string): Promise<Pick<MediaFile, 'width' | 'height'>> {
  if (!PHOTO_TYPES.includes(extensionOf(file))) return {};
  const { imageSizeFromFile } = await import('image-size/fromFile');
  // A damaged image is still listed, so that it can be deleted.
  return imageSizeFromFile(file).then(
    ({ width, height }) => ({ width, height }),
    () => ({}),
  );
}

/** A link may lead anywhere, so nothing is read or written through one. */
function isPlainFile(file: string): boolean | undefined {
  return lstatSync(file, { throwIfNoEntry: false })?.isFile();
}

function isMedia(name: string, types: string[]): boolean {
  return !name.startsWith('.') && types.includes(extensionOf(name));
}

export class FolderMedia implements MediaStore {
  constructor(private readonly backend: FolderBackend) {}

  async allowedTypes(): Promise<string[]> {
    return tagsOf(readConfig(this.backend.root)['AM_ALLOWED_FILE_TYPES'] ?? DEFAULT_TYPES);
  }

  async list(url?: PageUrl): Promise<MediaFile[]> {
    const files: MediaFile[] = [];
    for (const { stamp: _stamp, ...file } of this.filesIn(this.folderOf(url), await this.allowedTypes()))
      files.push({ ...file, ...(await dimensionsOf(join(this.backend.root, file.path))) });
    return files;
  }

  async listAll(pages: (PageLocation | undefined)[]): Promise<StampedFile[][]> {
    const types = await this.allowedTypes();
    return pages.map((page) => this.filesIn(mediaFolder(page), types));
  }

  async names(page?: PageLocation): Promise<string[]> {
    const types = await this.allowedTypes();
    const entries = unlessMissing(() =>
      readdirSync(join(this.backend.root, mediaFolder(page)), { withFileTypes: true }),
    );
    return (entries ?? []).flatMap((entry) =>
      entry.isFile() && isMedia(entry.name, types) ? entry.name : [],
    );
  }

  async read({ path }: MediaFile): Promise<Content | undefined> {
    const file = join(this.backend.root, path);
    return isPlainFile(file) && statSync(file).size <= LARGEST_MEDIA_BYTES ? contentOfFile(file) : undefined;
  }

  async contentId(file: MediaFile): Promise<BlobId | undefined> {
    const content = await this.read(file);
    return content && blobIdOf(content);
  }

  keepsName(): boolean {
    return true;
  }

  keepsCaption(): boolean {
    return true;
  }

  async write(place: MediaPlace, bytes: Content): Promise<void> {
    this.put(place, bytes);
  }

  async setCaption({ url, name }: MediaPlace, caption: string): Promise<void> {
    const place = { url, name: `${name}.caption` };
    this.requireReadableCaption(place);
    if (caption === '') this.remove(place);
    else this.put(place, caption);
  }

  async delete(place: MediaPlace): Promise<void> {
    this.requireReadableCaption({ ...place, name: `${place.name}.caption` });
    this.remove(place);
    await this.setCaption(place, '');
  }

  private filesIn(folder: string, types: string[]): StampedFile[] {
    const names = unlessMissing(() => readdirSync(join(this.backend.root, folder))) ?? [];
    return names.sort().flatMap((name) => {
      if (!isMedia(name, types)) return [];
      const file = join(this.backend.root, folder, name);
      const stats = statSync(file, { throwIfNoEntry: false });
      if (!stats?.isFile()) return [];
      const caption = isPlainFile(`${file}.caption`) ? readFileSync(`${file}.caption`, 'utf8') : '';
      const stamp = hasSettled(stats) ? stampOf(stats) : undefined;
      return { name, path: folder + name, size: sizeText(stats.size), caption, stamp };
    });
  }

  private folderOf(url: PageUrl | undefined): string {
    if (url === undefined) return SHARED_FOLDER;
    if (url.startsWith('/.trash/')) return `/pages${url}/`;
    const node = this.backend.tree.find(url);
    if (!node) throw new ToolError('NOT_FOUND', `No page at ${url}.`);
    return `/pages${node.path}`;
  }

  private fileAt({ url, name }: MediaPlace): string {
    return join(this.backend.root, this.folderOf(url), name);
  }

  /** The journal keeps a caption as text, so undo could not put other bytes back. */
  private requireReadableCaption(place: MediaPlace): void {
    const file = this.fileAt(place);
    if (isPlainFile(file) && !isUtf8(readFileSync(file)))
      throw new ToolError(
        'VALIDATION',
        `${place.name} is not in UTF-8, and would lose characters. Convert it by hand.`,
      );
  }

  private put(place: MediaPlace, content: Content | string): void {
    if (isPlainFile(this.fileAt(place)) === false)
      throw new ToolError('CONFLICT', `${place.name} is a link or a folder. Choose another name.`);
    writeAtomically(this.fileAt(place), piecesOf(content));
    dropCache(this.backend.root);
  }

  private remove(place: MediaPlace): void {
    rmSync(this.fileAt(place), { force: true });
    dropCache(this.backend.root);
  }
}
