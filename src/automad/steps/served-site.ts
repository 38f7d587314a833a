import type { Call } from '../../common/call.js';
import { describeError, ToolError } from '../../common/errors.js';
import { log } from '../../common/log.js';
import type { Backend } from '../backend/backend.js';
import { type DocumentRef, hidesPublished, readable, textOf } from '../model/document.js';
import { listOf } from '../templates/analysis/manifest-checks.js';
import { Theme } from '../templates/analysis/theme.js';
import { findThemes } from '../templates/theme-finder.js';
import { documentsWith } from './referrers.js';
import { type AutomadSite, siteWith } from './site.js';
import { siteLooks } from './theme-switch.js';

/** Makes a change to a theme show at once. It never fails the change: it returns a note for the caller. */
export async function refreshSite(site: AutomadSite): Promise<string | undefined> {
  try {
    await site.served?.clearCache();
    return undefined;
  } catch (error) {
    const note = `Automad's cache was not cleared, so the change may take minutes to show: ${describeError(error).message}`;
    log('warn', note);
    return note;
  }
}

/** The site's theme, in the draft of the shared data and in the published version. */
async function siteThemes(backend: Backend): Promise<string[]> {
  const shared = await backend.read('shared');
  const seen = shared && hidesPublished(shared) ? (await backend.publishedLooks()).values() : [];
  const versions = [shared?.draft, readable(shared?.published), ...seen];
  return [...new Set(versions.map((fields) => textOf(fields?.['theme'])))].filter(Boolean);
}

/** A page answers 500 once its template is gone. `path` is a file below the themes folder. */
export async function refuseTemplateInUse(site: AutomadSite, path: string): Promise<void> {
  const [, key = '', template] = /^(.+)\/([^/]+)\.php$/.exec(path) ?? [];
  const backend = findThemes(site.themes.root).some((theme) => theme.key === key) && site.served;
  if (!backend) return;
  const isSiteTheme = (await siteThemes(backend)).includes(key);
  const users = (await siteLooks(backend)).filter((look) => {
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
  const backend = site.served;
  if (!backend) return;
  const inUse = (why: string): ToolError => new ToolError('CONFLICT', `${key} is in use: ${why}`);
  const active = await siteThemes(backend);
  if (active.includes(key)) throw inUse('the site runs on it. Activate another theme first.');
  const looks = await siteLooks(backend);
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

/** Blocks name a theme's templates, snippets and images by their path. Without the file they still render. */
export async function usersOfTheme(site: AutomadSite, key: string, call: Call): Promise<DocumentRef[]> {
  const backend = site.served;
  if (!backend) return [];
  return documentsWith(siteWith(site, { backend }), call, ({ kind, target }) =>
    kind === 'template' ? target.startsWith(`/${key}/`) : target.includes(`/packages/${key}/`),
  );
}
