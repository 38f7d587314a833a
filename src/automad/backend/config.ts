import { tagsOf, textOf } from '../model/document.js';
import type { Trait } from '../model/releases.js';
import type { TestMail } from './mail.js';

export type SettingValue = boolean | number | string | string[];

/** Values by the name that Automad's `config/update` route gives them. */
export type Settings = Record<string, SettingValue>;

export interface Setting {
  /** The `type` of `config/update`, or `mail`, which has a route of its own. Both replace a group whole. */
  group: string;
  /** Its key in a config file. */
  key: string;
  /** Where `app/update-state` reports it, below `system`. */
  statePath: [string, string?];
  /** Automad's default, which also gives the setting's type. */
  initial: SettingValue;
  /** Set for one that older releases do not have. */
  since?: Trait;
}

function setting(
  group: string,
  key: string,
  initial: SettingValue,
  ...statePath: Setting['statePath']
): Setting {
  return { group, key, initial, statePath };
}

/** All that the dashboard can change, and none of it secret. The two "Assitance" names are spelled as in Automad. */
export const SETTINGS: Record<string, Setting> = {
  cacheEnabled: setting('cache', 'AM_CACHE_ENABLED', true, 'cache', 'enabled'),
  cacheMonitorDelay: setting('cache', 'AM_CACHE_MONITOR_DELAY', 120, 'cache', 'monitorDelay'),
  cacheLifetime: setting('cache', 'AM_CACHE_LIFETIME', 43200, 'cache', 'lifetime'),
  feedEnabled: setting('feed', 'AM_FEED_ENABLED', true, 'feed', 'enabled'),
  feedFields: setting('feed', 'AM_FEED_FIELDS', ['+hero', '+main'], 'feed', 'fields'),
  debugEnabled: setting('debug', 'AM_DEBUG_ENABLED', false, 'debug', 'enabled'),
  debugBrowser: setting('debug', 'AM_DEBUG_BROWSER', false, 'debug', 'browser'),
  i18nEnabled: setting('i18n', 'AM_I18N_ENABLED', false, 'i18n'),
  translation: setting('translation', 'AM_FILE_UI_TRANSLATION', '', 'translation'),
  aiAssitanceEnabled: {
    ...setting('aiEnabled', 'AM_AI_ASSISTANCE_ENABLED', true, 'aiAssistance', 'enabled'),
    since: 'aiAssistance',
  },
  aiAssitanceInstructions: {
    ...setting('aiInstructions', 'AM_AI_ASSISTANCE_INSTRUCTIONS', '', 'aiAssistance', 'instructions'),
    since: 'aiInstructions',
  },
  mcpEnabled: { ...setting('mcp', 'AM_MCP_SERVER_ENABLED', true, 'mcp', 'enabled'), since: 'mcpServer' },
  transport: setting('mail', 'AM_MAIL_TRANSPORT', 'sendmail', 'mail', 'transport'),
  from: setting('mail', 'AM_MAIL_FROM', '', 'mail', 'from'),
  smtpServer: setting('mail', 'AM_MAIL_SMTP_SERVER', '', 'mail', 'smtpServer'),
  smtpPort: setting('mail', 'AM_MAIL_SMTP_PORT', 587, 'mail', 'smtpPort'),
};

/** The secret part of the mail group, with the config keys. A user name counts: some providers use a token as one. */
export const CREDENTIALS: Record<string, string> = {
  smtpUsername: 'AM_MAIL_SMTP_USERNAME',
  smtpPassword: 'AM_MAIL_SMTP_PASSWORD',
};

/** Values by their names in `CREDENTIALS`. They go to the site, and nowhere else. */
export type Credentials = Record<string, string>;

export function namesIn(group: string): string[] {
  return Object.keys(SETTINGS).filter((name) => SETTINGS[name]!.group === group);
}

/** A stored value in the setting's own type, as PHP would take it. */
export function typedValue({ initial }: Setting, stored: unknown): SettingValue {
  if (typeof initial === 'boolean') return Boolean(stored) && stored !== '0';
  if (typeof initial === 'number') return Math.trunc(Number(stored)) || 0;
  if (typeof initial === 'string') return textOf(stored);
  return tagsOf(Array.isArray(stored) ? stored.join() : stored);
}

export interface SiteConfig {
  /** Without the settings that this Automad version lacks. */
  settings: Settings;
  /** The names of the credentials that have a value. */
  credentials: string[];
  /** The sender that an empty `from` stands for, where the back end knows it. */
  defaultSender?: string;
  /** Why a group is missing from `settings`, when the site has it. */
  unreadable?: Record<string, string>;
  /** The config keys that the environment sets, which nothing overrides. */
  envKeys: string[];
  /** The config keys that another file in config/ overrides. A live site does not tell. */
  overridden?: string[];
  /** The dashboard's language packs, as paths from the site's root. */
  translations: string[];
}

export interface ConfigStore {
  read(): Promise<SiteConfig>;
  /** `values` are all the settings of the group. Credentials that are not given stay. */
  write(group: string, values: Settings, credentials?: Credentials): Promise<void>;
  /** Signs everyone out. */
  renewCookieSalt(): Promise<void>;
  /** Sends nothing yet. Throws when a test mail cannot go to this address. */
  testMail(to: string | undefined): Promise<TestMail>;
}
