import type { StepKinds } from '../../changes/plan.js';
import type { AutomadSite } from '../site.js';

export function mediaAndConfigStepKinds(_site: AutomadSite): StepKinds {
  return {};
}
