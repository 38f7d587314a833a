import * as z from 'zod';
import type { Plan, Planning, Purpose } from '../changes/plan.js';
import type { Call } from '../common/call.js';

/**
 * `additive` only adds. `edit` overwrites, but runs at once unless its steps call for a confirmation.
 * `destructive` is always confirmed. `build` runs tools that rewrite generated output and no source.
 */
export type WriteEffect = 'additive' | 'edit' | 'destructive' | 'build';
export type Effect = 'read' | WriteEffect;

export class ImageResult<About extends object = object> {
  constructor(
    readonly about: About,
    readonly image: { base64: string; mimeType: string },
  ) {}
}

/** A reply, and data that only the tool's view gets. */
export class ViewResult<About extends object = object> {
  constructor(
    readonly about: About,
    readonly view: object,
  ) {}
}

export type Result = object | ImageResult | ViewResult;
export type Args<Input extends z.ZodRawShape> = z.output<z.ZodObject<Input>>;

export interface ToolAbout {
  name: string;
  description: string;
  /** What a client shows people. By default, the name in words. */
  title?: string;
  /** The name of the view in src/views/ that a client shows with each result. */
  view?: string;
  /** True when it may reach hosts other than the site. */
  openWorld?: boolean;
}

interface Declared<Input extends z.ZodRawShape> extends ToolAbout {
  /** Every argument has a description. Actions of one tool that share an argument share its schema. */
  input: Input;
}

export interface ReadAction<Site, Input extends z.ZodRawShape = z.ZodRawShape> extends Declared<Input> {
  effect: 'read';
  /** True when it reads the journal alone, and so need not wait for a step to end. */
  journalOnly?: boolean;
  /** True when it reads nothing of the site, so that no stage matters to it. */
  offSite?: boolean;
  run(args: Args<Input>, site: Site, call: Call & Pick<Purpose, 'caller'>): Result | Promise<Result>;
}

/** A write that is part of another call, with its arguments read. */
export interface InnerWrite<Site> {
  label: string;
  effect: WriteEffect;
  /** The arguments that were taken for fillers. */
  ignored: string[];
  plan: (site: Site, planning: Planning) => Promise<Plan>;
}

export interface ActionPlanning<Site> extends Planning {
  /** `call` has an `action` such as "pages.update" beside that action's arguments. */
  inner(call: Record<string, unknown>): InnerWrite<Site>;
}

export interface WriteAction<Site, Input extends z.ZodRawShape = z.ZodRawShape> extends Declared<Input> {
  effect: WriteEffect;
  /** Reads and validates, and says what would change. It never writes. */
  plan(args: Args<Input>, site: Site, planning: ActionPlanning<Site>): Promise<Plan>;
  /** True for an undo. Its `change_id` may name work that is still running, which is then stopped. */
  takesBack?: boolean;
  /** True when it writes nothing to the site, so that it goes to no stage. */
  offSite?: boolean;
  /**
   * For an action that only reads when one argument is left out, as a search does without `replace`. It is
   * listed as a read, without that argument and the `others` that only matter with it.
   */
  withoutArgument?: {
    name: string;
    others?: string[];
    run(args: Args<Input>, site: Site, call: Call): Promise<Result>;
  };
}

/** The service answers it, with the outcome of an earlier call. */
export interface WaitAction extends Declared<z.ZodRawShape> {
  effect: 'read';
  waits: true;
}

export type Action<Site> = ReadAction<Site> | WriteAction<Site> | WaitAction;

export interface Declarers<Site> {
  readAction: <Input extends z.ZodRawShape>(action: Omit<ReadAction<Site, Input>, 'effect'>) => Action<Site>;
  writeAction: <Input extends z.ZodRawShape>(action: WriteAction<Site, Input>) => Action<Site>;
}

/** Declaration helpers for one kind of site; they infer each handler's arguments from its `input`. */
export function declarersFor<Site>(): Declarers<Site> {
  return {
    readAction: (action) => ({ ...action, effect: 'read' }) as Action<Site>,
    writeAction: (action) => action as Action<Site>,
  };
}

/** A string for which "" is a value, unless the call shows that it is a filler. Elsewhere "" means absent. */
export function textOrEmpty(): z.ZodString {
  return z.string().meta({ keepsEmpty: true });
}

/** A tool that switches on an `action` argument. */
export interface ActionGroup<Site> extends ToolAbout {
  actions: Action<Site>[];
}

export type Tool<Site> = ActionGroup<Site> | Action<Site>;

export type Completer<Site> = (site: Site, others: Record<string, string>) => string[] | Promise<string[]>;

export interface Resource<Site> {
  /** A fixed URI, or an RFC 6570 template. `{+name}` spans slashes. */
  uri: string;
  name: string;
  description: string;
  mimeType: string;
  /** A string is served as it is, anything else as JSON. Variables arrive percent-decoded. */
  read(variables: Record<string, string>, site: Site, call: Call): string | object | Promise<string | object>;
  /** All values of each variable; the server narrows them to what was typed. */
  complete?: Record<string, Completer<Site>>;
}

export interface Prompt<Site> {
  name: string;
  description: string;
  arguments: { name: string; description: string; required?: boolean; complete?: Completer<Site> }[];
  text(args: Record<string, string | undefined>): string;
}

/** All that the server offers for one kind of site. */
export interface Toolkit<Site> {
  instructions: string;
  /** How a write is agreed to: by `dry_run` and `confirm_token`, or by `apply: true`. */
  approval: 'confirm' | 'apply';
  tools: Tool<Site>[];
  /** The `stage` argument, where actions can run in a stage. */
  stage?: z.ZodType;
  /** The tool under which the reads of all groups are listed. Their own groups answer them too. */
  readTool?: ToolAbout;
  resources: Resource<Site>[];
  prompts: Prompt<Site>[];
}
