import { accessSync, constants, existsSync, mkdirSync } from 'node:fs';
import { launchBrowser } from '../audit/browser.js';
import type { Health } from '../automad/features/pages/site-overview.js';
import type { AutomadSettings } from '../automad/model/settings.js';
import { hasChangeInFlight } from '../changes/state-folder.js';
import { LOCAL_CALLER, UNATTENDED } from '../common/call.js';
import { describeError, type ErrorCode, messageOf } from '../common/errors.js';
import type { KrateSettings } from '../krate/project/settings.js';
import { findProgram } from '../workspace/find-program.js';
import { type CommandLine, EXIT, type ExitCode } from './command-line.js';
import { type Config, readConfig, siteIn } from './config-file.js';
import { openService } from './open-site.js';
import { readSettings, type Settings } from './settings.js';
import { paint, printable, printJson, wantsJson } from './terminal.js';

/** A warning is about something that only some tools need. */
interface Check {
  name: string;
  status: 'ok' | 'warning' | 'error';
  message: string;
  code?: ErrorCode;
  /** With `--config`. */
  site?: string;
}

const TESTED_VERSIONS = ['2.0.0-beta.27', '2.0.0-beta.44'];
const COLOURS = { ok: 'green', warning: 'yellow', error: 'red' } as const;

const ok = (name: string, message: string): Check => ({ name, status: 'ok', message });
const warning = (name: string, message: string): Check => ({ name, status: 'warning', message });

function failure(name: string, error: unknown): Check {
  const { code, message } = describeError(error);
  return { name, status: 'error', code, message };
}

function program(name: string, neededFor: string): Check {
  const path = findProgram(name);
  return path ? ok(name, path) : warning(name, `Not on the PATH. Install it to ${neededFor}.`);
}

function versionCheck(version: string | undefined): Check {
  if (!version)
    return warning('version', 'The folder holds content but no Automad, so pages cannot be rendered.');
  if (TESTED_VERSIONS.includes(version)) return ok('version', `Automad ${version}`);
  return warning(
    'version',
    `Automad ${version} is untested. Sitewright is tested on ${TESTED_VERSIONS.join(' and ')}, and for later releases only against a stand-in. Preview changes with dry_run.`,
  );
}

async function siteChecks(settings: Settings, address: string): Promise<Check[]> {
  const service = await openService(settings);
  const { reply } = await service
    .callTool('automad_site', { action: 'health' }, { ...UNATTENDED, caller: LOCAL_CALLER })
    .finally(() => service.close());
  const { reachable, authenticated, sitename, version, code, error } = reply as Health;
  const failed = (name: string): Check => ({ name, status: 'error', code, message: error ?? '' });
  if (!authenticated) {
    const atLogin = reachable && (code === 'AUTH' || code === 'RATE_LIMITED');
    return atLogin ? [ok('site', address), failed('login')] : [failed('site')];
  }
  return [
    error ? failed('site') : ok('site', `${sitename ?? 'Automad'} at ${address}`),
    versionCheck(version),
  ];
}

async function automadChecks(settings: Settings & AutomadSettings): Promise<Check[]> {
  const { source, themesPath } = settings;
  const unconnected =
    'None is connected, so only the docs and theme tools work. Give a site folder, or set AUTOMAD_URL, AUTOMAD_USER and AUTOMAD_PASS, and leave AUTOMAD_MODE unset.';
  return [
    ...(source.type === 'none'
      ? [warning('site', unconnected)]
      : await siteChecks(settings, source.type === 'live' ? source.url : source.root)),
    themesPath && existsSync(themesPath)
      ? ok('themes', themesPath)
      : warning(
          'themes',
          "Theme files are out of reach. Set AUTOMAD_THEMES_PATH to the site's packages folder.",
        ),
    ...(source.type === 'folder' ? [program('php', 'render, check and take screenshots of pages')] : []),
    program('git', 'install themes from a repository'),
    program('composer', 'build themes that have a composer.json'),
    program('npm', 'build themes that have a package.json'),
  ];
}

async function krateChecks(settings: KrateSettings): Promise<Check[]> {
  const { KrateProject } = await import('../krate/project/project.js');
  const project = new KrateProject(settings);
  const { binary, root } = settings;
  const site = await project.routes().then(
    (routes) => ok('site', `Krate project at ${root}, routes: ${routes.length}`),
    (error: unknown) => failure('site', error),
  );
  if (binary && !findProgram(binary))
    return [site, warning('krate', `KRATE_BINARY is "${binary}", which is not a program. Correct the path.`)];
  const missing =
    'Not installed, so nothing can be built. Run "npm install --save-dev @krate/core" in the project.';
  return [site, project.compiler.installed ? ok('krate', 'Installed') : warning('krate', missing)];
}

async function browserCheck({ browserPath }: Settings): Promise<Check> {
  try {
    const browser = await launchBrowser(browserPath);
    await browser.close();
    return ok('browser', `Version ${browser.version()}`);
  } catch (error) {
    return warning('browser', messageOf(error));
  }
}

function journalCheck({ stateFolder }: Settings): Check {
  try {
    mkdirSync(stateFolder, { recursive: true, mode: 0o700 });
    accessSync(stateFolder, constants.W_OK);
  } catch (error) {
    const message = `No change can be recorded (${messageOf(error)}). Set SITEWRIGHT_STATE_DIR to a folder that you may write to.`;
    return { name: 'journal', status: 'error', message };
  }
  return hasChangeInFlight(stateFolder)
    ? warning('journal', 'A change is under way or was interrupted. The next call finishes it.')
    : ok('journal', stateFolder);
}

async function examine(read: () => Settings, browser: typeof browserCheck = browserCheck): Promise<Check[]> {
  let settings: Settings;
  try {
    settings = read();
  } catch (error) {
    return [failure('settings', error)];
  }
  return [
    ok('settings', `Write mode ${settings.writeMode}`),
    ...(settings.kind === 'krate' ? await krateChecks(settings) : await automadChecks(settings)),
    await browser(settings),
    journalCheck(settings),
  ];
}

async function examineAll(path: string, only: string | undefined): Promise<Check[]> {
  let config: Config;
  try {
    config = readConfig(process.env, path);
  } catch (error) {
    return [failure('settings', error)];
  }
  const browsers = new Map<string | undefined, Promise<Check>>();
  const browser = (settings: Settings): Promise<Check> => {
    if (!browsers.has(settings.browserPath)) browsers.set(settings.browserPath, browserCheck(settings));
    return browsers.get(settings.browserPath)!;
  };
  const checks = (only === undefined ? [...config.sites.keys()] : [only]).map(async (site) =>
    (await examine(() => siteIn(config, site)(), browser)).map((check) => ({ site, ...check })),
  );
  return (await Promise.all(checks)).flat();
}

function describeCheck({ name, status, message, site }: Check, index: number, all: Check[]): string {
  const heading = site === all[index - 1]?.site ? '' : `${index > 0 ? '\n' : ''}${paint('bold', site!)}\n`;
  return `${heading}${paint(COLOURS[status], status.padEnd(7))}  ${name.padEnd(8)}  ${printable(message)}\n`;
}

export async function run({ dir, options }: CommandLine): Promise<ExitCode> {
  const checks = await (options.config === undefined
    ? examine(() => readSettings(process.env, dir))
    : examineAll(options.config, options.site));
  const healthy = checks.every(({ status }) => status !== 'error');
  if (wantsJson(options)) printJson({ ok: healthy, checks });
  else process.stdout.write(checks.map(describeCheck).join(''));
  return healthy ? EXIT.ok : EXIT.failed;
}
