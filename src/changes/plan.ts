import type { Call } from '../common/call.js';
import type { Blobs } from './blobs.js';
import type { Difference } from './diff.js';
import type { Foresight } from './rehearsal.js';

/**
 * One reversible operation, as plain JSON that holds both its before and its after. The journal stores
 * steps as they are, so their shapes are part of its format. Planning the same call on the same site must
 * give equal steps (no clock, no random ids): a confirmation is bound to them.
 */
export interface Step {
  kind: string;
  /** Set on a step that no action planned, but that another step makes necessary. It is never undone alone. */
  follows?: unknown;
  /** Set where the reverse of an earlier step takes this one back too, as a new page takes its files along. */
  undoneAlong?: true;
}

/** Where the site stands relative to a step. `changed` means that someone else has been there. */
export type StepState = 'before' | 'partial' | 'after' | 'changed';

export interface StepRun<S extends Step> extends Call {
  blobs: Blobs;
  /** True when an earlier attempt may have done part of the work, so the state must be read again. */
  resuming: boolean;
  /** Journals what the step has found out, ahead of a write that would destroy it. */
  remember: (step: S) => void;
}

export interface StepKind<S extends Step> {
  /** Does the work, verifies it, and returns the step as it really happened. */
  apply(step: S, run: StepRun<S>): Promise<S>;
  inspect(step: S): Promise<StepState>;
  /** For a begun step whose target someone has `changed` since: whether it can be seen to have been done before. */
  showsThrough?(step: S): Promise<boolean>;
  /** Takes back the part that is done of a step that cannot be finished. */
  abandon?(step: S): Promise<void>;
  invert(step: S): Step;
  /** What the step acts on, such as a page URL or a path. */
  subject(step: S): string;
  /** All that the step changes, for a person to read. */
  diff(step: S, blobs: Blobs): Difference[] | Promise<Difference[]>;
  /** Tells of its steps in a change of many, so that they can share work. Returns what to call after the last. */
  beginMany?(steps: S[]): (() => void) | undefined;
  /** True when a change made only of such steps can be undone in part. */
  standsAlone?: boolean;
  /** Puts what the step is about to overwrite into `blobs`, for when the journal has dropped its copy. */
  keepContent?(step: S, blobs: Blobs): void | Promise<void>;
}

export type StepKinds = Record<string, StepKind<Step>>;

/** A step as it happened, the error that stopped it, or undefined when a cancel came first. */
export type StepResult<S extends Step> = S | Error | undefined;

interface PlanBase<Preview extends object> {
  /** One line for the history, such as "Update /about". */
  summary: string;
  /** What the change acts on, such as a page URL. */
  target: string;
  /** Said when the change needs a confirmation. Whether it does follows from its steps. */
  caution?: string;
  /** The same steps told more briefly than their own diffs do, such as a deletion and a creation as a rename. */
  diff?: string;
  /** Added to dry runs and confirmations. */
  preview?: Preview;
  /** Set by a planner that has rehearsed its steps already, because that is how it found them. */
  foresight?: Foresight;
}

/** All steps happen, or none. With no steps, there is nothing to change and nothing is journalled. */
export interface AtomicPlan<
  S extends Step = Step,
  Reply extends object = object,
  Preview extends object = object,
> extends PlanBase<Preview> {
  steps: S[];
  reply(done: S[], call: Call): Promise<Reply> | Reply;
}

/** Each step stands alone: later ones still run when one fails. */
export interface BatchPlan<
  S extends Step = Step,
  Reply extends object = object,
  Preview extends object = object,
> extends PlanBase<Preview> {
  steps: S[];
  replyPerStep(results: StepResult<S>[]): Promise<Reply> | Reply;
}

/** Work that changes no source content and has no reverse, such as a build or clearing a cache. */
export interface TaskPlan<Reply extends object = object> extends PlanBase<object> {
  /** What the task will do. */
  diff: string;
  /** Why it needs a confirmation. */
  confirm?: string;
  irreversible?: string;
  task(call: Call): Promise<Reply>;
}

export type Plan = AtomicPlan | BatchPlan | TaskPlan;

/** Whom a call is for, and whether it may leave a trace on the site. */
export interface Purpose {
  /** The person, across sessions and restarts. */
  caller: string;
  /** False for a read and for a dry run. */
  writing: boolean;
}

/** What a planner is given. Content too large or too binary for JSON goes into `blobs`. */
export interface Planning extends Call, Purpose {
  blobs: Blobs;
  /** True when the plan will only be shown, so that it can leave out what is costly to fetch. */
  dryRun?: boolean;
  /** The time for a planner to use. For a confirmed call it is that of the preview, so that the steps are the same. */
  now: Date;
}
