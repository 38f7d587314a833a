import type { Call } from '../../../common/call.js';
import {
  type Document,
  documentOf,
  type DocumentRef,
  isPage,
  type PageUrl,
  type Versions,
  versionsOf,
} from '../../model/document.js';
import {
  isWithin,
  type PageLocation,
  type PageMove,
  refAfter,
  reversed,
  versionsAfter,
} from '../../model/moves.js';
import type { PageSummary } from '../../model/page-summary.js';
import { lastSegment, parentUrl } from '../../model/page-urls.js';
import type { Backend, Capabilities } from '../backend.js';
import type { ConfigStore } from '../config.js';
import type { Freshness, PageDocument } from '../documents.js';
import { childrenIn, withPageMoved, withPagesWritten, withSubtreeAdded } from '../listing.js';
import type { Renderer } from '../rendering.js';
import { OverlayMedia, refuseWrite } from './media.js';

const RECENT = { recent: true };

/**
 * A back end as it would be after some changes, so that the next step can be planned on their result. It reads
 * from the site only what it is asked for, and never writes to it.
 */
export class Overlay implements Backend {
  readonly can: Capabilities;
  readonly media: OverlayMedia;
  readonly config: ConfigStore;
  readonly rendering: Renderer;
  readonly writesDone = 0;
  private readonly moves: PageMove[] = [];
  /** By where they are now. */
  private written = new Map<DocumentRef, Document>();
  /** The site's pages that have been read, by where they are on the site. */
  private readonly pagesRead = new Map<PageUrl, Document>();
  /** The site's list of pages with the moves made, and then with the written documents too. */
  private tree?: Promise<PageSummary[]>;
  private listing?: Promise<PageSummary[]>;

  constructor(private readonly base: Backend) {
    this.can = base.can;
    this.media = new OverlayMedia(
      base.media,
      (url) => this.origin(url),
      (url) => this.summary(url, RECENT),
    );
    this.config = {
      read: () => base.config.read(),
      write: refuseWrite,
      renewCookieSalt: refuseWrite,
      testMail: refuseWrite,
    };
    this.rendering = base.rendering;
  }

  put(ref: DocumentRef, versions: Versions): void {
    this.written.set(ref, documentOf(versionsOf(versions)));
    this.listing = undefined;
  }

  /** Adds pages, in tree order, that the site does not have. Of their documents it knows those that are `put`. */
  async graft(parent: PageUrl, added: PageSummary[]): Promise<void> {
    this.tree = this.movedTree().then((pages) => withSubtreeAdded(pages, parent, added));
    this.listing = undefined;
    await this.tree;
  }

  async move(move: PageMove): Promise<void> {
    const document = await this.read(move.from.url);
    this.tree = this.movedTree().then((pages) => withPageMoved(pages, move));
    this.written = new Map([...this.written].map(([ref, other]) => [refAfter(ref, move), other]));
    this.moves.push(move);
    if (document) this.put(move.to.url, versionsAfter(document, move));
    await this.tree;
  }

  listPages(freshness?: Freshness): Promise<PageSummary[]> {
    if (this.written.size === 0) return this.base.listPages(freshness);
    return (this.listing ??= this.movedTree().then((pages) => withPagesWritten(pages, this.written)));
  }

  async summary(url: PageUrl, freshness?: Freshness): Promise<PageSummary | undefined> {
    if (this.written.size === 0) return this.base.summary(url, freshness);
    return (await this.listPages()).find((page) => page.url === url);
  }

  async children(url: PageUrl, freshness?: Freshness): Promise<PageSummary[]> {
    return this.written.size === 0
      ? this.base.children(url, freshness)
      : childrenIn(await this.listPages(), url);
  }

  async takenNames(parent: PageUrl, freshness?: Freshness): Promise<string[]> {
    const names = new Set(await this.base.takenNames(this.origin(parent) ?? parent, freshness));
    for (const [index, { from, to }] of this.moves.entries()) {
      const isHere = ({ url }: PageLocation): boolean =>
        this.moves.slice(index).reduce(refAfter, parentUrl(url)) === parent;
      if (isHere(from)) for (const path of [from.url, from.path]) names.delete(lastSegment(path));
      if (isHere(to)) names.add(lastSegment(to.path));
    }
    return [...names];
  }

  async read(ref: DocumentRef): Promise<Document | undefined> {
    if (this.written.has(ref) || !isPage(ref)) return this.written.get(ref) ?? this.base.read(ref);
    return (await this.readPages([ref]))[0];
  }

  async readPages(urls?: PageUrl[], call?: Call): Promise<PageDocument[]> {
    const wanted = urls ?? (await this.movedTree()).map(({ url }) => url);
    const unread = wanted
      .flatMap((url) => (this.written.has(url) ? [] : (this.origin(url) ?? [])))
      .filter((url) => !this.pagesRead.has(url));
    // Going through all of them at once is quicker than finding each.
    const isAll = !urls && unread.length > this.pagesRead.size;
    for (const page of await this.base.readPages(isAll ? undefined : unread, call))
      this.pagesRead.set(page.url, page);
    return wanted.flatMap((url) => {
      const origin = this.origin(url);
      const document = this.written.get(url) ?? (origin && this.pagesRead.get(origin));
      return document ? { ...document, url } : [];
    });
  }

  claim: Backend['claim'] = (ref) => this.read(ref);

  findPages = async (text: string): Promise<PageUrl[] | undefined> =>
    this.withWritten(await this.base.findPages(text));

  referringPages = async (texts: string[]): Promise<PageUrl[] | undefined> =>
    this.withWritten(await this.base.referringPages(texts));

  renderedVersions: Backend['renderedVersions'] = (ref, fields) =>
    this.base.renderedVersions(this.origin(ref) ?? ref, fields);
  publishedLooks: Backend['publishedLooks'] = () => this.base.publishedLooks();
  version: Backend['version'] = () => this.base.version();
  facts: Backend['facts'] = (freshness) => this.base.facts(freshness);
  templateFields: Backend['templateFields'] = (theme, template) => this.base.templateFields(theme, template);
  themeOptions: Backend['themeOptions'] = (theme) => this.base.themeOptions(theme);
  addresses: Backend['addresses'] = () => this.base.addresses();
  listTrash: Backend['listTrash'] = () => this.base.listTrash();
  unreadableFiles: Backend['unreadableFiles'] = () => this.base.unreadableFiles();
  refresh: Backend['refresh'] = () => this.base.refresh();
  cacheDoubt: Backend['cacheDoubt'] = () => this.base.cacheDoubt();
  close: Backend['close'] = async () => {};

  rewrittenByMove = refuseWrite;
  write = refuseWrite;
  createPage = refuseWrite;
  movePage = refuseWrite;
  orderChildren = refuseWrite;
  trashPage = refuseWrite;
  restorePage = refuseWrite;
  purge = refuseWrite;
  clearCache = refuseWrite;

  private movedTree(): Promise<PageSummary[]> {
    return (this.tree ??= this.base.listPages(RECENT));
  }

  /** Where a document is on the site. Undefined for a URL that a move has left empty. */
  private origin<Ref extends DocumentRef>(ref: Ref): Ref | undefined {
    let at = ref;
    for (const move of this.moves.toReversed()) {
      if (isWithin(at, move.to.url)) at = refAfter(at, reversed(move));
      else if (isWithin(at, move.from.url)) return undefined;
    }
    return at;
  }

  /** The site's search knows nothing of what has been written here, so any of that may match. */
  private withWritten(found: PageUrl[] | undefined): PageUrl[] | undefined {
    const moved = found?.map((url) => this.moves.reduce(refAfter, url));
    return moved && [...new Set([...moved, ...[...this.written.keys()].filter(isPage)])];
  }
}
