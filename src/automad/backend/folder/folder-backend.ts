import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { OvertakenError, ToolError } from '../../../common/errors.js';
import { makeFolder, unfinishedPathIn, writeAtomically } from '../../../workspace/atomic-write.js';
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
import { childUrl, lastSegment, PAGE_FILES, parentUrl, segmentOf, urlAt } from '../../model/page-urls.js';
import { routesOf } from '../../model/releases.js';
import { automadSlugOf, freeName } from '../../model/slug.js';
import { templateFields } from '../../templates/analysis/template-fields.js';
import { findThemes } from '../../templates/theme-finder.js';
import type { Backend, CacheDoubt, Capabilities } from '../backend.js';
import type { ConfigStore } from '../config.js';
import type {
  PageDocument,
  Place,
  SiteFacts,
  TrashedPage,
  UnreadableFile,
  WriteOptions,
} from '../documents.js';
import type { MediaStore } from '../media.js';
import { requireInTrash } from '../trash.js';
import { cacheDoubt } from './cache-doubt.js';
import { dropCache, takeEditLock } from './cache.js';
import { FolderConfig } from './config.js';
import { dataFileFor, parseDataFile } from './data-file.js';
import { installedThemeOptions, installedVersion, readConfig, servedAt } from './installation.js';
import { JsonFiles, unlessBroken, writeJson } from './json-files.js';
import { FolderMedia } from './media.js';
import { type PageNode, PageTree, summaryOf } from './page-tree.js';
import { previewOrigin } from './preview.js';
import { canRender, FolderRenderer } from './rendering.js';
import { findUnreadableFiles } from './unreadable-files.js';

const TRASH = '/.trash/';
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
    const nodes = urls ? urls.flatMap((url) => this.tree.find(url) ?? []) : this.tree.all();
    return nodes.map(({ url, document }) => ({ url, ...document }));
  }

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
    this.pathFor(place);
    this.save(this.dataFile(node.path), current, to, keepTimes);
    return this.relocate(node, place);
  }

  async createPage(place: Place, versions: Versions, filesOf?: PageUrl): Promise<PageUrl> {
    const path = this.pathFor(place, 'may hold files');
    const folder = this.tree.folderOf(path);
    this.addToOrder(place);
    makeFolder(folder);
    const source = filesOf && this.tree.folderOf(this.node(filesOf).path);
    for (const entry of source ? readdirSync(source, { withFileTypes: true }) : []) {
      if (!source || !entry.isFile() || entry.name.startsWith('.') || PAGE_FILES.includes(entry.name))
        continue;
      writeAtomically(join(folder, entry.name), readFileSync(join(source, entry.name)));
    }
    takeEditLock(this.root, childUrl(place.parent, place.name));
    // The data file comes last: until it is there, the folder is no page.
    this.save(this.dataFile(path), {}, versions);
    return childUrl(place.parent, place.name);
  }

  async movePage(url: PageUrl, place: Place): Promise<PageUrl> {
    return this.relocate(this.node(url), place);
  }

  async orderChildren(url: PageUrl, names: string[]): Promise<void> {
    this.tree.changeOrder(this.node(url).path, () => names);
    dropCache(this.root);
  }

  async listTrash(): Promise<TrashedPage[]> {
    return this.tree.childNames(TRASH).flatMap((name) => {
      const document = unlessBroken(() => this.tree.documentAt(TRASH + name));
      if (!document) return [];
      const { fields } = document;
      return {
        document,
        below: this.tree.below(TRASH + name, document),
        path: TRASH + name,
        title: textOf(fields['title']),
        lastModified: textOf(fields[':lastModified']) || undefined,
      };
    });
  }

  async trashPage(url: PageUrl): Promise<void> {
    const node = this.node(url);
    const trash = this.tree.folderOf(TRASH);
    this.tree.requireMovable(node);
    takeEditLock(this.root, url);
    makeFolder(trash);
    renameSync(
      this.tree.folderOf(node.path),
      join(trash, freeName(automadSlugOf(lastSegment(node.path)), readdirSync(trash))),
    );
    this.writesDone += 1;
    this.removeFromOrder(node);
    dropCache(this.root);
  }

  async restorePage(trashPath: string, place: Place): Promise<PageUrl> {
    const path = this.pathFor(place);
    takeEditLock(this.root, urlAt(place.parent, place.name, installedVersion(this.root)));
    this.addToOrder(place);
    renameSync(this.tree.folderOf(TRASH + lastSegment(trashPath)), this.tree.folderOf(path));
    this.writesDone += 1;
    dropCache(this.root);
    return urlAt(place.parent, place.name, installedVersion(this.root));
  }

  async purge(trashPath: string): Promise<void> {
    await requireInTrash(this, trashPath);
    // After the rename the page is gone as a whole, however far the removal gets.
    const doomed = unfinishedPathIn(this.tree.folderOf(TRASH));
    renameSync(this.tree.folderOf(trashPath), doomed);
    this.writesDone += 1;
    rmSync(doomed, { recursive: true });
  }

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

  private node(url: PageUrl): PageNode {
    const node = this.tree.find(url);
    if (!node) throw new ToolError('NOT_FOUND', `No page at ${url}.`);
    return node;
  }

  private siteWide(ref: keyof typeof SITE_WIDE): Document {
    const document = this.siteWideFiles.read(join(this.root, SITE_WIDE[ref]));
    if (document?.published) return document;
    return documentOf({ draft: document?.draft, published: ref === 'components' ? NO_COMPONENTS : {} });
  }

  private dataFile(path: string): string {
    return join(this.tree.folderOf(path), 'data');
  }

  private save(file: string, from: Versions, to: Versions, keepTimes?: boolean): void {
    writeJson(file, dataFileFor(from, to, installedVersion(this.root), keepTimes));
    this.writesDone += 1;
    dropCache(this.root);
  }

  /** The path for a new page. An interrupted creation may have left its folder, with files but no page. */
  private pathFor({ parent, name }: Place, leftover?: 'may hold files'): string {
    const path = `${this.node(parent).path}${name}/`;
    if (existsSync(leftover ? this.dataFile(path) : this.tree.folderOf(path))) {
      throw new ToolError('CONFLICT', `${childUrl(parent, name)} is taken. Rename or move that page first.`);
    }
    return path;
  }

  private addToOrder({ parent, name }: Place, after?: string): void {
    this.tree.changeOrder(this.node(parent).path, (names) => {
      const others = names.filter((other) => other !== name);
      if (after === undefined) return [...others, name];
      return others.flatMap((other) => (other === after ? [other, name] : other));
    });
  }

  private removeFromOrder({ url, path }: PageNode): void {
    this.tree.changeOrder(this.node(parentUrl(url)).path, (names) =>
      names.filter((name) => name !== lastSegment(path)),
    );
  }

  /** Everything before the rename can be done twice, so an interrupted move is finished by repeating it. */
  private relocate(node: PageNode, place: Place): PageUrl {
    const path = this.pathFor(place);
    if (place.parent !== parentUrl(node.url)) this.tree.requireMovable(node);
    for (const url of [node.url, urlAt(place.parent, place.name, installedVersion(this.root))])
      takeEditLock(this.root, url);
    this.addToOrder(place, place.parent === parentUrl(node.url) ? lastSegment(node.path) : undefined);
    renameSync(this.tree.folderOf(node.path), this.tree.folderOf(path));
    this.writesDone += 1;
    dropCache(this.root);
    this.removeFromOrder(node);
    return urlAt(place.parent, place.name, installedVersion(this.root));
  }
}
