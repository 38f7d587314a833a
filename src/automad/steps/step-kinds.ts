import type { Step } from '../../changes/plan.js';
import { stageEndStepKind } from '../../changes/stage.js';
import { configStepKind } from './config-step.js';
import { documentStepKind } from './document-step.js';
import { mediaStepKind } from './media-step.js';
import { purgeStepKind } from './purge-step.js';
import { recordStepKind } from './records.js';
import { restoreStepKind } from './restore-step.js';
import { restoringRevisions } from './revisions.js';
import { liftingShields } from './shields.js';
import type { SiteStepKind } from './site-step.js';
import type { AutomadSite } from './site.js';
import { switchCheckStepKind } from './switch-check-step.js';
import { themeFileStepKind } from './theme-file-step.js';
import { themeFolderStepKind } from './theme-folder-step.js';
import { trashStepKind } from './trash-step.js';
import { createStepKind, moveStepKind, orderStepKind } from './tree-steps.js';
import { inSeveralWrites } from './verification.js';

/** These names are stored in the journal. */
export function automadStepKinds(site: AutomadSite): Record<string, SiteStepKind<Step>> {
  return {
    document: inSeveralWrites(site, restoringRevisions(site, liftingShields(site, documentStepKind(site)))),
    'page-create': inSeveralWrites(site, createStepKind(site)),
    'page-move': inSeveralWrites(site, liftingShields(site, moveStepKind(site))),
    'page-order': inSeveralWrites(site, orderStepKind(site)),
    'page-trash': inSeveralWrites(site, trashStepKind(site)),
    'page-restore': inSeveralWrites(site, liftingShields(site, restoreStepKind(site))),
    'page-purge': inSeveralWrites(site, purgeStepKind(site)),
    media: mediaStepKind(site),
    config: configStepKind(site),
    file: themeFileStepKind(site),
    'theme-folder': themeFolderStepKind(site),
    'theme-check': switchCheckStepKind(site),
    record: recordStepKind(site.records),
    'stage-end': { ...stageEndStepKind(site.settings.stateFolder), rehearse: async (step) => ({ step }) },
  };
}
