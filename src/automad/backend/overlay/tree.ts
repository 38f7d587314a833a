import { type Document, isOpen, type PageUrl, stateOf } from '../../model/document.js';
import type { PageLocation } from '../../model/moves.js';
import { type PageSummary, summarise } from '../../model/page-summary.js';
import { childUrl, lastSegment } from '../../model/page-urls.js';
import { type DocumentStore, type Freshness, RECENT } from '../documents.js';
import { SiteListing } from './site-listing.js';

export const TRASH_URL = '/.trash';

/**
 * How old an overlay's knowledge of the site may be. `asked` is as old as each reader accepts, except that the list
 * of all pages is asked anew, once. With `recent`, what the site has said in the last minute always does. With
 * `fresh`, the site is asked anew, once.
 */
export type OverlayAge = 'asked' | 'recent' | 'fresh';

/** A page of an overlay. It stays the same object wherever it goes. */
export class OverlayPage {
  parent?: OverlayPage;
  /** Its folder, once that is not the one it has on the site. */
  name?: string;
  /** What has been written to it. */
  document?: Document;
  /** For a page from the site's trash: its document, where that is known. */
  kept?: Document;
  row?: Promise<PageSummary | undefined>;
  /** The children that are not where the site has them, by their segment and in the order of their arrival. */
  readonly arrived = new Map<string, OverlayPage>();
  /** All children, once one has been given a position. */
  order?: OverlayPage[];
  /** True once its order file would name all of them. */
  isOrdered = false;

  constructor(
    /** The last part of its URL. */
    public segment: string,
    /** Its URL on the site or in the site's trash. A new page has none. */
    readonly origin?: PageUrl,
    readonly formerParent?: OverlayPage,
  ) {
    this.parent = formerParent;
  }

  get url(): PageUrl {
    return this.parent ? childUrl(this.parent.url, this.segment) : ((this.segment || '/') as PageUrl);
  }

  /** False in the trash. */
  get isInTree(): boolean {
    return this.parent ? this.parent.isInTree : this.origin === '/';
  }

  /** Its URL on the site, if it is one of the site's pages. */
  get siteUrl(): PageUrl | undefined {
    return this.origin?.startsWith(TRASH_URL) ? undefined : this.origin;
  }

  isWithin(other: OverlayPage): boolean {
    return this === other || (this.parent?.isWithin(other) ?? false);
  }
}

/** Where pages are. It asks the site only for the rows that it needs, so a change costs the same on any site. */
export class OverlayTree {
  readonly home = new OverlayPage('', '/');
  /** Its children are the pages that have been deleted here. */
  readonly trash = new OverlayPage(TRASH_URL);
  /** The pages that have been made, moved, deleted or written. */
  readonly touched = new Set<OverlayPage>();
  private readonly byOrigin = new Map<string, OverlayPage>([['/', this.home]]);
  private readonly siteChildren = new Map<OverlayPage, Promise<OverlayPage[]>>();
  private allLoaded?: Promise<SiteListing>;
  private onSite?: SiteListing;
  private listing?: Promise<PageSummary[]>;
  private hasLooked = false;

  constructor(
    private readonly base: DocumentStore,
    private readonly age: OverlayAge,
  ) {}

  freshness(): Freshness {
    const isStale = this.age === 'fresh' && !this.hasLooked;
    this.hasLooked = true;
    return isStale ? {} : RECENT;
  }

  touch(page: OverlayPage): void {
    this.touched.add(page);
    this.listing = undefined;
  }

  /** The page that is at a URL if the site has it. Undefined where it is known that there is none. */
  at(url: string): OverlayPage | undefined {
    const isTrashed = url.startsWith(`${TRASH_URL}/`);
    const segments = (isTrashed ? url.slice(TRASH_URL.length) : url).split('/').filter(Boolean);
    return segments.reduce<OverlayPage | undefined>(
      (parent, segment) => parent && this.child(parent, segment),
      isTrashed ? this.trash : this.home,
    );
  }

  /** The page that the site, or its trash, has at this URL, wherever it is now. */
  from(origin: PageUrl): OverlayPage | undefined {
    const known = this.byOrigin.get(origin);
    if (known || origin.startsWith(TRASH_URL)) return known;
    return origin
      .split('/')
      .filter(Boolean)
      .reduce((parent, segment) => this.siteChild(parent, segment), this.home);
  }

  /** Makes a page of the site's trash known. */
  adopt(origin: PageUrl, parent: OverlayPage | undefined): OverlayPage {
    const page = new OverlayPage(lastSegment(origin), origin, parent);
    this.byOrigin.set(origin, page);
    parent?.arrived.set(page.segment, page);
    return page;
  }

  /** Puts a page last under a parent. Under the one that it has, it keeps its position. */
  async place(page: OverlayPage, parent: OverlayPage, segment: string, name: string): Promise<void> {
    const former = page.parent;
    if (former === parent) parent.order = await this.children(parent);
    else if (!former && !page.origin) parent.order?.push(page);
    else parent.order &&= [...parent.order.filter((other) => other !== page), page];
    if (former?.arrived.get(page.segment) === page) former.arrived.delete(page.segment);
    Object.assign(page, { parent, segment, name });
    parent.arrived.set(segment, page);
    this.touch(page);
  }

  /** Children that `names` leaves out follow the others. */
  async reorder(parent: OverlayPage, names: string[]): Promise<void> {
    const ranks = new Map(names.map((name, rank) => [name, rank]));
    const ranked = await Promise.all(
      (await this.children(parent)).map(async (page) => ({
        page,
        rank: ranks.get(await this.nameOf(page)) ?? names.length,
      })),
    );
    parent.order = ranked.sort((a, b) => a.rank - b.rank).map(({ page }) => page);
    this.touch(parent);
  }

  /** Puts the newest child, and all others, ahead of the folders that no order file names. */
  async putAheadOf(page: OverlayPage, unordered: Set<string>): Promise<void> {
    const parent = page.parent!;
    const order = (parent.order ??= await this.children(parent));
    const last = await Promise.all(order.slice(-unordered.size - 1, -1).map((other) => this.nameOf(other)));
    if (last.length === unordered.size && last.every((name) => unordered.has(name))) {
      order.splice(-unordered.size - 1, 0, order.pop()!);
      return this.touch(parent);
    }
    const names = await Promise.all((await this.children(parent)).map((other) => this.nameOf(other)));
    await this.reorder(
      parent,
      names.filter((name) => !unordered.has(name) || name === page.name),
    );
  }

  async children(parent: OverlayPage): Promise<OverlayPage[]> {
    if (parent.order) return parent.order.filter((page) => page.parent === parent);
    const staying = (await this.childrenOnSite(parent)).filter(
      (page) => page.parent === parent && parent.arrived.get(page.segment) !== page,
    );
    return [...staying, ...parent.arrived.values()];
  }

  /** A page and all below it, in tree order. */
  async subtree(top: OverlayPage): Promise<OverlayPage[]> {
    const below = await Promise.all((await this.children(top)).map((child) => this.subtree(child)));
    return [top, ...below.flat()];
  }

  /** The page's row on the site. Undefined for a new page, and for one that the site does not have. */
  async rowOf(page: OverlayPage): Promise<PageSummary | undefined> {
    const url = page.siteUrl;
    if (url) page.row ??= Promise.resolve(this.onSite?.row(url) ?? this.base.summary(url, this.freshness()));
    return page.row;
  }

  async nameOf(page: OverlayPage): Promise<string> {
    return page.name ?? lastSegment((await this.rowOf(page))?.path ?? page.segment);
  }

  async locationOf(page: OverlayPage): Promise<PageLocation> {
    const above = page.parent && (await this.locationOf(page.parent)).path;
    const path = above ? `${above}${await this.nameOf(page)}/` : `${page.segment}/`;
    return { url: page.url, path };
  }

  async summary(page: OverlayPage): Promise<PageSummary | undefined> {
    const above = page.parent && (await this.summary(page.parent));
    return page.parent && !above ? undefined : this.summaryBelow(above, page);
  }

  list(): Promise<PageSummary[]> {
    return (this.listing ??= this.listed());
  }

  /** A branch in which nothing has happened is taken over whole, so that a list costs little after each of many changes. */
  private async listed(): Promise<PageSummary[]> {
    const onSite = await (this.allLoaded ??= this.loadAll());
    if (this.touched.size === 0) return onSite.rows;
    const altered = new Set<OverlayPage>();
    for (const page of this.touched)
      for (const start of [page, page.formerParent])
        for (let at = start; at && !altered.has(at); at = at.parent) altered.add(at);
    const rows: PageSummary[] = [];
    const visit = async (page: OverlayPage, above?: PageSummary): Promise<void> => {
      const row = await this.summaryBelow(above, page);
      if (!row) return;
      rows.push(row);
      const old = page.siteUrl && onSite.row(page.siteUrl);
      const isInPlace = old && old.url === row.url && old.path === row.path && old.live === row.live;
      for (const child of await this.children(page))
        if (isInPlace && !altered.has(child)) onSite.addBranch(child.origin!, rows);
        else await visit(child, row);
    };
    await visit(this.home);
    return rows;
  }

  async summaryBelow(above: PageSummary | undefined, page: OverlayPage): Promise<PageSummary | undefined> {
    const { document } = page;
    const row = await this.rowOf(page);
    const open = (document && isOpen(document)) ?? row?.open ?? false;
    const place = {
      url: above ? childUrl(above.url, page.segment) : '/',
      path: above ? `${above.path}${await this.nameOf(page)}/` : '/',
      open,
      live: open && (above?.live ?? true),
    } as const;
    if (document) return summarise(document.fields, { ...place, state: stateOf(document) });
    return row && { ...row, ...place };
  }

  private child(parent: OverlayPage, segment: string): OverlayPage | undefined {
    const arrived = parent.arrived.get(segment);
    if (arrived || !parent.siteUrl) return arrived;
    const page = this.siteChild(parent, segment);
    return page.parent === parent && page.segment === segment ? page : undefined;
  }

  private siteChild(parent: OverlayPage, segment: string): OverlayPage {
    const origin = childUrl(parent.origin!, segment);
    const page = this.byOrigin.get(origin) ?? new OverlayPage(segment, origin, parent);
    this.byOrigin.set(origin, page);
    return page;
  }

  private pageOfRow(row: PageSummary): OverlayPage {
    const page = this.from(row.url)!;
    page.row ??= Promise.resolve(row);
    return page;
  }

  private childrenOnSite(parent: OverlayPage): Promise<OverlayPage[]> {
    const load = async (url: PageUrl): Promise<OverlayPage[]> =>
      (await this.rowOf(parent))
        ? (this.onSite?.children(url) ?? (await this.base.children(url, this.freshness()))).map((row) =>
            this.pageOfRow(row),
          )
        : [];
    const children =
      this.siteChildren.get(parent) ?? (parent.siteUrl ? load(parent.siteUrl) : Promise.resolve([]));
    this.siteChildren.set(parent, children);
    return children;
  }

  /** Whoever needs all pages must not miss one that a colleague has just made. */
  private async loadAll(): Promise<SiteListing> {
    const freshness = this.age === 'asked' ? {} : this.freshness();
    return (this.onSite = new SiteListing(await this.base.listPages(freshness)));
  }
}
