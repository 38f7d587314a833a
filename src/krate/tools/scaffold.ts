import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as z from 'zod';
import type { Call } from '../../common/call.js';
import { describeError, ToolError } from '../../common/errors.js';
import {
  collectionsOf,
  docsFolder,
  findCollection,
  listEntries,
  type PlacedCollection,
} from '../content/collections.js';
import type { KrateProject } from '../project/project.js';
import { BUILT_IN_COMPONENTS } from '../search/tags.js';
import { writeAction } from './declare.js';
import type { KrateConfig } from '../config/config.js';
import { apiRouteOf, paramsOf, routeOf } from '../project/places.js';
import { cleanRoute } from '../project/routes.js';
import type { Sources } from '../project/sources.js';
import { planEntry } from './content.js';
import { type FileFacts, type FilePlan, filePlan } from './replies.js';
import { newPagePath } from './targets.js';
import {
  API_ROUTE,
  blankPage,
  componentSource,
  detailPage,
  dynamicPage,
  LAYOUT,
  listPage,
  PAGE_TEMPLATES,
  staticPage,
  TIERS,
} from './templates.js';

/** Krate takes these for its own components, whatever a file imports. */
export function refuseBuiltIn(name: string): void {
  if (BUILT_IN_COMPONENTS.includes(name))
    throw new ToolError('VALIDATION', `${name} is one of Krate's built-in components. Choose another name.`);
}

export function kebabOf(name: string): string {
  return name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, '-').toLowerCase();
}

const capitalized = (word: string): string => word.replace(/^./u, (letter) => letter.toUpperCase());

function wordsOf(route: string): string[] {
  const name = route.split('/').findLast((part) => /^[^[(]/.test(part) && part !== 'index');
  return (name ?? 'home').split(/[-_\s]+/).filter(Boolean);
}

function componentNameOf(words: string[], suffix: string): string {
  const ascii = words.map((word) => capitalized(word.normalize('NFD').replace(/[^a-z\d]/gi, '')));
  return ascii.join('').replace(/^\d+/, '') + suffix;
}

function chosenCollection(
  project: KrateProject,
  config: KrateConfig,
  name: string | undefined,
): PlacedCollection {
  const names = collectionsOf(project.workspace, config).map((collection) => collection.name);
  if (name || names.length === 1) return findCollection(project.workspace, config, name ?? names[0]!);
  const offer =
    names.length > 0 ? `Choose from: ${names.join(', ')}.` : `Declare one under "content" in ${config.file}.`;
  throw new ToolError('VALIDATION', `This page needs a collection. ${offer}`);
}

/** A detail page has one param, as its last part. Slugs with a slash need a catch-all. */
function detailRoute(given: string, slugs: string[]): string {
  const nested = slugs.find((slug) => slug.includes('/'));
  const route = paramsOf(given).length > 0 ? given : posix.join(given, nested ? '[...slug]' : '[slug]');
  if (paramsOf(route).length > 1 || !/\/\[(\.\.\.)?[a-z_]\w*\]$/i.test(route))
    throw new ToolError(
      'VALIDATION',
      'A detail page needs a route with one param at its end, such as /blog/[slug].',
    );
  if (nested && !route.includes('[...'))
    throw new ToolError(
      'VALIDATION',
      `The slug "${nested}" has a slash, so use ${route.replace('[', '[...')}.`,
    );
  return route;
}

/** Where a collection's entries have their pages, if a page makes them. */
function entryBase(sources: Sources, { name, dir }: PlacedCollection): string | undefined {
  if (dir === docsFolder(sources.project.workspace, sources.config)) return '/docs';
  const page = sources.addresses().detailPages.get(name);
  return page && posix.dirname(page.route);
}

async function regenerateTypes(project: KrateProject, call: Call): Promise<string> {
  if (!project.compiler.installed) return 'not regenerated: the compiler is not installed';
  try {
    const { ok, diagnostics, output } = await project.compiler.run('types', call);
    if (output.startsWith('Unknown command')) return 'not regenerated: this release of Krate has no types';
    return ok ? 'regenerated' : `not regenerated: ${diagnostics[0]?.message ?? output}`;
  } catch (error) {
    return `not regenerated: ${project.withoutRoot(describeError(error).message)}`;
  }
}

const entrySchema = z.looseObject({ slug: z.string(), body: z.string().optional() });

export interface PageFacts extends FileFacts {
  route: string;
}

export interface TypesOutcome {
  /** Whether Krate regenerated its types, or why not. */
  types: string;
}

export const createPageTool = writeAction({
  name: 'create_page',
  description:
    'Create a page from a template, with a content entry and a root layout if asked. A route below /api makes an API route.',
  effect: 'additive',
  input: {
    route: z.string().describe('Such as /pricing or /blog/[slug]'),
    template: z
      .enum(PAGE_TEMPLATES)
      .optional()
      .describe('Default static. content-list and detail show a collection'),
    title: z.string().optional().describe('Default: from the route'),
    collection: z.string().optional().describe('For content-list, detail and contentEntry'),
    contentEntry: z
      .record(z.string(), z.unknown())
      .optional()
      .describe('An entry to create too: {slug, body, ...frontmatter}'),
    content: z.string().optional().describe("The page's source, in place of the template"),
    withLayout: z.boolean().optional().describe('Create the root _layout.tsx if there is none'),
  },
  async plan(
    { template = 'static', ...args },
    project,
    { changes },
  ): Promise<FilePlan<PageFacts, TypesOutcome>> {
    const { workspace } = project;
    const config = await project.config();
    const collection = (): PlacedCollection => chosenCollection(project, config, args.collection);
    if (args.collection) collection();
    const entry =
      Object.keys(args.contentEntry ?? {}).length > 0 ? entrySchema.safeParse(args.contentEntry) : undefined;
    if (entry?.error)
      throw new ToolError('VALIDATION', 'contentEntry needs a slug, and its body must be text.');

    let wanted = cleanRoute(args.route);
    if (template === 'detail') {
      const slugs = listEntries(workspace, collection().dir).map(({ slug }) => slug);
      wanted = detailRoute(wanted, [...slugs, entry?.data.slug ?? '']);
    }
    const path = await newPagePath(project, wanted, '.tsx');
    const route = routeOf(path, config) ?? wanted;
    const words = wordsOf(route);
    const title = args.title?.replace(/\s+/g, ' ').trim() || capitalized(words.join(' '));
    const name = componentNameOf(words, template === 'detail' ? 'EntryPage' : 'Page');
    const sources = {
      static: () =>
        paramsOf(route).length > 0 ? dynamicPage(name, title, paramsOf(route)) : staticPage(name, title),
      blank: () => blankPage(name),
      detail: () => detailPage(name, collection(), paramsOf(route)[0]!),
      'content-list': () => {
        const base = entryBase(changes.before, collection());
        if (!base)
          changes.warnings.push(
            `The links lead nowhere until you create ${posix.join(route, '[slug]')} with the detail template.`,
          );
        return listPage(name, title, collection(), posix.join(config.basePath, base ?? route, '/'));
      },
    };
    await changes.create(path, args.content ?? (apiRouteOf(path) ? API_ROUTE : sources[template]()));
    if (entry) {
      const { slug, body, ...data } = entry.data;
      await planEntry(project, changes, collection(), slug, data, body);
    }
    const layout = posix.join(config.pagesDir, '_layout');
    const hasLayout = ['.tsx', '.ts', '.jsx', '.js'].some((extension) =>
      existsSync(join(workspace.root, layout + extension)),
    );
    if (args.withLayout && !hasLayout) await changes.create(`${layout}.tsx`, LAYOUT);

    const plan = filePlan(changes, `Create ${path}`, { path, route });
    return {
      ...plan,
      reply: async (done, call) => ({
        ...(await plan.reply(done, call)),
        types: await regenerateTypes(project, call),
      }),
    };
  },
});

export interface ComponentFacts extends FileFacts {
  name: string;
}

export const createComponentTool = writeAction({
  name: 'create_component',
  description: 'Start a new component, at <dir>/<kebab-name>/<kebab-name>.tsx.',
  effect: 'additive',
  input: {
    name: z
      .string()
      .regex(/^[a-z][a-z\d]*$/i, 'use letters and digits, starting with a letter')
      .describe('Such as PriceCard'),
    kind: z.enum(TIERS).optional().describe('Default client, which hydrates. The others ship no JavaScript'),
    dir: z.string().optional().describe('Default src/components'),
    withCss: z.boolean().optional().describe('Add a stylesheet'),
  },
  async plan(
    { kind = 'client', dir = 'src/components', withCss = false, ...args },
    project,
    { changes },
  ): Promise<FilePlan<ComponentFacts>> {
    // JSX reads a name with a small first letter as an HTML tag.
    const name = capitalized(args.name);
    refuseBuiltIn(name);
    const kebab = kebabOf(name);
    const stem = project.workspace.locate(`${dir}/${kebab}/${kebab}`, 'read').path;
    await changes.create(`${stem}.tsx`, componentSource(name, kebab, kind, withCss));
    if (kind === 'server')
      changes.warnings.push(
        'Only a file that starts with "// @server" can import a server component. For any other page, choose kind static.',
      );
    if (withCss) await changes.create(`${stem}.css`, `.krate-${kebab} {\n  display: block;\n}\n`);
    return filePlan(changes, `Create ${stem}.tsx`, { path: `${stem}.tsx`, name });
  },
});
