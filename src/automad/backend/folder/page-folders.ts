import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ToolError } from '../../../common/errors.js';
import { makeFolder, unfinishedPathIn, writeAtomically } from '../../../workspace/atomic-write.js';
import { type PageUrl, textOf, type Versions } from '../../model/document.js';
import { childUrl, lastSegment, PAGE_FILES, parentUrl, urlAt } from '../../model/page-urls.js';
import { automadSlugOf, freeName } from '../../model/slug.js';
import type { ManyAtOnce } from '../backend.js';
import type { Place, TrashedPage } from '../documents.js';
import { requireInTrash } from '../trash.js';
import { dropCache, takeEditLock } from './cache.js';
import type { FolderBackend } from './folder-backend.js';
import { holdSettings, installedVersion } from './installation.js';
import { unlessBroken } from './json-files.js';
import { ManyPages } from './many-pages.js';
import type { PageNode } from './page-tree.js';

const TRASH = '/.trash/';
const MOST_SIBLINGS = 10;

/** Makes, moves, orders and trashes the folders of pages. */
export class PageFolders implements ManyAtOnce {
  private many?: ManyPages;

  constructor(private readonly store: FolderBackend) {}

  /** The journal has the new pages of a large change on disk, so no write of one waits for it. */
  isOneOfMany(dataFile: string): boolean {
    return this.many?.made.has(dataFile) ?? false;
  }

  begin(coming: Place[]): () => void {
    const { tree, root } = this.store;
    (this.many ??= new ManyPages()).expect(coming);
    tree.subfolders.isHeld = true;
    holdSettings(root, true);
    return () => {
      const gone = this.many?.gone ?? [];
      this.many = undefined;
      tree.subfolders.isHeld = false;
      holdSettings(root, false);
      for (const [path, names] of gone) {
        const isGone = (name: string): boolean => names.has(name) && !existsSync(tree.folderOf(path + name));
        unlessBroken(() => tree.changeOrder(path, (order) => order.filter((name) => !isGone(name))));
      }
    };
  }

  foldersFrom(parent: PageUrl, name: string): string[] | undefined {
    const { tree } = this.store;
    const path = this.many && this.store.node(parent).path;
    const order = (path && unlessBroken(() => tree.orderAt(path))) || [];
    const start = order.lastIndexOf(name);
    if (start < 0) return undefined;
    const { all } = tree.subfolders.of(tree.folderOf(path!));
    const names: string[] = [];
    for (let at = start; at < order.length && names.length < MOST_SIBLINGS; at++)
      if (all.has(order[at]!)) names.push(order[at]!);
    return names;
  }

  foldersInTrash(): ReadonlySet<string> | undefined {
    return this.many && this.store.tree.subfolders.of(this.store.tree.folderOf(TRASH)).all;
  }

  async createPage(place: Place, versions: Versions, filesOf?: PageUrl): Promise<PageUrl> {
    const path = this.pathFor(place, 'may hold files');
    const folder = this.store.tree.folderOf(path);
    this.addToOrder(place, undefined, this.many?.namesFor(place));
    makeFolder(folder);
    this.store.tree.subfolders.note(folder, true);
    const source = filesOf && this.store.tree.folderOf(this.store.node(filesOf).path);
    for (const entry of source ? readdirSync(source, { withFileTypes: true }) : []) {
      if (!source || !entry.isFile() || entry.name.startsWith('.') || PAGE_FILES.includes(entry.name))
        continue;
      writeAtomically(join(folder, entry.name), readFileSync(join(source, entry.name)));
    }
    takeEditLock(this.store.root, childUrl(place.parent, place.name));
    this.many?.made.add(this.store.dataFile(path));
    // The data file comes last: until it is there, the folder is no page.
    this.store.save(this.store.dataFile(path), {}, versions);
    return childUrl(place.parent, place.name);
  }

  async movePage(url: PageUrl, place: Place): Promise<PageUrl> {
    return this.relocate(this.store.node(url), place);
  }

  async orderChildren(url: PageUrl, names: string[]): Promise<void> {
    this.many?.announced.clear();
    this.store.tree.changeOrder(this.store.node(url).path, () => names);
    dropCache(this.store.root);
  }

  async listTrash(): Promise<TrashedPage[]> {
    return this.store.tree.childNames(TRASH).flatMap((name) => {
      const document = unlessBroken(() => this.store.tree.documentAt(TRASH + name));
      if (!document) return [];
      const { fields } = document;
      return {
        document,
        below: this.store.tree.below(TRASH + name, document),
        path: TRASH + name,
        title: textOf(fields['title']),
        lastModified: textOf(fields[':lastModified']) || undefined,
      };
    });
  }

  async trashPage(url: PageUrl): Promise<void> {
    const node = this.store.node(url);
    const trash = this.store.tree.folderOf(TRASH);
    this.store.tree.requireMovable(node);
    takeEditLock(this.store.root, url);
    makeFolder(trash);
    const name = freeName(automadSlugOf(lastSegment(node.path)), this.foldersInTrash() ?? readdirSync(trash));
    this.rename(node.path, TRASH + name);
    const above = this.store.node(parentUrl(url)).path;
    if (this.many)
      this.many.gone.set(above, (this.many.gone.get(above) ?? new Set<string>()).add(lastSegment(node.path)));
    else this.removeFromOrder(node);
    dropCache(this.store.root);
  }

  async restorePage(trashPath: string, place: Place): Promise<PageUrl> {
    const path = this.pathFor(place);
    takeEditLock(this.store.root, this.urlOf(place));
    this.addToOrder(place);
    this.rename(TRASH + lastSegment(trashPath), path);
    return this.urlOf(place);
  }

  async purge(trashPath: string): Promise<void> {
    await requireInTrash(this.store, trashPath);
    // After the rename the page is gone as a whole, however far the removal gets.
    const doomed = unfinishedPathIn(this.store.tree.folderOf(TRASH));
    renameSync(this.store.tree.folderOf(trashPath), doomed);
    this.store.noteWrite();
    rmSync(doomed, { recursive: true });
  }

  /** The path for a new page. An interrupted creation may have left its folder, with files but no page. */
  pathFor({ parent, name }: Place, leftover?: 'may hold files'): string {
    const path = `${this.store.node(parent).path}${name}/`;
    if (existsSync(leftover ? this.store.dataFile(path) : this.store.tree.folderOf(path))) {
      throw new ToolError('CONFLICT', `${childUrl(parent, name)} is taken. Rename or move that page first.`);
    }
    return path;
  }

  private rename(from: string, to: string): void {
    const { tree } = this.store;
    renameSync(tree.folderOf(from), tree.folderOf(to));
    tree.subfolders.note(tree.folderOf(from), false);
    tree.subfolders.note(tree.folderOf(to), true);
    this.store.noteWrite();
  }

  private addToOrder({ parent, name }: Place, after?: string, announced?: string[]): void {
    if (!announced) this.many?.announced.clear();
    const added = new Set(announced ?? [name]);
    if (added.size === 0) return;
    const change = (names: string[]): string[] => {
      const others = names.filter((other) => !added.has(other));
      if (after === undefined) return [...others, ...added];
      return others.flatMap((other) => (other === after ? [other, name] : other));
    };
    this.store.tree.changeOrder(this.store.node(parent).path, change, this.many !== undefined);
  }

  private removeFromOrder({ url, path }: PageNode): void {
    this.store.tree.changeOrder(this.store.node(parentUrl(url)).path, (names) =>
      names.filter((name) => name !== lastSegment(path)),
    );
  }

  /** Everything before the rename can be done twice, so an interrupted move is finished by repeating it. */
  relocate(node: PageNode, place: Place): PageUrl {
    const path = this.pathFor(place);
    if (place.parent !== parentUrl(node.url)) this.store.tree.requireMovable(node);
    for (const url of [node.url, this.urlOf(place)]) takeEditLock(this.store.root, url);
    this.addToOrder(place, place.parent === parentUrl(node.url) ? lastSegment(node.path) : undefined);
    this.rename(node.path, path);
    this.removeFromOrder(node);
    return this.urlOf(place);
  }

  private urlOf({ parent, name }: Place): PageUrl {
    return urlAt(parent, name, installedVersion(this.store.root));
  }
}
