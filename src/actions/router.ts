import { ToolError } from '../common/errors.js';
import { named } from '../common/near-matches.js';
import { commonArguments } from './approval-arguments.js';
import { type ArgumentParser, argumentParser, type ParsedArguments } from './arguments.js';
import type { Action, ActionGroup, Tool, Toolkit } from './declare.js';
import { jsonSchemaOf } from './json-schema.js';
import { areaOf, readToolOf } from './read-tool.js';

export interface RoutedCall<Site> extends ParsedArguments {
  /** Such as "pages.get", whichever tool was called. */
  label: string;
  action: Action<Site>;
}

/** Finds the action that a tool call means, and reads its arguments. */
export class Router<Site> {
  private readonly readTool: ActionGroup<Site> | undefined;
  private readonly tools: Tool<Site>[];
  private readonly parsers = new Map<Action<Site>, ArgumentParser>();

  constructor(private readonly toolkit: Toolkit<Site>) {
    this.readTool = readToolOf(toolkit);
    this.tools = [...toolkit.tools, ...(this.readTool ? [this.readTool] : [])];
  }

  route(name: string, given: Record<string, unknown>): RoutedCall<Site> {
    const tool = named(this.tools, name, 'tool');
    if (!('actions' in tool)) return this.parsed(name, tool, given);
    const { action: wanted, ...args } = given;
    // Models carry the read tool's "area.action" over to the others.
    const prefix = tool === this.readTool ? '' : `${areaOf(tool)}.`;
    const action =
      tool.actions.find((candidate) => wanted === candidate.name || wanted === prefix + candidate.name) ??
      this.refuseElsewhere(tool, wanted) ??
      named(tool.actions, wanted, `${name} action`);
    return this.parsed(prefix + action.name, action, args);
  }

  /** Like `route`, for a call whose `action` names the area too, as in "pages.update". */
  routeByArea(given: Record<string, unknown>): RoutedCall<Site> {
    const choices = this.toolkit.tools.flatMap((tool) =>
      'actions' in tool
        ? tool.actions.flatMap((action) =>
            action.effect === 'read' ? [] : { name: `${areaOf(tool)}.${action.name}`, tool: tool.name },
          )
        : [],
    );
    return this.route(named(choices, given['action'], 'write action').tool, given);
  }

  private refuseElsewhere(called: Tool<Site>, wanted: unknown): undefined {
    for (const tool of this.toolkit.tools) {
      const action =
        'actions' in tool && tool.actions.find(({ name }) => wanted === `${areaOf(tool)}.${name}`);
      if (!action) continue;
      const [owner, name] = action.effect === 'read' ? [this.readTool, wanted] : [tool, action.name];
      throw new ToolError(
        'VALIDATION',
        `${called.name} does not do ${String(wanted)}. Call ${owner?.name} with the action "${String(name)}".`,
      );
    }
  }

  private parsed(label: string, action: Action<Site>, given: Record<string, unknown>): RoutedCall<Site> {
    const reads = action.effect === 'read';
    const parser =
      this.parsers.get(action) ??
      argumentParser(label, this.shapeOf(action), { reads, other: (name) => this.declaration(name) });
    this.parsers.set(action, parser);
    // A read changes nothing, with these or without.
    return { label, action, ...parser(reads ? { ...given, dry_run: null, confirm_token: null } : given) };
  }

  private shapeOf(action: Action<Site>): Action<Site>['input'] {
    return { ...action.input, ...commonArguments(this.toolkit, action) };
  }

  private declaration(name: string): ReturnType<typeof jsonSchemaOf> | undefined {
    const shape = this.toolkit.tools
      .flatMap((tool) => ('actions' in tool ? tool.actions : [tool]))
      .map((action) => this.shapeOf(action))
      .find((candidate) => Object.hasOwn(candidate, name));
    return shape && jsonSchemaOf({ [name]: shape[name]! }).properties?.[name];
  }
}
