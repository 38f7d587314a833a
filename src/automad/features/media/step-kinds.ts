import type { StepKinds } from '../../../changes/plan.js';
import { configStepKind } from '../../steps/config-step.js';
import type { AutomadSite } from '../../steps/site.js';
import { inSeveralWrites } from '../../steps/verification.js';
import { mediaStepKind } from '../../steps/media-step.js';
import { relinkStepKind } from '../../steps/relink-step.js';

export function mediaAndConfigStepKinds(site: AutomadSite): StepKinds {
  return {
    media: mediaStepKind(site),
    'media-relink': inSeveralWrites(site, relinkStepKind(site)),
    config: configStepKind(site),
  };
}
