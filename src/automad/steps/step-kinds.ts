import type { StepKinds } from '../../changes/plan.js';
import { mediaAndConfigStepKinds } from '../features/media/step-kinds.js';
import type { AutomadSite } from './site.js';
import { themeStepKinds } from '../theme/step-kinds.js';
import { documentStepKind } from './document-step.js';
import { restoreStepKind, trashStepKind } from './trash-steps.js';
import { createStepKind, moveStepKind, orderStepKind } from './tree-steps.js';
import { inSeveralWrites } from './verification.js';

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
