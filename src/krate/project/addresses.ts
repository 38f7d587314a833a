import { posix } from 'node:path';
import { escapeRegExp } from '../../common/find-replace.js';
import { isRecord } from '../../common/records.js';
import { collectionsOf, docsFolder, ENTRY_FILE } from '../content/collections.js';
import {
  apiRouteOf,
  below,
  docsRouteOf,
  endpointOf,
  fits,
  isActionModule,
  paramsOf,
  routeOf,
} from './places.js';
import type { Sources } from './sources.js';

/** A page that shows each entry of a collection. */
interface DetailPage {
  route: string;
  path: string;
}

/** Where visitors get each page, entry, API route and public file, as far as the sources tell. */
export class Addresses {
  /** The address of a dynamic page has its params, as in /notes/[slug]. */
  readonly byFile = new Map<string, string>();
  readonly byAddress = new Map<string, string>();
  /** By the name of their collection. */
  readonly detailPages = new Map<string, DetailPage>();
  /** The more specific come first. */
  private readonly patterns: string[];
  private readonly forwarded: string[];

  constructor(private readonly sources: Sources) {
    const { config, project } = sources;
    const paths = sources.paths();
    const docs = docsFolder(project.workspace, config);
    for (const path of paths) this.add(path, this.ownAddress(path, docs));
    const patterns = [...this.byAddress.keys()].filter((address) => paramsOf(address).length > 0);
    const rank = (route: string): string =>
      route.replace(/\[+\.\.\.[^/]*/g, '\uFFFF').replaceAll('[', '\uFFFE');
    this.patterns = patterns.sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
    for (const { name, dir } of collectionsOf(project.workspace, config)) {
      const page = dir && dir !== docs && this.detailPageOf(name);
      if (!page) continue;
      this.detailPages.set(name, page);
      for (const path of paths) {
        const entry = ENTRY_FILE.test(path) && !this.byFile.has(path) && below(dir, path);
        const address =
          entry && posix.join(posix.dirname(page.route), entry).replace(/(\/index)?\.mdx?$/, '');
        if (address && fits(address, page.route)) this.add(path, address);
      }
    }
    this.forwarded = [config.values['redirects'], config.values['rewrites']]
      .flat()
      .flatMap((rule) => (isRecord(rule) && typeof rule['source'] === 'string' ? rule['source'] : []));
  }

  /** The dynamic route that an address would go to. */
  patternOf(address: string): string | undefined {
    return this.patterns.find((pattern) => fits(address, pattern));
  }

  isForwarded(address: string): boolean {
    return this.forwarded.some((source) => fits(address, source));
  }

  /** The page of a collection serves its entries alone, and any other dynamic page all that fits it. */
  serves(address: string): boolean {
    if (this.byAddress.has(address) || this.isForwarded(address)) return true;
    const closed = [...this.detailPages.values()].map(({ route }) => route);
    return this.patterns.some((pattern) => !closed.includes(pattern) && fits(address, pattern));
  }

  private add(path: string, address: string | undefined): void {
    if (address === undefined) return;
    this.byFile.set(path, address.normalize() || '/');
    this.byAddress.set(address.normalize() || '/', path);
  }

  private ownAddress(path: string, docs: string | undefined): string | undefined {
    const { config } = this.sources;
    const published = below(config.publicDir, path);
    if (published) return `/${published}`;
    const entry = docs && ENTRY_FILE.test(path) && below(docs, path);
    if (entry) return docsRouteOf(entry.replace(ENTRY_FILE, ''), config);
    const route = routeOf(path, config);
    if (route && !config.legacy && /\.[jt]s$/.test(path) && isActionModule(this.sources.text(path) ?? ''))
      return undefined;
    return route ?? apiRouteOf(path) ?? endpointOf(path, config);
  }

  /** A page of tags reads the collection too, but does not take its param from the slugs. */
  private detailPageOf(collection: string): DetailPage | undefined {
    const reads = new RegExp(`getCollection\\(\\s*["'\`]${escapeRegExp(collection)}["'\`]`);
    const pages = this.patterns.flatMap((route) => {
      const [param, ...more] = paramsOf(route);
      const path = this.byAddress.get(route)!;
      const text = (more.length === 0 && route.endsWith(']') && this.sources.text(path)) || '';
      const bySlug = new RegExp(
        `\\b(?:slug|${escapeRegExp(param!)})\\s*:\\s*\\w+\\.slug\\b|\\.slug\\s*===|\\{\\s*slug\\s*\\}\\)?\\s*=>`,
      );
      return reads.test(text) && bySlug.test(text) ? { route, path } : [];
    });
    return pages.find(({ route }) => posix.basename(posix.dirname(route)) === collection) ?? pages[0];
  }
}
