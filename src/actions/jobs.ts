import { REPEATED, type RunningReply, type WriteOutcome } from '../changes/replies.js';
import type { WritePath } from '../changes/write-path.js';
import type { Call } from '../common/call.js';
import { ToolError } from '../common/errors.js';
import { type FinalOutcome, Job, type JobAbout } from './job.js';

const KEPT_JOBS = 50;

export interface ToolCall extends Call {
  /** The person who is asking. */
  caller: string;
  /** Tells that person's clients apart: a confirmation works for one alone. */
  client?: string;
  /** True when the person has agreed in advance, as with `--yes`. */
  agreed?: boolean;
  /** The confirmation that the person has just given to a question of this call. */
  agreedToken?: string;
  /** When, by `performance.now()`, to answer `running`. Without it, the call waits for the end. */
  replyBy?: number;
}

export type ToolOutcome = FinalOutcome | { state: 'running'; reply: RunningReply };

export interface StoppedReply {
  ok: true;
  note: string;
}

export function clientOf({ caller, client }: ToolCall): string {
  return `${caller} ${client}`;
}

/** Answers every call in time. Work that takes longer goes on, and `wait` or the same call finds it again. */
export class Jobs {
  /** By ticket, oldest first: all that are under way, and the last few that answered `running`. */
  private readonly jobs = new Map<string, Job>();

  constructor(private readonly writes: WritePath) {}

  async run(about: JobAbout, work: Job['work'], call: ToolCall): Promise<ToolOutcome> {
    const first = this.latest((job) => this.isRepeatedBy(job, about));
    const outcome = await this.answer(first ?? this.start(about, work), call);
    return first?.changeId && outcome.state === 'done'
      ? { ...outcome, reply: { ...outcome.reply, ...REPEATED } }
      : outcome;
  }

  async wait(id: string, call: ToolCall): Promise<ToolOutcome> {
    const { journal } = this.writes;
    const job = this.find(journal.find(id)?.ticket ?? id, call.caller);
    const changeId = job ? job.changeId : this.changeIdOf(id);
    // A failed change may have been planned again, to an end that only its job knows.
    if (job && (!job.ended || !changeId || journal.find(changeId)?.status === 'failed'))
      return this.answer(call.agreedToken ? this.confirmed(job, call) : job, call);
    if (!changeId) throw unknownId(id);
    const follower = new Job(
      { action: 'wait', caller: call.caller, client: clientOf(call), kind: 'read', key: changeId },
      async (_job, following) => ({
        state: 'done',
        reply: await this.writes.runner.follow(changeId, following),
      }),
    );
    follower.changeId = changeId;
    return this.answer(follower, call).finally(() => follower.stop());
  }

  /**
   * What an undo means by `id`: a change, the caller's latest one (undefined), or work that has changed
   * nothing yet.
   */
  undoTarget(id: string | undefined, caller: string): Job | string | undefined {
    const job =
      id === undefined
        ? this.latest(
            ({ about, detached, ended }) =>
              about.caller === caller && about.kind === 'write' && detached && !ended,
          )
        : this.find(id, caller);
    if (job && !job.changeId && !job.ended) return job;
    return job?.changeId ?? (id && (this.changeIdOf(id) ?? id));
  }

  withdraw(job: Job, dryRun: boolean): WriteOutcome {
    const summary = `Stop ${job.about.action}, which has changed no content yet`;
    if (dryRun) return { state: 'done', reply: { dry_run: true, summary, diff: '' } };
    const note = `An undo stopped ${job.about.action} before it changed any content.`;
    job.abandon(new ToolError('CONFLICT', note));
    return { state: 'done', reply: { ok: true, note } satisfies StoppedReply };
  }

  stopAll(): void {
    for (const job of this.jobs.values()) job.stop();
  }

  noteChange(job: Job, changeId: string): void {
    job.changeId = changeId;
    this.outdateReads();
  }

  /** What a read or a build has begun is out of date once the site or a stage changes. */
  outdateReads(): void {
    for (const { about } of this.jobs.values()) if (about.kind === 'read') about.key = '';
  }

  private isRepeatedBy(job: Job, { key, kind, token }: JobAbout): boolean {
    if (job.ended || job.about.key !== key) return false;
    if (job.changeId) return true;
    if (kind === 'read') return job.detached && !job.stopped;
    return !job.stopped && (!token || token === job.about.token);
  }

  private start(about: JobAbout, work: Job['work']): Job {
    const job = new Job(about, work);
    // The id of a preview goes on to name the work that confirms it.
    for (const [ticket, other] of about.token ? this.jobs : []) {
      if (other.about.key === about.key && other.ended && !other.changeId) this.jobs.set(ticket, job);
    }
    this.jobs.set(job.ticket, job);
    const tidy = (): void => {
      if (!job.detached) this.jobs.delete(job.ticket);
      const ended = [...this.jobs].filter(([, other]) => other.ended);
      for (const [ticket] of ended.slice(0, -KEPT_JOBS)) this.jobs.delete(ticket);
    };
    job.outcome.then(tidy, tidy);
    return job;
  }

  private confirmed(job: Job, call: ToolCall): Job {
    const token = call.agreedToken;
    return job.about.token === token
      ? job
      : this.start({ ...job.about, token, client: clientOf(call) }, job.work);
  }

  private async answer(job: Job, call: ToolCall): Promise<ToolOutcome> {
    if (!(await job.attend(call, call.replyBy))) {
      job.detached = true;
      return { state: 'running', reply: this.runningReply(job) };
    }
    if (job.changeId) this.writes.answered(job.changeId, call.caller);
    const outcome = await job.outcome;
    if (outcome.state === 'pending') this.writes.confirmations.handTo(outcome.token, clientOf(call));
    return outcome;
  }

  private runningReply({ changeId, ticket, progress, about }: Job): RunningReply {
    const { journal, runner } = this.writes;
    const running = journal.running();
    const paused = running && runner.pauses.holds(running.id) && about.kind !== 'undo';
    const pause = paused
      ? `${running.id} is paused for an undo, and goes on unless that is confirmed within a minute.`
      : '';
    const change = changeId && journal.find(changeId);
    if (change)
      return {
        state: 'running',
        change_id: change.id,
        ...journal.progress(change),
        note: pause || undefined,
      };
    const turn = running ? `It waits for change ${running.id}.` : '';
    const note = ['This call has changed nothing yet.', turn, pause].filter(Boolean).join(' ');
    return {
      state: 'running',
      change_id: ticket,
      ...progress,
      note: about.kind === 'read' ? undefined : note,
    };
  }

  private changeIdOf(id: string): string | undefined {
    const { journal } = this.writes;
    const change = journal.find(id);
    if (change && change.status !== 'failed') return id;
    return (journal.withTicket(change?.ticket ?? id) ?? change)?.id;
  }

  private find(ticket: string, caller: string): Job | undefined {
    const job = this.jobs.get(ticket);
    return job?.about.caller === caller ? job : undefined;
  }

  private latest(matches: (job: Job) => boolean): Job | undefined {
    return [...this.jobs.values()].findLast(matches);
  }
}

function unknownId(id: string): ToolError {
  return new ToolError(
    'NOT_FOUND',
    id.startsWith('w')
      ? `This server has no work ${id}, and no change has come of it so far. Repeat the call that gave this id.`
      : `The journal holds no change ${id}. List the history for valid ids.`,
  );
}
