import { readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { decoded } from '../../../audit/paths.js';
import type { Call } from '../../../common/call.js';
import type { Content } from '../../../common/content.js';
import { unlessMissing } from '../../../common/files.js';
import { extensionOf, mediaFolder, PHOTO_TYPES } from '../../model/media-files.js';
import type { PageSummary } from '../../model/page-summary.js';
import { PAGE_FILES } from '../../model/page-urls.js';
import type { View } from '../rendering.js';
import {
  linked,
  type Mirror,
  type MirrorEntries,
  type MirrorEntry,
  type Mirrors,
  written,
} from './mirror.js';
import type { Overlay } from './overlay.js';

const AT_ONCE = 8;
/** Each round of downloads makes Automad read the site anew. After so many, the rest is fetched in one go. */
const MOST_ROUNDS = 12;
/** A template can print these into the page without naming them. */
const PRINTED_TYPES = ['svg', 'txt', 'md', 'csv', 'json', 'html'];
/** Automad keeps such a name in that of a resized copy. */
const PLAIN_NAME = /^(?=.{1,64}\.)[a-z0-9]+(-[a-z0-9]+)*\.\w+$/;
const ONE_PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==',
  'base64',
);

async function inBatches<Item>(
  items: Item[],
  call: Call,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  for (let start = 0; start < items.length; start += AT_ONCE) {
    call.signal.throwIfAborted();
    await Promise.all(items.slice(start, start + AT_ONCE).map(work));
    if (items.length > AT_ONCE) call.progress(start + 1, items.length, 'Gathering files');
  }
}

/**
 * The media of an overlay in a mirror. Those of a folder are linked. Those of a live site start as stand-ins,
 * and are downloaded once a page shows them.
 */
export class MirroredFiles {
  private readonly entries: MirrorEntries = new Map();
  private readonly awaited = new Map<string, () => Promise<MirrorEntry>>();
  /** Counts the times that files have taken the place of their stand-ins. */
  private round = 0;

  constructor(
    private readonly mirrors: Mirrors,
    private readonly mirror: Mirror,
    private readonly overlay: Overlay,
    private readonly call: Call,
  ) {}

  async add(pages: PageSummary[]): Promise<void> {
    await inBatches([undefined, ...pages], this.call, (page) => this.addFilesOf(page));
    this.mirror.sync('files', this.entries);
  }

  /** A view that renders a page again if it showed a stand-in. `live` has the images that the site has resized. */
  async fetchingView(open: () => Promise<View>, live: View): Promise<View> {
    const views = new Map<number, Promise<View>>();
    const opened = [live];
    const current = (): Promise<View> => {
      if (!views.has(this.round))
        views.set(
          this.round,
          open().then((view) => (opened.push(view), view)),
        );
      return views.get(this.round)!;
    };
    const first = await current();
    return {
      base: first.base,
      page: async (url) => {
        for (;;) {
          const { round } = this;
          const reply = await (await current()).page(url);
          await this.fetchPhotosIn(reply.text);
          if (round === this.round) return reply;
        }
      },
      serve: async (url) => {
        await this.fetch([decoded(url.pathname).slice(1)]);
        const served = await first.serve(url);
        return served ?? (url.pathname.includes('/cache/') ? live.serve(url) : undefined);
      },
      close: () => opened.forEach((view) => view.close()),
    };
  }

  private async fetchPhotosIn(html: string): Promise<void> {
    const photos = [...this.awaited.keys()].filter((path) => PHOTO_TYPES.includes(extensionOf(path)));
    // Galleries name their images in percent-encoded JSON.
    const names = new Set(html.match(/(?<=\/|%2F)[a-z0-9-]+(?=\.)/g));
    const shown = photos.filter((path) => names.has(posix.parse(path).name));
    if (shown.length > 0) await this.fetch(this.round < MOST_ROUNDS ? shown : photos);
  }

  private async fetch(paths: string[]): Promise<void> {
    const fetched: MirrorEntries = new Map();
    await inBatches(paths, this.call, async (path) => {
      const entry = await this.awaited.get(path)?.();
      if (entry) fetched.set(path, entry);
    });
    const landed = [...fetched].filter(([path]) => this.awaited.delete(path));
    for (const [path, entry] of landed) this.entries.set(path, entry);
    if (landed.length === 0) return;
    this.mirror.sync('files', this.entries);
    this.round++;
  }

  private async addFilesOf(page: PageSummary | undefined): Promise<void> {
    const { tree, media } = this.overlay;
    const owner = page && tree.at(page.url);
    const folder = mediaFolder(page).slice(1);
    const changes = media.changes.get(owner);
    const row = owner && (await tree.rowOf(owner));
    const isLocal = this.mirrors.isSite && (!owner || row !== undefined);
    if (isLocal) {
      const source = join(this.mirrors.install!, mediaFolder(row));
      for (const entry of unlessMissing(() => readdirSync(source, { withFileTypes: true })) ?? []) {
        const isOwn = owner
          ? entry.isDirectory() || PAGE_FILES.includes(entry.name)
          : ['data', 'components'].includes(entry.name);
        if (!isOwn && !changes?.has(entry.name.replace(/\.caption$/, '')))
          this.entries.set(folder + entry.name, linked(join(source, entry.name)));
      }
      if (!changes) return;
    }
    for (const file of (await media.listAll([page]))[0]!) {
      if (isLocal && !changes?.has(file.name)) continue;
      const [path, type] = [folder + file.name, extensionOf(file.name)];
      if (file.caption) this.entries.set(`${path}.caption`, written(file.caption));
      const read = (): Promise<Content | undefined> => media.read(file);
      const download = (): Promise<MirrorEntry> => this.mirrors.download(mediaFolder(row) + file.name, read);
      const isPhoto = PHOTO_TYPES.includes(type);
      if (this.mirrors.isSite || changes?.get(file.name)?.bytes || (owner && !row))
        this.entries.set(path, written((await read()) ?? ''));
      else if (isPhoto ? !PLAIN_NAME.test(file.name) : PRINTED_TYPES.includes(type))
        this.entries.set(path, await download());
      else {
        this.entries.set(path, written(isPhoto ? ONE_PIXEL : ''));
        this.awaited.set(path, download);
      }
    }
  }
}
