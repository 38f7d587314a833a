import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { AutomadSettings } from '../automad/model/settings.js';
import { messageOf } from '../common/errors.js';
import { didYouMean } from '../common/near-matches.js';
import { isRecord } from '../common/records.js';
import { type CommandLine, refuse, UsageError } from './command-line.js';
import { type Environment, refuseUnfilled } from './environment.js';
import { type SettingName, SETTINGS } from './setting-table.js';
import { absolute, readSettings, type Settings } from './settings.js';

const SITE_NAME = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,39}$/u;
const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;
/** These belong to one site, so the environment's never pass to a site of the file. */
const NOT_INHERITED: SettingName[] = [
  'SITEWRIGHT_DIR',
  'AUTOMAD_URL',
  'AUTOMAD_USER',
  'AUTOMAD_PASS',
  'AUTOMAD_TOTP_SECRET',
  'AUTOMAD_BASIC_AUTH',
  'AUTOMAD_DASHBOARD',
  'AUTOMAD_THEMES_PATH',
  'AUTOMAD_MODE',
];
const NOT_PER_SITE = ['LOG_LEVEL', 'SITEWRIGHT_HTTP_TOKEN', 'KRATE_BINARY', 'AUTOMAD_MODE'];
const KEYS = ['dir', ...Object.keys(SETTINGS).filter((name) => !NOT_PER_SITE.includes(name))];

type SiteSettings = Settings & AutomadSettings;

export interface Config {
  file: string;
  /** Each site's settings are read when they are first asked for, so a wrong one stops no other. */
  sites: Map<string, () => SiteSettings>;
  /** The environment variables that each site names. */
  variables: Map<string, string[]>;
}

export function isInherited(name: SettingName): boolean {
  return !NOT_INHERITED.includes(name);
}

function sitesIn(file: string): [string, unknown][] {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    // V8 quotes the text around a fault, which may be a password.
    const cause =
      error instanceof SyntaxError
        ? `not JSON${/ at position \d+/.exec(error.message)?.[0] ?? ''}`
        : undefined;
    refuse(`--config ${file} is ${cause ?? `not readable (${messageOf(error)})`}.`);
  }
  const sites = isRecord(json) && isRecord(json['sites']) ? Object.entries(json['sites']) : [];
  if (sites.length === 0) refuse(`${file} names no site. It should read {"sites": {"NAME": {"dir": "…"}}}.`);
  const stray = Object.keys(json as object).find((key) => key !== 'sites' && key !== '$schema');
  if (stray)
    refuse(`${file} has "${stray}" beside "sites". Give it to each site, or set it in the environment.`);
  const [odd] = sites.find(([name]) => !SITE_NAME.test(name)) ?? [];
  if (odd !== undefined)
    refuse(`"${odd}" in ${file} cannot name a site. Use up to 40 letters, digits, dots and dashes.`);
  return sites;
}

function environmentOf(entry: unknown, env: Environment, folder: string): Environment {
  if (!isRecord(entry)) refuse('It must be an object of settings, such as {"dir": "…"}.');
  const own: Environment = Object.fromEntries(NOT_INHERITED.map((name) => [name, undefined]));
  for (const [key, given] of Object.entries(entry)) {
    if (!KEYS.includes(key)) refuse(`"${key}" is no setting of a site.${didYouMean(key, KEYS)}`);
    if (typeof given !== 'string' && typeof given !== 'number') refuse(`${key} must be a string.`);
    const name = (key === 'dir' ? 'SITEWRIGHT_DIR' : key) as SettingName;
    const value = String(given).replace(
      VARIABLE,
      (_all, variable: string) =>
        env[variable] || refuse(`${key} needs the variable ${variable}, which is not set.`),
    );
    if (value.trim()) own[name] = SETTINGS[name].kind === 'folder' ? absolute(value.trim(), folder) : value;
  }
  if (!own['SITEWRIGHT_DIR'] && !own['AUTOMAD_URL']) refuse('It needs "dir" or "AUTOMAD_URL".');
  return { ...env, ...own };
}

export function readConfig(env: Environment, path: string): Config {
  refuseUnfilled('--config', path);
  const file = absolute(path);
  const config: Config = { file, sites: new Map(), variables: new Map() };
  const settingsOf = (name: string, entry: unknown): SiteSettings => {
    try {
      const settings = readSettings(environmentOf(entry, env, dirname(file)), undefined);
      if (settings.kind === 'krate') refuse('It is a Krate project, which needs a server of its own.');
      return { ...settings, sites: config.sites };
    } catch (error) {
      throw error instanceof UsageError ? refuse(`The site "${name}" in ${file}: ${error.message}`) : error;
    }
  };
  for (const [name, entry] of sitesIn(file)) {
    let settings: SiteSettings | undefined;
    config.sites.set(name, () => (settings ??= settingsOf(name, entry)));
    config.variables.set(
      name,
      [...JSON.stringify(entry).matchAll(VARIABLE)].map(([, variable]) => variable!),
    );
  }
  return config;
}

export function siteIn({ sites, file }: Config, name: string | undefined): () => SiteSettings {
  const names = [...sites.keys()];
  const chosen =
    name ?? (names.length === 1 ? names[0]! : refuse(`Name one with --site: ${names.join(', ')}.`));
  return (
    sites.get(chosen) ??
    refuse(`${file} has no site "${chosen}".${didYouMean(chosen, names)} It has: ${names.join(', ')}.`)
  );
}

/** The one site that a command works on. */
export function chosenSettings({ dir, options }: CommandLine, env: Environment = process.env): Settings {
  return options.config === undefined
    ? readSettings(env, dir)
    : siteIn(readConfig(env, options.config), options.site)();
}
