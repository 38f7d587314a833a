import { type Approach, commonArguments } from './approval-arguments.js';
import type { Action, ActionGroup, Effect, Tool, Toolkit } from './declare.js';
import { type JsonSchema, jsonSchemaOf, portable } from './json-schema.js';
import { offeredTools } from './read-tool.js';
import { runsInStages } from './staging.js';
import { VIEW_TYPE, viewUri } from './views.js';

/** Claude Code cuts a tool's description here. A longer list of actions describes `action` instead. */
const LONGEST_DESCRIPTION = 2048;

export interface ListedTool {
  name: string;
  title: string;
  description: string;
  inputSchema: JsonSchema;
  annotations: {
    readOnlyHint: boolean;
    destructiveHint: boolean;
    idempotentHint?: boolean;
    openWorldHint: boolean;
  };
  _meta?: { ui: { resourceUri: string } };
}

interface ListedResource {
  name: string;
  description: string;
  mimeType: string;
}

/** What a client can list. It is computed at build time, so that start-up loads no handler. */
export interface Catalog {
  instructions: string;
  tools: ListedTool[];
  /** Every tool that answers, listed or not. */
  toolNames: string[];
  /** The tools all of whose writes can go to a stage. */
  stageable: string[];
  resources: (ListedResource & { uri: string })[];
  resourceTemplates: (ListedResource & { uriTemplate: string })[];
  prompts: {
    name: string;
    description: string;
    arguments: { name: string; description: string; required?: boolean }[];
  }[];
}

function annotationsOf(effects: Effect[], openWorldHint: boolean): ListedTool['annotations'] {
  return {
    readOnlyHint: effects.every((effect) => effect === 'read'),
    destructiveHint: effects.includes('edit') || effects.includes('destructive'),
    idempotentHint: effects.every((effect) => effect === 'build') || undefined,
    openWorldHint,
  };
}

/** Such as "get(url*,format): Read a page". */
function signature<Site>(action: Action<Site>): string {
  const { properties = {}, required = [] } = portable(jsonSchemaOf(action.input));
  const names = Object.keys(properties).map((name) => (required.includes(name) ? `${name}*` : name));
  return `${action.name}(${names.join(',')}): ${action.description}`;
}

/** An argument that several actions take. Where their descriptions differ, the commonest is the general one. */
function merged(name: string, uses: { action: string; schema: JsonSchema }[]): JsonSchema {
  const first = uses[0]!.schema;
  const shapeOf = (schema: JsonSchema): string => JSON.stringify({ ...schema, description: '', enum: [] });
  const odd = uses.find(({ schema }) => shapeOf(schema) !== shapeOf(first));
  if (odd) throw new Error(`${uses[0]!.action} and ${odd.action} declare "${name}" with two types.`);
  const alike = ({ schema }: (typeof uses)[number]): typeof uses =>
    uses.filter((use) => use.schema.description === schema.description);
  const descriptions = uses
    .filter((use) => alike(use)[0] === use)
    .sort((a, b) => alike(b).length - alike(a).length)
    .map(({ action, schema }, index) =>
      index === 0 ? schema.description : `${action}: ${schema.description}`,
    );
  const values = uses.map(({ schema }) => schema.enum);
  return {
    ...first,
    description: descriptions.join('. '),
    enum: values.includes(undefined) ? undefined : [...new Set(values.flat())],
  };
}

/** One flat schema for all actions, because clients refuse a union at the root. */
export function groupSchema<Site>(
  group: ActionGroup<Site>,
  approach: Approach<Site>,
  aboutAction: string = 'What to do',
): JsonSchema {
  const shapes = [
    ...group.actions.map((action) => [action.name, action.input] as const),
    ...group.actions.map((action) => [action.name, commonArguments(approach, action)] as const),
  ];
  const uses = shapes.flatMap(([action, shape]) =>
    Object.entries(portable(jsonSchemaOf(shape)).properties ?? {}).map(([name, schema]) => ({
      action,
      name,
      schema,
    })),
  );
  const properties: Record<string, JsonSchema> = {
    action: { type: 'string', description: aboutAction, enum: group.actions.map(({ name }) => name) },
  };
  for (const { name } of uses)
    properties[name] ??= merged(
      name,
      uses.filter((use) => use.name === name),
    );
  return { type: 'object', properties, required: ['action'] };
}

/** Such as "List routes" for list_routes. */
function inWords(name: string): string {
  return name.replaceAll('_', ' ').replace(/^./, (letter) => letter.toUpperCase());
}

function listTool<Site>(tool: Tool<Site>, approach: Approach<Site>): ListedTool {
  const about = {
    name: tool.name,
    title: tool.title ?? inWords(tool.name),
    _meta: tool.view ? { ui: { resourceUri: viewUri(tool.view) } } : undefined,
  };
  if ('actions' in tool) {
    const actions = ['(* = required)', ...tool.actions.map(signature)].join('\n');
    const whole = `${tool.description} ${actions}`;
    const fits = whole.length <= LONGEST_DESCRIPTION;
    return {
      ...about,
      description: fits ? whole : tool.description,
      inputSchema: groupSchema(tool, approach, fits ? undefined : actions),
      annotations: annotationsOf(
        tool.actions.map((action) => action.effect),
        tool.openWorld ?? false,
      ),
    };
  }
  return {
    ...about,
    description: tool.description,
    inputSchema: portable(jsonSchemaOf({ ...tool.input, ...commonArguments(approach, tool) })),
    annotations: annotationsOf([tool.effect], tool.openWorld ?? false),
  };
}

export function catalogOf<Site>(toolkit: Toolkit<Site>): Catalog {
  const resources = toolkit.resources.map(({ uri, name, description, mimeType }) => ({
    uri,
    name,
    description,
    mimeType,
  }));
  const tools = offeredTools(toolkit);
  const views = tools.flatMap(({ name, view }) =>
    view ? [{ uri: viewUri(view), name: view, description: `The view of ${name}`, mimeType: VIEW_TYPE }] : [],
  );
  return {
    instructions: toolkit.instructions,
    tools: tools.map((tool) => listTool(tool, toolkit)),
    toolNames: [...new Set([...tools, ...toolkit.tools].map(({ name }) => name))],
    stageable: tools
      .filter(
        (tool) =>
          toolkit.stage &&
          ('actions' in tool ? tool.actions : [tool]).every(
            (action) => runsInStages(action) || 'offSite' in action,
          ),
      )
      .map(({ name }) => name),
    resources: [...resources.filter(({ uri }) => !uri.includes('{')), ...views],
    resourceTemplates: resources
      .filter(({ uri }) => uri.includes('{'))
      .map(({ uri, ...about }) => ({ uriTemplate: uri, ...about })),
    prompts: toolkit.prompts.map((prompt) => ({
      name: prompt.name,
      description: prompt.description,
      arguments: prompt.arguments.map(({ name, description, required }) => ({ name, description, required })),
    })),
  };
}
