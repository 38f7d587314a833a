import { randomBytes } from 'node:crypto';
import type { WriteOutcome } from '../changes/replies.js';
import { type Call, newStopper } from '../common/call.js';
import type { ImageResult } from './declare.js';

export type FinalOutcome =
  | WriteOutcome
  | { state: 'done'; reply: object; image: ImageResult['image'] }
  | { state: 'done'; reply: object; view: object };

export interface JobAbout {
  action: string;
  caller: string;
  /** `undo` and `write` may change the site's content. Dry runs and builds count as `read`. */
  kind: 'read' | 'write' | 'undo';
  /** Equal for calls that repeat each other. */
  key: string;
  token?: string;
  /** The client that holds the token. */
  client: string;
}

/** The work of one call, which may outlast that call and be awaited by others. */
export class Job {
  readonly ticket = `w${randomBytes(5).toString('hex')}`;
  readonly outcome: Promise<FinalOutcome>;
  /** The change that the work has begun or found. */
  changeId?: string;
  progress: { done: number; total?: number } = { done: 0 };
  ended = false;
  /** True once a call has been answered with `running`. From then on, no cancelled call stops the work. */
  detached = false;
  private readonly stopping = newStopper();
  private fail?: (error: Error) => void;
  private readonly waiting = new Set<Call>();

  constructor(
    readonly about: JobAbout,
    readonly work: (job: Job, call: Call) => Promise<FinalOutcome>,
  ) {
    const progress: Call['progress'] = (done, total, message) => {
      this.progress = { done, total };
      for (const call of this.waiting) call.progress(done, total, message);
    };
    this.outcome = new Promise<FinalOutcome>((resolve, reject) => {
      this.fail = reject;
      queueMicrotask(() => work(this, { signal: this.stopping.signal, progress }).then(resolve, reject));
    }).finally(() => (this.ended = true));
    this.outcome.catch(() => {}); // Nobody may ever come for it.
  }

  get stopped(): boolean {
    return this.stopping.signal.aborted;
  }

  stop(reason?: unknown): void {
    this.stopping.abort(reason);
  }

  /** For work that has begun no change. It ends at once, even if it is still queued. */
  abandon(error: Error): void {
    this.stop(error);
    this.fail?.(error);
  }

  /** Waits for the end, but not beyond `replyBy`. False if the work goes on. */
  async attend(call: Call, replyBy: number | undefined): Promise<boolean> {
    const { signal } = call;
    let timer: NodeJS.Timeout | undefined;
    let onCancel = (): void => {};
    this.waiting.add(call);
    await new Promise<unknown>((resolve) => {
      onCancel = () => {
        if (!this.detached && this.waiting.size === 1) this.stop(signal.reason);
        // A call without a limit stays to hear what its cancel has left.
        if (replyBy !== undefined) resolve(undefined);
      };
      if (signal.aborted) onCancel();
      signal.addEventListener('abort', onCancel);
      if (replyBy !== undefined) timer = setTimeout(resolve, Math.max(0, replyBy - performance.now()));
      this.outcome.then(resolve, resolve);
    });
    clearTimeout(timer);
    signal.removeEventListener('abort', onCancel);
    this.waiting.delete(call);
    if (replyBy !== undefined) signal.throwIfAborted();
    return this.ended;
  }
}
