import type { StepKinds } from '../../changes/plan.js';
import type { AutomadSite } from '../steps/site.js';
import { switchCheckStepKind } from '../steps/switch-check-step.js';
import { themeFileStepKind } from '../steps/theme-file-step.js';
import { themeFolderStepKind } from '../steps/theme-folder-step.js';

/** These names are stored in the journal. */
export function themeStepKinds(site: AutomadSite): StepKinds {
  return {
    file: themeFileStepKind(site),
    'theme-folder': themeFolderStepKind(site),
    'theme-check': switchCheckStepKind(site),
  };
}
