import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describeError, ToolError } from '../../common/errors.js';
import { log } from '../../common/log.js';
import type { AutomadSite } from './site.js';
import { readable, textOf } from '../model/document.js';
import { FolderStore } from '../backend/folder/folder-backend.js';
import type { SiteStore } from '../backend/backend.js';
import { listOf } from '../templates/analysis/manifest-checks.js';
import { Theme } from '../templates/analysis/theme.js';
import { findThemes } from '../templates/theme-finder.js';
import { siteLooks, visitorsView } from './theme-switch.js';

/** The site that runs on the themes folder. In docs mode, that is still the one whose packages/ it is. */
export function servedSite(site: AutomadSite): SiteStore | undefined {
  if (site.settings.source.type !== 'none') return site.store;
  const { root } = site.themes;
  const isInSite = basename(root) === 'packages' && existsSync(join(root, '../shared/data'));
  return isInSite ? new FolderStore(dirname(root), () => []) : undefined;
}

/** Makes a change to a theme show at once. It never fails the change: it returns a note for the caller. */
export async function refreshSite(site: AutomadSite): Promise<string | undefined> {
  try {
    await servedSite(site)?.clearCache();
    return undefined;
  } catch (error) {
    const note = `Automad's cache was not cleared, so the change may take minutes to show: ${describeError(error).message}`;
    log('warn', note);
    return note;
  }
}

/** The site's theme, in the draft of the shared data and in the published version. */
async function siteThemes(store: SiteStore): Promise<string[]> {
  const shared = await store.read('shared', { recent: true });
  const seen = shared?.published === 'unreadable' ? (await visitorsView(store)).values() : [];
  const versions = [shared?.draft, readable(shared?.published), ...seen];
  return [...new Set(versions.map((fields) => textOf(fields?.['theme'])))].filter(Boolean);
}

/** A page answers 500 once its template is gone. `path` is a file below the themes folder. */
export async function refuseTemplateInUse(site: AutomadSite, path: string): Promise<void> {
  const [, key = '', template] = /^(.+)\/([^/]+)\.php$/.exec(path) ?? [];
  const store = findThemes(site.themes.root).some((theme) => theme.key === key) && servedSite(site);
  if (!store) return;
  const isSiteTheme = (await siteThemes(store)).includes(key);
  const users = (await siteLooks(store)).filter((look) => {
    const theme = look.seenWith ?? look.pinnedTo;
    return look.template === template && (theme ? theme === key : isSiteTheme);
  });
  if (users.length === 0) return;
  throw new ToolError(
    'CONFLICT',
    `Without ${path}, these pages would answer 500: ${listOf([...new Set(users.map(({ url }) => url))])}. Give them another template first.`,
  );
}

/** Whether another theme is a link to this one, or includes files of it. */
function buildsOn(site: AutomadSite, other: string, key: string): boolean {
  const { themes } = site;
  if (!themes.permits(other, 'read') || themes.kindOf(other) !== 'folder') return false;
  const theme = new Theme(themes, other);
  const reached = [...theme.sources.reachedFrom(theme.rootFiles, 'engine')];
  return themes.realName(theme.folder) === key || reached.some(({ path }) => path.startsWith(`${key}/`));
}

export async function refuseThemeInUse(site: AutomadSite, key: string): Promise<void> {
  const store = servedSite(site);
  if (!store) return;
  const inUse = (why: string): ToolError => new ToolError('CONFLICT', `${key} is in use: ${why}`);
  const active = await siteThemes(store);
  if (active.includes(key)) throw inUse('the site runs on it. Activate another theme first.');
  const looks = await siteLooks(store);
  const pinned = new Set(
    looks.flatMap(({ url, pinnedTo, seenWith }) => ((seenWith ?? pinnedTo) === key ? url : [])),
  );
  if (pinned.size > 0) {
    throw inUse(
      `these pages are pinned to it: ${listOf([...pinned])}. Activate the site's theme with unpin: true first.`,
    );
  }
  const used = new Set([...active, ...looks.flatMap(({ pinnedTo }) => pinnedTo ?? [])]);
  const heir = findThemes(site.themes.root).find(
    (other) => used.has(other.key) && buildsOn(site, other.key, key),
  );
  if (heir) throw inUse(`the site runs on ${heir.key}, which needs its files. Activate another theme first.`);
}
