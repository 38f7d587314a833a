import { createHash, randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { BlobId } from '../../../changes/blobs.js';
import { type Content, Spool } from '../../../common/content.js';
import { ToolError } from '../../../common/errors.js';
import { Upload } from '../../../common/http-body.js';
import { type Fields, type PageUrl, textOf } from '../../model/document.js';
import {
  extensionOf,
  LARGEST_MEDIA_BYTES,
  mediaFolder,
  PHOTO_TYPES,
  SHARED_FOLDER,
  sizeText,
} from '../../model/media-files.js';
import type { PageLocation } from '../../model/moves.js';
import { siteRootOf } from '../../model/page-urls.js';
import { RECENT } from '../documents.js';
import type { MediaFile, MediaPlace, MediaStore, StampedFile } from '../media.js';
import type { ApiBackend } from './api-backend.js';
import { dataOf, type Envelope } from './envelope.js';

/** With its form fields, a chunk stays under nginx's default limit of 1 MiB, and so under PHP's. */
const CHUNK_BYTES = 1_000_000;
const LISTED_AT_ONCE = 8;
/** What Automad's own cleaning of a name leaves alone. */
const KEPT_NAME = /^(?=.{1,100}$)[a-z0-9.]+(-[a-z0-9.]+)*\.[a-z0-9]+$/;

function rowsIn(reply: Envelope): Fields[] {
  return Object.values((dataOf(reply)['files'] ?? []) as Fields[]);
}

function mediaFileOf(row: Fields): MediaFile {
  const name = textOf(row['basename']);
  return {
    name,
    path: textOf(row['url']),
    size: textOf(row['size']),
    // The API cannot write the caption of any other file, so no step may depend on one.
    caption: PHOTO_TYPES.includes(extensionOf(name)) ? textOf(row['caption']) : '',
    width: Number(row['width']) || undefined,
    height: Number(row['height']) || undefined,
  };
}

/**
 * A photo's thumbnail is named after the second of its last change. Other files tell only the minute, in an unknown
 * time zone, so there is no stamp while that minute may be the present one.
 */
function stampOf({ mtime, size, thumbnail }: Fields): string | undefined {
  const minutes = (Date.now() - Date.parse(`${textOf(mtime)} UTC`)) / 60_000;
  const isPast = Math.abs(minutes) > 15 * 60 || (minutes + 15 * 60 + 1) % 15 > 3;
  return isPast || textOf(thumbnail).includes('/cache/')
    ? JSON.stringify([mtime, size, thumbnail])
    : undefined;
}

/**
 * Automad takes an unknown page for the shared folder, so every write must follow a `list` of its page. Its routes
 * for moving and importing go unused, and so does renaming: they rewrite the wrong references, and fetch any address.
 */
export class ApiMedia implements MediaStore {
  constructor(private readonly backend: ApiBackend) {}

  async allowedTypes(): Promise<string[]> {
    return Object.values((await this.backend.state.get(RECENT))['allowedFileTypes'] as string[]);
  }

  async list(url?: PageUrl): Promise<MediaFile[]> {
    return this.filesOf(url, await this.rows(url));
  }

  /** Throws if the rows are the shared files because the page does not exist. */
  private async filesOf(url: PageUrl | undefined, rows: Fields[]): Promise<MediaFile[]> {
    const { session } = this.backend;
    const listed = rows.map(mediaFileOf);
    const mayBeShared = listed.every(({ path }) => path.startsWith(SHARED_FOLDER));
    if (
      url &&
      mayBeShared &&
      !('isPublished' in dataOf(await session.read('page/get-publication-state', { url })))
    )
      throw new ToolError('NOT_FOUND', `No page at ${url}.`);
    return listed;
  }

  listAll(pages: (PageLocation | undefined)[]): Promise<StampedFile[][]> {
    return pLimit(LISTED_AT_ONCE).map(pages, async (page) =>
      (await this.rows(page?.url))
        .map((row) => ({ ...mediaFileOf(row), caption: textOf(row['caption']), stamp: stampOf(row) }))
        .filter(({ path }) => path.startsWith(mediaFolder(page))),
    );
  }

  async names(page?: PageLocation): Promise<string[]> {
    return (await this.listAll([page])).flat().map(({ name }) => name);
  }

  async read(file: MediaFile): Promise<Content | undefined> {
    const spool = new Spool();
    return (await this.download(file, (piece) => spool.add(piece))) ? spool.content() : undefined;
  }

  async contentId(file: MediaFile): Promise<BlobId | undefined> {
    const hash = createHash('sha256');
    return (await this.download(file, (piece) => hash.update(piece)))
      ? `blob:${hash.digest('hex')}`
      : undefined;
  }

  keepsName(name: string): boolean {
    return KEPT_NAME.test(name);
  }

  keepsCaption(name: string): boolean {
    return PHOTO_TYPES.includes(extensionOf(name));
  }

  async write({ url, name }: MediaPlace, bytes: Content, progress: (sent: number) => void): Promise<void> {
    // Automad appends whatever arrives, so each attempt starts over under a new id.
    const id = randomUUID();
    const count = Math.max(1, Math.ceil(bytes.length / CHUNK_BYTES));
    const chunk = Buffer.allocUnsafe(Math.min(bytes.length, CHUNK_BYTES));
    for (let index = 0, start = 0; index < count; index++) {
      // PHP silently drops a chunk that is too large. With the short one first, it then drops the last one too, and
      // Automad never puts a file with holes in place.
      const end = bytes.length - (count - 1 - index) * CHUNK_BYTES;
      const fields = {
        url: url ?? '',
        dzuuid: id,
        dzchunkindex: index,
        dzchunkbyteoffset: start,
        dzchunksize: CHUNK_BYTES,
        dztotalchunkcount: count,
      };
      bytes.copy(chunk, 0, start, end);
      const form = new Upload(fields, name, chunk.subarray(0, end - start));
      await this.backend.session.write('file-collection/upload', form);
      progress((start = end));
    }
  }

  async setCaption({ url, name }: MediaPlace, caption: string): Promise<void> {
    await this.backend.session.write('file/edit-info', { url, 'old-name': name, 'new-name': name, caption });
  }

  async delete({ url, name }: MediaPlace): Promise<MediaFile[] | undefined> {
    const reply = await this.backend.session.write('file-collection/list', {
      url,
      action: 'delete',
      selected: { [name]: true },
    });
    // Automad lists the folder after it has deleted. If that does not tell, the caller asks.
    return 'files' in dataOf(reply) ? this.filesOf(url, rowsIn(reply)).catch(() => undefined) : undefined;
  }

  private async download({ path, size }: MediaFile, receive: (piece: Buffer) => void): Promise<boolean> {
    const root = siteRootOf((await this.backend.session.signedIn()).base);
    // The query gets past a cache in front of the site.
    const url = new URL(`${root}${path.split('/').map(encodeURIComponent).join('/')}?${randomUUID()}`);
    let length = 0;
    const isServed = await this.backend.session.download(url, LARGEST_MEDIA_BYTES, (piece) => {
      length += piece.length;
      receive(piece);
    });
    // Another size is an error page, or an image that a proxy has compressed.
    return isServed && sizeText(length) === size;
  }

  private async rows(url?: PageUrl): Promise<Fields[]> {
    return rowsIn(await this.backend.session.read('file-collection/list', { url }));
  }
}
