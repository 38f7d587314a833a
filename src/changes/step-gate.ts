import { settledWithin } from '../common/time.js';

const LONGEST_YIELD_MS = 1000;

/**
 * Fits reads between the steps of a change, so that they see no step half done. Neither side waits without
 * end: a step may hang, and a read may take minutes.
 */
export class StepGate {
  private step?: Promise<unknown>;
  private readonly reads = new Set<Promise<unknown>>();

  async read<T>(patienceMs: number, work: () => Promise<T> | T): Promise<T> {
    const { step } = this;
    const reading = (step ? settledWithin(step, patienceMs) : Promise.resolve()).then(work);
    this.reads.add(reading);
    try {
      return await reading;
    } finally {
      this.reads.delete(reading);
    }
  }

  /** Lets the reads that are under way end. Each holds up one step at most. */
  async yieldToReads(): Promise<void> {
    const reads = [...this.reads];
    this.reads.clear();
    if (reads.length > 0) await settledWithin(Promise.allSettled(reads), LONGEST_YIELD_MS);
  }

  async write<T>(work: () => Promise<T>): Promise<T> {
    const step = work();
    this.step = step;
    try {
      return await step;
    } finally {
      this.step = undefined;
    }
  }
}
