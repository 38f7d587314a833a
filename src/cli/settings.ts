import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import type { AutomadSettings, AutomadSource } from '../automad/model/settings.js';
import { siteStateFolder } from '../changes/state-folder.js';
import { WRITE_MODES } from '../changes/write-mode.js';
import { LOG_LEVELS, setLogLevel } from '../common/log.js';
import { keepSecret } from '../common/secrets.js';
import type { KrateSettings } from '../krate/project/settings.js';
import { refuse } from './command-line.js';

export type Settings = { replyWithinMs: number; confirmByToken: boolean } & (
  | ({ kind: 'automad' } & AutomadSettings)
  | ({ kind: 'krate' } & KrateSettings)
);

type Environment = Record<string, string | undefined>;
type Target = AutomadSource | { type: 'krate'; root: string };

const DEFAULT_TIMEOUT_MS = 30_000;
/** Clients commonly give up after 60 s. */
const DEFAULT_REPLY_WITHIN_MS = 45_000;

/** Editors pass an empty string for a variable that the person left blank. */
function text(env: Environment, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}

function choice<T extends string>(env: Environment, name: string, choices: readonly T[]): T | undefined {
  const value = text(env, name)?.toLowerCase();
  if (value === undefined || choices.includes(value as T)) return value as T | undefined;
  return refuse(`${name} is "${env[name]}". Use one of: ${choices.join(', ')}.`);
}

/** No shell expands "~" in an editor's configuration. */
export function absolute(path: string): string {
  return resolve(path.replace(/^~(?=$|[\\/])/, () => homedir()));
}

function existingFolder(path: string, label: string): string {
  const folder = absolute(path);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(folder);
  return refuse(`${label} is "${path}", which is not a folder. Correct the path.`);
}

function folderSetting(env: Environment, name: string): string | undefined {
  const path = text(env, name);
  return path && existingFolder(path, name);
}

function milliseconds(env: Environment, name: string, byDefault: number): number {
  const value = Number(text(env, name) ?? byDefault);
  return Number.isInteger(value) && value > 0 && value < 2 ** 31
    ? value
    : refuse(`${name} must be a number of milliseconds, such as ${byDefault}.`);
}

function liveSite(env: Environment, address: string): AutomadSource {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    refuse('AUTOMAD_URL must be an http or https address, such as https://example.com.');
  }
  if (url.username || url.password)
    refuse('AUTOMAD_URL must hold no credentials. Use AUTOMAD_USER and AUTOMAD_PASS.');
  const totpSecret = text(env, 'AUTOMAD_TOTP_SECRET')?.replace(/[\s-]/g, '').toUpperCase();
  if (totpSecret && !/^[A-Z2-7]{16,}=*$/.test(totpSecret)) {
    refuse('AUTOMAD_TOTP_SECRET must be the base32 key of the authenticator set-up, not a six-digit code.');
  }
  const password =
    env['AUTOMAD_PASS'] || refuse('AUTOMAD_PASS is missing. AUTOMAD_URL needs the dashboard password.');
  // Trying the editor's placeholder would count as one of the five failures that lock the account.
  if (/^\$?\{(env:)?AUTOMAD_PASS\}$/.test(password)) {
    refuse('AUTOMAD_PASS is still a placeholder. Set it in the environment that the editor starts from.');
  }
  keepSecret(password);
  keepSecret(totpSecret);
  return {
    type: 'live',
    // People paste the address that their browser shows, which is often the dashboard's.
    url: url.origin + url.pathname.replace(/\/dashboard(\/(home|login|page|setup))?\/?$|\/+$/, ''),
    dashboard: text(env, 'AUTOMAD_DASHBOARD')?.replace(/^\/*(.*?)\/*$/, '/$1'),
    user:
      text(env, 'AUTOMAD_USER') ??
      refuse('AUTOMAD_USER is missing. AUTOMAD_URL needs a dashboard user name.'),
    password,
    totpSecret,
    timeoutMs: milliseconds(env, 'AUTOMAD_TIMEOUT_MS', DEFAULT_TIMEOUT_MS),
  };
}

function siteIn(root: string): Target | undefined {
  if (existsSync(join(root, 'pages/data')) && existsSync(join(root, 'shared/data')))
    return { type: 'folder', root };
  return readdirSync(root).some((name) => name.startsWith('krate.config.'))
    ? { type: 'krate', root }
    : undefined;
}

function chooseTarget(env: Environment, dir: string | undefined): Target {
  const mode = choice(env, 'AUTOMAD_MODE', ['full', 'docs']);
  if (mode === 'docs') return { type: 'none', reason: 'docs-mode' };
  const address = text(env, 'AUTOMAD_URL');
  if (address && dir) refuse(`Both AUTOMAD_URL and the folder "${dir}" name a site. Give one of them.`);
  if (address) return liveSite(env, address);
  const found = siteIn(existingFolder(dir ?? '.', 'The site folder'));
  if (found) return found;
  if (dir)
    refuse(
      `"${dir}" is neither an Automad site (pages/data, shared/data) nor a Krate project (krate.config.*).`,
    );
  if (mode === 'full')
    refuse('AUTOMAD_MODE=full needs AUTOMAD_URL, AUTOMAD_USER and AUTOMAD_PASS, or a site folder.');
  return { type: 'none', reason: 'not-connected' };
}

/** Reads the environment and picks the site. `dir` is the folder given on the command line, if any. */
export function readSettings(env: Environment, dir: string | undefined): Settings {
  setLogLevel(choice(env, 'LOG_LEVEL', LOG_LEVELS) ?? 'info');
  const target = chooseTarget(env, dir);
  const stateRoot = absolute(text(env, 'SITEWRIGHT_STATE_DIR') ?? defaultStateRoot());
  const common = {
    writeMode: choice(env, 'AUTOMAD_WRITE_MODE', WRITE_MODES) ?? 'confirm-destructive',
    replyWithinMs: milliseconds(env, 'SITEWRIGHT_REPLY_WITHIN_MS', DEFAULT_REPLY_WITHIN_MS),
    confirmByToken: choice(env, 'SITEWRIGHT_CONFIRM', ['ask', 'token']) === 'token',
    browserPath: text(env, 'SITEWRIGHT_BROWSER'),
  };
  if (target.type === 'krate') {
    const { root } = target;
    return {
      kind: 'krate',
      ...common,
      root,
      binary: text(env, 'KRATE_BINARY'),
      stateFolder: siteStateFolder(stateRoot, root),
    };
  }
  const themesPath =
    folderSetting(env, 'AUTOMAD_THEMES_PATH') ??
    (target.type === 'folder' ? join(target.root, 'packages') : undefined);
  const address =
    target.type === 'live' ? target.url : target.type === 'folder' ? target.root : `themes:${themesPath}`;
  return {
    kind: 'automad',
    ...common,
    source: target,
    themesPath,
    starterKitPath: folderSetting(env, 'AUTOMAD_STARTER_KIT_PATH'),
    mediaPath: folderSetting(env, 'AUTOMAD_MEDIA_PATH'),
    stateFolder: siteStateFolder(stateRoot, address),
  };
}

/** On Linux, env-paths calls the user's state folder "log"; elsewhere state belongs with application data. */
function defaultStateRoot(): string {
  const paths = envPaths('sitewright', { suffix: '' });
  return process.platform === 'linux' ? paths.log : paths.data;
}
