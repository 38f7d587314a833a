import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { folded, type LocalFiles } from '../../local-files.js';
import type { Entry, Picture, Target } from '../../source.js';
import { append, plainText } from '../../text.js';
import type { Export, Item } from './export-file.js';

const SIZE = /-\d+x\d+(?=\.\w+$)/;
const SCALED = /-scaled(?=\.\w+$)/;
const FILE = /\.(?!html?$|php$)\w{2,5}$/;

function hostOf({ host }: URL): string {
  return host.replace(/^www\./, '').replace('.files.wordpress.com', '.wordpress.com');
}

function pathKey(path: string): string {
  return folded(unescape(path)).replace(/\/$/, '');
}

/** A file's path below the uploads folder, whichever host and site of a network it is on. */
function uploadPath({ pathname }: URL): string {
  return unescape(pathname).replace(/^.*\/(uploads(\/sites\/\d+)?|files)\/|^\//, '');
}

/** What the addresses and ids of the exported site stand for. */
export class OldSite {
  readonly host: string;
  /** By id. */
  readonly entries = new Map<string, Entry>();
  readonly unused = new Set<Item>();
  private readonly home: URL;
  private readonly hosts = new Set<string>();
  private readonly pages = new Map<string, Entry | Item>();
  private readonly byId = new Map<string, Item>();
  private readonly uploads = new Map<string, Item>();
  private readonly attached = new Map<string, Item[]>();

  constructor(
    { items, homes }: Export,
    private readonly local: LocalFiles,
    private readonly mediaFolder: string | undefined,
  ) {
    const urls = homes.flatMap((home) => URL.parse(home) ?? []);
    this.home = urls[0] ?? new URL('http://old.invalid');
    this.host = hostOf(this.home) + pathKey(this.home.pathname);
    for (const url of [this.home, ...urls]) this.hosts.add(hostOf(url));
    for (const item of items) {
      const id = item['wp:post_id'] ?? '';
      if (item['wp:post_type'] === 'wp_block') this.byId.set(id, item);
      const url = URL.parse(item['wp:attachment_url'] ?? '');
      if (!url || this.byId.has(id)) continue;
      this.byId.set(id, item);
      this.unused.add(item);
      this.hosts.add(hostOf(url));
      this.uploads.set(folded(uploadPath(url)).replace(SCALED, ''), item);
      append(this.attached, item['wp:post_parent'] ?? '', item);
      const page = URL.parse(item.link ?? '');
      if (page && !page.search) this.pages.set(pathKey(page.pathname), item);
    }
  }

  add(id: string, entry: Entry): void {
    if (!this.entries.has(id)) this.entries.set(id, entry);
    entry.oldUrls.forEach((url, at) => {
      // A former slug gives way to the page that has it now.
      if (!url.includes('?') && (at === 0 || !this.pages.has(pathKey(url))))
        this.pages.set(pathKey(url), entry);
    });
  }

  picture(id: string): Picture | undefined {
    const item = this.byId.get(id.trim());
    const alt = item?.meta.find(([key]) => key === '_wp_attachment_image_alt')?.[1] ?? '';
    const src = item?.['wp:attachment_url'];
    return src ? { src, alt: plainText(alt), caption: item['excerpt:encoded'] ?? '' } : undefined;
  }

  /** The ids of a post's own attachments, in their order. */
  attachedTo(id: string): string[] {
    const rank = (item: Item, key: 'wp:menu_order' | 'wp:post_id'): number => Number(item[key]) || 0;
    return (this.attached.get(id) ?? [])
      .toSorted(
        (a, b) =>
          rank(a, 'wp:menu_order') - rank(b, 'wp:menu_order') ||
          rank(a, 'wp:post_id') - rank(b, 'wp:post_id'),
      )
      .map((item) => item['wp:post_id']!);
  }

  /** The content of a reusable block, if visitors got it. */
  pattern(id: string): string | undefined {
    const item = this.byId.get(id);
    return item?.['wp:status'] === 'publish' && !item['wp:post_password']
      ? item.content?.toString()
      : undefined;
  }

  locate(address: string, from: Entry, isImage: boolean): Target | undefined {
    // Jetpack serves a site's images from hosts of its own.
    const direct = address.replace(/^(https?:)?\/\/i\d\.wp\.com\//, 'https://');
    const url = URL.parse(direct, new URL(from.oldUrls[0]!, this.home).href);
    if (!url || address.startsWith('#') || !/^https?:$/.test(url.protocol)) return undefined;
    const isOwn = this.hosts.has(hostOf(url));
    const { searchParams: query, hash, pathname } = url;
    const id = query.get('p') ?? query.get('page_id') ?? query.get('attachment_id');
    const page =
      isOwn &&
      !isImage &&
      (id ? (this.entries.get(id) ?? this.byId.get(id)) : this.pages.get(pathKey(pathname)));
    if (page && 'keys' in page) return { entry: page, hash };
    const file = page ? URL.parse(page['wp:attachment_url'] ?? '') : FILE.test(pathname) && url;
    if (file) return this.file(file, isOwn);
    if (!isOwn) return undefined;
    const isHome = !isImage && !url.search && pathKey(pathname) === pathKey(this.home.pathname);
    return isHome ? { url: `/${hash}` } : { missing: true };
  }

  private file(url: URL, isOwn: boolean): Target | undefined {
    const path = uploadPath(url);
    // Some originals end like a thumbnail, so the exact name comes first.
    const item = [path, path.replace(SIZE, '')]
      .map((one) => this.uploads.get(folded(one).replace(SCALED, '')))
      .find(Boolean);
    if (!isOwn && !(item && url.pathname.includes('/uploads/'))) return undefined;
    if (item) this.unused.delete(item);
    const known = item
      ? new URL(item['wp:attachment_url']!)
      : new URL(url.origin + url.pathname.replace(SIZE, ''));
    const best = known.origin + known.pathname;
    const urls = [...new Set([best.replace(SCALED, ''), best, url.origin + url.pathname])];
    const file = { name: posix.basename(uploadPath(known)).replace(SCALED, ''), oldPath: known.pathname };
    if (this.mediaFolder === undefined) return { file: { ...file, urls } };
    const stored = urls.map((one) => this.stored(uploadPath(new URL(one)))).find(Boolean);
    return stored ? { file: { ...file, path: stored } } : { missing: true };
  }

  /** The copy may start above or below the uploads folder, or have no folders at all. */
  private stored(path: string): string | undefined {
    const [folder, wanted] = [this.mediaFolder!, `/${folded(path)}`];
    const namesakes = this.local.named(folder, posix.basename(path));
    const inside = (other: string): string => folded(`/${posix.relative(folder, other)}`);
    return (
      namesakes.find((other) => `/${other}`.endsWith(`/${path}`)) ??
      namesakes.find((other) => inside(other).endsWith(wanted)) ??
      namesakes.find((other) => wanted.endsWith(inside(other)))
    );
  }
}
