import { resolve } from 'node:path';
import { ToolError } from '../common/errors.js';
import { didYouMean } from '../common/near-matches.js';
import { packagePath } from '../common/package.js';
import type { KnowledgePage } from './pages.js';
import { type SearchHit, SearchIndex, type SearchOptions } from './search-index.js';

export type { KnowledgePage, SearchHit, SearchOptions };

/** Offline documentation. Pages are read on first use, and indexed on the first search. */
export class KnowledgeBase {
  private loaded?: Promise<KnowledgePage[]>;
  private index?: Promise<SearchIndex>;

  /** `kind` is a folder below the package's knowledge/, such as "automad". An absolute path stands alone. */
  constructor(private readonly kind: string) {}

  /** Every page, sorted by slug. */
  pages(): Promise<KnowledgePage[]> {
    const folder = resolve(packagePath('knowledge'), this.kind);
    return (this.loaded ??= import('./pages.js').then(({ readPages }) => readPages(folder)));
  }

  async slugs(): Promise<string[]> {
    return (await this.pages()).map((page) => page.slug);
  }

  /** The page with that slug, or NOT_FOUND with the slugs that were likely meant. */
  async page(slug: string): Promise<KnowledgePage> {
    const wanted = slug.toLowerCase().replace(/^\/|\/$|\.md$/g, '');
    const page = (await this.pages()).find((candidate) => candidate.slug === wanted);
    if (page) return page;
    const slugs = await this.slugs();
    const hint = didYouMean(wanted, slugs) || ` Choose from: ${slugs.join(', ')}.`;
    throw new ToolError('NOT_FOUND', `No docs page "${slug}".${hint}`);
  }

  /** The best pages first. */
  async search(query: string, options: SearchOptions): Promise<SearchHit[]> {
    this.index ??= import('./search-index.js').then(
      async ({ SearchIndex }) => new SearchIndex(await this.pages()),
    );
    return (await this.index).search(query, options);
  }
}
