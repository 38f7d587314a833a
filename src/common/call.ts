import { setMaxListeners } from 'node:events';

/** What a long-running piece of work needs from the call that started it. */
export interface Call {
  signal: AbortSignal;
  /** Each phase of the work counts from its own start. A `done` that has not grown begins the next phase. */
  progress(done: number, total?: number, message?: string): void;
}

/** What stops a piece of work. Many requests can be under way at once, and each listens to its signal. */
export function newStopper(): AbortController {
  const stopper = new AbortController();
  setMaxListeners(0, stopper.signal);
  return stopper;
}

/** For work that no client is waiting for. */
export const UNATTENDED: Call = { signal: newStopper().signal, progress: () => {} };

/** The caller on stdio and on the command line: whoever runs the process. */
export const LOCAL_CALLER = 'local';
