import { relinked, type SiteAddresses } from '../../content/references/addresses.js';
import { mapVersions, type Versions } from '../../model/document.js';
import { isWithin, type PageLocation, relocated, type Relocation, relocationOf } from '../../model/moves.js';
import type { Baseline, BasePage } from './baseline.js';
import { type Candidate, matchPages } from './match-pages.js';
import { markOf, type PageCopy, type SiteCopy } from './site-copy.js';

const STAMP_PRECISION_MS = 1000;

export type Side = 'base' | 'source' | 'target';

/** One page, as each side has it. */
export interface Page {
  base?: BasePage;
  source?: PageCopy;
  target?: PageCopy;
  /** False when the sync is limited to another part of the site. */
  isInScope: boolean;
}

/** Where each page is, in tree order. */
export type Layout = Map<Page, PageLocation>;

/** Makes the links in one side's version of a document lead to the same pages in another layout. */
export type Relinker = (versions: Versions, page?: Page) => Versions;

export interface Copies {
  base?: Baseline;
  source: SiteCopy;
  target: SiteCopy;
}

type Found = Candidate & { copy: PageCopy };

/** A site's pages, and which of them each page of the baseline has become. */
function foundOn(
  copies: Copies,
  side: 'source' | 'target',
  key: string,
): { now: Found[]; ofBase: (Found | undefined)[] } {
  const { pages = [], time = 0 } = copies.base ?? {};
  const now = copies[side].pages.map((copy): Found => ({ ...markOf(copy), versions: copy.versions, copy }));
  const then = pages.map((page) => ({
    ...(page.marks[key] ?? { ...markOf(page), created: undefined }),
    versions: page.versions,
  }));
  const pairs = matchPages(then, now, { recentFrom: time - STAMP_PRECISION_MS });
  return { now, ofBase: then.map((page) => pairs.get(page)) };
}

/** The base of a page, if it has been synced. */
export function syncedBase({ base }: Page): BasePage | undefined {
  return base?.files && base;
}

/** The pages of both sites and of their baseline, each once. */
export class Pairing {
  readonly pages: Page[];
  private readonly byCopy = new Map<PageCopy | undefined, Page>();

  constructor(
    readonly copies: Copies,
    keys: Record<'source' | 'target', string>,
    scope: string,
    readonly addresses: SiteAddresses,
  ) {
    const basePages = copies.base?.pages ?? [];
    const [source, target] = [foundOn(copies, 'source', keys.source), foundOn(copies, 'target', keys.target)];
    const twins = matchPages(source.now, target.now, {
      recentFrom: 0,
      // What each site has gained since a sync is its own, however alike.
      byPlaceOnly: basePages[0]?.files !== undefined,
      pairs: new Map(source.ofBase.flatMap((page, at) => (page ? [[page, target.ofBase[at]]] : []))),
      taken: new Set(target.ofBase),
    });

    const pages: Page[] = [];
    const add = (base?: BasePage, inSource?: Found, inTarget?: Found): void => {
      const isInScope = [inSource, inTarget].some((found) => found && isWithin(found.url, scope));
      const page = { base, source: inSource?.copy, target: inTarget?.copy, isInScope };
      if (!inSource && !inTarget) page.isInScope = isWithin(base!.url, scope);
      for (const copy of [base, page.source, page.target]) if (copy) this.byCopy.set(copy, page);
      pages.push(page);
    };
    for (const [at, base] of basePages.entries()) add(base, source.ofBase[at], target.ofBase[at]);
    for (const found of source.now) if (!this.byCopy.has(found.copy)) add(undefined, found, twins.get(found));
    for (const found of target.now) if (!this.byCopy.has(found.copy)) add(undefined, undefined, found);
    this.pages = pages;
  }

  get home(): Page {
    return this.byCopy.get(this.copies.target.pages[0])!;
  }

  /** One side's pages, in tree order. */
  on(side: Side): Page[] {
    return (this.copies[side]?.pages ?? []).map((copy) => this.byCopy.get(copy)!);
  }

  parentOn(side: Side, page: Page): Page | undefined {
    return this.byCopy.get(page[side]?.parent);
  }

  childrenOn(side: Side): Map<Page | undefined, Page[]> {
    const children = new Map<Page | undefined, Page[]>();
    for (const page of this.on(side)) {
      const parent = this.parentOn(side, page);
      if (!children.has(parent)) children.set(parent, []);
      children.get(parent)!.push(page);
    }
    return children;
  }

  layoutOn(side: Side): Layout {
    return new Map(this.on(side).map((page) => [page, page[side]!]));
  }

  /** Each side has rewritten links for its own moves. In one layout, they are the same links again. */
  relinker(side: Side, layout: Layout): Relinker {
    // The deepest come first, since the first that fits applies.
    const relocation: Relocation = [];
    for (const page of this.on(side)) {
      const [from, to] = [page[side]!, layout.get(page)];
      if (!to || (relocation.length === 0 && from.url === to.url && from.path === to.path)) continue;
      for (const pair of relocationOf({ from, to }))
        if (relocated(pair[0], relocation) !== pair[1]) relocation.unshift(pair);
    }
    return (versions, page) => {
      if (relocation.length === 0) return versions;
      const before = page?.[side];
      const relinking = {
        relocation,
        before,
        after: (page && layout.get(page)) ?? before,
        site: this.addresses,
      };
      return mapVersions(versions, (fields) => relinked(fields, relinking)) ?? versions;
    };
  }
}

/** A page's name for a person: its URL on the target, or else where it is or was. */
export function nameOf({ base, source, target }: Page): string {
  return (target ?? source ?? base)!.url;
}
