import type { StepKinds } from '../../changes/plan.js';
import { configStepKind } from '../config/config-step.js';
import type { AutomadSite } from '../site.js';
import { inSeveralWrites } from '../steps/verification.js';
import { mediaStepKind } from './media-step.js';
import { relinkStepKind } from './relink-step.js';

export function mediaAndConfigStepKinds(site: AutomadSite): StepKinds {
  return {
    media: mediaStepKind(site),
    'media-relink': inSeveralWrites(site, relinkStepKind(site)),
    config: configStepKind(site),
  };
}
