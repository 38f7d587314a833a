import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, UNATTENDED } from '../common/call.js';
import { describeError, messageOf, OvertakenError, ToolError } from '../common/errors.js';
import { hashOf } from '../common/hash.js';
import { log } from '../common/log.js';
import { firstFew, REPLY_CHARACTERS } from '../common/paging.js';
import type { Blobs } from './blobs.js';
import { Confirmations } from './confirmations.js';
import { clipDiff } from './diff.js';
import { Executor } from './executor.js';
import type { Eviction } from './file-budget.js';
import { type Change, Journal, type StepUpgrade } from './journal.js';
import type { AtomicPlan, BatchPlan, Plan, Planning, Step, StepKinds, StepResult } from './plan.js';
import { diffOfSteps, told } from './preview.js';
import { type Foresight, plainRehearsal, type Rehearser } from './rehearsal.js';
import type { PreviewReply, WriteOutcome, WriteReply } from './replies.js';
import { SiteLock } from './site-lock.js';
import type { WriteMode } from './write-mode.js';

const ATTEMPTS = 5;
const FIRST_BACKOFF_MS = 50;

/** An undo has been rehearsed already, because that is how it finds its conflicts. */
export interface Undoing {
  undoing?: Pick<Change, 'undoes' | 'inPart'> & { foresight: Foresight };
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
  plan(planning: Planning): Promise<Plan & Undoing>;
}

/** A plan with all that follows from it. */
interface Foreseen<P extends Plan = Plan> extends Foresight {
  plan: P & Undoing;
  blobs: Blobs;
  eviction: Eviction;
}

/** The one way to change a site: plan, rehearse, confirm, journal, apply, reply. */
export class WritePath {
  readonly journal: Journal;
  readonly confirmations = new Confirmations();
  readonly rehearse: Rehearser;
  private readonly lock: SiteLock;

  constructor(
    stateFolder: string,
    readonly kinds: StepKinds,
    private readonly mode: WriteMode,
    { rehearse, upgrade, lock }: { rehearse?: Rehearser; upgrade?: StepUpgrade; lock?: SiteLock } = {},
  ) {
    this.journal = new Journal(stateFolder, upgrade);
    this.lock = lock ?? new SiteLock(stateFolder);
    this.rehearse = rehearse ?? (() => plainRehearsal(kinds));
  }

  async submit(request: WriteRequest, call: Call): Promise<WriteOutcome> {
    if (request.dryRun) {
      const preview = await this.preview(await this.foresee(request, call));
      return { state: 'done', reply: { dry_run: true, ...preview } };
    }
    if (this.mode === 'read-only') {
      throw new ToolError(
        'FORBIDDEN',
        `${request.action} would change the site, and AUTOMAD_WRITE_MODE is read-only. A dry run still previews it.`,
      );
    }
    const requestHash = hashOf([request.action, request.args]);
    const confirmed = request.token && this.confirmations.redeem(request.token, request.client, requestHash);
    // Planning happens under the lock, so that no other change can slip between the read and the write.
    const outcome = await this.holdAndRetry(call, async () => {
      await this.finishInterrupted();
      const change = await this.foresee(request, call);
      const { plan } = change;
      call.signal.throwIfAborted();
      if (confirmed && confirmed !== fingerprint(change)) {
        throw new ToolError(
          'CONFLICT',
          `${plan.target} changed after the preview, so nothing was done. Call again without confirm_token.`,
        );
      }
      if (!confirmed && this.mustAsk(request, change)) return this.ask(request, requestHash, change);
      return 'task' in plan ? plan : this.apply(request, { ...change, plan }, call);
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

  /** A change that another writer has overtaken is planned again, on what they left. */
  private async holdAndRetry<T>(call: Call, work: () => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.lock.hold(call.signal, work);
      } catch (error) {
        if (!(error instanceof OvertakenError) || attempt === ATTEMPTS) throw error;
        await sleep(Math.random() * FIRST_BACKOFF_MS * 2 ** attempt, undefined, { signal: call.signal });
      }
    }
  }

  private async foresee(request: WriteRequest, call: Call): Promise<Foreseen> {
    const blobs = this.journal.newBlobs();
    const planning = { ...call, caller: request.caller, writing: !request.dryRun, blobs };
    const plan = await request.plan(planning);
    const foresight = plan.undoing?.foresight ?? (await this.rehearsed(plan, planning));
    const eviction = this.journal.evictionFor(foresight.steps, blobs);
    const loss =
      eviction.changes.length > 0
        ? `To keep the files of this change, the journal drops those of ${firstFew(eviction.changes)?.join(', ')}, which then cannot be undone.`
        : undefined;
    const consequences = [
      ...foresight.consequences,
      { asks: loss && 'The journal is full.', irreversible: loss },
    ];
    return { ...foresight, consequences, plan, blobs, eviction };
  }

  private async rehearsed(plan: Plan, planning: Planning): Promise<Foresight> {
    if ('task' in plan)
      return { steps: [], consequences: [{ asks: plan.confirm, irreversible: plan.irreversible }] };
    const rehearsal = this.rehearse(planning, []);
    for (const step of plan.steps) await rehearsal.add(step);
    return rehearsal.result();
  }

  private mustAsk({ confirmation }: WriteRequest, { plan, steps, consequences }: Foreseen): boolean {
    if (this.mode === 'unrestricted' || confirmation === 'given') return false;
    if (!('task' in plan) && steps.length === 0) return false;
    return confirmation === 'always' || consequences.some(({ asks }) => asks);
  }

  private async ask(request: WriteRequest, requestHash: string, change: Foreseen): Promise<WriteOutcome> {
    const { action, client } = request;
    const preview = await this.preview(change);
    const binding = { client, request: requestHash, change: fingerprint(change) };
    const { token, expiresAt } = this.confirmations.issue(binding);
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
      reason: [told(consequences, 'asks'), plan.caution].filter(Boolean).join(' ') || undefined,
      irreversible: told(consequences, 'irreversible'),
      ...plan.preview,
      ...facts,
      diff: await this.diffOf(plan, steps, blobs),
    };
  }

  private async diffOf({ diff }: Plan, steps: Step[], blobs: Blobs): Promise<string> {
    return diff === undefined ? diffOfSteps(this.kinds, steps, blobs) : clipDiff(diff, REPLY_CHARACTERS);
  }

  private async apply(
    { action, caller, echoDiff }: WriteRequest,
    { plan, steps, consequences, facts, blobs, eviction }: Foreseen<AtomicPlan | BatchPlan>,
    call: Call,
  ): Promise<WriteOutcome> {
    const independent = 'replyPerStep' in plan;
    const replyTo = async (results: StepResult<Step>[]): Promise<object> => {
      const own = results.filter((_result, index) => !steps[index]?.follows);
      return {
        ...(await Promise.resolve(independent ? plan.replyPerStep(own) : plan.reply(own as Step[], call))),
        ...facts,
      };
    };
    const done = (reply: WriteReply): WriteOutcome => ({ state: 'done', reply });
    const diff = echoDiff ? await this.diffOf(plan, steps, blobs) : undefined;
    if (steps.length === 0) return done({ ...(await replyTo([])), changed: false, diff });

    const irreversible = told(consequences, 'irreversible');
    const { undoes, inPart } = plan.undoing ?? {};
    const about = { action, caller, summary: plan.summary, irreversible, undoes, inPart, independent };
    const change = this.journal.begin(about, steps, blobs);
    const results = await new Executor(this.journal, this.kinds, change, blobs).run(
      steps.map((step) => ({ step, status: 'planned' })),
      call,
      !undoes,
    );
    this.journal.evict(eviction);
    const changeId = results.some((result) => result && !(result instanceof Error)) ? change.id : undefined;
    const unfinished = firstFew(
      results.flatMap((result, index) =>
        result instanceof Error && steps[index]?.follows ? result.message : [],
      ),
    );
    try {
      const reply = { ...(await replyTo(results)), ...(unfinished && { ok: false, unfinished }) };
      return done({ ...reply, irreversible, diff, change_id: changeId });
    } catch (error) {
      // The change is made, so a failed read for the reply must not be reported as a failed write.
      const note = `Done, but its result could not be read back: ${describeError(error).message}`;
      return done({ ok: true, note, change_id: changeId });
    }
  }

  private async finishInterrupted(): Promise<void> {
    const change = this.journal.inFlight();
    if (!change) return;
    log('warn', `Finishing interrupted change ${change.id}: ${change.summary}`);
    const executor = new Executor(this.journal, this.kinds, change, this.journal.newBlobs());
    try {
      await executor.run(this.journal.steps(change), UNATTENDED);
    } catch (error) {
      if (this.journal.inFlight()) throw error;
      log('warn', `Change ${change.id} could not be finished and was taken back: ${messageOf(error)}`);
    }
  }
}

/** The consequences count too: the same step can come to show a page that it did not show in the preview. */
function fingerprint({ plan, steps, consequences }: Foreseen): string {
  return hashOf(['task' in plan ? plan.diff : steps, consequences]);
}
