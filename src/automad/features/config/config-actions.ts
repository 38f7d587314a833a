import { posix } from 'node:path';
import * as z from 'zod';
import type { AtomicPlan, TaskPlan } from '../../../changes/plan.js';
import { ToolError } from '../../../common/errors.js';
import { didYouMean } from '../../../common/near-matches.js';
import {
  CREDENTIALS,
  type Credentials,
  namesIn,
  SETTINGS,
  type Settings,
  type SettingValue,
  type SiteConfig,
} from '../../backend/config.js';
import { type Fields, tagsOf } from '../../model/document.js';
import { doubtText } from '../../steps/cache-note.js';
import {
  type ConfigStep,
  differing,
  overriddenError,
  pick,
  readSiteConfig,
} from '../../steps/config-step.js';
import { holdCredentials } from '../../steps/held-credentials.js';
import type { AutomadSite } from '../../steps/site.js';
import {
  credentialFlags,
  MAIL_SCHEMAS,
  refuseGarbled,
  refuseSmtpWithoutServer,
  refuseUnreadable,
  sentCredentials,
} from './mail.js';

const GROUPS = [...new Set(Object.values(SETTINGS).map(({ group }) => group))];
export const CONFIG_TYPES = [...GROUPS, 'sessionCookieSalt'];

/** Automad takes "false" for true and any word for 0, so values are typed here. */
function schemaFor(initial: SettingValue): [z.ZodType<SettingValue>, expected: string] {
  if (typeof initial === 'boolean') {
    const word = z.union([z.string(), z.number()]).transform(String).pipe(z.stringbool());
    return [z.union([z.boolean(), word]), 'true or false'];
  }
  if (typeof initial === 'number') {
    const digits = z.string().regex(/^\d+$/).transform(Number);
    return [z.union([z.number(), digits]).pipe(z.int32().min(0)), 'a whole number of seconds'];
  }
  if (typeof initial === 'string') return [z.string().trim().max(20_000), 'text of up to 20,000 characters'];
  const fromText = z.string().transform((text) => tagsOf(text.replace(/[[\]"]/g, '')));
  const names = z.array(z.string().regex(/^\+?[\w.-]+$/)).transform((list) => [...new Set(list)]);
  return [z.union([z.array(z.string()), fromText]).pipe(names), 'a list of field names, such as ["+main"]'];
}

/** A language pack by its path or its language. */
function translationPath(given: string, { translations }: SiteConfig): string {
  const languageOf = (path: string): string => posix.basename(path, '.json').toLowerCase();
  const path = ['', 'english'].includes(languageOf(given))
    ? ''
    : translations.find((pack) => languageOf(pack) === languageOf(given));
  if (path !== undefined) return path;
  const languages = ['english', ...translations.map(languageOf)].join(', ');
  throw new ToolError('VALIDATION', `The dashboard has no language "${given}". It has: ${languages}.`);
}

function sentSettings(group: string, payload: Fields, config: SiteConfig): Settings {
  const names = [...namesIn(group), ...(group === 'mail' ? Object.keys(CREDENTIALS) : [])];
  const takes = `The payload of ${group} takes ${names.join(', ')}.`;
  const sent: Settings = {};
  for (const [name, value] of Object.entries(payload)) {
    if (value === null) continue;
    if (!names.includes(name))
      throw new ToolError('VALIDATION', `No setting "${name}".${didYouMean(name, names)} ${takes}`);
    if (name in CREDENTIALS) continue;
    if (!(name in config.settings))
      throw new ToolError('UNSUPPORTED', `This Automad version has no ${name} setting.`);
    const [schema, expected] = MAIL_SCHEMAS[name] ?? schemaFor(SETTINGS[name]!.initial);
    const { data } = schema.safeParse(value);
    if (data === undefined) throw new ToolError('VALIDATION', `${name} must be ${expected}.`);
    sent[name] = name === 'translation' ? translationPath(String(data), config) : data;
  }
  if (Object.values(payload).every((value) => value === null))
    throw new ToolError('VALIDATION', `Nothing to set. ${takes}`);
  if (sent['from'] && sent['from'] === config.defaultSender) sent['from'] = '';
  return sent;
}

/** A group as a reply shows it. */
function shownGroup(group: string, config: SiteConfig, credentials?: Credentials): Settings {
  const values = pick(config.settings, namesIn(group));
  return 'transport' in values ? { ...values, ...credentialFlags(config.credentials, credentials) } : values;
}

export interface ConfigReply {
  version?: string;
  sitename: string;
  dashboard: string;
  envKeys?: string[];
  /** By group. */
  settings: Record<string, Settings>;
  /** Why a group is missing. */
  unreadable?: Record<string, string>;
}

export async function getConfig(site: AutomadSite): Promise<ConfigReply> {
  const config = await readSiteConfig(site);
  const { envKeys, unreadable } = config;
  const { sitename, dashboard } = await site.backend.facts({ recent: true });
  const groups = GROUPS.map((group) => [group, shownGroup(group, config)] as const);
  return {
    version: await site.backend.version(),
    sitename,
    dashboard,
    envKeys: envKeys.length > 0 ? envKeys : undefined,
    settings: Object.fromEntries(groups.filter(([, values]) => Object.keys(values).length > 0)),
    unreadable,
  };
}

export interface DoneReply {
  ok: true;
}

export interface SetConfigReply {
  ok: true;
  /** The one group that was set, whole. */
  [group: string]: Settings | true;
}

function planSignOut(site: AutomadSite): TaskPlan<DoneReply> {
  const config = site.backend.config;
  return {
    summary: 'Renew the session cookie salt',
    target: 'sessionCookieSalt',
    confirm: 'Everyone is signed out of the dashboard.',
    irreversible: 'Undo cannot sign them in again.',
    diff: 'AM_SESSION_COOKIE_SALT gets a new random value\n',
    task: () => config.renewCookieSalt().then(() => ({ ok: true })),
  };
}

export async function planSetConfig(
  { type: group, payload = {} }: { type: string; payload?: Fields },
  site: AutomadSite,
): Promise<AtomicPlan<ConfigStep, SetConfigReply> | TaskPlan<DoneReply>> {
  if (group === 'sessionCookieSalt') return planSignOut(site);
  const config = await readSiteConfig(site);
  refuseUnreadable(config, group);
  const sent = sentSettings(group, payload, config);
  const credentials = sentCredentials(payload);
  const secretNames = Object.keys(credentials);
  const settings = { ...config.settings, ...sent };
  if (group === 'mail') {
    refuseSmtpWithoutServer(settings);
    refuseGarbled({ ...sent, ...credentials }, await site.backend.version());
  }
  const changed = differing(config.settings, sent);
  const keys = [
    ...changed.map((name) => SETTINGS[name]!.key),
    ...secretNames.map((name) => CREDENTIALS[name]!),
  ];
  const overridden = keys.filter((key) => config.overridden?.includes(key));
  if (overridden.length > 0) throw overriddenError(overridden);
  const fixed = keys.find((key) => config.envKeys.includes(key));
  if (fixed)
    throw new ToolError(
      'FORBIDDEN',
      `The site's environment or its .env file sets ${fixed}. Change it there.`,
    );
  const step: ConfigStep = {
    kind: 'config',
    group,
    before: pick(config.settings, changed),
    after: pick(sent, changed),
    ...(secretNames.length > 0 && {
      credentials: { names: secretNames, ticket: holdCredentials(credentials) },
    }),
  };
  return {
    summary: `Set ${[...Object.keys(sent), ...secretNames].join(', ')}`,
    target: group,
    steps: keys.length > 0 ? [step] : [],
    reply: () => ({ ok: true, [group]: shownGroup(group, { ...config, settings }, credentials) }),
  };
}

export interface CacheClearReply {
  /** False when the cache that visitors are served from is out of reach. */
  ok: boolean;
  cache?: string;
}

export async function planCacheClear({ backend }: AutomadSite): Promise<TaskPlan<CacheClearReply>> {
  const doubt = await backend.cacheDoubt();
  const cache = doubt && doubtText(doubt, 'get cached pages');
  return {
    summary: 'Clear the cache',
    target: 'cache',
    diff: 'Cached pages are dropped; content stays as it is\n',
    preview: { cache },
    task: () => backend.clearCache().then(() => ({ ok: !doubt?.likely, cache })),
  };
}
