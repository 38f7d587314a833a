import type { Change, Mark, StepStatus } from './journal.js';
import type { Step } from './plan.js';

/** Gives undefined for a step of no interest. What it has given is remembered by its identity, so declare it once. */
export type Picker<T> = (step: Step) => T | undefined;

export interface Extract<T> {
  index: number;
  status: StepStatus;
  value: T;
}

interface Known {
  /** How many bytes of the change's file have been read. */
  end: number;
  /** By index, with gaps. */
  extracts: (Extract<unknown> | undefined)[];
}

/**
 * What readers need of the steps of changes, kept up with the journal. A change's file only grows, so each of its
 * lines is read once, even where every step of a large change asks about all the others.
 */
export class StepExtracts {
  private readonly known = new Map<string, Map<Picker<unknown>, Known>>();

  constructor(
    private readonly marksFrom: (change: Change, start: number) => { marks: Mark[]; end: number },
  ) {}

  of<T>(change: Change, pick: Picker<T>): Extract<T>[] {
    // Ids start anew in a state folder that someone has emptied.
    const key = change.id + change.time;
    const byPicker = this.known.get(key) ?? new Map<Picker<unknown>, Known>();
    const { end: start = 0, extracts = [] } = byPicker.get(pick) ?? {};
    const { marks, end } = this.marksFrom(change, start);
    for (const { index, status, step } of marks) {
      const value = step ? pick(step) : extracts[index]?.value;
      if (value !== undefined) extracts[index] = { index, status, value };
      else if (extracts[index]) extracts[index] = undefined;
    }
    this.known.set(key, byPicker.set(pick, { end, extracts }));
    return extracts.filter((extract) => extract !== undefined) as Extract<T>[];
  }

  forget({ id, time }: Change): void {
    this.known.delete(id + time);
  }
}
