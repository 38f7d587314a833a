import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unlessMissing } from '../../../common/files.js';
import { makeFolder, writeAtomically } from '../../../workspace/atomic-write.js';
import { textOf } from '../../model/document.js';
import { lacks } from '../../model/releases.js';
import {
  type ConfigStore,
  CREDENTIALS,
  type Credentials,
  SETTINGS,
  type Settings,
  type SiteConfig,
  typedValue,
} from '../config.js';
import type { TestMail } from '../mail.js';
import { dropCache } from './cache.js';
import { EMPTY_CONFIG_FILE, sealedError, withConfigValues } from './config-file.js';
import { holdSettings, installedVersion, readConfig, readConfigSources } from './installation.js';
import { folderTestMail } from './test-mail.js';

const LANGUAGE_PACKS = '/lib/vendor/automad/language-packs/lang/';
const MAIN_FILE = 'config.php';
const MAIL_FILE = 'config.mail.php';

/** Where the dashboard saves a key. */
function fileOf(key: string): string {
  return key.startsWith('AM_MAIL_') ? MAIL_FILE : MAIN_FILE;
}

export class FolderConfig implements ConfigStore {
  constructor(private readonly root: string) {}

  async read(): Promise<SiteConfig> {
    const { environment, files } = readConfigSources(this.root);
    const config = readConfig(this.root);
    const version = installedVersion(this.root);
    const isMailSealed = files.some(({ name, values }) => name === MAIL_FILE && !values);
    const settings = Object.entries(SETTINGS)
      .filter(
        ([, { since, group }]) => !(since && lacks(version, since)) && !(isMailSealed && group === 'mail'),
      )
      .map(([name, setting]) => [name, typedValue(setting, config[setting.key] ?? setting.initial)]);
    const packs = unlessMissing(() => readdirSync(join(this.root, LANGUAGE_PACKS))) ?? [];
    return {
      settings: Object.fromEntries(settings),
      credentials: Object.keys(CREDENTIALS).filter((name) => textOf(config[CREDENTIALS[name]!]) !== ''),
      unreadable: isMailSealed ? { mail: sealedError(MAIL_FILE).message } : undefined,
      envKeys: Object.keys(environment.settings),
      overridden: files.flatMap(({ name, values = {} }) =>
        Object.keys(values).filter((key) => name < fileOf(key)),
      ),
      translations: packs.filter((name) => name.endsWith('.json')).map((name) => LANGUAGE_PACKS + name),
    };
  }

  async write(group: string, values: Settings, credentials: Credentials = {}): Promise<void> {
    const { settings } = await this.read();
    const changed = Object.entries(values)
      .filter(([name, value]) => String(value) !== String(settings[name]))
      .map(([name, value]) => [SETTINGS[name]!.key, Array.isArray(value) ? value.join(', ') : value]);
    const secret = Object.entries(credentials).map(([name, value]) => [CREDENTIALS[name], value]);
    this.save(group === 'mail' ? MAIL_FILE : MAIN_FILE, Object.fromEntries([...changed, ...secret]));
  }

  async renewCookieSalt(): Promise<void> {
    this.save(MAIN_FILE, { AM_SESSION_COOKIE_SALT: randomBytes(5).toString('hex') });
  }

  async testMail(to: string | undefined): Promise<TestMail> {
    return folderTestMail(this.root, to);
  }

  private save(name: string, values: Record<string, unknown>): void {
    const file = join(this.root, 'config', name);
    const source = unlessMissing(() => readFileSync(file, 'utf8')) ?? EMPTY_CONFIG_FILE;
    // Automad never encrypts its main file.
    const key = name === MAIN_FILE ? undefined : readConfigSources(this.root).environment.key;
    const changed = withConfigValues(name, source, values, key);
    makeFolder(dirname(file));
    writeAtomically(file, changed);
    holdSettings(this.root);
    dropCache(this.root);
  }
}
