import { matchesVersions, type Versions } from '../../model/document.js';
import type { Winner } from './arbiter.js';
import type { Baseline, Files } from './baseline.js';
import { followFiles } from './follow-files.js';
import { comparing, isSame, mergeDocument, type Owner } from './merge-documents.js';
import type { FileMerge } from './merge-files.js';
import { TreeMerge, type TreeRules } from './merge-tree.js';
import { nextBaseline } from './next-baseline.js';
import { nameOf, type Page, type Pairing } from './pairing.js';
import type { Merged } from './show-merge.js';
import { type Mark, markOf, SITE_WIDE } from './site-copy.js';

export interface SiteMerge extends Merged {
  /** Absent when the last one still holds. */
  baseline?: Omit<Baseline, 'time' | 'by'>;
}

/** Merges the source into the target, in memory. The arbiter then knows the conflicts. */
export function mergeSites(
  pairing: Pairing,
  fileMerge: FileMerge,
  { arbiter, storable, keys }: Omit<TreeRules, 'isEdited'> & { keys: Record<Winner, string> },
): SiteMerge {
  const comparers: Partial<Record<Winner, ReturnType<typeof comparing>>> = {};
  const isEdited = (page: Page, side: Winner): boolean => {
    const { base, [side]: own } = (comparers[side] ??= comparing(pairing, pairing.layoutOn(side)))(page);
    return !matchesVersions(own, base!) || fileMerge.isChanged(page, side);
  };
  const tree = new TreeMerge(pairing, { arbiter, storable, isEdited }).result();

  const compare = comparing(pairing, tree.layout);
  const hasMoves = [...tree.layout].some(([{ target }, { path }]) => target && target.path !== path);
  const documents: Merged['documents'] = new Map();
  const merged = new Map<Owner, Versions>();
  for (const owner of [...tree.layout.keys(), ...SITE_WIDE] as Owner[]) {
    const isPage = typeof owner !== 'string';
    const sides = compare(owner);
    const versions = (isPage ? owner : pairing.home).isInScope
      ? mergeDocument(owner, sides, arbiter.deciding(isPage ? nameOf(owner) : owner))
      : sides.target!;
    const isEdited = !sides.target || (versions !== sides.target && !isSame(versions, sides.target));
    merged.set(owner, versions);
    if (isEdited || hasMoves) documents.set(owner, { versions, isEdited });
  }

  const files: Merged['files'] = new Map();
  const common = new Map<Page | undefined, Files>();
  for (const page of [undefined, ...pairing.pages.filter(({ isInScope, source }) => isInScope && source)]) {
    if (page && !tree.layout.has(page)) common.set(page, fileMerge.ofSource(page));
    else {
      const folder = fileMerge.merge(page, page ? nameOf(page) : 'shared', arbiter);
      files.set(page, folder.changes);
      common.set(page, folder.common);
    }
  }
  followFiles(pairing, fileMerge, tree.layout, merged, { documents, files });

  const markOnTarget = (page: Page): Mark | undefined => {
    const at = tree.layout.get(page);
    const { versions } = documents.get(page) ?? page.target ?? {};
    if (!at || !versions) return undefined;
    // A live site gives a new page a time stamp of its own.
    return { ...markOf({ ...at, versions }), created: page.target && markOf(page.target).created };
  };
  return { tree, documents, files, baseline: nextBaseline(pairing, { keys, files: common, markOnTarget }) };
}
