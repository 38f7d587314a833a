import type { StepKinds } from '../../changes/plan.js';
import type { AutomadSite } from '../site.js';

export function themeStepKinds(_site: AutomadSite): StepKinds {
  return {};
}
