import { posix } from 'node:path';
import sharp from 'sharp';
import { bytesIn } from '../../../common/content.js';
import type { MediaFile, MediaPlace } from '../../backend/media.js';
import { pathOf } from '../../content/references/addresses.js';
import type { PageUrl } from '../../model/document.js';
import { extensionOf, mediaFolder, PHOTO_TYPES } from '../../model/media-files.js';
import type { PageSummary } from '../../model/page-summary.js';
import type { FileOutcome } from '../stages/outcome.js';
import type { StagedSite } from '../stages/staged-site.js';
import { type BeforeAndAfter, SIDES } from './camera.js';
import type { Thumbnails } from './formatted.js';
import type { Sites } from './pictures.js';

const MOST_FILES = 60;
const MOST_THUMBNAILS = 40;
const THUMBNAIL = { width: 420, height: 280, fit: 'inside', withoutEnlargement: true } as const;

export interface ShownFile extends MediaPlace, BeforeAndAfter<MediaFile & { source?: string }> {
  does: FileOutcome['does'] | 'move';
  /** Where a renamed or moved file was. */
  from?: MediaPlace;
}

export interface ShownFiles {
  total: number;
  shown: ShownFile[];
}

/** Small copies of a site's photos, up to a number that keeps the review small. */
export class Thumbnailer {
  private readonly made = new Map<string, Promise<string | undefined>>();

  constructor(private readonly sites: Sites) {}

  /** The changed files, as they are and as they will be. */
  async files(outcomes: FileOutcome[]): Promise<ShownFiles> {
    const files: ShownFile[] = [];
    for (const outcome of outcomes) {
      const file: ShownFile = { ...outcome };
      for (const side of SIDES.filter((one) => one === 'after' || file.does !== 'add')) {
        const listed = await this.sites[side].overlay.media.list(this.ownerOn(side, file));
        file[side] = listed.find(({ name }) => name === file.name);
      }
      files.push(file);
    }
    const joined = await this.withMovesJoined(files);
    const shown = joined.slice(0, MOST_FILES);
    for (const file of shown)
      for (const side of SIDES) {
        const found = file[side];
        if (found && (side === 'after' || file.does !== 'move'))
          file[side] = { ...found, source: await this.of(side, this.ownerOn(side, file), file.name) };
      }
    return { total: joined.length, shown };
  }

  /** For the images in the content of a page. */
  onPage(side: keyof Sites, page: PageSummary | undefined): Thumbnails {
    const { overlay }: StagedSite = this.sites[side];
    return async (target) => {
      const path = pathOf({ kind: 'image', target }, page, await overlay.addresses());
      const owners = [undefined, ...(await overlay.listPages())];
      const at = owners.findIndex((owner) => path && mediaFolder(owner) === `${posix.dirname(path)}/`);
      return at < 0 ? undefined : this.of(side, owners[at]?.url, posix.basename(path!));
    };
  }

  private ownerOn(side: keyof Sites, { url }: MediaPlace): PageUrl | undefined {
    return side === 'before' && url ? this.sites.after.overlay.tree.at(url)?.siteUrl : url;
  }

  /** A file that goes and one that comes with the same bytes are one file in another place. */
  private async withMovesJoined(files: ShownFile[]): Promise<ShownFile[]> {
    const [deleted, added] = (['delete', 'add'] as const).map((does) =>
      files.filter((file) => file.does === does),
    );
    const hashed = async (
      side: keyof Sites,
      own: ShownFile[],
      others: ShownFile[],
    ): Promise<[string, ShownFile][]> => {
      // Reading a live site's file is a download, so only those of a matching size are read.
      const sizes = new Set(others.map(({ before, after }) => (before ?? after)?.size));
      const hashes: [string, ShownFile][] = [];
      for (const file of own) {
        const found = file[side];
        const id =
          found &&
          sizes.has(found.size) &&
          (await this.sites[side].overlay.media.contentId(found).catch(() => undefined));
        if (id) hashes.push([id, file]);
      }
      return hashes;
    };
    const leaving = new Map(await hashed('before', deleted!, added!));
    const moved = new Set<ShownFile>();
    for (const [hash, file] of await hashed('after', added!, deleted!)) {
      const from = leaving.get(hash);
      if (!from || moved.has(from)) continue;
      moved.add(from);
      Object.assign(file, { does: 'move', from, before: from.before });
    }
    return files.filter((file) => !moved.has(file));
  }

  private async of(side: keyof Sites, url: PageUrl | undefined, name: string): Promise<string | undefined> {
    const { media } = this.sites[side].overlay;
    const make = async (): Promise<string | undefined> => {
      const file = (await media.list(url)).find((one) => one.name === name);
      const bytes = file && (await media.read(file));
      const small = await (bytes &&
        sharp(bytesIn(bytes)).rotate().resize(THUMBNAIL).webp({ quality: 60 }).toBuffer());
      return small && `data:image/webp;base64,${small.toString('base64')}`;
    };
    const key = [side, url, name].join();
    const isWanted = PHOTO_TYPES.includes(extensionOf(name)) && this.made.size < MOST_THUMBNAILS;
    // A damaged image is shown by its name.
    if (isWanted && !this.made.has(key))
      this.made.set(
        key,
        make().catch(() => undefined),
      );
    return this.made.get(key);
  }
}
