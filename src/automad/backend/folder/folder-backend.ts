import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { OvertakenError, ToolError } from '../../../common/errors.js';
import { Workspace } from '../../../workspace/workspace.js';
import type { SiteAddresses } from '../../content/references/addresses.js';
import {
  type Document,
  documentOf,
  type DocumentRef,
  type Fields,
  isOn,
  isPage,
  type PageUrl,
  readable,
  sameContent,
  samePublished,
  textOf,
  type Versions,
} from '../../model/document.js';
import type { PageSummary } from '../../model/page-summary.js';
import { lastSegment, PAGE_FILES, parentUrl, segmentOf } from '../../model/page-urls.js';
import { routesOf } from '../../model/releases.js';
import { templateFields } from '../../templates/analysis/template-fields.js';
import { findThemes } from '../../templates/theme-finder.js';
import type { Backend, CacheDoubt, Capabilities, ManyAtOnce } from '../backend.js';
import type { ConfigStore } from '../config.js';
import type { PageDocument, SiteFacts, UnreadableFile, WriteOptions } from '../documents.js';
import { storedRevisions } from '../history.js';
import { fieldsByUrl } from '../listing.js';
import type { MediaStore } from '../media.js';
import { cacheDoubt } from './cache-doubt.js';
import { dropCache, takeEditLock } from './cache.js';
import { FolderConfig } from './config.js';
import { dataFileFor, parseDataFile } from './data-file.js';
import { installedThemeOptions, installedVersion, readConfig, servedAt } from './installation.js';
import { JsonFiles, writeJson } from './json-files.js';
import { FolderMedia } from './media.js';
import { PageFolders } from './page-folders.js';
import { type PageNode, PageTree, summaryOf } from './page-tree.js';
import { previewOrigin } from './preview.js';
import { canRender, FolderRenderer } from './rendering.js';
import { findUnreadableFiles } from './unreadable-files.js';

const SITE_WIDE = { shared: 'shared/data', components: 'shared/components' } as const;
const NO_COMPONENTS = { components: [] };

/** A site's flat files. It needs no PHP and no password. */
export class FolderBackend implements Backend {
  readonly can: Capabilities;
  readonly media: MediaStore = new FolderMedia(this);
  readonly config: ConfigStore;
  readonly rendering: FolderRenderer;
  readonly tree: PageTree;
  writesDone = 0;
  private readonly folders = new PageFolders(this);
  readonly many: ManyAtOnce = this.folders;
  private packages?: Workspace;
  private readonly siteWideFiles = new JsonFiles((json) => parseDataFile(json));

  constructor(
    readonly root: string,
    private readonly policyFile: string,
  ) {
    this.can = {
      unpublish: true,
      keepFolderNames: true,
      moveQuietly: true,
      restoreInPlace: true,
      listPins: true,
      get visit() {
        return canRender(root);
      },
    };
    this.config = new FolderConfig(root);
    this.rendering = new FolderRenderer(root);
    this.tree = new PageTree(root);
  }

  async version(): Promise<string | undefined> {
    return installedVersion(this.root);
  }

  async facts(): Promise<SiteFacts> {
    const { fields, published } = this.siteWide('shared');
    const config = readConfig(this.root);
    return {
      sitename: textOf(fields['sitename']),
      theme: textOf(fields['theme']),
      publishedTheme: textOf(readable(published)?.['theme']),
      i18n: isOn(config['AM_I18N_ENABLED']),
      themes: findThemes(join(this.root, 'packages')),
      dashboard: textOf(config['AM_PAGE_DASHBOARD'] ?? '/dashboard'),
      feed: textOf(config['AM_FEED_URL']) || '/feed',
      drafts: (['shared', 'components'] as const).filter((ref) => this.siteWide(ref).draft),
    };
  }

  async addresses(): Promise<SiteAddresses> {
    return {
      roots: [...servedAt(this.root), previewOrigin(this.root)],
      fileTypes: await this.media.allowedTypes(),
    };
  }

  async themeOptions(theme: string): Promise<Fields> {
    return installedThemeOptions(this.root, theme);
  }

  templateFields(theme: string, template: string): string[] | undefined {
    try {
      this.packages ??= new Workspace(join(this.root, 'packages'), this.policyFile);
      const names = templateFields(
        this.packages,
        theme || textOf(this.siteWide('shared').fields['theme']),
        template,
      );
      return names.length > 0 ? names : undefined;
    } catch (error) {
      if (error instanceof ToolError) return undefined; // The template is missing, or the policy hides it.
      throw error;
    }
  }

  async listPages(): Promise<PageSummary[]> {
    return this.tree.all().map(summaryOf);
  }

  async summary(url: PageUrl): Promise<PageSummary | undefined> {
    const node = this.tree.find(url);
    return node && summaryOf(node);
  }

  async children(url: PageUrl): Promise<PageSummary[]> {
    return this.tree.children(this.node(url)).map(summaryOf);
  }

  async unordered(url: PageUrl): Promise<string[]> {
    return this.tree.unorderedNames(this.node(url).path);
  }

  async takenNames(parent: PageUrl): Promise<string[]> {
    const names = readdirSync(this.tree.folderOf(this.node(parent).path));
    return [
      ...new Set([...names, ...names.map(segmentOf)]),
      ...PAGE_FILES,
      ...(parent === '/' ? routesOf(installedVersion(this.root)) : []),
      ...this.tree.reservedUnder(parent),
    ];
  }

  async read(ref: DocumentRef): Promise<Document | undefined> {
    return isPage(ref) ? this.tree.find(ref)?.document : this.siteWide(ref);
  }

  claim(ref: DocumentRef): Promise<Document | undefined> {
    return this.read(ref);
  }

  async readPages(urls?: PageUrl[]): Promise<PageDocument[]> {
    const nodes = urls ? this.tree.findAll(urls) : this.tree.all();
    return nodes.map(({ url, document }) => ({ url, ...document }));
  }

  listFields: Backend['listFields'] = async (_names, urls) => fieldsByUrl(await this.readPages(urls));
  revisions: Backend['revisions'] = (url) => storedRevisions(this.tree.folderOf(this.node(url).path));

  async findPages(): Promise<undefined> {
    return undefined;
  }

  async referringPages(): Promise<undefined> {
    return undefined;
  }

  async publishedLooks(): Promise<Map<PageUrl, Fields>> {
    return new Map();
  }

  async unreadableFiles(): Promise<UnreadableFile[]> {
    return findUnreadableFiles(this.tree);
  }

  async rewrittenByMove(): Promise<DocumentRef[]> {
    return [];
  }

  async renderedVersions(): Promise<undefined> {
    return undefined;
  }

  async write(
    ref: DocumentRef,
    from: Versions,
    to: Versions,
    { name: given, keepTimes }: WriteOptions = {},
  ): Promise<DocumentRef> {
    const node = isPage(ref) ? this.node(ref) : undefined;
    const current = node?.document ?? this.siteWide(ref as keyof typeof SITE_WIDE);
    if (!sameContent(current.draft, from.draft) || !samePublished(current, from)) {
      throw new OvertakenError(ref);
    }
    takeEditLock(this.root, ref);
    if (!node) {
      this.save(join(this.root, SITE_WIDE[ref as keyof typeof SITE_WIDE]), current, to, keepTimes);
      return ref;
    }
    const name = given ?? textOf(readable(to.published)?.['slug']);
    if (ref === '/' || name === '' || name === lastSegment(node.path)) {
      this.save(this.dataFile(node.path), current, to, keepTimes);
      return ref;
    }
    const place = { parent: parentUrl(ref), name };
    this.folders.pathFor(place);
    this.save(this.dataFile(node.path), current, to, keepTimes);
    return this.folders.relocate(node, place);
  }

  createPage: Backend['createPage'] = (place, versions, options) =>
    this.folders.createPage(place, versions, options?.filesOf);
  movePage: Backend['movePage'] = (url, place) => this.folders.movePage(url, place);
  orderChildren: Backend['orderChildren'] = (url, names) => this.folders.orderChildren(url, names);
  listTrash: Backend['listTrash'] = () => this.folders.listTrash();
  trashPage: Backend['trashPage'] = (url) => this.folders.trashPage(url);
  restorePage: Backend['restorePage'] = (trashPath, place) => this.folders.restorePage(trashPath, place);
  purge: Backend['purge'] = (trashPath) => this.folders.purge(trashPath);

  async refresh(): Promise<void> {}

  close(): Promise<void> {
    return this.rendering.close();
  }

  async clearCache(): Promise<void> {
    dropCache(this.root);
  }

  async cacheDoubt(): Promise<CacheDoubt | undefined> {
    return cacheDoubt(this.root, (await this.config.read()).settings);
  }

  node(url: PageUrl): PageNode {
    const node = this.tree.find(url);
    if (!node) throw new ToolError('NOT_FOUND', `No page at ${url}.`);
    return node;
  }

  private siteWide(ref: keyof typeof SITE_WIDE): Document {
    const document = this.siteWideFiles.read(join(this.root, SITE_WIDE[ref]));
    if (document?.published) return document;
    return documentOf({ draft: document?.draft, published: ref === 'components' ? NO_COMPONENTS : {} });
  }

  dataFile(path: string): string {
    return join(this.tree.folderOf(path), 'data');
  }

  save(file: string, from: Versions, to: Versions, keepTimes?: boolean): void {
    writeJson(
      file,
      dataFileFor(from, to, installedVersion(this.root), keepTimes),
      !this.folders.isOneOfMany(file),
    );
    this.noteWrite();
  }

  noteWrite(): void {
    this.writesDone += 1;
    dropCache(this.root);
  }
}
