import { type BlobId, blobIdOf } from '../../../changes/blobs.js';
import type { Content } from '../../../common/content.js';
import { ToolError } from '../../../common/errors.js';
import type { PageUrl } from '../../model/document.js';
import { mediaFolder } from '../../model/media-files.js';
import type { PageLocation } from '../../model/moves.js';
import type { MediaFile, MediaPlace, MediaStore, StampedFile } from '../media.js';
import { type OverlayPage, type OverlayTree, TRASH_URL } from './tree.js';

export function refuseWrite(): never {
  throw new Error('An overlay only shows a site.');
}

/** The bytes of a file that exists only in the overlay. They are fetched when they are needed. */
export interface OverlaidBytes extends Pick<MediaFile, 'size' | 'width' | 'height'> {
  read(): Promise<Content | undefined>;
}

/** What is left undefined is as on the site. */
export interface FileChange {
  /** Null for a file that is gone. */
  bytes?: OverlaidBytes | null;
  caption?: string;
}

/** A page, or undefined for the shared folder. */
export type FileOwner = OverlayPage | undefined;

export class OverlayMedia implements MediaStore {
  readonly changes = new Map<FileOwner, Map<string, FileChange>>();
  private readonly listings = new Map<FileOwner, Promise<MediaFile[]>>();
  /** What `listAll` has been told, by the URL on the site. */
  private readonly stamped = new Map<PageUrl | undefined, Promise<StampedFile[]>>();
  private readonly readers = new WeakMap<MediaFile, OverlaidBytes['read']>();

  constructor(
    private readonly base: MediaStore,
    private readonly tree: OverlayTree,
  ) {}

  put({ url, name }: MediaPlace, change: FileChange): void {
    const owner = url && this.tree.at(url);
    if (url && !owner) return;
    const files = this.changes.get(owner) ?? new Map<string, FileChange>();
    this.changes.set(owner, files.set(name, { ...files.get(name), ...change }));
  }

  /** The files that a page, or the shared folder, has on the site. */
  onSite(owner: FileOwner): Promise<MediaFile[]> {
    const load = async (): Promise<MediaFile[]> => {
      if (owner && !owner.origin) return [];
      // The site may have lost the page, and a live one does not show its trash.
      return this.base.list(owner?.origin).catch((error: unknown) => {
        if (error instanceof ToolError && error.code === 'NOT_FOUND') return [];
        throw error;
      });
    };
    const files = this.listings.get(owner) ?? load();
    this.listings.set(owner, files);
    return files;
  }

  async list(url?: PageUrl): Promise<MediaFile[]> {
    const owner = url && this.tree.at(url);
    if (!owner && url?.startsWith(TRASH_URL)) return this.base.list(url);
    if (url && (!owner || (owner.isInTree && !(await this.tree.summary(owner)))))
      throw new ToolError('NOT_FOUND', `No page at ${url}.`);
    const folder = mediaFolder(owner && (await this.tree.locationOf(owner)));
    const onSite = new Map((await this.onSite(owner)).map((file) => [file.name, file]));
    const changes = this.changes.get(owner) ?? new Map<string, FileChange>();
    return [...new Set([...onSite.keys(), ...changes.keys()])].sort().flatMap((name) => {
      const old = onSite.get(name);
      const { bytes = old && { ...old, read: () => this.base.read(old) }, caption = old?.caption ?? '' } =
        changes.get(name) ?? {};
      if (!bytes) return [];
      const { size, width, height } = bytes;
      const file = { name, path: folder + name, size, caption, width, height };
      this.readers.set(file, () => bytes.read());
      return file;
    });
  }

  async listAll(pages: (PageLocation | undefined)[]): Promise<StampedFile[][]> {
    if (this.changes.size === 0 && this.tree.touched.size === 0) return this.allOnSite(pages);
    const owners = pages.map((page) => page && this.tree.at(page.url));
    const rows = await Promise.all(owners.map(async (owner) => owner?.siteUrl && this.tree.rowOf(owner)));
    const asOnSite = [...pages.keys()].filter(
      (at) => !this.changes.has(owners[at]) && (!pages[at] || rows[at]),
    );
    const listed = await this.allOnSite(asOnSite.map((at) => rows[at]));
    const known = new Map(asOnSite.map((at, index) => [at, listed[index]]));
    return Promise.all(pages.map(async (page, at) => known.get(at) ?? this.list(page?.url)));
  }

  private allOnSite(pages: (PageLocation | undefined)[]): Promise<StampedFile[][]> {
    const unlisted = pages.filter((page) => !this.stamped.has(page?.url));
    const listed = this.base.listAll(unlisted);
    for (const [at, page] of unlisted.entries())
      this.stamped.set(
        page?.url,
        listed.then((all) => all[at]!),
      );
    return Promise.all(pages.map((page) => this.stamped.get(page?.url)!));
  }

  async names(page?: PageLocation): Promise<string[]> {
    const owner = page && this.tree.at(page.url);
    const row = owner?.siteUrl && (await this.tree.rowOf(owner));
    if (!this.changes.has(owner) && (!page || row))
      return (await this.stamped.get(row?.url))?.map(({ name }) => name) ?? this.base.names(row);
    return (await this.list(page?.url)).map(({ name }) => name);
  }

  async read(file: MediaFile): Promise<Content | undefined> {
    const read = this.readers.get(file);
    return read ? read() : this.base.read(file);
  }

  async contentId(file: MediaFile): Promise<BlobId | undefined> {
    const content = await this.read(file);
    return content && blobIdOf(content);
  }

  allowedTypes: MediaStore['allowedTypes'] = () => this.base.allowedTypes();
  keepsName: MediaStore['keepsName'] = (name) => this.base.keepsName(name);
  keepsCaption: MediaStore['keepsCaption'] = (name) => this.base.keepsCaption(name);

  write = refuseWrite;
  setCaption = refuseWrite;
  delete = refuseWrite;
}
