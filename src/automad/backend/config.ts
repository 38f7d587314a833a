import { tagsOf, textOf } from '../model/document.js';

export type SettingValue = boolean | number | string | string[];

/** Values by the name that Automad's `config/update` route gives them. */
export type Settings = Record<string, SettingValue>;

export interface Setting {
  /** The `type` of `config/update`, which replaces a group whole. */
  group: string;
  /** Its key in config.php. */
  key: string;
  /** Where `app/update-state` reports it, below `system`. */
  statePath: [string, string?];
  /** Automad's default, which also gives the setting's type. */
  initial: SettingValue;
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
  aiAssitanceEnabled: setting('aiEnabled', 'AM_AI_ASSISTANCE_ENABLED', true, 'ai', 'enabled'),
  aiAssitanceInstructions: setting(
    'aiInstructions',
    'AM_AI_ASSISTANCE_INSTRUCTIONS',
    '',
    'ai',
    'instructions',
  ),
};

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
  /** The config keys that the environment sets, which nothing overrides. */
  envKeys: string[];
  /** The config keys that another file in config/ overrides. A live site does not tell. */
  overridden?: string[];
  /** The dashboard's language packs, as paths from the site's root. */
  translations: string[];
}

export interface ConfigStore {
  read(): Promise<SiteConfig>;
  /** `values` are all the settings of the group. */
  write(group: string, values: Settings): Promise<void>;
  /** Signs everyone out. */
  renewCookieSalt(): Promise<void>;
}
