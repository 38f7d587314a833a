/** What a long-running piece of work needs from the call that started it. */
export interface Call {
  signal: AbortSignal;
  /** `done` must grow from one report to the next. */
  progress(done: number, total?: number, message?: string): void;
}

/** For work that no client is waiting for. */
export const UNATTENDED: Call = { signal: new AbortController().signal, progress: () => {} };
