import { ToolError } from '../../../common/errors.js';
import type { PageLocation } from '../../model/moves.js';
import { childUrl, lastSegment } from '../../model/page-urls.js';
import { freeName } from '../../model/slug.js';
import { mapSides } from '../stages/three-way.js';
import { mergeWhole } from '../stages/tracked.js';
import type { Arbiter, Winner } from './arbiter.js';
import { plainName } from './match-pages.js';
import { type Layout, nameOf, type Page, type Pairing, type Side, syncedBase } from './pairing.js';

/** Where a page is under its parent. */
export interface Spot {
  parent: Page;
  segment: string;
  folder: string;
}

export interface Tree {
  /** Of every page but the home page. */
  spots: Map<Page, Spot>;
  children: Map<Page, Page[]>;
  layout: Layout;
}

export interface TreeRules {
  arbiter: Arbiter;
  /** Whether one side has changed a page's document or files since the last sync. */
  isEdited(page: Page, side: Winner): boolean;
  /** The name that the target can give a folder. */
  storable(name: string): string;
}

export function spotOn(pairing: Pairing, side: Side, page: Page): Spot {
  const { url, path } = page[side]!;
  return { parent: pairing.parentOn(side, page)!, segment: lastSegment(url), folder: lastSegment(path) };
}

/** `list` with the items of `others` that it lacks, each behind the one that it follows there. */
export function woven<T>(list: T[], others: T[]): T[] {
  const known = new Set(list);
  const followers = new Map<T | undefined, T[]>([[undefined, []]]);
  let anchor: T | undefined;
  for (const item of others) {
    if (known.has(item)) followers.set((anchor = item), []);
    else followers.get(anchor)!.push(item);
  }
  return [...followers.get(undefined)!, ...list.flatMap((item) => [item, ...(followers.get(item) ?? [])])];
}

function bySpot(spots: Map<Page, Spot>): Map<Page, Set<Page>> {
  const children = new Map<Page, Set<Page>>();
  for (const [page, { parent }] of spots) children.set(parent, (children.get(parent) ?? new Set()).add(page));
  return children;
}

/** The pages that the home page leads to. */
export function treeOf(
  home: Page,
  spots: Map<Page, Spot>,
  order: (parent: Page, members: Set<Page>) => Page[],
): Tree {
  const members = bySpot(spots);
  const tree: Tree = { spots, children: new Map(), layout: new Map() };
  const visit = (page: Page, at: PageLocation): void => {
    tree.layout.set(page, at);
    if (!members.has(page)) return;
    tree.children.set(page, order(page, members.get(page)!));
    for (const child of tree.children.get(page)!) {
      const { segment, folder } = spots.get(child)!;
      visit(child, { url: childUrl(at.url, segment), path: `${at.path}${folder}/` });
    }
  };
  visit(home, { url: '/', path: '/' });
  return tree;
}

/** Decides which pages the target is to have, and where. */
export class TreeMerge {
  private readonly spots = new Map<Page, Spot>();
  private readonly numbers: Map<Page | undefined, number>;

  constructor(
    private readonly pairing: Pairing,
    private readonly rules: TreeRules,
  ) {
    this.numbers = new Map(pairing.pages.map((page, number) => [page, number]));
  }

  result(): Tree {
    const { home, pages } = this.pairing;
    for (const page of pages)
      if (page !== home && this.survives(page)) this.spots.set(page, this.mergeSpot(page));
    const settled = new Set<Page>();
    while (this.mendOrphans(settled) || this.mendCircles(settled));
    for (const siblings of bySpot(this.spots).values()) this.mendNames(siblings);
    const [base, mine, theirs] = (['base', 'source', 'target'] as const).map((side) =>
      this.pairing.childrenOn(side),
    );
    return treeOf(home, this.spots, (parent, members) => {
      const lists = mapSides(
        { base, mine, theirs },
        (side) => side!.get(parent)?.filter((one) => members.has(one)) ?? [],
      );
      const order = woven(woven(this.commonOrder(parent, lists), lists.mine), lists.theirs);
      return [...new Set([...order, ...members])];
    });
  }

  /** Whether one side has moved or renamed a page since the last sync. */
  isMoved(page: Page, side: Winner): boolean {
    const { pairing } = this;
    const [then, now] = [page.base!.url, page[side]!.url];
    return (
      pairing.parentOn('base', page) !== pairing.parentOn(side, page) || plainName(then) !== plainName(now)
    );
  }

  private survives(page: Page): boolean {
    const { source, target, isInScope } = page;
    if (!isInScope || Boolean(source) === Boolean(target)) return Boolean(target);
    if (!syncedBase(page)) return true;
    const keeper = source ? 'source' : 'target';
    if (!this.isMoved(page, keeper) && !this.rules.isEdited(page, keeper)) return false;
    const [mine, theirs] = [source, target].map((copy) => (copy ? 'changed' : 'deleted'));
    return this.rules.arbiter.settle(nameOf(page), mine!, theirs!) === keeper;
  }

  /** The spot that one side gives a page, as the target can store it. */
  private spotBy(side: Winner, page: Page): Spot {
    const spot = spotOn(this.pairing, side, page);
    if (side === 'target') return spot;
    if (page.target && plainName(page.target.url) === plainName(spot.segment))
      return { ...spotOn(this.pairing, 'target', page), parent: spot.parent };
    const name = this.rules.storable(spot.segment);
    return { parent: spot.parent, segment: name, folder: name };
  }

  private mergeSpot(page: Page): Spot {
    const { source, target } = page;
    if (!source || !page.isInScope) return this.spotBy('target', page);
    if (!target) return this.spotBy('source', page);
    const [mine, theirs] = [this.spotBy('source', page), this.spotBy('target', page)];
    if (mine.parent === theirs.parent && mine.segment === theirs.segment) return theirs;
    const base = syncedBase(page) && spotOn(this.pairing, 'base', page);
    const decide = this.rules.arbiter.deciding(`the address of ${target.url}`);
    const pick = (part: (spot: Spot) => unknown): Spot => {
      const parts = mapSides({ base, mine, theirs }, (spot) => spot && part(spot));
      const merged = mergeWhole(parts, () => decide({ path: [], mine: source.url, theirs: target.url }));
      return merged === parts.theirs ? theirs : mine;
    };
    const { parent } = pick((spot) => this.numbers.get(spot.parent));
    return { ...pick(({ segment }) => plainName(segment)), parent };
  }

  /** One side has deleted a page below which the other has put or kept one. */
  private mendOrphans(settled: Set<Page>): boolean {
    let hasMended = false;
    for (const [page, { parent }] of this.spots) {
      if (parent === this.pairing.home || this.spots.has(parent)) continue;
      hasMended = true;
      const [keeper, deleter] = parent.target
        ? (['target', 'source'] as const)
        : (['source', 'target'] as const);
      if (!parent.isInScope)
        throw new ToolError(
          'NOT_FOUND',
          `${page.source!.url} belongs under ${nameOf(parent)}, which this site does not have. Sync with that as url.`,
        );
      const told = { [keeper]: `holds ${page[keeper]?.url ?? nameOf(page)}`, [deleter]: 'deleted' };
      const winner = this.rules.arbiter.settle(nameOf(parent), told['source']!, told['target']!);
      if (winner === keeper || !page.isInScope || settled.has(page))
        this.spots.set(parent, this.spotBy(keeper, parent));
      else if (page[deleter]) this.spots.set(page, this.spotBy(deleter, page));
      else this.spots.delete(page);
      settled.add(page);
    }
    return hasMended;
  }

  /** Each side has moved a page below the other's. */
  private mendCircles(settled: Set<Page>): boolean {
    const rooted = new Set([this.pairing.home]);
    for (const start of this.spots.keys()) {
      const way: Page[] = [];
      let page = start;
      for (; !rooted.has(page) && !way.includes(page); page = this.spots.get(page)!.parent) way.push(page);
      if (rooted.has(page)) {
        for (const one of way) rooted.add(one);
        continue;
      }
      for (const one of way.slice(way.indexOf(page)).filter(({ source, target }) => source && target)) {
        const winner = this.rules.arbiter.settle(
          `the address of ${nameOf(one)}`,
          one.source!.url,
          one.target!.url,
        );
        // The target's own tree has no circle, so falling back on it comes to an end.
        const side = one.isInScope && !settled.has(one) ? winner : 'target';
        this.spots.set(one, { ...this.spots.get(one)!, parent: this.pairing.parentOn(side, one)! });
        settled.add(one);
      }
      return true;
    }
    return false;
  }

  /** Of two pages that want one address, the loser gets a number. */
  private mendNames(siblings: Set<Page>): void {
    const holders = new Map<string, Page>();
    const isAsOnTarget = (page: Page): boolean =>
      page.target !== undefined &&
      this.pairing.parentOn('target', page) === this.spots.get(page)!.parent &&
      lastSegment(page.target.url) === this.spots.get(page)!.segment;
    for (const page of siblings) {
      const { segment, parent } = this.spots.get(page)!;
      const rival = holders.get(segment);
      holders.set(segment, page);
      if (!rival) continue;
      const [target, source] = isAsOnTarget(page) ? [page, rival] : [rival, page];
      const [mine, theirs] = [source, target].map(
        (one) => `the page that was ${(one.base ?? { url: 'new' }).url}`,
      );
      const winner = this.rules.arbiter.settle(
        `the address ${childUrl(nameOf(parent), segment)}`,
        mine!,
        theirs!,
      );
      const [stays, goes] = winner === 'source' && target.isInScope ? [source, target] : [target, source];
      const name = freeName(
        this.rules.storable(segment),
        [...siblings].flatMap((one) => [this.spots.get(one)!.segment, this.spots.get(one)!.folder]),
      );
      this.spots.set(goes, { parent, segment: name, folder: name });
      holders.set(segment, stays);
    }
  }

  /** The order of the children that both sides have under this parent. */
  private commonOrder(parent: Page, lists: { base: Page[]; mine: Page[]; theirs: Page[] }): Page[] {
    const within = (list: Page[], others: Page[]): Page[] => {
      const known = new Set(others);
      return list.filter((page) => known.has(page));
    };
    const [mine, theirs] = [within(lists.mine, lists.theirs), within(lists.theirs, lists.mine)];
    if (!parent.isInScope || mine.every((page, at) => page === theirs[at])) return theirs;
    const base = within(lists.base, mine).filter(syncedBase);
    const decide = (): 'mine' | 'theirs' => {
      const [source, target] = [mine, theirs].map((list) =>
        list.map((page) => lastSegment(nameOf(page))).join(', '),
      );
      return this.rules.arbiter.deciding(`the order under ${nameOf(parent)}`)({
        path: [],
        mine: source,
        theirs: target,
      });
    };
    const numbers = mapSides({ base, mine, theirs }, (list) => list.map((page) => this.numbers.get(page)));
    return mergeWhole(numbers, decide) === numbers.mine ? mine : theirs;
  }
}
