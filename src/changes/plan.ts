import type { Call } from '../common/call.js';
import type { Blobs } from './blobs.js';

/**
 * One reversible operation, as plain JSON that holds both its before and its after. The journal stores
 * steps as they are, so their shapes are part of its format. Planning the same call on the same site must
 * give equal steps (no clock, no random ids): a confirmation is bound to them.
 */
export interface Step {
  kind: string;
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
  /** Takes back the part that is done of a step that cannot be finished. */
  abandon?(step: S): Promise<void>;
  /** True when `apply` cannot tell that its target has changed since the step was planned. */
  writesBlindly?: boolean;
  invert(step: S): Step;
  /** What the step acts on, such as a page URL or a path. */
  subject(step: S): string;
  /** The step for a person to read, usually as a unified diff. */
  diff(step: S, blobs: Blobs): string | Promise<string>;
  /** True when the step moves or rewrites things that neighbouring steps refer to. */
  shiftsOthers?(step: S): boolean;
}

export type StepKinds = Record<string, StepKind<Step>>;

export type Reply = Record<string, unknown>;

/** A step as it happened, the error that stopped it, or undefined when a cancel came first. */
export type StepResult<S extends Step> = S | Error | undefined;

interface PlanBase {
  /** One line for the history, such as "Update /about". */
  summary: string;
  /** What the change acts on, such as a page URL. */
  target: string;
  /** Why a change that normally runs at once needs a confirmation this time. */
  confirm?: string;
  /** What undo cannot take back. Shown before the change runs. */
  irreversible?: string;
  /** Shown in place of the steps' own diffs. */
  diff?: string;
  /** Added to dry runs and confirmations. */
  preview?: Reply;
}

/** All steps happen, or none. With no steps, there is nothing to change and nothing is journalled. */
export interface AtomicPlan<S extends Step = Step> extends PlanBase {
  steps: S[];
  reply(done: S[], call: Call): Reply | Promise<Reply>;
}

/** Each step stands alone: later ones still run when one fails. */
export interface BatchPlan<S extends Step = Step> extends PlanBase {
  steps: S[];
  replyPerStep(results: StepResult<S>[]): Reply | Promise<Reply>;
}

/** Work that changes no source content and has no reverse, such as a build or clearing a cache. */
export interface TaskPlan extends PlanBase {
  diff: string;
  task(call: Call): Promise<Reply>;
}

export type Plan = AtomicPlan | BatchPlan | TaskPlan;

/** What a planner is given. Content too large or too binary for JSON goes into `blobs`. */
export interface Planning extends Call {
  blobs: Blobs;
}
