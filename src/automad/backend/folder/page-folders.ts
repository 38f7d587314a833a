import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ToolError } from '../../../common/errors.js';
import { makeFolder, unfinishedPathIn, writeAtomically } from '../../../workspace/atomic-write.js';
import { type PageUrl, textOf, type Versions } from '../../model/document.js';
import { childUrl, lastSegment, PAGE_FILES, parentUrl, urlAt } from '../../model/page-urls.js';
import { automadSlugOf, freeName } from '../../model/slug.js';
import type { Place, TrashedPage } from '../documents.js';
import { requireInTrash } from '../trash.js';
import { dropCache, takeEditLock } from './cache.js';
import type { FolderBackend } from './folder-backend.js';
import { installedVersion } from './installation.js';
import { unlessBroken } from './json-files.js';
import type { PageNode } from './page-tree.js';

const TRASH = '/.trash/';

/** Makes, moves, orders and trashes the folders of pages. */
export class PageFolders {
  constructor(private readonly store: FolderBackend) {}

  async createPage(place: Place, versions: Versions, filesOf?: PageUrl): Promise<PageUrl> {
    const path = this.pathFor(place, 'may hold files');
    const folder = this.store.tree.folderOf(path);
    this.addToOrder(place);
    makeFolder(folder);
    const source = filesOf && this.store.tree.folderOf(this.store.node(filesOf).path);
    for (const entry of source ? readdirSync(source, { withFileTypes: true }) : []) {
      if (!source || !entry.isFile() || entry.name.startsWith('.') || PAGE_FILES.includes(entry.name))
        continue;
      writeAtomically(join(folder, entry.name), readFileSync(join(source, entry.name)));
    }
    takeEditLock(this.store.root, childUrl(place.parent, place.name));
    // The data file comes last: until it is there, the folder is no page.
    this.store.save(this.store.dataFile(path), {}, versions);
    return childUrl(place.parent, place.name);
  }

  async movePage(url: PageUrl, place: Place): Promise<PageUrl> {
    return this.relocate(this.store.node(url), place);
  }

  async orderChildren(url: PageUrl, names: string[]): Promise<void> {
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
    renameSync(
      this.store.tree.folderOf(node.path),
      join(trash, freeName(automadSlugOf(lastSegment(node.path)), readdirSync(trash))),
    );
    this.store.noteWrite();
    this.removeFromOrder(node);
    dropCache(this.store.root);
  }

  async restorePage(trashPath: string, place: Place): Promise<PageUrl> {
    const path = this.pathFor(place);
    takeEditLock(this.store.root, this.urlOf(place));
    this.addToOrder(place);
    renameSync(this.store.tree.folderOf(TRASH + lastSegment(trashPath)), this.store.tree.folderOf(path));
    this.store.noteWrite();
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

  private addToOrder({ parent, name }: Place, after?: string): void {
    this.store.tree.changeOrder(this.store.node(parent).path, (names) => {
      const others = names.filter((other) => other !== name);
      if (after === undefined) return [...others, name];
      return others.flatMap((other) => (other === after ? [other, name] : other));
    });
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
    renameSync(this.store.tree.folderOf(node.path), this.store.tree.folderOf(path));
    this.store.noteWrite();
    this.removeFromOrder(node);
    return this.urlOf(place);
  }

  private urlOf({ parent, name }: Place): PageUrl {
    return urlAt(parent, name, installedVersion(this.store.root));
  }
}
