import type { Plan, Planning, Purpose } from '../changes/plan.js';
import type { Call } from '../common/call.js';
import type { Action } from './declare.js';

/** As a stage's name, it means the site itself. */
export const NO_STAGE = 'site';
export const DEFAULT_STAGE = 'default';

export interface StagedWrite<Site> {
  action: string;
  caller: string;
  dryRun: boolean;
  plan(site: Site, planning: Planning): Promise<Plan>;
}

/** Runs calls on a stage, and not on the site. */
export interface Staging<Site> {
  /** The stage of a call that names none. With one, no write goes to the site itself. */
  fallback?: string;
  /** `stage` is what the reply says of it. */
  read<T>(
    stage: string,
    purpose: Purpose,
    read: (site: Site) => Promise<T>,
  ): Promise<{ result: T; stage: string }>;
  write(stage: string, write: StagedWrite<Site>, call: Call): Promise<object>;
}

/** An action that declares `stage` itself is about a stage, and does not run in one. */
export function runsInStages<Site>(action: Action<Site>): boolean {
  return !('waits' in action) && !('offSite' in action) && !('stage' in action.input);
}
