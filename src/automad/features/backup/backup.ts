import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { TaskPlan } from '../../../changes/plan.js';
import { hasChangeInFlight } from '../../../changes/state-folder.js';
import { type Call, UNATTENDED } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { firstFew } from '../../../common/paging.js';
import { freeName } from '../../model/slug.js';
import { hidesPublished, readable, timeStamp } from '../../model/document.js';
import { holdsSite } from '../../model/settings.js';
import type { AutomadSite } from '../../steps/site.js';
import {
  BACKUP_FORMAT,
  type BackupMarker,
  contentIn,
  MARKER_FILE,
  readMarker,
} from '../sync/backup-marker.js';
import { baselineBytes, baselineName } from '../sync/baseline.js';
import { FileHashes } from '../sync/file-hashes.js';
import { localFolder } from '../sync/local-folder.js';
import { keyOf, markOf, readCopy, SITE_WIDE, type SiteCopy, siteKey } from '../sync/site-copy.js';
import { folderSettings } from '../sync/source.js';
import { copyOtherFiles } from './other-files.js';
import { BackupFolder } from './replace-folder.js';
import { type FilesWritten, writeDocuments, writeFiles } from './write-copy.js';

export interface BackupReply {
  ok: true;
  path: string;
  pages: number;
  files: number;
  /** The files that the last backup did not have. */
  files_fetched: number;
  not_copied: string;
  /** The documents of which only the draft is in the backup. */
  published_hidden?: string[];
  /** Where the last backup now is, because someone had edited it. */
  edited_copy?: string;
  warnings?: string[];
}

/** The marker of the backup that is there, if any. Throws for a place that is not this site's to write. */
function requireOwn(site: AutomadSite, path: string): BackupMarker | undefined {
  for (let above = dirname(path); above !== dirname(above); above = dirname(above))
    if (holdsSite(above))
      throw new ToolError(
        'FORBIDDEN',
        `${path} is inside a site, where visitors could get its private pages. Choose a folder outside ${above}, and set AUTOMAD_MEDIA_PATH if need be.`,
      );
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || (stats.isDirectory() && readdirSync(path).length === 0)) return undefined;
  const marker = readMarker(path);
  if (marker?.site === siteKey(site)) return marker;
  throw new ToolError(
    'CONFLICT',
    `${path} ${marker ? 'is the backup of another site' : 'exists and is no backup'}, so it is left alone. Name a new or empty folder.`,
  );
}

/** A version that a draft hides now may be in the last backup, if nothing has been published since. */
async function recallPublished({ pages }: SiteCopy, former: AutomadSite): Promise<void> {
  for (const { url, versions, publishedAt } of pages) {
    const kept = hidesPublished(versions) && readable((await former.backend.read(url))?.published);
    if (kept && publishedAt && kept[':lastPublished'] === publishedAt) versions.published = kept;
  }
}

/** An edited backup is a working copy, and a sync from it merges against what it was. */
function noteBaseline(site: AutomadSite, path: string, stored: SiteCopy, { files }: FilesWritten): void {
  const byPath = new Map([...files].map(([page, own]) => [page?.path, { page, own }]));
  const pages = stored.pages.map((page) => {
    const { page: onSite = page, own } = byPath.get(page.path)!;
    return { ...page, files: own, marks: { [siteKey(site)]: markOf(onSite), [keyOf(path)]: markOf(page) } };
  });
  const baseline = { ...stored, pages, sharedFiles: files.get(undefined)! };
  site.records.set(
    baselineName('backup', keyOf(path)),
    baselineBytes({ time: Date.now(), by: 'backup', ...baseline }),
  );
}

/** Copies a site's content to a folder, which is given by its real path. */
export function backUp(site: AutomadSite, path: string, call: Call): Promise<BackupReply> {
  requireOwn(site, path);
  const folder = new BackupFolder(path);
  return folder.use(call, async () => {
    const last = requireOwn(site, path);
    const isChanging = hasChangeInFlight(site.settings.stateFolder);
    const copy = await readCopy(site, call);
    const former = last && (await contentIn(path));
    const isEdited = former !== undefined && former.digest !== last?.digest;
    const backup = site.other(folderSettings(site, path));
    if (last && !isEdited) await recallPublished(copy, backup);

    folder.begin();
    await writeDocuments(folder.next, copy);
    const { media } = site.backend;
    const hashes = new FileHashes(media, last?.hashes);
    const origins = { media, hashes, atHand: former?.files ?? new Map(), former: path };
    const written = await writeFiles(folder.next, copy.pages, origins, call);
    const { source } = site.settings;
    const others =
      source.type === 'folder' ? await copyOtherFiles(source.root, folder.next, written, call) : 0;
    const hidden = [
      ...copy.pages.flatMap(({ url, versions }) => (hidesPublished(versions) ? url : [])),
      ...SITE_WIDE.filter((ref) => hidesPublished(copy.siteWide[ref]!)),
    ];
    const marker: BackupMarker = {
      format: BACKUP_FORMAT,
      site: siteKey(site),
      time: timeStamp(),
      digest: (await contentIn(folder.next)).digest,
      hidden: hidden.map(keyOf),
      fileTypes: await media.allowedTypes(),
      hashes: hashes.used,
    };
    writeFileSync(join(folder.next, MARKER_FILE), JSON.stringify(marker), { flush: true });
    const broken = await site.backend.unreadableFiles();
    call.signal.throwIfAborted();

    const aside = isEdited
      ? join(dirname(path), freeName(`${basename(path)}-edited`, readdirSync(dirname(path)), Infinity))
      : undefined;
    if (aside)
      site.records.set(
        baselineName('backup', keyOf(aside)),
        site.records.get(baselineName('backup', keyOf(path))),
      );
    folder.swap(aside);
    noteBaseline(site, path, await readCopy(backup, UNATTENDED), written);
    return {
      ok: true,
      path,
      pages: copy.pages.length,
      files: [...written.files.values()].reduce((sum, files) => sum + Object.keys(files).length, others),
      files_fetched: written.fetched,
      not_copied: `Themes, settings, accounts, page history and the trash${source.type === 'folder' ? '' : ', and files that the dashboard does not list'}`,
      published_hidden: firstFew(hidden),
      edited_copy: aside,
      warnings: firstFew(
        [
          ...(aside
            ? [
                `${path} had been edited. Those edits are now in ${aside} alone: sync from there to put them on the site.`,
              ]
            : []),
          ...broken.map(({ file, message }) => `${file} is left out. ${message}`),
          ...(isChanging ? ['A change was under way, and the backup holds a part of it.'] : []),
          ...written.warnings,
        ],
        10,
      ),
    };
  });
}

export async function planBackup(
  args: { path: string; stage?: string },
  site: AutomadSite,
): Promise<TaskPlan<BackupReply>> {
  if (args.stage !== undefined)
    throw new ToolError('VALIDATION', 'A backup copies the site itself, and no stage. Leave stage out.');
  const path = localFolder(site, args.path, 'write');
  const last = requireOwn(site, path);
  return {
    summary: `Back the site up to ${path}`,
    target: path,
    diff: `${last ? `replace the backup of ${last.time} in` : 'write a new backup to'} ${path}\n`,
    task: (call) => backUp(site, path, call),
  };
}
