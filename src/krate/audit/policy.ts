import type { Policy } from '../../audit/findings.js';
import type { Severity } from '../../audit/rules.js';
import { isRecord } from '../../common/records.js';
import type { KrateConfig } from '../config/config.js';

/** `true`, like a value that is computed, leaves the choice to the next setting. */
function levelIn(value: unknown): Severity | 'off' | undefined {
  const word = value === false ? 'off' : typeof value === 'string' ? value.trim().toLowerCase() : undefined;
  return word === 'off' || word === 'error' || word === 'warning' ? word : undefined;
}

function isDisabled({ checks, values }: KrateConfig): boolean {
  return values['checks'] === false || checks?.['enabled'] === false;
}

/** The project's `checks`, in Krate's order: ignore, rule, category. */
export function policyOf(config: KrateConfig): Policy {
  const { checks = {} } = config;
  const rules = isRecord(checks['rules']) ? checks['rules'] : {};
  const ignored = [checks['ignore']].flat();
  return {
    failOn: levelIn(checks['failOn']) === 'warning' ? 'warning' : 'error',
    levelOf(rule) {
      if (rule === 'build/error') return undefined;
      if (isDisabled(config) || ignored.includes(rule)) return 'off';
      return levelIn(rules[rule]) ?? levelIn(checks[rule.split('/')[0]!]);
    },
  };
}

/** Bytes per route, or undefined when the project sets no such budget. */
export function budgetOf({ checks }: KrateConfig, name: string): number | undefined {
  const kilobytes = isRecord(checks?.['budget']) ? checks['budget'][name] : undefined;
  return typeof kilobytes === 'number' && kilobytes > 0 ? kilobytes * 1024 : undefined;
}

/** The settings that this check cannot follow. Some need the compiler, which runs them as it builds. */
export function unfollowed(config: KrateConfig, compilerRanThem: boolean): string[] {
  const computed = config.computed.filter((path) => /^(checks\b|\*$)/.test(path));
  return [
    isDisabled(config) && `No rule ran, because ${config.file} turns checks off.`,
    computed.length > 0 &&
      `${config.file} is not run, so defaults stood in for what it computes: ${computed.join(', ')}.`,
    !compilerRanThem &&
      Array.isArray(config.checks?.['custom']) &&
      'checks.custom did not run: it needs a build that gets as far as its checks.',
    !compilerRanThem &&
      budgetOf(config, 'islandJS') &&
      'perf/island-budget did not run: it needs a build that gets as far as its checks.',
  ].filter((note) => typeof note === 'string');
}
