import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf, ToolError } from '../../../common/errors.js';
import { unlessMissing } from '../../../common/files.js';
import { log } from '../../../common/log.js';
import { type Document, isOpen, type PageUrl, stateOf } from '../../model/document.js';
import { type PageSummary, summarise } from '../../model/page-summary.js';
import { childUrl, lastSegment, parentUrl, RESERVED_AT_TOP, segmentOf } from '../../model/page-urls.js';
import { freeName, isPlainName } from '../../model/slug.js';
import type { PageDocument } from '../documents.js';
import { parseDataFile } from './data-file.js';
import { readConfig } from './installation.js';
import { JsonFiles, writeJson } from './json-files.js';

const DEEPEST_PAGE = 100;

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
  private readonly orderFiles = new JsonFiles((json) => Object.values(json ?? {}).map(String));

  constructor(private readonly root: string) {
    this.pagesFolder = join(root, 'pages');
    this.dataFiles = new JsonFiles((json, file) =>
      parseDataFile(json, dirname(file) === this.pagesFolder ? undefined : basename(dirname(file))),
    );
  }

  folderOf(path: string): string {
    return join(this.pagesFolder, path);
  }

  documentAt(path: string): Document | undefined {
    return this.dataFiles.read(join(this.pagesFolder, path, 'data'));
  }

  /** Reads only the page and its ancestors, unless a folder's name differs from its URL. */
  find(url: PageUrl): PageNode | undefined {
    if (url === '/') return this.home();
    const parent = this.find(parentUrl(url));
    if (!parent) return undefined;
    const name = lastSegment(url);
    const plain = isPlainName(name) && !this.reservedUnder(parent.url).includes(name);
    const document = plain ? this.documentAt(`${parent.path}${name}/`) : undefined;
    if (document)
      return { url, path: `${parent.path}${name}/`, document, live: parent.live && isPublic(document) };
    return this.children(parent).find((child) => child.url === url);
  }

  children(parent: PageNode): PageNode[] {
    const names = this.childNames(parent.path);
    if (names.length === 0) return [];
    const taken = new Set(this.reservedUnder(parent.url));
    return names.flatMap((name) => {
      const wanted = segmentOf(name);
      const segment = taken.has(wanted) ? freeName(wanted, taken) : wanted;
      taken.add(segment);
      const path = `${parent.path}${name}/`;
      const document = unlessBroken(() => this.documentAt(path));
      return document
        ? { url: childUrl(parent.url, segment), path, document, live: parent.live && isPublic(document) }
        : [];
    });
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
      nodes.push(node);
      if (depth < DEEPEST_PAGE) for (const child of this.children(node)) visit(child, depth + 1);
    };
    if (top) visit(top, 0);
    return nodes;
  }

  /** Folders in the order file come first; the others follow by name. */
  childNames(path: string): string[] {
    const entries = unlessMissing(() => readdirSync(this.folderOf(path), { withFileTypes: true })) ?? [];
    const folders = entries
      .filter((entry) => !entry.isFile() && !entry.name.startsWith('.'))
      .map((entry) => entry.name);
    if (folders.length < 2) return folders;
    const present = new Set(folders);
    return [...new Set([...this.order(path).filter((name) => present.has(name)), ...folders.sort()])];
  }

  /** Edits a folder's order file. Automad skips names in it that have no folder. */
  changeOrder(path: string, change: (names: string[]) => string[]): void {
    const before = this.order(path);
    const after = change(before);
    if (after.join('/') === before.join('/')) return;
    const file = join(this.folderOf(path), 'index');
    // Throws for a broken file, whose order someone may still want to repair.
    this.orderFiles.read(file);
    writeJson(file, after);
  }

  reservedUnder(url: PageUrl): string[] {
    if (url !== '/') return [];
    const config = readConfig(this.root);
    const routes = [config['AM_PAGE_DASHBOARD'] ?? '/dashboard', config['AM_FEED_URL'] ?? '/feed'];
    const folders = readdirSync(this.root, { withFileTypes: true }).filter((entry) => !entry.isFile());
    return [
      ...RESERVED_AT_TOP.filter((name) => name !== 'dashboard' && name !== 'feed'),
      ...routes.map((route) => (typeof route === 'string' ? lastSegment(route) : '')),
      ...folders.map((entry) => entry.name),
    ];
  }

  private order(path: string): string[] {
    return unlessBroken(() => this.orderFiles.read(join(this.folderOf(path), 'index'))) ?? [];
  }

  private home(): PageNode | undefined {
    const document = this.documentAt('/');
    return document && { url: '/', path: '/', document, live: isPublic(document) };
  }
}

/** One broken file hides its own page, as it does in Automad, and not the whole site. */
function unlessBroken<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    log('warn', messageOf(error));
    return undefined;
  }
}
