import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Call, UNATTENDED } from '../common/call.js';
import {
  describeError,
  messageOf,
  SettledError,
  ToolError,
  UncertainError,
  UnreachableError,
} from '../common/errors.js';
import { log } from '../common/log.js';
import type { Blobs } from './blobs.js';
import type { Change, ChangeStatus, Journal, JournalledStep } from './journal.js';
import type { Step, StepKind, StepKinds, StepResult, StepState } from './plan.js';
import type { StepGate } from './step-gate.js';

const ATTEMPTS = 3;
const MANY_STEPS = 100;

/** What a step did cannot be learnt from the site, or not be journalled. Its change stays in flight. */
class OutcomeUnknown extends ToolError {}

/** Someone has changed what a step had begun on. How far it got cannot be told, so it counts as done in part. */
class Interfered extends ToolError {}

/** The change has stopped between two steps, and stays in flight. */
export class Paused extends ToolError {
  constructor(readonly id: string) {
    super('CONFLICT', `Change ${id} is not finished. It goes on at the next start, or undo takes it back.`);
  }
}

/** What a change heeds between its steps. */
export interface Surroundings {
  gate: StepGate;
  isCancelled(): boolean;
  isUndoWaiting(): boolean;
  /** True when the process is about to end. */
  mustLeave(): boolean;
}

export function kindOf(kinds: StepKinds, step: Step): StepKind<Step> {
  const kind = kinds[step.kind];
  if (!kind) throw new ToolError('UNSUPPORTED', `This set-up cannot run a "${step.kind}" step.`);
  return kind;
}

export function changedSince(kind: StepKind<Step>, step: Step): ToolError {
  return new ToolError(
    'CONFLICT',
    `${kind.subject(step)} has changed since, or is gone. Undo any later change to it first, or edit it directly.`,
  );
}

/** Runs the steps of one journalled change, and keeps the journal true to what happened. */
export class Executor {
  constructor(
    private readonly journal: Journal,
    private readonly kinds: StepKinds,
    private readonly change: Change,
    private readonly blobs: Blobs,
    private readonly around: Surroundings,
  ) {}

  /**
   * Runs every step that is not done yet. In an all-or-nothing change, a failure reverts the others and is
   * thrown. Unless the site has `justBeenRead` for these steps, each is checked first.
   */
  async run(steps: JournalledStep[], call: Call, justBeenRead: boolean = false): Promise<StepResult<Step>[]> {
    const waiting =
      steps.length < MANY_STEPS ? [] : steps.flatMap(({ step, status }) => (status === 'done' ? [] : step));
    const ends = [...new Set(waiting.map(({ kind }) => kind))].map((name) =>
      this.kinds[name]?.beginMany?.(waiting.filter(({ kind }) => kind === name)),
    );
    try {
      return await this.runInTurn(steps, call, justBeenRead);
    } finally {
      for (const end of ends) end?.();
    }
  }

  private async runInTurn(
    steps: JournalledStep[],
    call: Call,
    justBeenRead: boolean,
  ): Promise<StepResult<Step>[]> {
    const results: StepResult<Step>[] = [];
    // Stopping an all-or-nothing change halfway would be a change of its own, so only a batch heeds a cancel.
    const stepCall = steps.length === 1 ? { ...call, signal: UNATTENDED.signal } : UNATTENDED;
    let leader = 0;
    let trusted = justBeenRead;
    let hasWorked = false;
    for (const [index, { step, status }] of steps.entries()) {
      if (!step.follows) leader = index;
      if (step.follows && results[leader] instanceof Error) continue;
      if (status === 'done') {
        results[index] = step;
        continue;
      }
      if (status === 'failed' && this.change.independent && this.around.isUndoWaiting()) {
        results[index] = new Error(
          `${kindOf(this.kinds, step).subject(step)} failed, and was not tried again.`,
        );
        continue;
      }
      if (hasWorked) await this.makeRoom();
      if (!step.follows && this.change.independent && this.around.isCancelled()) break;
      if (status === 'planned' && this.mustPause(step, steps[index - 1]?.step))
        throw new Paused(this.change.id);
      // Later steps may have been planned on the result of one that fails.
      trusted = (await this.tryStep(results, index, { step, status }, stepCall, !trusted)) && trusted;
      hasWorked = true;
      if (steps.length > 1) call.progress(index + 1, steps.length, kindOf(this.kinds, step).subject(step));
    }
    const done = results.filter((result) => !(result instanceof Error)).length;
    const doubt = results.find((result) => result instanceof Interfered);
    const status = done === steps.length ? 'applied' : done > 0 || doubt ? 'partial' : 'failed';
    this.recordDone(() => this.finish(status, doubt));
    if (doubt && !this.change.independent) throw doubt;
    return steps.map((_step, index) => results[index]);
  }

  /** Steps in a folder never wait for anything, so without this no timer would fire and no call be heard. */
  private async makeRoom(): Promise<void> {
    await nextTurn();
    await this.around.gate.yieldToReads();
  }

  /**
   * An undo works out the followers anew from the step that they follow, so it waits for them and that step.
   * Outside a batch, followers may come ahead of their step, as references do of a file's removal.
   */
  private mustPause(next: Step, previous: Step | undefined): boolean {
    const belongTogether = next.follows || (previous?.follows && !this.change.independent);
    return this.around.mustLeave() || (!belongTogether && this.around.isUndoWaiting());
  }

  /** False when the step fails and the change goes on. */
  private async tryStep(
    results: StepResult<Step>[],
    index: number,
    step: JournalledStep,
    call: Call,
    distrust: boolean,
  ): Promise<boolean> {
    try {
      results[index] = await this.around.gate.write(() => this.runStep(index, step, call, distrust));
      return true;
    } catch (error) {
      if (error instanceof OutcomeUnknown) throw error;
      results[index] = error instanceof Error ? error : new Error(String(error));
      if (this.change.independent) return false;
      if (!(error instanceof Interfered)) return this.revertAndThrow(results, error);
      // Taking back the earlier steps could take the other writer's work along. No step builds on a follower.
      if (step.step.follows) return false;
      this.finish('partial', error);
      throw error;
    }
  }

  /** The site has changed by now, so a journal that cannot be written must not pass for a refused write. */
  private recordDone(record: () => void): void {
    try {
      record();
    } catch (error) {
      const { code, message } = describeError(error);
      throw new OutcomeUnknown(
        code,
        `${message} Change ${this.change.id} has taken effect, at least in part, but the journal could not record that. ` +
          'Do not repeat it: it is finished before the next change or at the next start.',
      );
    }
  }

  private finish(status: ChangeStatus, cause?: unknown): void {
    const undone = status === 'applied' && this.change.undoes && this.journal.find(this.change.undoes);
    if (undone) this.markUndone(undone);
    this.journal.finish(
      { ...this.change, error: cause === undefined ? undefined : describeError(cause).message },
      status,
    );
  }

  /** Undoing an undo puts the first change back in force. */
  private markUndone(undone: Change): void {
    this.journal.save({ ...undone, undoneBy: this.change.id });
    const redone = !this.change.inPart && undone.undoes && this.journal.find(undone.undoes);
    if (redone) this.journal.save({ ...redone, undoneBy: undefined });
  }

  private async runStep(
    index: number,
    { step: planned, status }: JournalledStep,
    call: Call,
    distrust: boolean,
  ): Promise<Step> {
    const kind = kindOf(this.kinds, planned);
    let step = planned;
    const remember = (learned: Step): void => {
      step = learned;
      this.journal.mark(this.change.id, index, 'started', learned);
    };
    const attempt = async (number: number): Promise<Step> => {
      const begun = number > 1 || status === 'started';
      const state = begun ? await this.inspect(kind, step) : distrust ? await kind.inspect(step) : 'before';
      if (state === 'after') return step;
      if (begun && state === 'changed') return this.afterInterference(kind, step);
      // A step that we never began cannot be half done: that is someone else's work.
      if (state === 'changed' || (state === 'partial' && !begun)) throw changedSince(kind, step);
      try {
        return await kind.apply(step, { ...call, blobs: this.blobs, resuming: begun, remember });
      } catch (error) {
        const uncertain = error instanceof UncertainError;
        if (error instanceof SettledError || (!uncertain && state !== 'partial')) throw error;
        if (!uncertain || number === ATTEMPTS) return this.settle(kind, step, error);
        log('warn', `${error.message} Checking what happened to ${kind.subject(step)}.`);
        return attempt(number + 1);
      }
    };
    this.journal.mark(this.change.id, index, 'started');
    try {
      const done = await attempt(1);
      this.recordDone(() =>
        this.journal.mark(this.change.id, index, 'done', done === step ? undefined : done),
      );
      return done;
    } catch (error) {
      if (!(error instanceof OutcomeUnknown))
        this.journal.mark(this.change.id, index, error instanceof Interfered ? 'done' : 'failed');
      throw error;
    }
  }

  /** The last look at a step that keeps failing, so that the reply says what became of it. */
  private async settle(kind: StepKind<Step>, step: Step, error: unknown): Promise<Step> {
    let state = await this.inspect(kind, step);
    if (state === 'after') return step;
    if (state === 'changed') return this.afterInterference(kind, step);
    if (state === 'partial' && kind.abandon) {
      await kind.abandon(step).catch((cause: unknown) => log('warn', messageOf(cause)));
      state = await this.inspect(kind, step);
    }
    const { code, message } = describeError(error);
    const outcome =
      state === 'before' ? 'was not changed.' : 'was changed only in part. Look at it before going on.';
    throw new ToolError(code, `${message} ${kind.subject(step)} ${outcome}`);
  }

  private async afterInterference(kind: StepKind<Step>, step: Step): Promise<Step> {
    if (await kind.showsThrough?.(step)) return step;
    throw new Interfered(
      'CONFLICT',
      `Change ${this.change.id} was cut short at ${kind.subject(step)}, which someone else has changed since. ` +
        'Their work and the earlier steps stay, and it may hold all, part or none of this change: get it before going on.',
    );
  }

  /** Without this look at the site, it is not known what a step has done. */
  private async inspect(kind: StepKind<Step>, step: Step): Promise<StepState> {
    try {
      return await kind.inspect(step);
    } catch (error) {
      const unreachable = error instanceof UnreachableError;
      throw unreachable ? this.outcomeUnknown(kind, step, error) : error;
    }
  }

  private outcomeUnknown(kind: StepKind<Step>, step: Step, cause: unknown): OutcomeUnknown {
    return new OutcomeUnknown(
      'NETWORK',
      `${messageOf(cause)} Change ${this.change.id} stopped at ${kind.subject(step)} and may be half done. ` +
        'Do not repeat it: it is finished before the next change or at the next start.',
    );
  }

  private async revert(done: Step): Promise<void> {
    const inverse = kindOf(this.kinds, done).invert(done);
    const kind = kindOf(this.kinds, inverse);
    const state = await kind.inspect(inverse);
    if (state === 'changed') throw changedSince(kind, inverse);
    if (state === 'after') return;
    await kind.apply(inverse, { ...UNATTENDED, blobs: this.blobs, resuming: true, remember: () => {} });
  }

  private async revertAndThrow(results: StepResult<Step>[], cause: unknown): Promise<never> {
    let obstacle: unknown;
    for (const [index, done] of [...results.entries()].reverse()) {
      if (!done || done instanceof Error) continue;
      if (this.around.mustLeave()) throw new Paused(this.change.id);
      try {
        await this.revert(done);
        this.journal.mark(this.change.id, index, 'reverted');
      } catch (error) {
        obstacle ??= error;
        if (!kindOf(this.kinds, done).standsAlone || error instanceof UnreachableError) break;
      }
    }
    if (obstacle) {
      this.finish('partial', cause);
      const { code, message } = describeError(cause);
      throw new ToolError(
        code,
        `${message} Taking back the earlier steps failed too (${messageOf(obstacle)}). Undo ${this.change.id} to retry.`,
      );
    }
    this.finish('failed', cause);
    throw cause;
  }
}
