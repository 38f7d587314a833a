import { type Call, UNATTENDED } from '../common/call.js';
import { describeError, messageOf, ToolError } from '../common/errors.js';
import { hashOf } from '../common/hash.js';
import { log } from '../common/log.js';
import { REPLY_CHARACTERS } from '../common/paging.js';
import type { Blobs } from './blobs.js';
import { Confirmations } from './confirmations.js';
import { clipDiff } from './diff.js';
import { Executor, kindOf } from './executor.js';
import { Journal } from './journal.js';
import type { AtomicPlan, BatchPlan, Plan, Planning, Reply, Step, StepKinds } from './plan.js';
import { SiteLock } from './site-lock.js';
import type { WriteMode } from './write-mode.js';

export interface WriteRequest {
  action: string;
  /** Every argument that shapes the change. */
  args: unknown;
  /** Who is asking. A confirmation works for that caller alone. */
  caller: string;
  dryRun: boolean;
  /** `always` asks whatever the plan says; `given` means that the caller has agreed in advance. */
  confirmation: 'always' | 'if-planned' | 'given';
  token?: string;
  /** Whether the reply to an applied change repeats its diff. */
  echoDiff: boolean;
  plan(planning: Planning): Promise<Plan & { undoes?: string }>;
}

export type WriteOutcome =
  | { state: 'done'; reply: Reply }
  | { state: 'pending'; reply: Reply; token: string; question: string };

/** The one way to change a site: plan, confirm, journal, apply, reply. */
export class WritePath {
  readonly journal: Journal;
  readonly confirmations = new Confirmations();
  private readonly lock: SiteLock;

  constructor(
    stateFolder: string,
    readonly kinds: StepKinds,
    private readonly mode: WriteMode,
  ) {
    this.journal = new Journal(stateFolder);
    this.lock = new SiteLock(stateFolder);
  }

  async submit(request: WriteRequest, call: Call): Promise<WriteOutcome> {
    const blobs = this.journal.newBlobs();
    if (request.dryRun) {
      const preview = await this.preview(await request.plan({ ...call, blobs }), blobs);
      return { state: 'done', reply: { dry_run: true, ...preview } };
    }
    if (this.mode === 'read-only') {
      throw new ToolError(
        'FORBIDDEN',
        `${request.action} would change the site, and AUTOMAD_WRITE_MODE is read-only. A dry run still previews it.`,
      );
    }
    const requestHash = hashOf([request.action, request.args]);
    const confirmed = request.token && this.confirmations.redeem(request.token, request.caller, requestHash);
    // Planning happens under the lock, so that no other change can slip between the read and the write.
    const outcome = await this.lock.hold(call.signal, async () => {
      await this.finishInterrupted();
      const plannedAt = Date.now();
      const plan = await request.plan({ ...call, blobs });
      call.signal.throwIfAborted();
      if (confirmed && confirmed !== fingerprint(plan)) {
        throw new ToolError(
          'CONFLICT',
          `${plan.target} changed after the preview, so nothing was done. Call again without confirm_token.`,
        );
      }
      if (!confirmed && this.mustAsk(request, plan)) return this.ask(request, requestHash, plan, blobs);
      return 'task' in plan ? plan : this.apply(request, plan, blobs, call, plannedAt);
    });
    // A task can take minutes and touches no content, so it does not keep other changes waiting.
    return 'task' in outcome ? { state: 'done', reply: await outcome.task(call) } : outcome;
  }

  /** Finishes a change that a crash or an outage cut short. */
  async recover(): Promise<void> {
    if (this.mode !== 'read-only') await this.lock.hold(UNATTENDED.signal, () => this.finishInterrupted());
  }

  idle(): Promise<void> {
    return this.lock.idle();
  }

  private mustAsk(request: WriteRequest, plan: Plan): boolean {
    if (this.mode === 'unrestricted' || request.confirmation === 'given') return false;
    if ('steps' in plan && plan.steps.length === 0) return false;
    return request.confirmation === 'always' || plan.confirm !== undefined;
  }

  private async ask(
    request: WriteRequest,
    requestHash: string,
    plan: Plan,
    blobs: Blobs,
  ): Promise<WriteOutcome> {
    const preview = await this.preview(plan, blobs);
    const binding = { caller: request.caller, request: requestHash, change: fingerprint(plan) };
    const { token, expiresAt } = this.confirmations.issue(binding);
    const { action } = request;
    return {
      state: 'pending',
      token,
      question: [`${plan.summary}?`, plan.confirm, plan.irreversible, preview.diff]
        .filter(Boolean)
        .join('\n\n'),
      reply: { allowed: 'pending', confirmToken: token, action, target: plan.target, expiresAt, ...preview },
    };
  }

  private async preview(plan: Plan, blobs: Blobs): Promise<Reply & { diff: string }> {
    const { summary, confirm: reason, irreversible } = plan;
    return { summary, reason, irreversible, ...plan.preview, diff: await this.diffOf(plan, blobs) };
  }

  private async diffOf(plan: Plan, blobs: Blobs): Promise<string> {
    if (plan.diff !== undefined) return clipDiff(plan.diff, REPLY_CHARACTERS);
    const steps = 'steps' in plan ? plan.steps : [];
    let diff = '';
    for (const [index, step] of steps.entries()) {
      if (diff.length > REPLY_CHARACTERS) {
        const rest = steps.slice(index).map((other) => kindOf(this.kinds, other).subject(other));
        const list = `[and ${rest.length} more: ${rest.join(', ')}]`;
        return clipDiff(diff, REPLY_CHARACTERS) + clipDiff(list, REPLY_CHARACTERS / 5);
      }
      diff += await kindOf(this.kinds, step).diff(step, blobs);
    }
    return clipDiff(diff, REPLY_CHARACTERS);
  }

  private async apply(
    request: WriteRequest,
    plan: (AtomicPlan | BatchPlan) & { undoes?: string },
    blobs: Blobs,
    call: Call,
    plannedAt: number,
  ): Promise<WriteOutcome> {
    const independent = 'replyPerStep' in plan;
    const replyTo = (results: Parameters<BatchPlan['replyPerStep']>[0]): Reply | Promise<Reply> =>
      independent ? plan.replyPerStep(results) : plan.reply(results as Step[], call);
    const diff = request.echoDiff ? await this.diffOf(plan, blobs) : undefined;
    if (plan.steps.length === 0)
      return { state: 'done', reply: { ...(await replyTo([])), changed: false, diff } };

    const { summary, irreversible, undoes } = plan;
    const about = { action: request.action, summary, irreversible, undoes, independent };
    const change = this.journal.begin(about, plan.steps, blobs);
    const steps = plan.steps.map((step) => ({ step, status: 'planned' as const }));
    const results = await new Executor(this.journal, this.kinds, change, blobs).run(
      steps,
      call,
      undoes ? undefined : plannedAt,
    );
    const changeId = results.some((result) => result && !(result instanceof Error)) ? change.id : undefined;
    try {
      return {
        state: 'done',
        reply: { ...(await replyTo(results)), irreversible, diff, change_id: changeId },
      };
    } catch (error) {
      // The change is made, so a failed read for the reply must not be reported as a failed write.
      const note = `Done, but its result could not be read back: ${describeError(error).message}`;
      return { state: 'done', reply: { ok: true, note, change_id: changeId } };
    }
  }

  private async finishInterrupted(): Promise<void> {
    const change = this.journal.inFlight();
    if (!change) return;
    log('warn', `Finishing interrupted change ${change.id}: ${change.summary}`);
    const executor = new Executor(this.journal, this.kinds, change, this.journal.newBlobs());
    try {
      await executor.run(this.journal.steps(change.id), UNATTENDED);
    } catch (error) {
      if (this.journal.inFlight()) throw error;
      log('warn', `Change ${change.id} could not be finished and was taken back: ${messageOf(error)}`);
    }
  }
}

function fingerprint(plan: Plan): string {
  return hashOf('steps' in plan ? plan.steps : plan.diff);
}
