import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, UNATTENDED } from '../common/call.js';
import { messageOf, OvertakenError, ToolError } from '../common/errors.js';
import { hashOf } from '../common/hash.js';
import { log } from '../common/log.js';
import { firstFew } from '../common/paging.js';
import type { Blobs } from './blobs.js';
import { changeReply, planReply } from './change-reply.js';
import { ChangeRunner } from './change-runner.js';
import { type Binding, Confirmations } from './confirmations.js';
import { Paused } from './executor.js';
import type { Eviction } from './file-budget.js';
import { type Change, Journal, type StepUpgrade } from './journal.js';
import type { AtomicPlan, BatchPlan, Plan, Planning, StepKinds, TaskPlan } from './plan.js';
import { diffOfPlan, told } from './preview.js';
import { type Foresight, foresightOf, plainRehearsal, type Rehearser } from './rehearsal.js';
import { type PreviewReply, REPEATED, type WriteOutcome, type WriteReply } from './replies.js';
import { SiteLock } from './site-lock.js';
import { type Origin, Unanswered } from './unanswered.js';
import type { WriteMode } from './write-mode.js';

const ATTEMPTS = 5;
const FIRST_BACKOFF_MS = 50;

export interface Undoing {
  undoing?: Pick<Change, 'undoes' | 'inPart'>;
}

export interface WriteRequest {
  action: string;
  /** Every argument that shapes the change. */
  args: unknown;
  caller: string;
  /** A confirmation works for this client alone. */
  client: string;
  dryRun: boolean;
  /** `always` asks whatever the steps are; `given` means that the caller has agreed in advance. */
  confirmation: 'always' | 'if-planned' | 'given';
  token?: string;
  /** Whether the reply to an applied change repeats its diff. */
  echoDiff: boolean;
  /** Without it, a repeated call is a second change. */
  origin?: Origin;
  /** For an undo, which pauses its change if that is running. No `id` means the caller's latest. */
  takesBack?: { id?: string };
  plan(planning: Planning): Promise<Plan & Undoing>;
}

/** A plan with all that follows from it. */
interface Foreseen<P extends Plan = Plan> extends Foresight {
  plan: P & Undoing;
  blobs: Blobs;
  eviction: Eviction;
  plannedAt: Date;
}

/** What is left to do once the lock is released. */
type Decision = WriteOutcome | TaskPlan | { follow: string; repeated?: true };

/** The one way to change a site: plan, rehearse, confirm, journal, apply, reply. */
export class WritePath {
  readonly journal: Journal;
  readonly confirmations = new Confirmations();
  readonly rehearse: Rehearser;
  readonly runner: ChangeRunner;
  private readonly lock: SiteLock;
  private readonly unanswered: Unanswered;
  /** The changes that are paused until their undo is confirmed, by its token. */
  private readonly pausedFor = new Map<string, string>();

  constructor(
    stateFolder: string,
    readonly kinds: StepKinds,
    private readonly mode: WriteMode,
    { rehearse, upgrade, lock }: { rehearse?: Rehearser; upgrade?: StepUpgrade; lock?: SiteLock } = {},
  ) {
    this.journal = new Journal(stateFolder, upgrade);
    this.lock = lock ?? new SiteLock(stateFolder);
    this.rehearse = rehearse ?? (() => plainRehearsal(kinds));
    this.runner = new ChangeRunner(this.journal, kinds, this.lock, mode !== 'read-only');
    this.unanswered = new Unanswered(this.journal);
  }

  async submit(request: WriteRequest, call: Call): Promise<WriteOutcome> {
    if (request.dryRun) {
      const preview = await this.preview(await this.foresee(request, call));
      return { state: 'done', reply: { dry_run: true, ...preview } };
    }
    this.requireWritable(request.action);
    const decision = this.repetition(request) ?? (await this.decide(request, call));
    // A task can take minutes and touches no content, so it does not keep other changes waiting.
    if ('task' in decision) return { state: 'done', reply: await decision.task(call) };
    if (!('follow' in decision)) return decision;
    // A cancel must not leave a paused change with nobody to take it up again.
    const reply = await this.runner.follow(decision.follow, { ...call, signal: UNATTENDED.signal });
    return { state: 'done', reply: { ...reply, ...(decision.repeated && REPEATED) } };
  }

  /** Runs work that is no change to the site, but must not overlap with one. */
  async exclusively<T>(action: string, call: Call, work: () => Promise<T>): Promise<T> {
    this.requireWritable(action);
    return this.holdAndRetry(call, () => this.runner.finishInterrupted().then(work));
  }

  /** From now on, a call like the one that made this change asks for a second one. */
  answered(id: string, caller: string): void {
    try {
      const change = this.journal.find(id);
      if (change?.caller === caller && change.status !== 'running') this.unanswered.remove(change.ticket);
    } catch (error) {
      log('warn', `The reply to ${id} could not be noted as sent: ${messageOf(error)}`);
    }
  }

  decline(token: string): PreviewReply | undefined {
    const paused = this.pausedFor.get(token);
    if (paused) this.runner.pauses.withdraw(paused);
    this.pausedFor.delete(token);
    return this.confirmations.revoke(token);
  }

  async close(): Promise<void> {
    await this.runner.close();
    for (const token of this.pausedFor.keys()) this.decline(token);
  }

  private requireWritable(action: string): void {
    if (this.mode !== 'read-only') return;
    throw new ToolError(
      'FORBIDDEN',
      `${action} would change the site, and AUTOMAD_WRITE_MODE is read-only. A dry run still previews it.`,
    );
  }

  private repetition({ origin }: WriteRequest): Decision | undefined {
    const first = origin && this.unanswered.firstOf(origin);
    if (!first) return undefined;
    origin.onChange(first.id);
    return { follow: first.id, repeated: true };
  }

  private async decide(request: WriteRequest, call: Call): Promise<Decision> {
    const { token, client } = request;
    const confirmed = token ? this.confirmations.redeem(token, client, hashOfRequest(request)) : undefined;
    const { pauses } = this.runner;
    const paused = this.runningTarget(request);
    if (token) this.pausedFor.delete(token);
    if (paused) pauses.make(paused);
    let decision: Decision | undefined;
    try {
      decision = await this.holdAndRetry(call, () => this.planAndApply(request, call, confirmed, paused));
      return decision;
    } finally {
      // The change must stand still until the answer, or the preview would be out of date at once.
      if (paused && decision && 'token' in decision && this.journal.running()?.id === paused) {
        pauses.make(paused);
        this.pausedFor.set(decision.token, paused);
      } else if (paused) pauses.withdraw(paused);
    }
  }

  private runningTarget({ takesBack, caller }: WriteRequest): string | undefined {
    const running = takesBack && this.journal.running();
    if (!running) return undefined;
    const isMeant = takesBack.id ? takesBack.id === running.id : running.caller === caller && !running.undoes;
    return isMeant ? running.id : undefined;
  }

  /** Runs under the lock, so that no other change can slip between the read and the write. */
  private async planAndApply(
    request: WriteRequest,
    call: Call,
    confirmed: Binding | undefined,
    paused: string | undefined,
  ): Promise<Decision> {
    await this.runner.finishInterrupted().catch((error: unknown) => {
      if (!(error instanceof Paused && error.id === paused)) throw error;
    });
    // Another process may have been planning the same call.
    const repetition = this.repetition(request);
    if (repetition) return repetition;
    const change = await this.foresee(request, call, confirmed?.plannedAt);
    const { plan } = change;
    call.signal.throwIfAborted();
    if (confirmed && confirmed.change !== fingerprint(change)) {
      throw new ToolError(
        'CONFLICT',
        `${plan.target} changed after the preview, so nothing was done. Call again without confirm_token.`,
      );
    }
    if (!confirmed && this.mustAsk(request, change)) return this.ask(request, change);
    return 'task' in plan ? plan : this.apply(request, { ...change, plan }, call);
  }

  /** A change that another writer has overtaken is planned again, on what they left. */
  private async holdAndRetry<T>(call: Call, work: () => Promise<T>): Promise<T> {
    for (let attempt = 1; ;) {
      try {
        return await this.lock.hold(call.signal, work);
      } catch (error) {
        if (error instanceof Paused) await this.runner.whilePaused(error, call.signal);
        else if (!(error instanceof OvertakenError) || attempt === ATTEMPTS) throw error;
        else
          await sleep(Math.random() * FIRST_BACKOFF_MS * 2 ** attempt++, undefined, { signal: call.signal });
      }
    }
  }

  private async foresee(request: WriteRequest, call: Call, now: Date = new Date()): Promise<Foreseen> {
    const blobs = this.journal.newBlobs();
    const { caller, dryRun } = request;
    const planning = { ...call, caller, writing: !dryRun, dryRun, blobs, now };
    const plan = await request.plan(planning);
    const foresight = await foresightOf(this.rehearse, plan, planning);
    const eviction = this.journal.evictionFor(foresight.steps, blobs);
    const loss =
      eviction.changes.length > 0
        ? `To keep the files of this change, the journal drops those of ${firstFew(eviction.changes)?.join(', ')}, which then cannot be undone.`
        : undefined;
    const consequences = [
      ...foresight.consequences,
      { asks: loss && 'The journal is full.', irreversible: loss },
    ];
    return { ...foresight, consequences, plan, blobs, eviction, plannedAt: now };
  }

  private mustAsk({ confirmation }: WriteRequest, { plan, steps, consequences }: Foreseen): boolean {
    if (this.mode === 'unrestricted' || confirmation === 'given') return false;
    if (!('task' in plan) && steps.length === 0) return false;
    return confirmation === 'always' || consequences.some(({ asks }) => asks);
  }

  private async ask(request: WriteRequest, change: Foreseen): Promise<WriteOutcome> {
    const { action, client } = request;
    const preview = await this.preview(change);
    const binding = {
      client,
      request: hashOfRequest(request),
      change: fingerprint(change),
      plannedAt: change.plannedAt,
    };
    const { token, expiresAt } = this.confirmations.issue(binding, preview);
    const { summary, reason, irreversible, diff } = preview;
    return {
      state: 'pending',
      token,
      question: [`${summary}?`, reason, irreversible, diff].filter(Boolean).join('\n\n'),
      reply: {
        allowed: 'pending',
        confirmToken: token,
        action,
        target: change.plan.target,
        expiresAt,
        ...preview,
      },
    };
  }

  private async preview({ plan, steps, consequences, facts, blobs }: Foreseen): Promise<PreviewReply> {
    return {
      summary: plan.summary,
      reason:
        [told(consequences, 'asks'), plan.caution, this.stillRunning(plan)].filter(Boolean).join(' ') ||
        undefined,
      irreversible: told(consequences, 'irreversible'),
      ...plan.preview,
      ...facts,
      diff: await diffOfPlan(this.kinds, plan, steps, blobs),
    };
  }

  private stillRunning({ undoing }: Undoing): string | undefined {
    const running = undoing && this.journal.running();
    if (!running || running.id !== undoing.undoes) return undefined;
    const { done, total } = this.journal.progress(running);
    return `${running.id} has done ${done} of ${total} steps, and goes on unless this undo is applied.`;
  }

  private async apply(
    { action, caller, echoDiff, origin }: WriteRequest,
    { plan, steps, consequences, facts, blobs, eviction }: Foreseen<AtomicPlan | BatchPlan>,
    call: Call,
  ): Promise<Decision> {
    const done = (reply: WriteReply): WriteOutcome => ({ state: 'done', reply });
    const echo = echoDiff && { diff: await diffOfPlan(this.kinds, plan, steps, blobs) };
    call.signal.throwIfAborted();
    const { undoes, inPart } = plan.undoing ?? {};
    const paused = undoes && this.journal.running();
    if (paused) this.runner.stop(paused);
    if (steps.length === 0)
      return done(await planReply({ plan, steps, added: { ...facts, changed: false, ...echo } }, [], call));

    const irreversible = told(consequences, 'irreversible');
    const independent = 'replyPerStep' in plan;
    const about = { action, caller, summary: plan.summary, irreversible, undoes, inPart, independent };
    if (origin) this.unanswered.add(origin);
    const change = this.journal.begin({ ...about, ticket: origin?.ticket }, steps, blobs, {
      foreseen: { ...plan.preview, ...facts },
    });
    origin?.onChange(change.id);
    const replying = { plan, steps, added: { ...facts, irreversible, ...echo } };
    try {
      return done(
        await this.runner.start(change, steps, blobs, call, (results) => {
          this.journal.evict(eviction);
          // The reply is kept for a retry, so a cancel must not cut it short.
          return changeReply(change.id, replying, results, { ...call, signal: UNATTENDED.signal });
        }),
      );
    } catch (error) {
      if (error instanceof Paused) return { follow: change.id };
      throw error;
    }
  }
}

function hashOfRequest({ action, args }: WriteRequest): string {
  return hashOf([action, args]);
}

/** The consequences count too: the same step can come to show a page that it did not show in the preview. */
function fingerprint({ plan, steps, consequences }: Foreseen): string {
  return hashOf(['task' in plan ? plan.diff : steps, consequences]);
}
