import { setImmediate as nextTurn } from 'node:timers/promises';
import { kindOf } from './executor.js';
import type { Plan, Planning, Step, StepKinds, StepState } from './plan.js';

/** Something that a step does beyond its diff. */
export interface Consequence {
  /** Why it needs a confirmation. */
  asks?: string;
  /** What undo cannot take back. */
  irreversible?: string;
}

/** Everything that a change will do. */
export interface Foresight {
  /** The planned steps, and those that follow from them. */
  steps: Step[];
  consequences: Consequence[];
  /** For previews and the reply alike. */
  facts?: object;
}

/** Runs through a change without touching the site. Each step meets the site as the earlier ones leave it. */
export interface Rehearsal {
  inspect(step: Step): Promise<StepState>;
  add(step: Step): Promise<void>;
  result(): Promise<Foresight>;
}

/** `undone` are the steps of the change that is being taken back, if one is. */
export type Rehearser = (planning: Planning, undone: Step[]) => Rehearsal;

/** For steps that neither depend on each other nor bring anything with them. */
export function plainRehearsal(kinds: StepKinds): Rehearsal {
  const steps: Step[] = [];
  return {
    inspect: (step) => kindOf(kinds, step).inspect(step),
    add: async (step) => void steps.push(step),
    result: async () => ({ steps, consequences: [] }),
  };
}

export async function foresightOf(rehearse: Rehearser, plan: Plan, planning: Planning): Promise<Foresight> {
  if (plan.foresight) return plan.foresight;
  if ('task' in plan)
    return { steps: [], consequences: [{ asks: plan.confirm, irreversible: plan.irreversible }] };
  const rehearsal = rehearse(planning, []);
  for (const [index, step] of plan.steps.entries()) {
    // In a folder nothing here waits, and the call's timer must get its turn.
    if (index > 0) await nextTurn();
    await rehearsal.add(step);
  }
  return rehearsal.result();
}
