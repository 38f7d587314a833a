import { type Call, UNATTENDED } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { hashOf } from '../../../common/hash.js';
import type { SiteAddresses } from '../../content/references/addresses.js';
import { mentionPattern } from '../../content/references/automad-rewriting.js';
import {
  currentFields,
  type Document,
  type DocumentRef,
  type Fields,
  isPage,
  type PageUrl,
  type Versions,
  withSlug,
} from '../../model/document.js';
import { oldPaths, type PageMove, relocationOf } from '../../model/moves.js';
import type { PageSummary } from '../../model/page-summary.js';
import {
  childUrl,
  isBelow,
  lastSegment,
  PAGE_FILES,
  parentUrl,
  reservedAtTop,
} from '../../model/page-urls.js';
import type { Backend } from '../backend.js';
import type { ConfigStore } from '../config.js';
import {
  type BehindDrafts,
  type CreateOptions,
  type Freshness,
  type PageDocument,
  type Place,
  RECENT,
  type SiteFacts,
  type WriteOptions,
} from '../documents.js';
import { childrenIn, withChildrenOrdered, withPageAdded, withPagesWritten } from '../listing.js';
import type { MediaStore } from '../media.js';
import type { Renderer } from '../rendering.js';
import { requireInTrash } from '../trash.js';
import { ApiConfig } from './config.js';
import { ApiDocuments, redirectedPage, requireSign } from './documents.js';
import { dataOf } from './envelope.js';
import { ApiHistory } from './history.js';
import { LikelyHits } from './likely-hits.js';
import { ApiMedia } from './media.js';
import { newPageBody } from './new-page.js';
import { fetchPageListing, listFields, queryPages } from './page-listing.js';
import { Recent, RecentByKey } from './recent.js';
import { referringPages } from './referring-pages.js';
import { renderedVersions } from './rendered-versions.js';
import { ApiRenderer } from './rendering.js';
import { searchDocuments, searchPages } from './search.js';
import type { ApiSession } from './session.js';
import { factsIn } from './site-facts.js';
import { SpareCopies } from './spare-copies.js';
import { listTrash, purgeListed } from './trash-routes.js';
import { VerifiedWrites } from './verified-writes.js';

const READ_AT_ONCE = 24;

/** A running site, through the API of its dashboard. */
export class ApiBackend implements Backend {
  readonly can = {
    unpublish: false,
    keepFolderNames: false,
    moveQuietly: false,
    restoreInPlace: false,
    listPins: false,
    visit: true,
  };
  readonly media: MediaStore = new ApiMedia(this);
  readonly config: ConfigStore = new ApiConfig(this);
  readonly rendering: Renderer;
  /** The reply of `app/update-state`. It holds the users' e-mail addresses. */
  readonly state = new Recent(async () => dataOf(await this.session.read('app/update-state')));
  private readonly listing = new Recent(() => fetchPageListing(this.session));
  private readonly likelyHits = new LikelyHits();
  private readonly reads = new RecentByKey(async (ref: DocumentRef) => {
    const document = await this.documents.look(ref);
    if (isPage(ref)) this.likelyHits.note(ref, document?.fields);
    return this.documents.completed(ref, document);
  });
  readonly behindDrafts: BehindDrafts;
  readonly hiddenRevisions: ApiHistory;
  private readonly documents: ApiDocuments;
  private readonly writes: VerifiedWrites;
  /** The document of a single edit. Work on several lists the pages anew. */
  private readonly claimed: { ref?: DocumentRef } = {};
  /** When the call began, and our count of writes then. Only on what `forOneCall` returns, which shares all else. */
  private readonly call?: { since: number; writes: number };

  constructor(
    readonly session: ApiSession,
    localRoot?: string,
  ) {
    this.rendering = new ApiRenderer(session);
    this.documents = new ApiDocuments(session);
    this.writes = new VerifiedWrites(session, this.documents);
    this.behindDrafts = new SpareCopies(this, this.documents);
    this.hiddenRevisions = new ApiHistory(this, this.documents, localRoot);
  }

  get writesDone(): number {
    return this.session.writesDone;
  }

  forOneCall(): Backend {
    return Object.create(this, { call: { value: { since: performance.now(), writes: this.writesDone } } });
  }

  async version(): Promise<string> {
    return (await this.session.signedIn()).version;
  }

  async facts(freshness?: Freshness): Promise<SiteFacts> {
    return factsIn(await this.state.get(freshness), this.session);
  }

  async addresses(): Promise<SiteAddresses> {
    return { roots: [await this.rendering.base()], fileTypes: await this.media.allowedTypes() };
  }

  async themeOptions(theme: string): Promise<Fields> {
    const { themes } = await this.state.get(RECENT);
    return (themes as Record<string, { options?: Fields }> | undefined)?.[theme]?.options ?? {};
  }

  templateFields(theme: string, template: string): string[] | undefined {
    return this.documents.templateFields.get(`${theme}/${template}`);
  }

  listPages(freshness?: Freshness): Promise<PageSummary[]> {
    return this.listing.get(this.inCall(freshness));
  }

  async summary(url: PageUrl, freshness?: Freshness): Promise<PageSummary | undefined> {
    const page = (await this.listPages(freshness)).find((candidate) => candidate.url === url);
    return page ?? (freshness?.recent ? this.summary(url) : undefined);
  }

  async children(url: PageUrl, freshness?: Freshness): Promise<PageSummary[]> {
    return childrenIn(await this.listPages(freshness), url);
  }

  unordered: Backend['unordered'] = async () => [];

  async takenNames(parent: PageUrl, freshness?: Freshness): Promise<string[]> {
    const names = (await this.children(parent, freshness)).flatMap(({ url, path }) =>
      [url, path].map(lastSegment),
    );
    const { dashboard, version } = await this.session.signedIn();
    const reserved = [...reservedAtTop(version), lastSegment(dashboard)];
    return [...names, ...PAGE_FILES, ...(parent === '/' ? reserved : [])];
  }

  read(ref: DocumentRef, freshness?: Freshness): Promise<Document | undefined> {
    return this.reads.get(ref, this.writesDone, this.inCall(freshness));
  }

  async claim(ref: DocumentRef): Promise<Document | undefined> {
    this.claimed.ref = ref;
    return this.documents.completed(ref, await this.writes.claim(ref));
  }

  async readPages(urls?: PageUrl[], call: Call = UNATTENDED, freshness?: Freshness): Promise<PageDocument[]> {
    const wanted = urls ?? (await this.listPages()).map((page) => page.url);
    const pages: PageDocument[] = [];
    for (let start = 0; start < wanted.length; start += READ_AT_ONCE) {
      call.signal.throwIfAborted();
      const reads = wanted
        .slice(start, start + READ_AT_ONCE)
        .map(async (url) => ({ url, document: await this.read(url, freshness) }));
      for (const { url, document } of await Promise.all(reads))
        if (document) pages.push({ url, ...document });
      call.progress(start + reads.length, wanted.length, 'Reading pages');
    }
    return pages;
  }

  listFields: Backend['listFields'] = (names, urls) => listFields(this, names, urls);
  revisions: Backend['revisions'] = (url) => this.hiddenRevisions.list(url);

  findPages(text: string): Promise<PageUrl[] | undefined> {
    const found = searchPages(this.session, [text]);
    // The call reads its hits next, and then has these at hand.
    for (const url of this.call ? this.likelyHits.of(text) : []) this.read(url).catch(() => {});
    return found;
  }

  referringPages(texts: string[]): Promise<PageUrl[] | undefined> {
    return referringPages(this, texts);
  }

  renderedVersions: Backend['renderedVersions'] = (ref, fields) =>
    renderedVersions(this.session, this.documents, ref, fields);

  publishedLooks(): Promise<Map<PageUrl, Fields>> {
    return queryPages(this.session, 'visitor', ['theme', 'template']);
  }

  unreadableFiles: Backend['unreadableFiles'] = async () => [];

  /** Automad picks the documents with its own search, which sees components only through the pages that embed them. */
  async rewrittenByMove(move: PageMove): Promise<DocumentRef[]> {
    const found = await searchDocuments(this.session, mentionPattern(oldPaths(relocationOf(move))));
    if (found) return found.length > 0 ? [...found, 'components'] : [];
    return [...(await this.listPages()).map(({ url }) => url), 'shared', 'components'];
  }

  async write(
    ref: DocumentRef,
    from: Versions,
    to: Versions,
    { name }: WriteOptions = {},
  ): Promise<DocumentRef> {
    if (ref === this.claimed.ref && isPage(ref) && ref !== '/') this.recheckReach(parentUrl(ref));
    this.claimed.ref = undefined;
    const at = await this.writes.write(ref, from, to, name).catch((error: unknown) => {
      this.listing.forget();
      this.state.forget();
      throw error;
    });
    return this.written(at, to, name !== undefined || at !== ref);
  }

  private written(at: DocumentRef, to: Versions, renamed: boolean): DocumentRef {
    if (renamed) this.listing.forget();
    const url = at;
    if (isPage(url)) this.listing.amend((pages) => withPagesWritten(pages, new Map([[url, to]])));
    else this.state.forget();
    return at;
  }

  async createPage(
    place: Place,
    versions: Versions,
    { filesOf, checkedLater }: CreateOptions = {},
  ): Promise<PageUrl> {
    const copying = filesOf && (await this.hasFiles(filesOf));
    if (!checkedLater) this.recheckReach(place.parent);
    const route = copying ? 'page/duplicate' : 'page/add';
    const body = copying ? { url: filesOf } : newPageBody(place, currentFields(versions));
    const url = requireSign(redirectedPage(await this.changeTree(route, body, !copying)), route);

    const name = lastSegment(url);
    const wanted = withSlug(versions, name);
    if (url === childUrl(place.parent, place.name))
      this.listing.amend((pages) => withPageAdded(pages, place));
    else this.listing.forget();
    // A copy of a published page is public at once, which writing the wanted versions ends.
    if (copying) return (await this.write(url, (await this.read(url)) ?? {}, wanted)) as PageUrl;
    return this.written(await this.writes.fill(url, wanted, checkedLater), wanted, false) as PageUrl;
  }

  async movePage(url: PageUrl, { parent }: Place): Promise<PageUrl> {
    const envelope = await this.changeTree('page/move', { url, targetPage: parent });
    return requireSign(dataOf(envelope)['url'] as PageUrl | undefined, 'page/move');
  }

  async orderChildren(url: PageUrl, names: string[]): Promise<void> {
    // Automad trusts this path: a wrong one makes it create a folder.
    const { path } = await this.requirePage(url, RECENT);
    const route = 'page/update-index';
    const envelope = await this.changeTree(
      route,
      { url, parentPath: path, layout: JSON.stringify(names) },
      true,
    );
    const isStored = hashOf(dataOf(envelope)['index'] ?? null) === hashOf(names);
    if (!isStored) this.listing.forget();
    requireSign(isStored, route);
    this.listing.amend((pages) => withChildrenOrdered(pages, url, names) ?? fetchPageListing(this.session));
  }

  listTrash: Backend['listTrash'] = () => listTrash(this.session);

  async trashPage(url: PageUrl): Promise<void> {
    requireSign((await this.changeTree('page/delete', { url }, true)).success, 'page/delete');
    this.listing.amend((pages) => pages.filter((page) => page.url !== url && !isBelow(page.url, url)));
  }

  async restorePage(trashPath: string): Promise<PageUrl> {
    // The route moves whatever path it is given, live pages included.
    const envelope = await this.changeTree('page-trash/restore', {
      path: `/.trash/${lastSegment(trashPath)}`,
    });
    return requireSign(redirectedPage(envelope), 'page-trash/restore');
  }

  async purge(trashPath: string): Promise<void> {
    await requireInTrash(this, trashPath);
    await purgeListed(this.session, trashPath);
  }

  async refresh(): Promise<void> {
    await this.session.write('cache/clear');
  }

  cacheDoubt: Backend['cacheDoubt'] = async () => undefined;

  async close(): Promise<void> {}

  async clearCache(): Promise<void> {
    this.state.forget();
    requireSign((await this.changeTree('cache/clear', {})).success, 'cache/clear');
  }

  /** A write that outdates the page listing, unless the caller amends it. */
  async changeTree(route: string, body: Fields, amended: boolean = false): ReturnType<ApiSession['write']> {
    if (!amended) this.listing.forget();
    this.writes.forget();
    return this.session.write(route, body).catch((error: unknown) => {
      this.listing.forget();
      throw error;
    });
  }

  private inCall(freshness?: Freshness): Freshness | undefined {
    return this.call?.writes === this.writesDone ? { ...freshness, since: this.call.since } : freshness;
  }

  /** Replies say whether visitors reach a page, which a colleague may have changed since the pages were listed. */
  private recheckReach(url: PageUrl): void {
    this.listing.amend(async (pages) => {
      const live = (await queryPages(this.session, 'passer-by', ['title'], url)).has(url);
      return pages.find((page) => page.url === url)?.live === live ? pages : fetchPageListing(this.session);
    });
  }

  private async requirePage(url: PageUrl, freshness?: Freshness): Promise<PageSummary> {
    const page = await this.summary(url, freshness);
    if (!page) throw new ToolError('NOT_FOUND', `No page at ${url}.`);
    return page;
  }

  private async hasFiles(url: PageUrl): Promise<boolean> {
    const { files } = dataOf(await this.session.read('file-collection/list', { url }));
    return Object.keys(files ?? {}).length > 0;
  }
}
