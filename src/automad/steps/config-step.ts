import type { StepState } from '../../changes/plan.js';
import type { Consequence } from '../../changes/rehearsal.js';
import { ToolError } from '../../common/errors.js';
import { hashOf } from '../../common/hash.js';
import {
  CREDENTIALS,
  type Credentials,
  namesIn,
  SETTINGS,
  type Settings,
  type SettingValue,
  type SiteConfig,
} from '../backend/config.js';
import { heldCredentials } from './held-credentials.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';
import { readBack } from './verification.js';

/** Changes some settings of one group. It holds only those, so the others are free to change before an undo. */
export interface ConfigStep {
  kind: 'config';
  group: string;
  before: Settings;
  after: Settings;
  /** Those that it replaces too. Neither their old nor their new values are in the step. */
  credentials?: { names: string[]; ticket: string };
}

const MAIL_ROUTE =
  'This changes where contact forms and password resets send their mail. An SMTP server gets the stored login too.';
const CONFIRMED: Record<string, (value: SettingValue) => string | false> = {
  debugEnabled: (on) => on === true && "Debugging logs the server's internals and slows the site.",
  debugBrowser: (on) =>
    on === true && "Debugging in the browser can show the server's internals to visitors.",
  i18nEnabled: () => 'This changes how visitors are routed: with it, each top-level page is a language.',
  mcpEnabled: (on) =>
    on === true
      ? "Automad's own MCP server lets anyone read and search the public pages. It takes /mcp from a page of that name."
      : "Clients of Automad's own MCP server lose their access. A page in a folder named mcp moves to /mcp.",
  transport: () => MAIL_ROUTE,
  smtpServer: () => MAIL_ROUTE,
  smtpPort: () => MAIL_ROUTE,
};

export function pick(settings: Settings, names: string[]): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => names.includes(name)));
}

/** The names of the `wanted` settings that have another value. */
export function differing(actual: Settings, wanted: Settings): string[] {
  return Object.keys(wanted).filter((name) => hashOf(actual[name] ?? null) !== hashOf(wanted[name]));
}

export function overriddenError(keys: string[], more: string = ''): ToolError {
  return new ToolError(
    'CONFLICT',
    `Another file in config/ overrides ${keys.join(' and ')}. Change it there.${more}`,
  );
}

function lines(settings: Settings): string {
  return Object.entries(settings)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}\n`)
    .join('');
}

function credentialsOf({ credentials }: ConfigStep): Credentials | undefined {
  const values = credentials && heldCredentials(credentials.ticket);
  if (credentials && !values) {
    throw new ToolError(
      'CONFLICT',
      `Sitewright was restarted while it set ${credentials.names.join(' and ')}, and keeps no copy. Set them again.`,
    );
  }
  return values;
}

/** Automad reports its settings from a cache, which can be behind; a merge would write the old values back. */
export async function readSiteConfig({ backend, writing }: AutomadSite): Promise<SiteConfig> {
  if (writing) await backend.refresh();
  return backend.config.read();
}

export function configStepKind(site: AutomadSite): SiteStepKind<ConfigStep> {
  const current = async (): Promise<Settings> => (await readSiteConfig(site)).settings;

  return {
    async apply(step) {
      const { group, after } = step;
      const untouched = pick(await current(), namesIn(group));
      const credentials = credentialsOf(step);
      await site.backend.config.write(group, { ...untouched, ...after }, credentials);
      const actual = await readBack(readSiteConfig(site));
      const ignored = [
        ...differing(actual.settings, after).map((name) => SETTINGS[name]!.key),
        ...Object.entries(credentials ?? {})
          .filter(([name, value]) => actual.credentials.includes(name) !== (value !== ''))
          .map(([name]) => CREDENTIALS[name]!),
      ];
      if (ignored.length === 0) return step;
      await site.backend.config.write(group, untouched);
      throw overriddenError(ignored, credentials && ' The credentials that were sent stay saved.');
    },

    async inspect({ before, after, credentials }): Promise<StepState> {
      // Credentials cannot be compared. Other values of the same write tell; without any, writing again does no harm.
      if (credentials && Object.keys(after).length === 0) return 'before';
      const actual = await current();
      if (differing(actual, after).length === 0) return 'after';
      return differing(actual, before).length === 0 ? 'before' : 'changed';
    },

    invert: ({ credentials: _lost, ...step }) => ({ ...step, before: step.after, after: step.before }),
    async rehearse(step, scene) {
      await scene.show(step);
      const consequences: Consequence[] = Object.entries(step.after).map(([name, value]) => ({
        asks: CONFIRMED[name]?.(value) || undefined,
      }));
      const names = step.credentials?.names.join(' and ');
      if (names) {
        consequences.push({
          asks: `This replaces ${names}.`,
          irreversible: `Undo cannot restore the former ${names}, because the journal keeps no credentials.`,
        });
      }
      return { step, consequences };
    },
    subject: (step) => `config (${step.group})`,
    diff: ({ group, before, after, credentials }) => {
      const hidden = (which: string): string =>
        credentials?.names.map((name) => `${name}: (${which} value, not shown)\n`).join('') ?? '';
      return [
        {
          path: `config (${group})`,
          before: lines(before) + hidden('former'),
          after: lines(after) + hidden('new'),
        },
      ];
    },
  };
}
