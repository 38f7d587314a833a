import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { ToolError } from '../../../common/errors.js';
import { collectGarbageSooner } from '../../../common/memory.js';
import { type Document, isOn, isOpen, type PageUrl, stateOf } from '../../model/document.js';
import { type PageSummary, summarise } from '../../model/page-summary.js';
import { childUrl, lastSegment, parentUrl, RESERVED_AT_TOP, segmentOf } from '../../model/page-urls.js';
import { freeName } from '../../model/slug.js';
import type { PageDocument } from '../documents.js';
import { parseDataFile } from './data-file.js';
import { readConfig, reservedRoutes, topFolders } from './installation.js';
import { IgnoredFile, JsonFiles, unlessBroken, writeJson } from './json-files.js';
import { Subfolders } from './subfolders.js';

const DEEPEST_PAGE = 100;
const MANY_PAGES = 5000;

export interface PageNode {
  url: PageUrl;
  /** The folder below pages/, with both slashes. */
  path: string;
  document: Document;
  live: boolean;
}

export function summaryOf({ url, path, document, live }: PageNode): PageSummary {
  return summarise(document.fields, { url, path, live, open: isPublic(document), state: stateOf(document) });
}

function isPublic(document: Document): boolean {
  return isOpen(document) === true;
}

/** Finds pages in a site's folder and gives them the URLs that Automad gives them. */
export class PageTree {
  private readonly pagesFolder: string;
  private readonly dataFiles: JsonFiles<Document | undefined>;
  readonly subfolders = new Subfolders();
  private readonly orderFiles = new JsonFiles((json) => Object.values(json ?? {}).map(String));

  constructor(private readonly root: string) {
    this.pagesFolder = join(root, 'pages');
    this.dataFiles = new JsonFiles((json, file) => {
      this.requireFoundByAutomad(file);
      return parseDataFile(json, dirname(file) === this.pagesFolder ? undefined : basename(dirname(file)));
    });
  }

  folderOf(path: string): string {
    return join(this.pagesFolder, path);
  }

  documentAt(path: string): Document | undefined {
    return this.dataFiles.read(join(this.pagesFolder, path, 'data'));
  }

  orderAt(path: string): string[] | undefined {
    return this.orderFiles.read(join(this.folderOf(path), 'index'));
  }

  /** Reads only the page and its ancestors. Throws for one that Automad ignores, naming the cause. */
  find(url: PageUrl): PageNode | undefined {
    return this.findAll([url])[0];
  }

  /** Those of these pages that exist. An ancestor that they share is read once. */
  findAll(urls: PageUrl[]): PageNode[] {
    const found = new Map<PageUrl, PageNode | undefined>();
    const find = (url: PageUrl): PageNode | undefined => {
      if (found.has(url)) return found.get(url);
      const parent = url === '/' ? undefined : find(parentUrl(url));
      const node = url === '/' ? this.home() : parent && this.childAt(parent, lastSegment(url));
      found.set(url, node);
      return node;
    };
    return urls.flatMap((url) => find(url) ?? []);
  }

  private childAt(parent: PageNode, segment: string): PageNode | undefined {
    const { all, contested } = this.subfolders.of(this.folderOf(parent.path));
    const mayDiffer = [...contested.values(), ...this.reservedUnder(parent.url)].some(
      (other) => segment === other || segment.startsWith(`${other}-`),
    );
    const name = mayDiffer
      ? this.namesBySegment(parent).get(segment)
      : all.has(segment) && segmentOf(segment) === segment && segment;
    return name ? this.child(parent, segment, name) : undefined;
  }

  children(parent: PageNode): PageNode[] {
    return [...this.namesBySegment(parent)].flatMap(
      ([segment, name]) => unlessBroken(() => this.child(parent, segment, name)) ?? [],
    );
  }

  /** Every page, in tree order. */
  all(): PageNode[] {
    return this.subtree(this.home());
  }

  /** The pages below one that is outside the tree, as in the trash. Their URLs start with its path. */
  below(path: string, document: Document): PageDocument[] {
    return this.subtree({ url: path as PageUrl, path: `${path}/`, document, live: false })
      .slice(1)
      .map((node) => ({ ...node.document, url: node.url }));
  }

  private subtree(top: PageNode | undefined): PageNode[] {
    const nodes: PageNode[] = [];
    const visit = (node: PageNode, depth: number): void => {
      if (nodes.push(node) === MANY_PAGES) collectGarbageSooner();
      if (depth < DEEPEST_PAGE) for (const child of this.children(node)) visit(child, depth + 1);
    };
    if (top) visit(top, 0);
    return nodes;
  }

  /** Folders in the order file come first; the others follow by name. */
  childNames(path: string): string[] {
    const folders = this.subfolders.of(this.folderOf(path)).names;
    if (folders.length < 2) return folders;
    const present = new Set(folders);
    return [...new Set([...this.order(path).filter((name) => present.has(name)), ...folders])];
  }

  unorderedNames(path: string): string[] {
    const ordered = new Set(this.order(path));
    return this.subfolders.of(this.folderOf(path)).names.filter((name) => !ordered.has(name));
  }

  /** Edits a folder's order file. Automad skips names in it that have no folder. */
  changeOrder(path: string, change: (names: string[]) => string[], isAmongMany: boolean = false): void {
    const before = this.order(path);
    const after = change(before);
    if (after.join('/') === before.join('/')) return;
    // Throws for a broken file, whose order someone may still want to repair.
    this.orderAt(path);
    writeJson(join(this.folderOf(path), 'index'), after, !isAmongMany || before.length > 0);
  }

  /** At another depth, a relative link leads somewhere else. */
  requireMovable({ url, path }: PageNode): void {
    const folder = resolve(this.folderOf(path));
    if (!lstatSync(folder).isSymbolicLink() || isAbsolute(readlinkSync(folder))) return;
    throw new ToolError(
      'UNSUPPORTED',
      `The folder of ${url} is a relative link, which a move would break. Move it by hand.`,
    );
  }

  reservedUnder(url: PageUrl): string[] {
    if (url !== '/') return [];
    const routes = reservedRoutes(this.root);
    return [
      ...RESERVED_AT_TOP.filter((name) => name !== 'dashboard' && name !== 'feed'),
      ...routes.map((route) => (typeof route === 'string' ? lastSegment(route) : '')),
      ...topFolders(this.root),
    ];
  }

  private order(path: string): string[] {
    return unlessBroken(() => this.orderAt(path)) ?? [];
  }

  /** Of two folders that want the same URL, the first in order gets it, and the other a number. */
  private namesBySegment(parent: PageNode): Map<string, string> {
    const names = this.childNames(parent.path);
    const taken = new Set(names.length > 0 ? this.reservedUnder(parent.url) : []);
    return new Map(
      names.map((name) => {
        const wanted = segmentOf(name);
        const segment = taken.has(wanted) ? freeName(wanted, taken, Infinity) : wanted;
        taken.add(segment);
        return [segment, name];
      }),
    );
  }

  private child(parent: PageNode, segment: string, name: string): PageNode | undefined {
    const path = `${parent.path}${name}/`;
    const document = this.documentAt(path);
    return (
      document && {
        url: childUrl(parent.url, segment),
        path,
        document,
        live: parent.live && isPublic(document),
      }
    );
  }

  private requireFoundByAutomad(file: string): void {
    // It looks for children with a glob that begins with their parent's path.
    if (/\[.+\]/.test(dirname(dirname(file)).slice(this.pagesFolder.length)))
      throw new IgnoredFile(file, 'lies below a folder with square brackets in its name');
    // It tells PHP to read nothing outside the site's folder.
    const real = realpathSync.native(file);
    if (real.startsWith(this.root + sep) || real.startsWith(realpathSync.native(this.pagesFolder) + sep))
      return;
    if (!isOn(readConfig(this.root)['AM_OPEN_BASEDIR_ENABLED'] ?? true)) return;
    throw new IgnoredFile(
      file,
      "is linked in from outside the site's folder while AM_OPEN_BASEDIR_ENABLED is on",
    );
  }

  private home(): PageNode | undefined {
    const document = this.documentAt('/');
    return document && { url: '/', path: '/', document, live: isPublic(document) };
  }
}
