import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { type Call, UNATTENDED } from '../common/call.js';
import { describeError, messageOf, ToolError } from '../common/errors.js';
import { log } from '../common/log.js';
import { settledWithin } from '../common/time.js';
import type { Blobs } from './blobs.js';
import { journalReply } from './change-reply.js';
import { Executor, Paused } from './executor.js';
import type { Change, Journal, JournalledStep, Notes } from './journal.js';
import { PauseRequests } from './pause-request.js';
import type { Step, StepKinds, StepResult } from './plan.js';
import type { SiteLock } from './site-lock.js';
import { StepGate } from './step-gate.js';

const SHORT_CHANGE_STEPS = 10;
const POLL_MS = 50;
const POLLS_PER_REPORT = 10;
/** Enough for a short change to end whole when the process is asked to leave. */
const GRACE_MS = 1000;

type Replier = (results: StepResult<Step>[]) => Promise<object>;

/** Takes a journalled change to its end, through pauses and restarts, and keeps its outcome. */
export class ChangeRunner {
  readonly gate = new StepGate();
  readonly pauses: PauseRequests;
  private readonly repliers = new Map<string, Replier>();
  private readonly leaving = new AbortController();
  private isGraceOver = false;
  private heedsCancel = true;
  private isRunning = false;
  private resuming?: Promise<void>;

  constructor(
    private readonly journal: Journal,
    private readonly kinds: StepKinds,
    private readonly lock: SiteLock,
    private readonly mayWrite: boolean,
  ) {
    this.pauses = new PauseRequests(journal.folder);
  }

  /** Needs the lock. Throws `Paused` if the change is left in flight. */
  start(change: Change, steps: Step[], blobs: Blobs, call: Call, replier: Replier): Promise<object> {
    this.repliers.set(change.id, replier);
    const planned = steps.map((step): JournalledStep => ({ step, status: 'planned' }));
    return this.run(change, planned, blobs, call, !change.undoes);
  }

  /** Finishes a change that a crash, an outage or a pause cut short. Needs the lock, and may throw `Paused`. */
  async finishInterrupted(): Promise<void> {
    const change = this.journal.inFlight();
    if (!change) return;
    if (!this.pauses.holds(change.id))
      log('warn', `Finishing interrupted change ${change.id}: ${change.summary}`);
    try {
      await this.run(change, this.journal.steps(change), this.journal.newBlobs(), UNATTENDED, false);
    } catch (error) {
      if (this.journal.inFlight()) throw error;
      log('warn', `Change ${change.id} could not be finished: ${messageOf(error)}`);
    }
  }

  /** Resumes an interrupted change in the background. A short one ends within the head start. */
  async recover(headStartMs: number): Promise<void> {
    const change = this.mayWrite && this.journal.running();
    if (!change) return;
    this.untilEnded(change.id, UNATTENDED).catch((error: unknown) => log('warn', messageOf(error)));
    await nextTurn();
    const { done, total } = this.journal.progress(change);
    const isShort = total - done <= SHORT_CHANGE_STEPS;
    if (isShort && this.isRunning && this.resuming) await settledWithin(this.resuming, headStartMs);
  }

  /** The reply or the error of a change, whoever runs it. If nobody does, this process takes it up. */
  async follow(id: string, call: Call): Promise<object> {
    const change = await this.untilEnded(id, call);
    let notes = this.journal.notes(change);
    // Whoever ended it may still be reading the site for the reply, and holds the lock until that is stored.
    if (notes.foreseen && !notes.outcome && this.mayWrite && !this.journal.running())
      notes = await this.lock.hold(call.signal, async () => this.journal.notes(change));
    const { outcome } = notes;
    if (outcome && 'error' in outcome)
      throw new ToolError(outcome.error.code, outcome.error.message, outcome.error.details);
    if (!outcome && change.status === 'failed')
      throw new ToolError('UNKNOWN', change.error ?? `Change ${id} failed and changed nothing.`);
    const reply = outcome?.reply ?? journalReply(this.journal, this.kinds, change);
    return { ...reply, undone_by: change.undoneBy };
  }

  /** Ends a paused change where it stands, so that an undo can begin. Needs the lock. */
  stop(change: Change): void {
    const { done, total } = this.journal.progress(change);
    const message = `An undo stopped change ${change.id} after ${done} of ${total} steps.`;
    this.journal.finish({ ...change, error: message }, 'partial');
    this.keep(change.id, { error: { code: 'CONFLICT', message } });
  }

  /** Waits out a pause that this call has not asked for. */
  async whilePaused(paused: Paused, signal: AbortSignal): Promise<void> {
    do {
      if (this.leaving.signal.aborted)
        throw new ToolError('CONFLICT', `${paused.message} This call changed nothing.`);
      await sleep(POLL_MS, undefined, { signal });
    } while (this.pauses.holds(paused.id) && this.journal.running()?.id === paused.id);
  }

  /** Leaves a long change to the next start. */
  suspend(): void {
    if (this.leaving.signal.aborted) return;
    this.leaving.abort();
    setTimeout(() => {
      this.isGraceOver = true;
      if (this.isRunning) log('info', 'Ending after the step at hand. The next start resumes the change.');
    }, GRACE_MS).unref();
  }

  /** A connection that closes cancels its calls, but nobody has asked for their batches to stop. */
  async close(): Promise<void> {
    this.heedsCancel = false;
    this.suspend();
    await this.lock.idle();
  }

  private async untilEnded(id: string, call: Call): Promise<Change> {
    for (let poll = 0; ; poll++) {
      const change = this.journal.find(id);
      if (!change) throw new ToolError('NOT_FOUND', `The journal holds no change ${id}.`);
      if (change.status !== 'running') return change;
      if (this.leaving.signal.aborted) throw new Paused(id);
      call.signal.throwIfAborted();
      if (poll % POLLS_PER_REPORT === 1 && call !== UNATTENDED) {
        const { done, total } = this.journal.progress(change);
        call.progress(done, total, change.summary);
      }
      const resumed = this.mayWrite && !this.pauses.holds(id) ? this.resume() : Promise.resolve();
      await Promise.race([sleep(POLL_MS), resumed.then(() => sleep(POLL_MS))]);
    }
  }

  private resume(): Promise<void> {
    const { signal } = this.leaving;
    return (this.resuming ??= this.lock
      .hold(signal, () => this.finishInterrupted())
      .catch((error: unknown) => {
        // A conflict is a pause, or another process that is still at work.
        if (!signal.aborted && describeError(error).code !== 'CONFLICT') throw error;
      })
      .finally(() => (this.resuming = undefined)));
  }

  private async run(
    change: Change,
    steps: JournalledStep[],
    blobs: Blobs,
    call: Call,
    justBeenRead: boolean,
  ): Promise<object> {
    const { id } = change;
    const executor = new Executor(this.journal, this.kinds, change, blobs, {
      gate: this.gate,
      isCancelled: () => this.heedsCancel && call.signal.aborted,
      isUndoWaiting: () => this.pauses.holds(id),
      mustLeave: () => this.isGraceOver,
    });
    this.isRunning = true;
    try {
      const results = await executor.run(steps, call, justBeenRead);
      const reply =
        (await this.repliers.get(id)?.(results)) ??
        journalReply(this.journal, this.kinds, this.journal.find(id) ?? change, results);
      this.keep(id, { reply });
      return reply;
    } catch (error) {
      if (this.journal.running()?.id !== id) this.keep(id, { error: describeError(error) });
      throw error;
    } finally {
      this.isRunning = false;
    }
  }

  private keep(id: string, outcome: Notes['outcome']): void {
    this.repliers.delete(id);
    try {
      this.journal.note(id, { outcome });
    } catch (error) {
      // The change has ended as it has, and the journal's own record can stand in for the reply.
      log('warn', `The reply to ${id} could not be stored: ${messageOf(error)}`);
    }
  }
}
