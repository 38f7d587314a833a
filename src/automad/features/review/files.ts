import { posix } from 'node:path';
import sharp from 'sharp';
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

export interface ShownFile
  extends FileOutcome, BeforeAndAfter<{ caption: string; size: string; source?: string }> {}

/** Small copies of a site's photos, up to a number that keeps the review small. */
export class Thumbnailer {
  private readonly made = new Map<string, Promise<string | undefined>>();

  constructor(private readonly sites: Sites) {}

  /** The changed files, as they are and as they will be. */
  async files(files: FileOutcome[]): Promise<ShownFile[]> {
    const shown: ShownFile[] = [];
    for (const outcome of files.slice(0, MOST_FILES)) {
      const file: ShownFile = { ...outcome };
      const origin = file.url && this.sites.after.overlay.tree.at(file.url)?.siteUrl;
      for (const side of SIDES.filter((one) => one === 'after' || file.does !== 'add')) {
        const url = side === 'before' ? origin : file.url;
        const found = (await this.sites[side].overlay.media.list(url)).find(({ name }) => name === file.name);
        if (found) file[side] = { ...found, source: await this.of(side, url, file.name) };
      }
      shown.push(file);
    }
    return shown;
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

  private async of(side: keyof Sites, url: PageUrl | undefined, name: string): Promise<string | undefined> {
    const { media } = this.sites[side].overlay;
    const make = async (): Promise<string | undefined> => {
      const file = (await media.list(url)).find((one) => one.name === name);
      const bytes = file && (await media.read(file));
      const small = await (bytes && sharp(bytes).rotate().resize(THUMBNAIL).webp({ quality: 60 }).toBuffer());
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
