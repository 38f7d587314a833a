import { isDeepStrictEqual } from 'node:util';
import type { Versions } from '../../model/document.js';
import type { Winner } from './arbiter.js';
import type { Baseline, BasePage, Files } from './baseline.js';
import { plainName } from './match-pages.js';
import { comparing, isSame, type Owner } from './merge-documents.js';
import { type Spot, spotOn, treeOf, woven } from './merge-tree.js';
import type { Page, Pairing } from './pairing.js';
import { type Mark, markOf, SITE_WIDE } from './site-copy.js';

export interface Synced {
  keys: Record<Winner, string>;
  /** Without a page, the shared files. */
  files: Map<Page | undefined, Files>;
  /** How the target has a page afterwards. */
  markOnTarget: (page: Page) => Mark | undefined;
}

/** The part that was synced is as the source has it, and the rest as before. */
function nextSpots(pairing: Pairing): Map<Page, Spot> {
  const spots = new Map<Page, Spot>();
  const add = (page: Page, side: 'base' | 'source'): void => {
    if (page === pairing.home || spots.has(page)) return;
    const spot = spotOn(pairing, side, page);
    spots.set(page, spot);
    if (!isKept(spot.parent)) add(spot.parent, spot.parent[side] ? side : 'base');
  };
  const isKept = (page: Page): boolean => Boolean(page.isInScope ? page.source : page.base);
  for (const page of pairing.pages) if (isKept(page)) add(page, page.isInScope ? 'source' : 'base');
  return spots;
}

/**
 * What both sites have in common after a sync, which is the source: all that the target has beyond it is the
 * target's own change. Undefined when that is what they had in common before.
 */
export function nextBaseline(
  pairing: Pairing,
  { keys, files, markOnTarget }: Synced,
): Omit<Baseline, 'time' | 'by'> | undefined {
  const { home, copies } = pairing;
  const [inBase, inSource] = [pairing.childrenOn('base'), pairing.childrenOn('source')];
  const { layout, spots } = treeOf(home, nextSpots(pairing), (parent, members) => {
    const [then, now] = [inBase, inSource].map(
      (side) => side.get(parent)?.filter((one) => members.has(one)) ?? [],
    );
    return parent.isInScope ? woven(now!, then!) : woven(then!, now!);
  });
  const compare = comparing(pairing, layout);
  const former = pairing.on('base');
  let isChanged = layout.size !== former.length;
  const versionsOf = (owner: Owner, isInScope: boolean): Versions | undefined => {
    const { base, source } = compare(owner);
    const next = isInScope ? source : base;
    isChanged ||= base && next ? !isSame(base, next) : base !== next;
    return next;
  };

  const pages = [...layout].map(([page, { url, path }], at): BasePage => {
    const { base, source, isInScope } = page;
    const versions = versionsOf(page, isInScope);
    const own = versions && (files.get(page) ?? base?.files);
    isChanged ||=
      former[at] !== page ||
      pairing.parentOn('base', page) !== spots.get(page)?.parent ||
      (base!.url !== url && plainName(base!.url) !== plainName(url)) ||
      !isDeepStrictEqual(base!.files, own);
    const onTarget = markOnTarget(page);
    const marks = {
      ...(source && { [keys.source]: markOf(source) }),
      ...(onTarget && { [keys.target]: onTarget }),
    };
    return { url, path, versions: versions ?? {}, files: own, marks: { ...base?.marks, ...marks } };
  });
  const siteWide = Object.fromEntries(SITE_WIDE.map((ref) => [ref, versionsOf(ref, home.isInScope)]));
  const sharedFiles = files.get(undefined)!;
  isChanged ||= !isDeepStrictEqual(copies.base?.sharedFiles, sharedFiles);
  return isChanged ? { pages, siteWide, sharedFiles } : undefined;
}
