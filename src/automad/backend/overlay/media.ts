import { ToolError } from '../../../common/errors.js';
import type { PageUrl } from '../../model/document.js';
import { mediaFolder } from '../../model/media-files.js';
import type { PageLocation } from '../../model/moves.js';
import type { PageSummary } from '../../model/page-summary.js';
import type { MediaFile, MediaPlace, MediaStore } from '../media.js';

export function refuseWrite(): never {
  throw new Error('An overlay only shows a site.');
}

/** A file that exists only in the overlay. Its bytes are fetched when they are needed. */
export interface OverlaidFile extends Pick<MediaFile, 'size' | 'caption'> {
  bytes(): Buffer | undefined;
}

export class OverlayMedia implements MediaStore {
  /** By the page's URL on the site and the file's name. Null for a file that is gone. */
  private readonly changed = new Map<PageUrl | undefined, Map<string, OverlaidFile | null>>();
  private readonly readers = new WeakMap<MediaFile, () => Promise<Buffer | undefined>>();

  constructor(
    private readonly base: MediaStore,
    private readonly origin: (url: PageUrl) => PageUrl | undefined,
    private readonly summary: (url: PageUrl) => Promise<PageSummary | undefined>,
  ) {}

  put({ url, name }: MediaPlace, file: OverlaidFile | null): void {
    const owner = url && this.origin(url);
    this.changed.set(owner, (this.changed.get(owner) ?? new Map()).set(name, file));
  }

  async list(url?: PageUrl): Promise<MediaFile[]> {
    const owner = url && this.origin(url);
    const page = url && (await this.summary(url));
    if (url && !page) throw new ToolError('NOT_FOUND', `No page at ${url}.`);
    const shown = (file: Omit<MediaFile, 'path'>, read: () => Promise<Buffer | undefined>): MediaFile => {
      const placed = { ...file, path: mediaFolder(page) + file.name };
      this.readers.set(placed, read);
      return placed;
    };
    const changed = this.changed.get(owner) ?? new Map<string, OverlaidFile | null>();
    const kept = (await this.base.list(owner)).filter(({ name }) => !changed.has(name));
    return [
      ...kept.map((file) => shown(file, () => this.base.read(file))),
      ...[...changed].flatMap(([name, file]) =>
        file ? shown({ name, size: file.size, caption: file.caption }, async () => file.bytes()) : [],
      ),
    ];
  }

  async names(page?: PageLocation): Promise<string[]> {
    return (await this.list(page?.url)).map(({ name }) => name);
  }

  async read(file: MediaFile): Promise<Buffer | undefined> {
    return this.readers.get(file)?.();
  }

  allowedTypes: MediaStore['allowedTypes'] = () => this.base.allowedTypes();
  keepsName: MediaStore['keepsName'] = (name) => this.base.keepsName(name);

  write = refuseWrite;
  setCaption = refuseWrite;
  delete = refuseWrite;
}
