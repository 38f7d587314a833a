import type { Step } from '../../changes/plan.js';
import { describeError, SettledError, UncertainError, UnreachableError } from '../../common/errors.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';

/** Reads back what was just written. If the site is out of reach by then, the write is in doubt and not failed. */
export function readBack<T>(read: Promise<T>): Promise<T> {
  return read.catch((error: unknown) => {
    throw error instanceof UnreachableError ? new UncertainError(error.message) : error;
  });
}

/** A step that is refused after its first write has taken effect must be looked at, like one with a lost reply. */
export function inSeveralWrites<S extends Step>(site: AutomadSite, kind: SiteStepKind<S>): SiteStepKind<S> {
  return {
    ...kind,
    async apply(step, run) {
      const writesBefore = site.backend.writesDone;
      try {
        return await kind.apply(step, run);
      } catch (error) {
        const { code, message } = describeError(error);
        const isSettled = error instanceof SettledError || site.backend.writesDone === writesBefore;
        throw isSettled ? error : new UncertainError(message, code);
      }
    },
  };
}
