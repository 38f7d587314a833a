import type { Blobs } from '../../changes/blobs.js';
import type { Step } from '../../changes/plan.js';
import type { Content } from '../../common/content.js';
import type { Overlay } from '../backend/overlay/overlay.js';
import { OverlayPage } from '../backend/overlay/tree.js';
import { type Document, documentOf, isOpen, type PageUrl, stateOf, versionsOf } from '../model/document.js';
import { versionsAfter } from '../model/moves.js';
import { type PageSummary, summarise } from '../model/page-summary.js';
import { lastSegment, parentUrl } from '../model/page-urls.js';
import { freeName } from '../model/slug.js';
import type { ConfigStep } from './config-step.js';
import { latestDeletion } from './deletions.js';
import type { DocumentStep } from './document-rehearsal.js';
import { type MediaStep, writesBytes } from './media-change.js';
import type { RecordStep } from './records.js';
import { orderFor, type Position } from './sibling-order.js';
import type { AutomadSite } from './site.js';
import type { ThemeFileStep } from './theme-file-step.js';
import type { ThemeFolderStep } from './theme-folder-step.js';
import { ThemeTrash } from './theme-trash.js';
import type { RestoreStep, TrashStep } from './trash-change.js';
import type { CreateStep, MoveStep, OrderStep } from './tree-steps.js';

export type ShowableStep =
  | DocumentStep
  | CreateStep
  | MoveStep
  | OrderStep
  | TrashStep
  | RestoreStep
  | MediaStep
  | ConfigStep
  | RecordStep
  | ThemeFileStep
  | ThemeFolderStep;

/** A site whose back end is an overlay. */
export interface OverlaidSite extends AutomadSite {
  readonly backend: Overlay;
}

async function putAt(overlay: Overlay, page: OverlayPage, url: PageUrl, position: Position): Promise<void> {
  const parent = overlay.tree.at(position.parent);
  if (!parent || parent.isWithin(page)) return;
  const isRenamed = position.name !== (await overlay.tree.nameOf(page));
  await overlay.tree.place(page, parent, lastSegment(url), position.name);
  const document = isRenamed && (await overlay.documentOf(page));
  if (document) overlay.put(page, versionsAfter(document, { to: await overlay.tree.locationOf(page) }));
  const order = await orderFor(overlay, position);
  if (order) await overlay.tree.reorder(parent, order);
  parent.isOrdered = true;
}

async function showDocument(
  { backend: overlay, ownDrafts }: OverlaidSite,
  step: DocumentStep,
): Promise<void> {
  const { ref, movesTo, folders, after, draftBy } = step;
  const page = movesTo && overlay.tree.at(ref);
  if (page?.parent)
    await overlay.tree.place(page, page.parent, lastSegment(movesTo!), folders?.[1] ?? lastSegment(movesTo!));
  overlay.put(page ?? ref, after);
  if (draftBy && after.draft) ownDrafts.add(movesTo ?? ref, after.draft, { by: draftBy });
}

async function showCreation({ backend: overlay, ownDrafts }: OverlaidSite, step: CreateStep): Promise<void> {
  const { place, versions, filesOf, draftBy } = step;
  const parent = overlay.tree.at(place.parent);
  if (!parent) return;
  const page = new OverlayPage(place.name);
  const unordered = new Set(await overlay.unordered(place.parent));
  await overlay.tree.place(page, parent, place.name, place.name);
  overlay.put(page, versions);
  if (unordered.size > 0) await overlay.tree.putAheadOf(page, unordered);
  if (draftBy && versions.draft) ownDrafts.add(page.url, versions.draft, { by: draftBy });
  for (const file of filesOf && (await overlay.summary(filesOf)) ? await overlay.media.list(filesOf) : []) {
    const bytes = { ...file, read: () => overlay.media.read(file) };
    overlay.media.put({ url: page.url, name: file.name }, { bytes, caption: file.caption });
  }
}

async function showDeletion({ tree }: Overlay, { url, trashPath }: TrashStep): Promise<void> {
  const page = tree.at(url);
  const name = freeName(lastSegment(trashPath ?? url), tree.trash.arrived);
  if (page) await tree.place(page, tree.trash, name, await tree.nameOf(page));
}

interface KeptPage {
  row?: PageSummary;
  document?: Document;
}

/** The pages of a trash entry in tree order, by their path below it. A live site's are known from the journal alone. */
async function keptPages(site: OverlaidSite, step: RestoreStep): Promise<Map<string, KeptPage>> {
  const { lineage, trashPath, url, below = [] } = step;
  const pages = new Map<string, KeptPage>([url, ...below].map((other) => [other.slice(url.length), {}]));
  const note = (path: string, known: KeptPage): void =>
    void pages.set(path, { ...pages.get(path), ...known });
  const deletion = lineage ? latestDeletion(site, (other) => other.lineage === lineage) : undefined;
  const start = deletion?.url.length;
  for (const row of deletion?.contents?.pages ?? []) note(row.url.slice(start), { row });
  for (const kept of deletion?.contents?.documents ?? [])
    note(kept.url.slice(start), { document: documentOf(versionsOf(kept)) });
  const trash = site.backend.can.restoreInPlace ? await site.backend.listTrash() : [];
  const entry = trash.find(({ path }) => path === trashPath);
  if (entry?.document) note('', { document: entry.document });
  for (const document of entry?.below ?? []) note(document.url.slice(trashPath.length), { document });
  return pages;
}

async function fromSiteTrash(site: OverlaidSite, step: RestoreStep): Promise<OverlayPage> {
  const { tree, restored } = site.backend;
  for (const [path, { row, document }] of await keptPages(site, step)) {
    const url = (step.trashPath + path) as PageUrl;
    const page = tree.adopt(url, path === '' ? undefined : tree.from(parentUrl(url)));
    const open = (document && isOpen(document)) ?? row?.open ?? step.open ?? true;
    const state = document ? stateOf(document) : (row?.state ?? 'published');
    const place = { url, path: row?.path ?? `${url}/`, state, open, live: false };
    const fields = document?.fields ?? { title: path === '' ? step.title : lastSegment(url) };
    page.row = Promise.resolve(row && !document ? row : summarise(fields, place));
    page.kept = document;
    tree.touch(page);
  }
  const top = tree.from(step.trashPath as PageUrl)!;
  restored.set(step.trashPath, top);
  return top;
}

function showFile(overlay: Overlay, step: MediaStep, blobs: Blobs): void {
  const { after } = step;
  const read = async (): Promise<Content | undefined> => after?.content && blobs.open(after.content);
  if (!after) overlay.media.put(step, { bytes: null, caption: undefined });
  else
    overlay.media.put(step, {
      caption: after.caption,
      ...(writesBytes(step) && { bytes: { size: after.size, read } }),
    });
}

function showTheme(site: OverlaidSite, { key, does, files, trash }: ThemeFolderStep, blobs: Blobs): void {
  const { themes } = site.backend;
  if (does === 'remove') return themes.remove(key);
  if (!files && !trash) return themes.bringBack(key);
  const folder = trash && new ThemeTrash(site.settings.themesPath!).themeIn(trash);
  themes.added.set(key, { trashed: folder ? { entry: trash, folder } : undefined });
  for (const { path, blob, mode } of files ?? [])
    themes.put(`${key}/${path}`, { before: null, after: blob, mode, read: () => blobs.get(blob) });
}

/**
 * Does a step to an overlay. It checks nothing: a step whose page is gone leaves the overlay as it is, as do those
 * that change nothing that an overlay shows.
 */
export async function showStep(site: OverlaidSite, any: Step, blobs: Blobs): Promise<void> {
  const overlay = site.backend;
  const step = any as ShowableStep;
  switch (step.kind) {
    case 'document':
      return showDocument(site, step);
    case 'page-create':
      return showCreation(site, step);
    case 'page-move': {
      const page = overlay.tree.at(step.url);
      return page && putAt(overlay, page, step.movesTo, step.to);
    }
    case 'page-order': {
      const parent = overlay.tree.at(step.parent);
      if (parent) parent.isOrdered = true;
      return parent && overlay.tree.reorder(parent, step.after);
    }
    case 'page-trash':
      return showDeletion(overlay, step);
    case 'page-restore':
      return putAt(
        overlay,
        overlay.tree.at(step.trashPath) ?? (await fromSiteTrash(site, step)),
        step.url,
        step.position,
      );
    case 'media':
      return showFile(overlay, step, blobs);
    case 'config':
      return void Object.assign(overlay.settings, step.after);
    case 'record':
      return site.records.set(step.name, step.after ? blobs.get(step.after) : undefined);
    case 'file':
      return overlay.themes.put(step.path, { ...step, read: () => blobs.get(step.after!) });
    case 'theme-folder':
      return showTheme(site, step, blobs);
  }
}
