import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type Service, SiteService } from '../../actions/service.js';
import { DEFAULT_STAGE, type Staging } from '../../actions/staging.js';
import { SiteLock } from '../../changes/site-lock.js';
import { WritePath } from '../../changes/write-path.js';
import { LOCAL_CALLER } from '../../common/call.js';
import { ToolError } from '../../common/errors.js';
import { Workspace } from '../../workspace/workspace.js';
import { ApiBackend } from '../backend/api/api-backend.js';
import { ApiSession } from '../backend/api/session.js';
import type { Backend } from '../backend/backend.js';
import { FolderBackend } from '../backend/folder/folder-backend.js';
import { folderLock } from '../backend/folder/site-lock.js';
import { Mirrors } from '../backend/overlay/mirror.js';
import type { AutomadSettings } from '../model/settings.js';
import { upgradedStep } from '../steps/journal-upgrade.js';
import { OwnDrafts } from '../steps/own-drafts.js';
import { storedRecords } from '../steps/records.js';
import { SiteRehearsal } from '../steps/rehearsal.js';
import { type AutomadSite, POLICY_FILE, siteFor } from '../steps/site.js';
import { automadStepKinds } from '../steps/step-kinds.js';
import { automadToolkit } from './toolkit.js';

const NO_SITE = {
  'docs-mode': 'AUTOMAD_MODE is docs, so no site is connected. Unset it to work on a site.',
  'not-connected':
    'No site is connected. Start Sitewright with the path of an Automad folder, or set AUTOMAD_URL, AUTOMAD_USER and AUTOMAD_PASS.',
};

/** The one place that knows which back end a site has. */
function connect({ source, stateFolder, themesPath }: AutomadSettings): Backend {
  if (source.type === 'none') throw new ToolError('UNSUPPORTED', NO_SITE[source.reason]);
  return source.type === 'live'
    ? new ApiBackend(new ApiSession(source, stateFolder), themesPath && dirname(resolve(themesPath)))
    : new FolderBackend(source.root, POLICY_FILE);
}

/** A live site has no place for a lock, so only servers with the same state folder share one. */
function lockFor({ source, stateFolder, themesPath }: AutomadSettings): SiteLock {
  const written = themesPath ? [stateFolder, themesPath] : [stateFolder];
  return source.type === 'folder' ? folderLock(source.root, written) : new SiteLock(stateFolder, written);
}

function siteAround({ root }: Workspace): Backend | undefined {
  const isInSite = basename(root) === 'packages' && existsSync(join(root, '../shared/data'));
  return isInSite ? new FolderBackend(dirname(root), POLICY_FILE) : undefined;
}

/** A stage of a live site is drawn by the install around its themes folder, if there is one. */
function mirrorsFor({ source, themesPath }: AutomadSettings): Mirrors {
  if (source.type === 'folder') return new Mirrors(source.root, true);
  return new Mirrors(themesPath && dirname(resolve(themesPath)), false);
}

function stagingOf(site: AutomadSite): Staging<AutomadSite> {
  const load = (): Promise<typeof import('../features/stages/staging.js')> =>
    import('../features/stages/staging.js');
  return {
    fallback: site.settings.writeMode === 'staged' ? DEFAULT_STAGE : undefined,
    read: async (...given) => (await load()).readInStage(site, ...given),
    write: async (...given) => (await load()).writeInStage(site, ...given),
  };
}

function openThemes({ themesPath }: AutomadSettings): Workspace {
  if (themesPath) return new Workspace(themesPath, POLICY_FILE);
  throw new ToolError(
    'UNSUPPORTED',
    "Theme files are out of reach. Set AUTOMAD_THEMES_PATH to the site's packages folder.",
  );
}

const opened = new WeakMap<AutomadSettings, AutomadSite>();

/** A site that is both served and read from has one login. */
function siteOf(settings: AutomadSettings): AutomadSite {
  if (!opened.has(settings)) opened.set(settings, openSite(settings));
  return opened.get(settings)!;
}

/** The site as steps meet it when they run. Each part is opened on first use. */
export function openSite(settings: AutomadSettings): AutomadSite {
  let backend: Backend | undefined;
  let themes: Workspace | undefined;
  const site: AutomadSite = {
    settings,
    caller: LOCAL_CALLER,
    writing: true,
    ownDrafts: new OwnDrafts(settings.stateFolder),
    records: storedRecords(settings.stateFolder),
    other: siteOf,
    get backend() {
      return (backend ??= connect(settings));
    },
    get served() {
      return settings.source.type === 'none' ? siteAround(this.themes) : this.backend;
    },
    get themes() {
      return (themes ??= openThemes(settings));
    },
    get writes() {
      return writes;
    },
    get ledger() {
      return writes;
    },
    mirrors: mirrorsFor(settings),
    async close() {
      await Promise.all([backend?.close(), site.mirrors.close()]);
    },
  };
  const writes = new WritePath(settings.stateFolder, automadStepKinds(site), settings.writeMode, {
    rehearse: (planning, undone) => new SiteRehearsal(siteFor(site, planning), planning, { undone }),
    upgrade: upgradedStep,
    lock: lockFor(settings),
  });
  return site;
}

export function openAutomad(settings: AutomadSettings): Service {
  const site = siteOf(settings);
  return new SiteService(automadToolkit, site, (purpose) => siteFor(site, purpose), stagingOf(site));
}
