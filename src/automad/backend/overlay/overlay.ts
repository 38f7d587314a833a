import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { referenceTest } from '../../content/references/addresses.js';
import {
  type Document,
  documentOf,
  type DocumentRef,
  type Fields,
  isPage,
  type PageUrl,
  readable,
  textOf,
  timeStamp,
  type Versions,
  versionsOf,
} from '../../model/document.js';
import type { PageSummary } from '../../model/page-summary.js';
import { childUrl, lastSegment, PAGE_FILES, segmentOf } from '../../model/page-urls.js';
import type { Backend, Capabilities } from '../backend.js';
import type { ConfigStore, Settings } from '../config.js';
import { type Freshness, type PageDocument, RECENT, type SiteFacts, type TrashedPage } from '../documents.js';
import type { Renderer } from '../rendering.js';
import { OverlayMedia, refuseWrite } from './media.js';
import { OverlayThemes } from './themes.js';
import { type OverlayAge, type OverlayPage, OverlayTree } from './tree.js';

export type SiteWideRef = Exclude<DocumentRef, PageUrl>;

/**
 * A back end as it would be after some changes, so that the next step can be planned on their result. It reads
 * from the site only what it is asked for, each thing once, and never writes to it.
 */
export class Overlay implements Backend {
  can: Capabilities;
  rendering: Renderer;
  readonly tree: OverlayTree;
  readonly media: OverlayMedia;
  readonly themes = new OverlayThemes();
  readonly config: ConfigStore;
  /** The settings that have been changed. */
  readonly settings: Settings = {};
  readonly siteWide = new Map<SiteWideRef, Document>();
  /** The entries of the site's trash that have been restored. */
  readonly restored = new Map<string, OverlayPage>();
  readonly writesDone = 0;
  /** The site's documents, by where they are on the site. Undefined for one that it does not have. */
  private readonly documentsRead = new Map<DocumentRef, Document | undefined>();
  private readonly unorderedRead = new Map<PageUrl, Promise<string[]>>();
  private readonly namesRead = new Map<OverlayPage, Set<string>>();
  private refreshed?: Promise<void>;
  private referrers?: Promise<[PageUrl, Document][]>;

  constructor(
    private readonly base: Backend,
    private readonly age: OverlayAge = 'asked',
  ) {
    this.can = base.can;
    this.rendering = base.rendering;
    this.tree = new OverlayTree(base, age);
    this.media = new OverlayMedia(base.media, this.tree);
    this.config = {
      read: async () => {
        const config = await base.config.read();
        return { ...config, settings: { ...config.settings, ...this.settings } };
      },
      write: refuseWrite,
      renewCookieSalt: refuseWrite,
      testMail: (to) => base.config.testMail(to),
    };
  }

  put(at: DocumentRef | OverlayPage, versions: Versions): void {
    const document = documentOf(versionsOf(versions));
    if (at === 'shared' || at === 'components') return void this.siteWide.set(at, document);
    const page = typeof at === 'string' ? this.tree.at(at) : at;
    if (!page) return;
    page.document = document;
    this.tree.touch(page);
  }

  listPages: Backend['listPages'] = () => this.tree.list();

  async summary(url: PageUrl, freshness?: Freshness): Promise<PageSummary | undefined> {
    if (this.isAsTheSite()) return this.base.summary(url, this.freshnessFor(freshness));
    const page = this.tree.at(url);
    return page && this.tree.summary(page);
  }

  async children(url: PageUrl, freshness?: Freshness): Promise<PageSummary[]> {
    if (this.isAsTheSite()) return this.base.children(url, this.freshnessFor(freshness));
    const page = this.tree.at(url);
    const row = page && (await this.tree.summary(page));
    if (!row) return [];
    const children = await this.tree.children(page);
    const rows = await Promise.all(children.map((child) => this.tree.summaryBelow(row, child)));
    return rows.filter((child) => child !== undefined);
  }

  async unordered(url: PageUrl): Promise<string[]> {
    const parent = this.tree.at(url);
    const isAsOnSite = parent?.siteUrl && !parent.isOrdered && (await this.tree.rowOf(parent));
    const names = isAsOnSite ? await this.unorderedOnSite(isAsOnSite.url) : [];
    return names.flatMap((name) => {
      const page = this.tree.from(childUrl(parent!.origin!, segmentOf(name)))!;
      return page.parent === parent ? (page.name ?? name) : [];
    });
  }

  async takenNames(url: PageUrl, freshness?: Freshness): Promise<string[]> {
    const parent = this.tree.at(url);
    const isOnSite = parent?.siteUrl && (await this.tree.rowOf(parent));
    const names = new Set(
      isOnSite ? await this.base.takenNames(isOnSite.url, this.freshnessFor(freshness)) : PAGE_FILES,
    );
    for (const page of this.tree.touched) {
      const row = page.name !== undefined && page.formerParent === parent && (await this.tree.rowOf(page));
      if (row) for (const path of [row.url, row.path]) names.delete(lastSegment(path));
    }
    for (const page of parent?.arrived.values() ?? [])
      names.add(page.segment).add(await this.tree.nameOf(page));
    return [...names];
  }

  /** As `takenNames`, but at a cost that does not grow with the pages that have been added. */
  async isTaken(parent: OverlayPage, name: string): Promise<boolean> {
    if (!this.namesRead.has(parent))
      this.namesRead.set(parent, new Set(await this.takenNames(parent.url, RECENT)));
    const mayBe =
      this.namesRead.get(parent)!.has(name) ||
      parent.arrived.has(segmentOf(name)) ||
      parent.arrived.has(name);
    return mayBe && (await this.takenNames(parent.url, RECENT)).includes(name);
  }

  async read(ref: DocumentRef): Promise<Document | undefined> {
    if (!isPage(ref)) return this.siteWide.get(ref) ?? this.onSite(ref);
    const page = this.tree.at(ref);
    const document = page && (await this.documentOf(page));
    if (document || !page?.origin || page.siteUrl) return document;
    throw new ToolError(
      'UNSUPPORTED',
      `A live site does not show ${ref} while it is in its trash. Release the restore first.`,
    );
  }

  async documentOf(page: OverlayPage): Promise<Document | undefined> {
    return page.document ?? page.kept ?? (page.siteUrl && this.onSite(page.siteUrl));
  }

  /** A document as the site has it. */
  async onSite(ref: DocumentRef): Promise<Document | undefined> {
    if (!this.documentsRead.has(ref)) this.note(ref, await this.base.read(ref, this.documentAge()));
    return this.documentsRead.get(ref);
  }

  /** Reads pages of the site together, which is quicker than one after another. Without `urls`, all of them. */
  async load(urls: PageUrl[] | undefined, call?: Call): Promise<void> {
    const unread = urls?.filter((url) => !this.documentsRead.has(url));
    for (const { url, ...document } of await this.base.readPages(unread, call, this.documentAge()))
      this.note(url, document);
    for (const url of unread ?? []) this.note(url, undefined);
  }

  async readPages(urls?: PageUrl[], call?: Call): Promise<PageDocument[]> {
    const wanted = urls ?? (await this.listPages()).map(({ url }) => url);
    const pages = wanted.flatMap((url) => this.tree.at(url) ?? []);
    const origins = pages.flatMap(({ document, siteUrl }) => (document ? [] : (siteUrl ?? [])));
    // Going through all of them at once is quicker than finding each.
    await this.load(!urls && origins.length > 2 * this.documentsRead.size ? undefined : origins, call);
    return pages.flatMap((page) => {
      const document = page.document ?? page.kept ?? (page.siteUrl && this.documentsRead.get(page.siteUrl));
      return document ? { ...document, url: page.url } : [];
    });
  }

  /** What has been written here changes when it reaches the site, which is no earlier than now. */
  async listFields(names: string[], urls: PageUrl[]): Promise<Map<PageUrl, Fields>> {
    const pages = urls.flatMap((url) => this.tree.at(url) ?? []);
    const onSite = await this.base.listFields(
      names,
      pages.flatMap(({ document, siteUrl }) => (!document && siteUrl) || []),
    );
    const fieldsOf = ({ document, kept, siteUrl }: OverlayPage): Fields | undefined =>
      document
        ? { ...document.fields, ':lastModified': timeStamp() }
        : (kept?.fields ?? (siteUrl && onSite.get(siteUrl)));
    return new Map(pages.map((page) => [page.url, fieldsOf(page) ?? {}]));
  }

  revisions: Backend['revisions'] = async (url) => {
    const origin = this.tree.at(url)?.siteUrl;
    return origin ? this.base.revisions(origin) : [];
  };

  claim: Backend['claim'] = (ref) => this.read(ref);

  findPages = async (text: string): Promise<PageUrl[] | undefined> =>
    this.withWritten(await this.base.findPages(text));

  referringPages = async (texts: string[]): Promise<PageUrl[] | undefined> =>
    this.withWritten((await this.base.referringPages(texts)) ?? (await this.referringOnSite(texts)));

  renderedVersions: Backend['renderedVersions'] = async (ref, fields) => {
    const origin = isPage(ref) ? this.tree.at(ref)?.siteUrl : ref;
    return origin && this.base.renderedVersions(origin, fields);
  };

  publishedLooks: Backend['publishedLooks'] = async () =>
    new Map([...(await this.base.publishedLooks())].map(([url, look]) => [this.tree.from(url)!.url, look]));

  async facts(freshness?: Freshness): Promise<SiteFacts> {
    const facts = await this.base.facts(this.age === 'recent' ? RECENT : freshness);
    const shared = this.siteWide.get('shared');
    const hasDraft = (ref: SiteWideRef): boolean =>
      this.siteWide.has(ref) ? this.siteWide.get(ref)?.draft !== undefined : facts.drafts.includes(ref);
    return {
      ...facts,
      ...(shared && {
        sitename: textOf(shared.fields['sitename']),
        theme: textOf(shared.fields['theme']),
        publishedTheme: textOf(readable(shared.published)?.['theme'] ?? facts.publishedTheme),
      }),
      i18n: (this.settings['i18nEnabled'] ?? facts.i18n) === true,
      themes: this.themes.list(facts.themes),
      drafts: (['shared', 'components'] as const).filter(hasDraft),
    };
  }

  async listTrash(): Promise<TrashedPage[]> {
    const deleted: TrashedPage[] = [];
    for (const top of this.tree.trash.arrived.values()) {
      const urls = (await this.tree.subtree(top)).map(({ url }) => url);
      const [first, ...below] = await this.readPages(urls);
      if (first?.url !== top.url) continue;
      const { url: path, ...document } = first;
      deleted.push({ path, title: textOf(document.fields['title']), document, below });
    }
    return [...(await this.base.listTrash()).filter(({ path }) => !this.restored.has(path)), ...deleted];
  }

  refresh(): Promise<void> {
    return (this.refreshed ??= this.base.refresh().then(() => void this.documentsRead.delete('shared')));
  }

  templateFields: Backend['templateFields'] = (theme, template) =>
    this.base.templateFields(theme || textOf(this.siteWide.get('shared')?.fields['theme']), template);
  themeOptions: Backend['themeOptions'] = (theme) => this.base.themeOptions(theme);
  version: Backend['version'] = () => this.base.version();
  addresses: Backend['addresses'] = () => this.base.addresses();
  unreadableFiles: Backend['unreadableFiles'] = () => this.base.unreadableFiles();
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

  /** Where a move touches nothing by itself, only references matter, and one reading of them serves many moves. */
  private async referringOnSite(texts: string[]): Promise<PageUrl[] | undefined> {
    if (!this.base.can.moveQuietly) return undefined;
    this.referrers ??= this.load(undefined).then(() =>
      [...this.documentsRead].flatMap(([ref, document]) =>
        isPage(ref) && document ? [[ref, document]] : [],
      ),
    );
    const mayRefer = referenceTest(texts);
    return (await this.referrers).filter(([, document]) => mayRefer(document)).map(([url]) => url);
  }

  private unorderedOnSite(url: PageUrl): Promise<string[]> {
    if (!this.unorderedRead.has(url)) this.unorderedRead.set(url, this.base.unordered(url));
    return this.unorderedRead.get(url)!;
  }

  private isAsTheSite(): boolean {
    return this.tree.touched.size === 0;
  }

  private freshnessFor(asked: Freshness | undefined): Freshness | undefined {
    return this.age === 'asked' ? asked : this.tree.freshness();
  }

  private documentAge(): Freshness {
    return { recent: this.age === 'recent' };
  }

  /** The first answer stands, so that all that is planned here is planned on one state of the site. */
  private note(ref: DocumentRef, document: Document | undefined): void {
    if (!this.documentsRead.has(ref)) this.documentsRead.set(ref, document);
  }

  /** The site's search knows nothing of what has been written here, so any of that may match. */
  private withWritten(found: PageUrl[] | undefined): PageUrl[] | undefined {
    if (!found) return undefined;
    const pages = new Set([...found.map((url) => this.tree.from(url)!), ...this.tree.touched]);
    return [...pages].flatMap((page) => (page.isInTree ? page.url : []));
  }
}
