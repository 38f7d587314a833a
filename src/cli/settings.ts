import { readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { addressOf, type AutomadSettings, type AutomadSource, holdsSite } from '../automad/model/settings.js';
import { siteStateFolder } from '../changes/state-folder.js';
import { setLogLevel } from '../common/log.js';
import { keepSecret } from '../common/secrets.js';
import type { KrateSettings } from '../krate/project/settings.js';
import { refuse } from './command-line.js';
import { choice, type Environment, milliseconds, refuseUnfilled, text } from './environment.js';
import type { SettingName } from './setting-table.js';

export type Settings = { replyWithinMs: number; confirmByToken: boolean } & (
  | ({ kind: 'automad' } & AutomadSettings)
  | ({ kind: 'krate' } & KrateSettings)
);

type Target = AutomadSource | { type: 'krate'; root: string };

/** No shell expands "~" in an editor's configuration. */
export function absolute(path: string, from: string = '.'): string {
  return resolve(
    from,
    path.replace(/^~(?=$|[\\/])/, () => homedir()),
  );
}

function existingFolder(path: string, label: string): string {
  const folder = absolute(path);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(folder);
  return refuse(`${label} is "${path}", which is not a folder. Correct the path.`);
}

function folderSetting(env: Environment, name: SettingName): string | undefined {
  const path = text(env, name);
  return path && existingFolder(path, name);
}

/** The value of an Authorization header. */
function basicAuth(env: Environment): string | undefined {
  const login = text(env, 'AUTOMAD_BASIC_AUTH')?.replace(/[\r\n]+$/, '');
  if (!login) return undefined;
  if (!login.includes(':')) refuse('AUTOMAD_BASIC_AUTH must be user:password.');
  const encoded = Buffer.from(login).toString('base64');
  [login, encoded, login.slice(login.indexOf(':') + 1)].forEach(keepSecret);
  return `Basic ${encoded}`;
}

function liveSite(env: Environment, address: string): AutomadSource {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    refuse('AUTOMAD_URL must be an http or https address, such as https://example.com.');
  }
  if (url.username || url.password)
    refuse(
      'AUTOMAD_URL must hold no credentials. Use AUTOMAD_USER and AUTOMAD_PASS, and AUTOMAD_BASIC_AUTH for those of the web server.',
    );
  const totpSecret = text(env, 'AUTOMAD_TOTP_SECRET')?.replace(/[\s-]/g, '').toUpperCase();
  if (totpSecret && !/^[A-Z2-7]{16,}=*$/.test(totpSecret)) {
    refuse('AUTOMAD_TOTP_SECRET must be the base32 key of the authenticator set-up, not a six-digit code.');
  }
  const password =
    text(env, 'AUTOMAD_PASS') ?? refuse('AUTOMAD_PASS is missing. AUTOMAD_URL needs the dashboard password.');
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
    authorization: basicAuth(env),
    timeoutMs: milliseconds(env, 'AUTOMAD_TIMEOUT_MS'),
  };
}

function siteIn(root: string): Target | undefined {
  if (holdsSite(root)) return { type: 'folder', root };
  return readdirSync(root).some((name) => name.startsWith('krate.config.'))
    ? { type: 'krate', root }
    : undefined;
}

function chooseTarget(env: Environment, operand: string | undefined): Target {
  const mode = choice(env, 'AUTOMAD_MODE');
  if (mode === 'docs') return { type: 'none', reason: 'docs-mode' };
  if (operand) refuseUnfilled('The site folder', operand);
  const dir = operand || text(env, 'SITEWRIGHT_DIR');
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
  setLogLevel(choice(env, 'LOG_LEVEL'));
  const target = chooseTarget(env, dir);
  const stateRoot = absolute(text(env, 'SITEWRIGHT_STATE_DIR') ?? defaultStateRoot());
  const common = {
    writeMode: choice(env, 'AUTOMAD_WRITE_MODE'),
    replyWithinMs: milliseconds(env, 'SITEWRIGHT_REPLY_WITHIN_MS'),
    confirmByToken: choice(env, 'SITEWRIGHT_CONFIRM') === 'token',
    mediaPath: folderSetting(env, 'AUTOMAD_MEDIA_PATH'),
    browserPath: text(env, 'SITEWRIGHT_BROWSER'),
  };
  if (target.type === 'krate') {
    const { root } = target;
    if (common.writeMode === 'staged')
      refuse(
        'A Krate project has no stages. Unset AUTOMAD_WRITE_MODE: its tools write only with apply: true.',
      );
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
  return {
    kind: 'automad',
    ...common,
    source: target,
    themesPath,
    starterKitPath: folderSetting(env, 'AUTOMAD_STARTER_KIT_PATH'),
    stateFolder: siteStateFolder(stateRoot, addressOf({ source: target, themesPath })),
  };
}

/** On Linux, env-paths calls the user's state folder "log"; elsewhere state belongs with application data. */
function defaultStateRoot(): string {
  const paths = envPaths('sitewright', { suffix: '' });
  return process.platform === 'linux' ? paths.log : paths.data;
}
