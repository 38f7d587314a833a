import type { Completer, Prompt } from '../actions/declare.js';
import { collectionsOf, findCollection, listEntries } from './content/collections.js';
import type { KrateProject } from './project/project.js';
import { completeRoutes } from './resources.js';
import { PAGE_TEMPLATES } from './tools/templates.js';

type Argument = Prompt<KrateProject>['arguments'][number];

const completeCollections: Completer<KrateProject> = async (project) =>
  collectionsOf(project.workspace, await project.config()).map(({ name }) => name);

const completeSlugs: Completer<KrateProject> = async (project, { collection = '' }) => {
  const { dir } = findCollection(project.workspace, await project.config(), collection);
  return listEntries(project.workspace, dir).map(({ slug }) => slug);
};

const yesOrNo = (name: string, description: string): Argument => ({
  name,
  description,
  complete: () => ['true', 'false'],
});
const isYes = (value: string | undefined): boolean => /^(true|yes|1)$/i.test(value ?? '');

const routeArgument: Argument = { name: 'route', description: 'Only this route', complete: completeRoutes };
const collectionArgument: Argument = {
  name: 'collection',
  description: 'Name of the collection',
  complete: completeCollections,
};
const applyArgument = yesOrNo('apply', 'Write without asking first');

function numbered(goal: string, steps: string[]): string {
  return [goal, ...steps.map((step, index) => `${index + 1}. ${step}`)].join('\n');
}

function writeStep(tool: string, args: object, apply: string | undefined): string {
  const then = isYes(apply) ? 'If the diff is right,' : 'Show me the diff, and once I agree,';
  return `Call ${tool} with ${JSON.stringify(args)}. ${then} repeat the call with "apply": true.`;
}

const VERIFY = 'Run build, then check, and fix what they report about your change.';

export const kratePrompts: Prompt<KrateProject>[] = [
  {
    name: 'add-page',
    description: "Add a page in the project's own style",
    arguments: [
      { ...routeArgument, description: 'Route of the new page', required: true },
      { name: 'title', description: 'Its title' },
      { name: 'template', description: PAGE_TEMPLATES.join(', '), complete: () => [...PAGE_TEMPLATES] },
      collectionArgument,
      yesOrNo('withLayout', 'Create a root layout if there is none'),
      applyArgument,
    ],
    text: ({ route, title, template, collection, withLayout, apply }) =>
      numbered(`Add the page ${route} to this Krate project.`, [
        'Call list_routes, then read_page on a similar page, to learn its components and styling.',
        writeStep(
          'create_page',
          { route, title, template, collection, withLayout: isYes(withLayout) || undefined },
          apply,
        ),
        'Use edit_file to give the page its text and a description of its own in that style, and to link to it.',
        VERIFY,
      ]),
  },
  {
    name: 'publish-content',
    description: 'Write an entry of a collection and see that a page shows it',
    arguments: [
      { ...collectionArgument, required: true },
      { name: 'slug', description: 'Slug of the new entry', required: true, complete: completeSlugs },
      { name: 'title', description: 'Its title' },
      { name: 'fields', description: 'More frontmatter, as JSON' },
      applyArgument,
    ],
    text: ({ collection, slug, title, fields, apply }) =>
      numbered(`Publish "${slug}" in the collection ${collection}.`, [
        `Read krate://content for its fields, and call read_content with ${JSON.stringify({ collection })} for its style.`,
        `Write a Markdown "body", and put every required field into "data"${fields ? `, along with ${fields}` : ''}.`,
        writeStep('create_content', { collection, slug, data: { title } }, apply),
        'A collection makes no routes. If list_routes shows no page for its entries, call create_page with the detail template.',
        VERIFY,
      ]),
  },
  {
    name: 'fix-checks',
    description: 'Run the quality checks and fix the worst findings',
    arguments: [routeArgument],
    text: ({ route }) =>
      numbered(`Fix the quality findings of ${route ?? 'this Krate project'}.`, [
        `Call check with ${JSON.stringify({ route })}.`,
        'Take errors before warnings. Read the file that a finding names; a fault on many pages lies in a layout or a component.',
        'Fix it with edit_file: look at the diff, then repeat the call with "apply": true. Do not switch a rule off to pass it.',
        'Call check again, and tell me what is left.',
      ]),
  },
  {
    name: 'explore',
    description: 'Summarize the project',
    arguments: [routeArgument],
    text: ({ route }) =>
      numbered(
        `Summarize ${route ? `the page ${route} of ` : ''}this Krate project, and change no source file.`,
        [
          'Read krate://config and krate://content, and call list_routes.',
          `Call read_page with ${JSON.stringify({ route: route ?? '/' })}, and read krate://graph for the files that it uses.`,
          'Call check for open findings.',
          'Tell me its purpose, routes, collections and conventions, and what most needs fixing.',
        ],
      ),
  },
];
