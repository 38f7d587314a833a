import { unifiedDiff } from '../../changes/diff.js';
import type { StepKind, StepState } from '../../changes/plan.js';
import { ToolError } from '../../common/errors.js';
import { hashOf } from '../../common/hash.js';
import type { AutomadSite } from './site.js';
import { readBack } from './verification.js';
import { namesIn, SETTINGS, type Settings } from '../backend/config.js';
import { configStoreOf } from '../features/config/config-store.js';

/** Changes some settings of one group. It holds only those, so the others are free to change before an undo. */
export interface ConfigStep {
  kind: 'config';
  group: string;
  before: Settings;
  after: Settings;
}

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

export function configStepKind(site: AutomadSite): StepKind<ConfigStep> {
  const current = async (): Promise<Settings> => (await configStoreOf(site).read()).settings;

  return {
    async apply(step) {
      const { group, after } = step;
      const untouched = pick(await current(), namesIn(group));
      await configStoreOf(site).write(group, { ...untouched, ...after });
      const actual = await readBack(current());
      const ignored = differing(actual, after);
      if (ignored.length === 0) return step;
      await configStoreOf(site).write(group, untouched);
      throw overriddenError(ignored.map((name) => SETTINGS[name]!.key));
    },

    async inspect({ before, after }): Promise<StepState> {
      const actual = await current();
      if (differing(actual, after).length === 0) return 'after';
      return differing(actual, before).length === 0 ? 'before' : 'changed';
    },

    invert: (step) => ({ ...step, before: step.after, after: step.before }),
    subject: (step) => `config (${step.group})`,
    diff: ({ group, before, after }) => unifiedDiff(`config (${group})`, lines(before), lines(after)).diff,
  };
}
