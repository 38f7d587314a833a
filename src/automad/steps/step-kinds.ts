import type { Step, StepKind, StepKinds } from '../../changes/plan.js';
import { describeError, UncertainError } from '../../common/errors.js';
import { mediaAndConfigStepKinds } from '../media/step-kinds.js';
import type { AutomadSite } from '../site.js';
import { themeStepKinds } from '../theme/step-kinds.js';
import { documentStepKind } from './document-step.js';
import { restoreStepKind, trashStepKind } from './trash-steps.js';
import { createStepKind, moveStepKind, orderStepKind } from './tree-steps.js';

/** A step that is refused after its first write has taken effect must be looked at, like one with a lost reply. */
function inSeveralWrites<S extends Step>(site: AutomadSite, kind: StepKind<S>): StepKind<S> {
  return {
    ...kind,
    async apply(step, run) {
      const writesBefore = site.store.writesDone;
      try {
        return await kind.apply(step, run);
      } catch (error) {
        const { code, message } = describeError(error);
        throw site.store.writesDone === writesBefore ? error : new UncertainError(message, code);
      }
    },
  };
}

/** These names are stored in the journal. */
export function automadStepKinds(site: AutomadSite): StepKinds {
  return {
    document: inSeveralWrites(site, documentStepKind(site)),
    'page-create': inSeveralWrites(site, createStepKind(site)),
    'page-move': inSeveralWrites(site, moveStepKind(site)),
    'page-order': inSeveralWrites(site, orderStepKind(site)),
    'page-trash': inSeveralWrites(site, trashStepKind(site)),
    'page-restore': inSeveralWrites(site, restoreStepKind(site)),
    ...mediaAndConfigStepKinds(site),
    ...themeStepKinds(site),
  };
}
