import { dirname } from 'node:path';
import { hasChangeInFlight, siteStateFolder } from '../../../changes/state-folder.js';
import type { Call } from '../../../common/call.js';
import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import { HIDDEN, hidesPublished, isOn, readable, type Versions } from '../../model/document.js';
import { addressOf, type AutomadSettings, holdsSite } from '../../model/settings.js';
import type { AutomadSite } from '../../steps/site.js';
import { type BackupMarker, contentIn, readMarker } from './backup-marker.js';
import { localFolder } from './local-folder.js';
import { keyOf, readCopy, SITE_WIDE, type SiteCopy } from './site-copy.js';

/** The site that a sync reads. */
export interface Source {
  site: AutomadSite;
  marker?: BackupMarker;
}

/** A content folder as a site that can only be read. */
export function folderSettings({ settings }: AutomadSite, root: string): AutomadSettings {
  return {
    source: { type: 'folder', root },
    stateFolder: siteStateFolder(dirname(settings.stateFolder), root),
    writeMode: 'read-only',
  };
}

function settingsAt(site: AutomadSite, from: string): AutomadSettings {
  const { sites = new Map<string, () => AutomadSettings>() } = site.settings;
  if (sites.has(from)) return sites.get(from)!();
  const names = [...sites.keys()];
  const unknown = (detail: string): ToolError =>
    new ToolError(
      'NOT_FOUND',
      `"${from}" names no site, and ${detail}.${didYouMean(from, names)}${names.length > 0 ? ` The sites are ${names.join(', ')}.` : ' Other sites get names with --config.'}`,
    );
  if (/^https?:/i.test(from)) throw unknown('an address needs a login');
  const root = localFolder(site, from, 'read');
  if (!holdsSite(root)) throw unknown(`${root} holds no backup`);
  return folderSettings(site, root);
}

export function openSource(site: AutomadSite, from: string): Source {
  const settings = settingsAt(site, from);
  if (addressOf(settings) === addressOf(site.settings))
    throw new ToolError('VALIDATION', `"${from}" is this site itself. Name the other one as from.`);
  if (hasChangeInFlight(settings.stateFolder))
    throw new ToolError('CONFLICT', `A change to ${from} is under way or was interrupted. Let it end first.`);
  const other = site.other(settings);
  const marker = settings.source.type === 'folder' ? readMarker(settings.source.root) : undefined;
  // A backup has no settings, and holds the types of file that its site allowed.
  if (marker && !settings.sites) other.backend.media.allowedTypes = async () => marker.fileTypes;
  return { site: other, marker };
}

/** Whether the source is a backup of this site that nobody has edited. */
export async function isPlainBackup({ site, marker }: Source, key: string): Promise<boolean> {
  return marker?.site === key && marker.digest === (await contentIn(addressOf(site.settings))).digest;
}

/** A page that cannot be read would count as deleted, and an order as changed. */
export async function refuseBroken({ site }: Source): Promise<void> {
  const [broken] = await site.backend.unreadableFiles();
  if (broken) throw new ToolError('VALIDATION', `${broken.file}: ${broken.message} Repair it first.`);
}

export async function readSource({ site, marker }: Source, call: Call): Promise<SiteCopy> {
  const copy = await readCopy(site, call);
  // What a backup could not see is unknown, and not unpublished.
  const hidden = new Set(marker?.hidden);
  const restore = (ref: string, versions: Versions): void => {
    const isMissing = Object.values(readable(versions.published) ?? {}).flat().length === 0;
    if (versions.draft && isMissing && hidden.has(keyOf(ref))) versions.published = HIDDEN;
  };
  for (const page of copy.pages) {
    if (!marker || !page.versions.draft) continue;
    restore(page.url, page.versions);
    if (hidesPublished(page.versions)) page.isClosed = isOn(page.versions.draft['private']);
  }
  for (const ref of SITE_WIDE) restore(ref, copy.siteWide[ref]!);
  return copy;
}
