import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { ToolError } from '../../../common/errors.js';
import { unlessMissing } from '../../../common/files.js';
import { makeFolder, writeAtomically } from '../../../workspace/atomic-write.js';
import { type ConfigStore, SETTINGS, type Settings, type SiteConfig, typedValue } from '../config.js';
import { dropCache } from './cache.js';
import { parseConfigFile, readConfig } from './installation.js';

const LANGUAGE_PACKS = '/lib/vendor/automad/language-packs/lang/';
const EMPTY_FILE = "<?php return <<< 'JSON'\n{}\nJSON;\n";
const JSON_STRING = /<<<[ \t]*(?<quote>['"]?)(?<label>\w+)\k<quote>(?<json>[^]*?)\n[ \t]*\k<label>\b/;
/** The keys that Automad takes from its environment, of those that can be set here. */
const FROM_ENVIRONMENT = /^AM_(CACHE|DEBUG)_/;
/** PHP reads these as an empty value, which Automad passes over. */
const EMPTY_IN_INI = /^(false|off|no|none|null)?$/i;

/** A config file with other values. They go into a nowdoc, where PHP leaves backslashes and "$" alone. */
export function withConfigValues(source: string, values: Record<string, unknown>): string {
  const { quote, json } = JSON_STRING.exec(source)?.groups ?? {};
  if (json === undefined || (quote !== "'" && /\\|\$[a-z_{]/i.test(json))) {
    throw new ToolError(
      'UNSUPPORTED',
      'config/config.php holds PHP that a rewrite would change. Edit it by hand, or save any setting in the dashboard once.',
    );
  }
  const merged = JSON.stringify({ ...parseConfigFile('config.php', json), ...values }, null, 4);
  const text = `<<< 'JSON'\n${merged}\nJSON`;
  return source.replace(JSON_STRING, () => (source.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text));
}

export class FolderConfig implements ConfigStore {
  constructor(private readonly root: string) {}

  async read(): Promise<SiteConfig> {
    const environment = this.environment();
    const config = { ...readConfig(this.root), ...environment };
    const settings = Object.entries(SETTINGS).map(([name, setting]) => [
      name,
      typedValue(setting, config[setting.key] ?? setting.initial),
    ]);
    const packs = unlessMissing(() => readdirSync(join(this.root, LANGUAGE_PACKS))) ?? [];
    return {
      settings: Object.fromEntries(settings),
      envKeys: Object.keys(environment),
      overridden: this.overridden(),
      translations: packs.filter((name) => name.endsWith('.json')).map((name) => LANGUAGE_PACKS + name),
    };
  }

  async write(_group: string, values: Settings): Promise<void> {
    const { settings } = await this.read();
    const changed = Object.entries(values).filter(
      ([name, value]) => String(value) !== String(settings[name]),
    );
    this.save(
      Object.fromEntries(
        changed.map(([name, value]) => [
          SETTINGS[name]!.key,
          Array.isArray(value) ? value.join(', ') : value,
        ]),
      ),
    );
  }

  async renewCookieSalt(): Promise<void> {
    this.save({ AM_SESSION_COOKIE_SALT: randomBytes(5).toString('hex') });
  }

  /** Automad reads the files in the order of their names, and the first value stands. */
  private overridden(): string[] {
    const folder = join(this.root, 'config');
    return (unlessMissing(() => readdirSync(folder)) ?? [])
      .filter((name) => /^config\..+\.php$/.test(name) && name < 'config.php')
      .flatMap((name) => Object.keys(parseConfigFile(name, readFileSync(join(folder, name), 'utf8'))));
  }

  private environment(): Record<string, string> {
    const text = unlessMissing(() => new TextDecoder().decode(readFileSync(join(this.root, '.env')))) ?? '';
    const entries = Object.entries(parseEnv(text) as Record<string, string>);
    return Object.fromEntries(
      entries.filter(([key, value]) => FROM_ENVIRONMENT.test(key) && !EMPTY_IN_INI.test(value)),
    );
  }

  private save(values: Record<string, unknown>): void {
    const file = join(this.root, 'config/config.php');
    const source = withConfigValues(unlessMissing(() => readFileSync(file, 'utf8')) ?? EMPTY_FILE, values);
    makeFolder(dirname(file));
    writeAtomically(file, source);
    dropCache(this.root);
  }
}
