import { fileStepKind } from '../../changes/file-steps.js';
import type { StepKinds } from '../../changes/plan.js';
import { mediaAndConfigStepKinds } from '../media/step-kinds.js';
import type { AutomadSite } from '../site.js';
import { themeStepKinds } from '../theme/step-kinds.js';
import { documentStepKind } from './document-step.js';
import { restoreStepKind, trashStepKind } from './trash-steps.js';
import { createStepKind, moveStepKind, orderStepKind } from './tree-steps.js';

/** These names are stored in the journal. */
export function automadStepKinds(site: AutomadSite): StepKinds {
  return {
    document: documentStepKind(site),
    'page-create': createStepKind(site),
    'page-move': moveStepKind(site),
    'page-order': orderStepKind(site),
    'page-trash': trashStepKind(site),
    'page-restore': restoreStepKind(site),
    file: fileStepKind(() => site.themes),
    ...mediaAndConfigStepKinds(site),
    ...themeStepKinds(site),
  };
}
