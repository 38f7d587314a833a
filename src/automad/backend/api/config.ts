import { ToolError, UncertainError, UnreachableError } from '../../../common/errors.js';
import { isRecord } from '../../../common/records.js';
import { type Fields, textOf } from '../../model/document.js';
import {
  type ConfigStore,
  type Credentials,
  SETTINGS,
  type Settings,
  type SiteConfig,
  typedValue,
} from '../config.js';
import { type Freshness, RECENT } from '../documents.js';
import { mailNotSent, type TestMail } from '../mail.js';
import type { ApiBackend } from './api-backend.js';

function recordIn(holder: Fields, key: string): Fields {
  return isRecord(holder[key]) ? holder[key] : {};
}

export class ApiConfig implements ConfigStore {
  constructor(private readonly backend: ApiBackend) {}

  async read(): Promise<SiteConfig> {
    const system = await this.system();
    const { about } = await this.backend.session.signedIn();
    const settings: Settings = {};
    for (const [name, setting] of Object.entries(SETTINGS)) {
      const stored = setting.statePath.reduce<unknown>(
        (value, key) => (isRecord(value) ? value[key!] : undefined),
        system,
      );
      if (stored !== undefined) settings[name] = typedValue(setting, stored);
    }
    const { fromDefault, smtpUsername, smtpPasswordIsSet } = recordIn(system, 'mail');
    // Automad reports its default as if it were stored, and a save would then pin it.
    if (fromDefault && settings['from'] === fromDefault) settings['from'] = '';
    return {
      settings,
      credentials: [
        ...(smtpUsername ? ['smtpUsername'] : []),
        ...(smtpPasswordIsSet ? ['smtpPassword'] : []),
      ],
      defaultSender: textOf(fromDefault),
      envKeys: Object.values((about['envKeys'] ?? []) as string[]),
      translations: Object.values((about['languages'] ?? {}) as Record<string, string>).filter(Boolean),
    };
  }

  async write(group: string, values: Settings, credentials: Credentials = {}): Promise<void> {
    const { session } = this.backend;
    if (group === 'mail') {
      // Of all that is not sent, Automad keeps only the password.
      await session.write('mail-config/save', {
        smtpUsername: await this.smtpUsername(),
        ...values,
        ...credentials,
      });
      return;
    }
    const fields = Object.entries(values).map(([name, value]) => [
      name,
      Array.isArray(value) ? JSON.stringify(value) : value,
    ]);
    await session.write('config/update', { type: group, ...Object.fromEntries(fields) });
  }

  renewCookieSalt(): Promise<void> {
    return this.write('sessionCookieSalt', {});
  }

  async testMail(wanted: string | undefined): Promise<TestMail> {
    const to = textOf(recordIn(await this.backend.state.get(RECENT), 'user')['email']);
    if (!to || (wanted && wanted.toLowerCase() !== to.toLowerCase())) {
      throw new ToolError(
        'VALIDATION',
        `A running site sends its test mail only to the signed-in account. ${to ? 'Leave out to.' : 'Give that an e-mail address in the dashboard.'}`,
      );
    }
    const username = await this.smtpUsername();
    const send = async (): Promise<void> => {
      const { success } = await this.backend.session.write('mail-config/test').catch((error: unknown) => {
        if (!(error instanceof ToolError) || error instanceof UnreachableError) throw error;
        const isRefusal = /^Automad (refused|failed on) /.test(error.message);
        throw isRefusal
          ? mailNotSent(error.message, username)
          : new UncertainError(`${error.message} The test mail may have been sent or not.`);
      });
      if (!success) throw new UncertainError('Automad did not say whether it sent the test mail.');
    };
    return { to, send };
  }

  /** The AI settings have had two names. */
  private async system(freshness?: Freshness): Promise<Fields> {
    const system = recordIn(await this.backend.state.get(freshness), 'system');
    return { aiAssistance: system['ai'], ...system };
  }

  private async smtpUsername(): Promise<string> {
    return textOf(recordIn(await this.system(RECENT), 'mail')['smtpUsername']);
  }
}
