import { approvalArguments } from './approval-arguments.js';
import type { Action, ActionGroup, Effect, Tool, Toolkit } from './declare.js';
import { type JsonSchema, jsonSchemaOf, portable } from './json-schema.js';

export interface ListedTool {
  name: string;
  description: string;
  inputSchema: JsonSchema;
  annotations: {
    readOnlyHint: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
    openWorldHint: boolean;
  };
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
  resources: (ListedResource & { uri: string })[];
  resourceTemplates: (ListedResource & { uriTemplate: string })[];
  prompts: {
    name: string;
    description: string;
    arguments: { name: string; description: string; required?: boolean }[];
  }[];
}

function annotationsOf(effects: Effect[], openWorldHint: boolean): ListedTool['annotations'] {
  if (effects.every((effect) => effect === 'read')) return { readOnlyHint: true, openWorldHint };
  return {
    readOnlyHint: false,
    destructiveHint: effects.includes('edit') || effects.includes('destructive'),
    idempotentHint: effects.every((effect) => effect === 'build') || undefined,
    openWorldHint,
  };
}

/** Such as "get(url*,format): Read a page". */
function signature<Site>(action: Action<Site>): string {
  const { properties = {}, required = [] } = jsonSchemaOf(action.input);
  const names = Object.keys(properties).map((name) => (required.includes(name) ? `${name}*` : name));
  return `${action.name}(${names.join(',')}): ${action.description}`;
}

/** One flat schema for all actions, because clients refuse a union at the root. */
function groupSchema<Site>(group: ActionGroup<Site>, approval: Toolkit<Site>['approval']): JsonSchema {
  const names = group.actions.map((action) => action.name);
  const properties: Record<string, JsonSchema> = {
    action: { type: 'string', description: 'What to do', enum: names },
  };
  const shapes = [
    ...group.actions.map((action) => action.input),
    ...group.actions.map((action) => approvalArguments(approval, action)),
  ];
  for (const shape of shapes) {
    for (const [name, schema] of Object.entries(portable(jsonSchemaOf(shape)).properties ?? {})) {
      if (properties[name] && JSON.stringify(properties[name]) !== JSON.stringify(schema)) {
        throw new Error(`The actions of ${group.name} declare "${name}" in two ways.`);
      }
      properties[name] = schema;
    }
  }
  return { type: 'object', properties, required: ['action'] };
}

function listTool<Site>(tool: Tool<Site>, approval: Toolkit<Site>['approval']): ListedTool {
  if ('actions' in tool) {
    return {
      name: tool.name,
      description: [`${tool.description} (* = required)`, ...tool.actions.map(signature)].join('\n'),
      inputSchema: groupSchema(tool, approval),
      annotations: annotationsOf(
        tool.actions.map((action) => action.effect),
        tool.openWorld ?? false,
      ),
    };
  }
  return {
    name: tool.name,
    description: tool.description,
    inputSchema: portable(jsonSchemaOf({ ...tool.input, ...approvalArguments(approval, tool) })),
    annotations: annotationsOf([tool.effect], false),
  };
}

export function catalogOf<Site>(toolkit: Toolkit<Site>): Catalog {
  const resources = toolkit.resources.map(({ uri, name, description, mimeType }) => ({
    uri,
    name,
    description,
    mimeType,
  }));
  return {
    instructions: toolkit.instructions,
    tools: toolkit.tools.map((tool) => listTool(tool, toolkit.approval)),
    resources: resources.filter(({ uri }) => !uri.includes('{')),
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
