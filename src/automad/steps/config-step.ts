import type { StepState } from '../../changes/plan.js';
import { ToolError } from '../../common/errors.js';
import { hashOf } from '../../common/hash.js';
import { namesIn, SETTINGS, type Settings, type SettingValue, type SiteConfig } from '../backend/config.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';
import { readBack } from './verification.js';

/** Changes some settings of one group. It holds only those, so the others are free to change before an undo. */
export interface ConfigStep {
  kind: 'config';
  group: string;
  before: Settings;
  after: Settings;
}

const CONFIRMED: Record<string, (value: SettingValue) => string | false> = {
  debugEnabled: (on) => on === true && "Debugging logs the server's internals and slows the site.",
  debugBrowser: (on) =>
    on === true && "Debugging in the browser can show the server's internals to visitors.",
  i18nEnabled: () => 'This changes how visitors are routed: with it, each top-level page is a language.',
};

export function pick(settings: Settings, names: string[]): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => names.includes(name)));
}

/** The names of the `wanted` settings that have another value. */
export function differing(actual: Settings, wanted: Settings): string[] {
  return Object.keys(wanted).filter((name) => hashOf(actual[name] ?? null) !== hashOf(wanted[name]));
}

export function overriddenError(keys: string[]): ToolError {
  return new ToolError(
    'CONFLICT',
    `Another file in config/ overrides ${keys.join(' and ')}. Change it there.`,
  );
}

function lines(settings: Settings): string {
  return Object.entries(settings)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}\n`)
    .join('');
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
      await site.backend.config.write(group, { ...untouched, ...after });
      const actual = await readBack(current());
      const ignored = differing(actual, after);
      if (ignored.length === 0) return step;
      await site.backend.config.write(group, untouched);
      throw overriddenError(ignored.map((name) => SETTINGS[name]!.key));
    },

    async inspect({ before, after }): Promise<StepState> {
      const actual = await current();
      if (differing(actual, after).length === 0) return 'after';
      return differing(actual, before).length === 0 ? 'before' : 'changed';
    },

    invert: (step) => ({ ...step, before: step.after, after: step.before }),
    rehearse: async (step) => ({
      step,
      consequences: Object.entries(step.after).map(([name, value]) => ({
        asks: CONFIRMED[name]?.(value) || undefined,
      })),
    }),
    subject: (step) => `config (${step.group})`,
    diff: ({ group, before, after }) => [
      { path: `config (${group})`, before: lines(before), after: lines(after) },
    ],
  };
}
