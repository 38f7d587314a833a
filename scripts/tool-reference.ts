import { commonArguments } from '../src/actions/approval-arguments.js';
import { groupSchema } from '../src/actions/catalog.js';
import type { Action, Tool, Toolkit } from '../src/actions/declare.js';
import { type JsonSchema, jsonSchemaOf, portable } from '../src/actions/json-schema.js';
import { offeredTools } from '../src/actions/read-tool.js';
import { automadToolkit } from '../src/automad/tools/toolkit.js';
import { krateToolkit } from '../src/krate/toolkit.js';
import { code, escape, table } from './markdown.js';

const INTRODUCTION = `# Tool reference

<!-- Generated from the declarations by \`npm run docs:tools\`. Do not edit. -->

A server offers the tools of one kind of site: [Automad](#automad) or [Krate](#krate). A result is compact JSON in one text item. An error sets \`isError\` and is \`{code, message}\`. **Bold** arguments are required. Those in *italics* are accepted, but left out of the tool list to keep it short.

Automad's reads are listed under \`automad_read\`, because clients approve by tool. Each also answers under its area's tool: \`pages.get\` is \`automad_pages\` with the action \`get\`. There, \`search\` with a \`replace\` that is not empty does what \`replace\` does.

| Effect | Meaning |
|---|---|
| read | Changes nothing |
| additive | Only adds |
| edit | Overwrites. On Automad it runs at once, unless this change needs a confirmation, as a new title does |
| destructive | Removes, moves or replaces. On Automad it needs a confirmation |
| build | Rewrites generated output, and no source |`;

function typeOf({ type = 'any', enum: values, items }: JsonSchema): string {
  if (values) return values.map((value) => `\`${String(value)}\``).join(', ');
  return items ? `array of ${typeOf(items)}` : type;
}

function nameOf(name: string, required: boolean | undefined): string {
  return required ? `**\`${name}\`**` : `\`${name}\``;
}

function argumentRows({ properties = {}, required }: JsonSchema, parent = ''): string[][] {
  return Object.entries(properties).flatMap(([name, schema]) => [
    [nameOf(parent + name, required?.includes(name)), typeOf(schema), escape(schema.description)],
    ...argumentRows(schema.items ?? schema, `${parent}${name}${schema.items ? '[]' : ''}.`),
  ]);
}

function argumentTable(schema: JsonSchema): string {
  return table(['Argument', 'Type', 'Meaning'], argumentRows(schema));
}

function actionRow<Site>(action: Action<Site>): string[] {
  const { properties = {}, required } = jsonSchemaOf(action.input);
  const names = Object.entries(properties).map(([name, { unlisted }]) =>
    unlisted ? `*${code(name)}*` : nameOf(name, required?.includes(name)),
  );
  return [code(action.name), action.effect, names.join(', '), escape(action.description)];
}

function toolSection<Site>(tool: Tool<Site>, toolkit: Toolkit<Site>): string[] {
  const heading = [`### ${tool.name}`, escape(tool.description)];
  if (!('actions' in tool)) {
    const schema = portable(jsonSchemaOf({ ...tool.input, ...commonArguments(toolkit, tool) }));
    return [...heading, `Effect: ${tool.effect}.`, argumentTable(schema)];
  }
  const { action: _action, ...properties } = groupSchema(tool, toolkit).properties ?? {};
  const actionTable = table(['`action`', 'Effect', 'Arguments', 'Does'], tool.actions.map(actionRow));
  return [...heading, actionTable, argumentTable({ properties })];
}

function toolkitSection<Site>(kind: string, toolkit: Toolkit<Site>): string[] {
  const resources = toolkit.resources.map(({ uri, mimeType, description }) => [
    `\`${uri}\``,
    mimeType,
    escape(description),
  ]);
  const prompts = toolkit.prompts.map((prompt) => [
    `\`${prompt.name}\``,
    prompt.arguments.map(({ name, required }) => nameOf(name, required)).join(', '),
    escape(prompt.description),
  ]);
  return [
    `## ${kind}`,
    ...offeredTools(toolkit).flatMap((tool) => toolSection(tool, toolkit)),
    `### ${kind} resources`,
    table(['URI', 'Type', 'Holds'], resources),
    `### ${kind} prompts`,
    table(['Prompt', 'Arguments', 'Does'], prompts),
  ];
}

const blocks = [
  INTRODUCTION,
  ...toolkitSection('Automad', automadToolkit),
  ...toolkitSection('Krate', krateToolkit),
];
export const toolReference = `${blocks.filter(Boolean).join('\n\n')}\n`;
