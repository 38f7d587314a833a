import type { Purpose } from '../changes/plan.js';
import type { WriteOutcome } from '../changes/replies.js';
import type { WritePath } from '../changes/write-path.js';
import type { Call } from '../common/call.js';
import { ToolError } from '../common/errors.js';
import { didYouMean } from '../common/near-matches.js';
import { approvalArguments } from './approval-arguments.js';
import { type ArgumentParser, argumentParser } from './arguments.js';
import { type Action, type Completer, ImageResult, type Toolkit } from './declare.js';

export interface ToolCall extends Call {
  /** The person who is asking. */
  caller: string;
  /** Tells that person's clients apart: a confirmation works for one alone. */
  client?: string;
  /** True when the person has agreed in advance, as with `--yes`. */
  agreed?: boolean;
}

export type ToolOutcome = WriteOutcome | { state: 'done'; reply: object; image: ImageResult['image'] };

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
  /** `uri` is the resource as declared: its fixed URI or its template. */
  readResource(uri: string, variables: Record<string, string>, call: Call): Promise<string>;
  promptText(name: string, args: Record<string, string | undefined>): string;
  /** All values of one argument of a prompt (by name) or a resource template (by URI). */
  completions(owner: string, argument: string, others: Record<string, string>): Promise<string[]>;
  close(): Promise<void>;
}

function named<T extends { name: string }>(items: T[], name: unknown, what: string): T {
  const item = items.find((candidate) => candidate.name === name);
  if (item) return item;
  const names = items.map((candidate) => candidate.name);
  const problem =
    typeof name === 'string' ? `Unknown ${what} "${name}".${didYouMean(name, names)}` : `No ${what} given.`;
  throw new ToolError('VALIDATION', `${problem} Choose from: ${names.join(', ')}.`);
}

export class SiteService<Site extends OpenSite> implements Service {
  readonly writes: WritePath;
  private readonly parsers = new Map<Action<Site>, ArgumentParser>();

  constructor(
    private readonly toolkit: Toolkit<Site>,
    private readonly site: Site,
    /** The site as one call meets it. */
    private readonly siteFor: (purpose: Purpose) => Site = () => site,
  ) {
    this.writes = site.writes;
  }

  async callTool(name: string, given: Record<string, unknown>, call: ToolCall): Promise<ToolOutcome> {
    const tool = named(this.toolkit.tools, name, 'tool');
    if (!('actions' in tool)) return this.perform(name, tool, given, call);
    const { action: actionName, ...args } = given;
    const action = named(tool.actions, actionName, `${name} action`);
    return this.perform(`${name.replace(/^[a-z]+_/, '')}.${action.name}`, action, args, call);
  }

  async readResource(uri: string, variables: Record<string, string>, call: Call): Promise<string> {
    const resource = this.toolkit.resources.find((candidate) => candidate.uri === uri);
    if (!resource) throw new ToolError('NOT_FOUND', `No resource at ${uri}.`);
    const content = await resource.read(variables, this.site, call);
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
    await this.writes.idle();
    await this.site.close();
  }

  private parse(
    label: string,
    action: Action<Site>,
    given: Record<string, unknown>,
  ): Record<string, unknown> {
    const parser =
      this.parsers.get(action) ??
      argumentParser(label, { ...action.input, ...approvalArguments(this.toolkit.approval, action) });
    this.parsers.set(action, parser);
    // Clients that fill in every argument of a tool send these with reads too, where they mean nothing.
    const unused = action.effect === 'read' ? { dry_run: null, confirm_token: null } : {};
    return parser({ ...given, ...unused });
  }

  private async perform(
    label: string,
    action: Action<Site>,
    given: Record<string, unknown>,
    call: ToolCall,
  ): Promise<ToolOutcome> {
    const { dry_run: dryRun, confirm_token: token, apply, ...args } = this.parse(label, action, given);
    const { caller, client } = call;
    const reading = this.siteFor({ caller, writing: false });
    if (action.effect === 'read') return outcomeOf(await action.run(args, reading, call));
    if (action.withoutArgument && args[action.withoutArgument.name] === undefined) {
      return outcomeOf(await action.withoutArgument.run(args, reading, call));
    }
    const byApply = this.toolkit.approval === 'apply';
    const unasked = action.effect === 'destructive' ? 'always' : 'if-planned';
    return this.writes.submit(
      {
        action: label,
        args,
        caller,
        client: `${caller} ${client}`,
        dryRun: byApply ? action.effect !== 'build' && apply !== true : dryRun === true,
        confirmation: byApply || call.agreed ? 'given' : unasked,
        token: token as string | undefined,
        echoDiff: byApply,
        plan: (planning) => action.plan(args, this.siteFor(planning), planning),
      },
      call,
    );
  }
}

function outcomeOf(result: object): ToolOutcome {
  return result instanceof ImageResult
    ? { state: 'done', reply: result.about, image: result.image }
    : { state: 'done', reply: result };
}
