import type { FileChange } from '../../backend/overlay/media.js';
import { OverlayPage } from '../../backend/overlay/tree.js';
import { currentFields, type Fields, mapVersions, readable, type Versions } from '../../model/document.js';
import { freeName } from '../../model/slug.js';
import { sameVersions } from '../stages/merge-versions.js';
import type { StagedSite } from '../stages/staged-site.js';
import type { Owner } from './merge-documents.js';
import { spotOn, type Tree } from './merge-tree.js';
import type { Page, Pairing } from './pairing.js';

/** A draft that a sync has brought is nobody's own on this site. */
const DRAFT_OWNER = 'sync';

export interface MergedDocument {
  versions: Versions;
  /** False when it differs from the target's at most in where its links and its page are. */
  isEdited: boolean;
}

export interface Merged {
  tree: Tree;
  documents: Map<Owner, MergedDocument>;
  /** Without a page, the shared files. */
  files: Map<Page | undefined, Map<string, FileChange>>;
}

/** Gives merged versions the slug and the time stamps that the comparison has left out. */
function dressed(versions: Versions, model: Versions, slug: unknown): Versions {
  const dress = (fields: Fields): Fields => {
    const like = (fields === versions.draft ? undefined : readable(model.published)) ?? currentFields(model);
    const stamps = Object.entries(like).filter(([name]) => name.startsWith(':'));
    return { ...Object.fromEntries(stamps), ...(slug !== undefined && { slug }), ...fields };
  };
  return mapVersions(versions, dress) ?? versions;
}

async function arrange(
  { overlay }: StagedSite,
  pairing: Pairing,
  merged: Tree,
): Promise<Map<Page, OverlayPage>> {
  const { tree } = overlay;
  const shown = new Map(pairing.on('target').map((page) => [page, tree.from(page.target!.url)!]));
  for (const [page, own] of shown) {
    if (merged.layout.has(page) || !merged.layout.has(pairing.parentOn('target', page)!)) continue;
    await tree.place(
      own,
      tree.trash,
      freeName(own.segment, tree.trash.arrived.keys()),
      await tree.nameOf(own),
    );
  }
  for (const page of merged.layout.keys()) {
    const spot = merged.spots.get(page);
    const former = page.target && spot && spotOn(pairing, 'target', page);
    if (!spot || (former?.parent === spot.parent && former.segment === spot.segment)) continue;
    if (!page.target) shown.set(page, new OverlayPage(spot.segment));
    await tree.place(shown.get(page)!, shown.get(spot.parent)!, spot.segment, spot.folder);
  }
  const formerly = pairing.childrenOn('target');
  for (const [parent, children] of merged.children) {
    const former = formerly.get(parent) ?? [];
    if (children.length === former.length && children.every((child, at) => child === former[at])) continue;
    shown.get(parent)!.order = children.map((child) => shown.get(child)!);
    tree.touch(shown.get(parent)!);
  }
  return shown;
}

/** Makes a stage show the merge. The steps of its release are then the steps of the sync. */
export async function showMerge(staged: StagedSite, pairing: Pairing, merged: Merged): Promise<void> {
  const { overlay, site } = staged;
  const shown = await arrange(staged, pairing, merged.tree);
  for (const [owner, { versions, isEdited }] of merged.documents) {
    const isPage = typeof owner !== 'string';
    const former = isPage ? owner.target?.versions : pairing.copies.target.siteWide[owner];
    const model = former ?? (owner as Page).source!.versions;
    const slug = isPage ? (merged.tree.spots.get(owner)?.folder ?? currentFields(model)['slug']) : undefined;
    const wanted = dressed(versions, model, slug);
    if (former && !isEdited && sameVersions(former, wanted)) continue;
    const at = isPage ? shown.get(owner)! : owner;
    const ref = typeof at === 'string' ? at : at.url;
    overlay.put(at, wanted);
    if (isEdited) staged.pages.edited.add(at);
    // A draft that holds work from the dashboard stays someone else's.
    const waiting = former?.draft && site.ownDrafts.find(ref, former.draft);
    if (wanted.draft && (waiting || !former?.draft))
      site.ownDrafts.add(ref, wanted.draft, { by: waiting && !isEdited ? waiting.by : DRAFT_OWNER });
  }
  for (const [page, changes] of merged.files)
    for (const [name, change] of changes)
      overlay.media.put({ url: page && shown.get(page)!.url, name }, change);
}
