/** What a long-running piece of work needs from the call that started it. */
export interface Call {
  signal: AbortSignal;
  /** Each phase of the work counts from its own start. A `done` that has not grown begins the next phase. */
  progress(done: number, total?: number, message?: string): void;
}

/** For work that no client is waiting for. */
export const UNATTENDED: Call = { signal: new AbortController().signal, progress: () => {} };

/** The caller on stdio and on the command line: whoever runs the process. */
export const LOCAL_CALLER = 'local';
