import { readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readConfig } from './config-files.js';
import { asText, DataFile, isOn, readJson } from './data-file.js';
import { freeSuffix, urlSlug } from './slug.js';

export interface Page {
  url: string;
  /** The folder below pages/, with both slashes. */
  path: string;
  /** The stored fields, and those that Automad fills in. */
  fields: Record<string, any>;
}

type Viewer = 'editor' | 'visitor';

/** A test site may hold content only, yet an install's folders take their names away from pages. */
const INSTALL_FOLDERS = ['automad', 'cache', 'config', 'lib', 'packages', 'vendor'];
const HOME = { url: '/', path: '/' };

export const foldersIn = (folder: string) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !entry.isFile() && !entry.name.startsWith('.'))
    .map((entry) => entry.name)
    .sort();

export const capitalised = (text: string) =>
  text.replace(/[-_]/g, ' ').replace(/(?<=^| )[a-z]/g, (letter) => letter.toUpperCase());

/** The pages of a site folder, with the order and the URLs that Automad gives them. */
export class PageTree {
  constructor(
    private readonly root: string,
    private readonly beta: number,
  ) {}

  folderOf(path: string) {
    return join(this.root, 'pages', path);
  }

  /** A page that the viewer cannot see hides all below it. */
  all(viewer: Viewer = 'editor') {
    const from = (place: typeof HOME): Page[] => {
      const page = this.load(place, viewer);
      return page ? [page, ...this.placesBelow(page).flatMap(from)] : [];
    };
    return from(HOME);
  }

  /** Reads only the page and its ancestors. */
  find(key: 'url' | 'path', wanted: string) {
    const leadsThere = (place: typeof HOME) => `${wanted}/`.startsWith(place[key].replace(/\/?$/, '/'));
    let page = this.load(HOME, 'editor');
    while (page && page[key] !== wanted) {
      const next = this.placesBelow(page).find(leadsThere);
      page = next && this.load(next, 'editor');
    }
    return page;
  }

  load({ url, path }: typeof HOME, viewer: Viewer): Page | undefined {
    const file = new DataFile(join(this.folderOf(path), 'data'));
    const stored = viewer === 'editor' ? file.current : file.published;
    if (!stored || (viewer === 'visitor' && isOn(stored.private))) return undefined;
    const fields = {
      template: '',
      ...stored,
      ...(url !== '/' && { title: asText(stored.title) || capitalised(basename(url)) }),
      url: stored.url || url,
      private: isOn(stored.private),
      hidden: isOn(stored.hidden),
      ':origUrl': url,
      ':path': path,
    };
    return { url, path, fields };
  }

  changeOrder(path: string, change: (names: string[]) => string[]) {
    const [before, after] = [this.order(path), change(this.order(path))].map((names) =>
      JSON.stringify(names),
    );
    if (after !== before) writeFileSync(join(this.folderOf(path), 'index'), after!);
  }

  private order(path: string): string[] {
    return Object.values(readJson(join(this.folderOf(path), 'index'), []));
  }

  /** Folders in the order file come first. A folder takes its URL even if it holds no page. */
  private placesBelow({ url, path }: Page) {
    const folders = foldersIn(this.folderOf(path));
    if (folders.length === 0) return [];
    const names = new Set([...this.order(path).filter((name) => folders.includes(name)), ...folders]);
    const taken = new Set(url === '/' ? this.reservedUrls() : []);
    return [...names].map((name) => {
      const wanted = `${url === '/' ? '' : url}/${urlSlug(name)}`;
      const free = wanted + freeSuffix((suffix) => taken.has(wanted + suffix));
      taken.add(free);
      return { url: free, path: `${path}${name}/` };
    });
  }

  private reservedUrls() {
    const {
      AM_PAGE_DASHBOARD = '/dashboard',
      AM_FEED_URL = '/feed',
      AM_MCP_SERVER_ENABLED = true,
    } = readConfig(this.root);
    const mcp = this.beta >= 60 && AM_MCP_SERVER_ENABLED ? ['/mcp'] : [];
    const folders = [...INSTALL_FOLDERS, ...foldersIn(this.root)];
    return [AM_PAGE_DASHBOARD, AM_FEED_URL, ...mcp, ...folders.map((name) => `/${name}`)];
  }
}
