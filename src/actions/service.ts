import type { Purpose } from '../changes/plan.js';
import type { WritePath } from '../changes/write-path.js';
import type { Call } from '../common/call.js';
import { ToolError } from '../common/errors.js';
import { hashOf } from '../common/hash.js';
import { named } from '../common/near-matches.js';
import {
  type Completer,
  ImageResult,
  type InnerWrite,
  type Result,
  type Toolkit,
  ViewResult,
  type WriteAction,
} from './declare.js';
import { tellingIgnored } from './fillers.js';
import { type FinalOutcome, Job, type JobAbout } from './job.js';
import { clientOf, Jobs, type ToolCall, type ToolOutcome } from './jobs.js';
import { type RoutedCall, Router } from './router.js';
import { NO_STAGE, runsInStages, type StagedWrite, type Staging } from './staging.js';

export type { ToolCall, ToolOutcome };

const LONGEST_WAIT_FOR_STEP_MS = 5000;

/** An opened site, of whichever kind. */
export interface OpenSite {
  writes: WritePath;
  /** Ends what the site started, such as a preview server or a browser. */
  close(): Promise<void>;
}

/** What the protocol edge and the command line call. */
export interface Service {
  readonly writes: WritePath;
  callTool(name: string, args: Record<string, unknown>, call: ToolCall): Promise<ToolOutcome>;
  /** Whether a call reads the site as it is, and leads to no write. */
  onlyReads(name: string, args: Record<string, unknown>): boolean;
  /** `uri` is the resource as declared: its fixed URI or its template. */
  readResource(uri: string, variables: Record<string, string>, call: Call): Promise<string>;
  promptText(name: string, args: Record<string, string | undefined>): string;
  /** All values of one argument of a prompt (by name) or a resource template (by URI). */
  completions(owner: string, argument: string, others: Record<string, string>): Promise<string[]>;
  close(): Promise<void>;
}

export class SiteService<Site extends OpenSite> implements Service {
  readonly writes: WritePath;
  private readonly jobs: Jobs;
  private readonly router: Router<Site>;

  constructor(
    private readonly toolkit: Toolkit<Site>,
    private readonly site: Site,
    /** The site as one call meets it. */
    private readonly siteFor: (purpose: Purpose) => Site = () => site,
    private readonly staging?: Staging<Site>,
  ) {
    this.writes = site.writes;
    this.jobs = new Jobs(site.writes);
    this.router = new Router(toolkit);
  }

  async callTool(name: string, given: Record<string, unknown>, call: ToolCall): Promise<ToolOutcome> {
    const routed = this.router.route(name, given);
    return tellingIgnored(routed.ignored, this.perform(routed, call));
  }

  onlyReads(name: string, given: Record<string, unknown>): boolean {
    const { action, args } = this.router.route(name, given);
    if (action.effect === 'read') return !('waits' in action) && !action.view;
    return action.withoutArgument !== undefined && args[action.withoutArgument.name] === undefined;
  }

  async readResource(uri: string, variables: Record<string, string>, call: Call): Promise<string> {
    const resource = this.toolkit.resources.find((candidate) => candidate.uri === uri);
    if (!resource) throw new ToolError('NOT_FOUND', `No resource at ${uri}.`);
    const content = await this.betweenSteps({}, () => resource.read(variables, this.site, call));
    return typeof content === 'string' ? content : JSON.stringify(content);
  }

  promptText(name: string, args: Record<string, string | undefined>): string {
    const prompt = named(this.toolkit.prompts, name, 'prompt');
    const missing = prompt.arguments.find((argument) => argument.required && !args[argument.name]);
    if (missing) throw new ToolError('VALIDATION', `${name} needs ${missing.name} (${missing.description}).`);
    return prompt.text(args);
  }

  async completions(owner: string, argument: string, others: Record<string, string>): Promise<string[]> {
    const prompt = this.toolkit.prompts.find(({ name }) => name === owner);
    const completer: Completer<Site> | undefined = prompt
      ? prompt.arguments.find(({ name }) => name === argument)?.complete
      : this.toolkit.resources.find(({ uri }) => uri === owner)?.complete?.[argument];
    return (await completer?.(this.site, others)) ?? [];
  }

  async close(): Promise<void> {
    const closed = this.writes.close();
    this.jobs.stopAll();
    await closed;
    await this.site.close();
  }

  private async perform(
    { label, action, args: given }: RoutedCall<Site>,
    call: ToolCall,
  ): Promise<ToolOutcome> {
    const { dry_run, confirm_token, apply, ...args } = given;
    const stage = runsInStages(action)
      ? ((args['stage'] as string | undefined) ?? this.staging?.fallback)
      : undefined;
    if ('waits' in action) return this.jobs.wait(args['change_id'] as string, call);
    const { caller } = call;
    const about = (kind: JobAbout['kind']): JobAbout => ({
      action: label,
      caller,
      client: clientOf(call),
      kind,
      key: hashOf([caller, label, kind, withoutPasswords(args)]),
      token: call.agreedToken ?? (confirm_token as string | undefined),
    });
    const read = (
      run: (site: Site, call: Call) => Result | Promise<Result>,
      journalOnly?: boolean,
    ): Promise<ToolOutcome> =>
      this.jobs.run(
        about('read'),
        async (_job, working) => {
          const work = async (): Promise<Result> => this.read(stage, caller, (site) => run(site, working));
          return outcomeOf(await (journalOnly ? work() : this.betweenSteps(call, work)));
        },
        call,
      );
    if (action.effect === 'read')
      return read((site, working) => action.run(args, site, { ...working, caller }), action.journalOnly);
    const { withoutArgument } = action;
    if (withoutArgument && args[withoutArgument.name] === undefined)
      return read((site, working) => withoutArgument.run(args, site, working));

    const byApply = this.toolkit.approval === 'apply';
    const dryRun = byApply ? action.effect !== 'build' && apply !== true : dry_run === true;
    const write = (job: Job, working: Call): Promise<FinalOutcome> =>
      stage === undefined
        ? this.write(action, args, { dryRun, agreed: call.agreed }, job, working)
        : this.writeInStage(
            stage,
            { action: label, caller, dryRun, plan: this.planner(action, args) },
            working,
          );
    if (dryRun) {
      const preview = { ...about('read'), key: hashOf([caller, label, 'dry run', args]) };
      return this.jobs.run(
        preview,
        (job, working) => this.betweenSteps(call, () => write(job, working)),
        call,
      );
    }
    return this.jobs.run(
      about(action.effect === 'build' ? 'read' : action.takesBack ? 'undo' : 'write'),
      write,
      call,
    );
  }

  private async read(
    stage: string | undefined,
    caller: string,
    run: (site: Site) => Result | Promise<Result>,
  ): Promise<Result> {
    const purpose = { caller, writing: false };
    if (!this.staging || stage === undefined || stage === NO_STAGE) return run(this.siteFor(purpose));
    const { result, stage: told } = await this.staging.read(stage, purpose, async (site) => run(site));
    const about = result instanceof ImageResult || result instanceof ViewResult ? result.about : result;
    const marked = Array.isArray(about) ? about : { ...about, stage: told };
    if (result instanceof ViewResult) return new ViewResult(marked, result.view);
    return result instanceof ImageResult ? new ImageResult(marked, result.image) : marked;
  }

  private async writeInStage(stage: string, write: StagedWrite<Site>, call: Call): Promise<FinalOutcome> {
    if (stage.toLowerCase() === NO_STAGE)
      throw new ToolError(
        'VALIDATION',
        `"${NO_STAGE}" stands for the site itself, and only in reads. Choose another stage.`,
      );
    const reply = await this.staging!.write(stage, write, call);
    if (!write.dryRun) this.jobs.outdateReads();
    return { state: 'done', reply };
  }

  private planner(
    action: WriteAction<Site>,
    { stage, ...args }: Record<string, unknown>,
  ): InnerWrite<Site>['plan'] {
    const own = runsInStages(action) ? args : { ...args, stage };
    return (site, planning) => action.plan(own, site, { ...planning, inner: (call) => this.inner(call) });
  }

  private inner(call: Record<string, unknown>): InnerWrite<Site> {
    const { label, action, args, ignored } = this.router.routeByArea(call);
    const misplaced = ['stage', 'dry_run', 'confirm_token'].find((name) => args[name]);
    if (
      action.effect === 'read' ||
      !runsInStages(action) ||
      (action.withoutArgument && args[action.withoutArgument.name] === undefined)
    )
      throw new ToolError(
        'VALIDATION',
        `${label} is no write that can be part of another call. Call it by itself.`,
      );
    if (misplaced)
      throw new ToolError('VALIDATION', `${misplaced} belongs on the whole call, and not on ${label}.`);
    const { dry_run: _dryRun, confirm_token: _token, ...own } = args;
    return { label, effect: action.effect, ignored, plan: this.planner(action, own) };
  }

  private async write(
    action: WriteAction<Site>,
    args: Record<string, unknown>,
    { dryRun, agreed }: { dryRun: boolean; agreed?: boolean },
    job: Job,
    call: Call,
  ): Promise<FinalOutcome> {
    const { action: label, caller, client, key, token } = job.about;
    const named = args['change_id'] as string | undefined;
    // A confirmation is for the change that was shown, whatever has been queued since.
    const id = action.takesBack && (named || !token) ? this.jobs.undoTarget(named, caller) : undefined;
    if (id instanceof Job) return this.jobs.withdraw(id, dryRun);
    const byApply = this.toolkit.approval === 'apply';
    const unasked = action.effect === 'destructive' ? 'always' : 'if-planned';
    return this.writes.submit(
      {
        action: label,
        args,
        caller,
        client,
        dryRun,
        confirmation: byApply || agreed ? 'given' : unasked,
        token,
        echoDiff: byApply,
        origin: { key, ticket: job.ticket, onChange: (changeId) => this.jobs.noteChange(job, changeId) },
        takesBack: action.takesBack ? { id } : undefined,
        plan: (planning) =>
          this.planner(action, id ? { ...args, change_id: id } : args)(this.siteFor(planning), planning),
      },
      call,
    );
  }

  /** Half of the call's time is left for the read itself. */
  private betweenSteps<T>(
    { replyBy = Infinity }: Pick<ToolCall, 'replyBy'>,
    read: () => Promise<T> | T,
  ): Promise<T> {
    const patience = Math.min(LONGEST_WAIT_FOR_STEP_MS, Math.max(0, replyBy - performance.now()) / 2);
    return this.writes.runner.gate.read(patience, read);
  }
}

function outcomeOf(result: object): FinalOutcome {
  if (result instanceof ViewResult) return { state: 'done', reply: result.about, view: result.view };
  return result instanceof ImageResult
    ? { state: 'done', reply: result.about, image: result.image }
    : { state: 'done', reply: result };
}

/** A call's key is kept on disk until it is answered, and a hash of a password can be guessed at. */
function withoutPasswords(args: object): unknown {
  return JSON.parse(JSON.stringify(args, (name, value: unknown) => (/password$/i.test(name) ? true : value)));
}
