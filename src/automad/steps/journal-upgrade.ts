import type { Step } from '../../changes/plan.js';
import { LOCAL_CALLER } from '../../common/call.js';

interface Format1Step extends Step {
  ownDraft?: boolean;
  movesTo?: string;
}

/**
 * In format 1, a draft had no caller, a file's references had a kind of step of their own, and a page took every
 * mention of its address along without a step.
 */
export function upgradedStep(stored: Step, format: number): Step {
  if (format > 1) return stored;
  const { ownDraft, ...step }: Format1Step = stored;
  return {
    ...step,
    kind: step.kind === 'media-relink' ? 'document' : step.kind,
    ...(ownDraft && { draftBy: LOCAL_CALLER }),
    ...(step.movesTo && { takesMentions: true }),
  };
}
