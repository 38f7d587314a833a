import { isRecord } from '../../../common/records.js';
import { type ConfigStore, SETTINGS, type Settings, type SiteConfig, typedValue } from '../config.js';
import type { ApiBackend } from './api-backend.js';

export class ApiConfig implements ConfigStore {
  constructor(private readonly backend: ApiBackend) {}

  async read(): Promise<SiteConfig> {
    const { system } = await this.backend.state.get();
    const { about } = await this.backend.session.signedIn();
    const settings: Settings = {};
    for (const [name, setting] of Object.entries(SETTINGS)) {
      const stored = setting.statePath.reduce(
        (value, key) => (isRecord(value) ? value[key!] : undefined),
        system,
      );
      if (stored !== undefined) settings[name] = typedValue(setting, stored);
    }
    return {
      settings,
      envKeys: Object.values((about['envKeys'] ?? []) as string[]),
      translations: Object.values((about['languages'] ?? {}) as Record<string, string>).filter(Boolean),
    };
  }

  async write(group: string, values: Settings): Promise<void> {
    const fields = Object.entries(values).map(([name, value]) => [
      name,
      Array.isArray(value) ? JSON.stringify(value) : value,
    ]);
    await this.backend.session.write('config/update', { type: group, ...Object.fromEntries(fields) });
  }

  renewCookieSalt(): Promise<void> {
    return this.write('sessionCookieSalt', {});
  }
}
