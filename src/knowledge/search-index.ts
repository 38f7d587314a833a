import MiniSearch from 'minisearch';
import { excerptOf } from './excerpt.js';
import type { KnowledgePage } from './pages.js';
import { type Passage, passagesOf } from './passages.js';
import { termsOf } from './terms.js';

export interface SearchOptions {
  limit: number;
  /** The most characters of an excerpt. */
  excerptLength: number;
}

export interface SearchHit {
  page: KnowledgePage;
  score: number;
  excerpt: string;
  /** The whole page as plain text. */
  text: string;
}

const BOOSTS = { title: 3, tags: 2.5, headings: 2, text: 1 };
const MOST_TERMS = 32;

function textOf(passages: Passage[]): string {
  return passages.map((passage) => passage.text).join('\n');
}

export class SearchIndex {
  private readonly passages: Passage[][];
  private readonly index = new MiniSearch({
    fields: Object.keys(BOOSTS),
    tokenize: termsOf,
    searchOptions: {
      boost: BOOSTS,
      tokenize: (query) => [...new Set(termsOf(query))].slice(0, MOST_TERMS),
      prefix: (term) => term.length >= 3,
      fuzzy: (term) => (term.length >= 5 ? 0.2 : false),
      maxFuzzy: 2,
    },
  });

  constructor(private readonly pages: KnowledgePage[]) {
    this.passages = pages.map((page) => passagesOf(page.body));
    this.index.addAll(
      pages.map(({ slug, title, tags }, id) => ({
        id,
        title: `${title} ${slug}`,
        tags: tags.join(' '),
        headings: textOf(this.passages[id]!.filter((passage) => passage.isHeading)),
        text: textOf(this.passages[id]!),
      })),
    );
  }

  search(query: string, { limit, excerptLength }: SearchOptions): SearchHit[] {
    return this.index
      .search(query)
      .slice(0, limit)
      .map((result) => {
        const id = result.id as number;
        const passages = this.passages[id]!;
        return {
          page: this.pages[id]!,
          score: Math.round(result.score * 10) / 10,
          excerpt: excerptOf(passages, new Set(result.terms), excerptLength),
          text: textOf(passages),
        };
      });
  }
}
