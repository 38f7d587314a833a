import type { StepKinds } from '../../changes/plan.js';
import type { AutomadSite } from '../site.js';
import { switchCheckStepKind } from './manage/switch-check-step.js';
import { themeFileStepKind } from './manage/theme-file-step.js';
import { themeFolderStepKind } from './manage/theme-folder-step.js';

/** These names are stored in the journal. */
export function themeStepKinds(site: AutomadSite): StepKinds {
  return {
    file: themeFileStepKind(site),
    'theme-folder': themeFolderStepKind(site),
    'theme-check': switchCheckStepKind(site),
  };
}
