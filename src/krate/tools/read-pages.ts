import * as z from 'zod';
import { ToolError } from '../../common/errors.js';
import { sha256 } from '../../common/hash.js';
import type { KrateProject } from '../project/project.js';
import { readAction } from './declare.js';
import { modified } from '../project/built-html.js';
import { computedNote } from '../config/config.js';
import type { Mode } from '../project/manifest.js';
import { pageModeOf } from '../project/page-mode.js';
import { matchersOf, methodsOf } from '../project/handlers.js';
import { apiRouteOf, MIDDLEWARE_FILES, paramsOf, routeOf } from '../project/places.js';
import { listRoutes, type Route } from '../project/routes.js';
import type { FoundNodes } from '../source/ast/nodes.js';
import type { Tree } from '../source/ast/kinds.js';
import { fitted, pageOfRows, type Shortened, type Window, windowArguments } from './replies.js';
import { openPage, pageArguments } from './targets.js';

const FORMATS = ['source', 'ast', 'html', 'all'] as const;

export interface RouteRow {
  route: string;
  source?: string;
  /** Absent for a page. Only pages have `mode` and `built`. */
  kind?: 'api' | 'middleware';
  methods?: string[];
  /** Absent for a middleware that sees every request. */
  matcher?: string[];
  mode?: Mode;
  params?: string[];
  staticOnly?: boolean;
  built?: boolean;
  /** The source has changed since the build. */
  stale?: true;
}

/** Makes the rows of `list_routes`. The build knows a page's mode best, until its source changes. */
export async function routeDescriber(project: KrateProject): Promise<(route: Route) => Promise<RouteRow>> {
  const config = await project.config();
  const buildTime = (await project.manifest())?.time ?? 0;
  return async ({ route, source, built, expanded }) => {
    const params = paramsOf(route).length > 0 ? paramsOf(route) : undefined;
    const textOf = (path: string): string => project.workspace.readIfThere(path)?.toString() ?? '';
    if (source && apiRouteOf(source))
      return { route, source, kind: 'api', methods: methodsOf(source, textOf(source)), params };
    if (source && MIDDLEWARE_FILES.includes(source))
      return { route, source, kind: 'middleware', matcher: matchersOf(source, textOf(source)) };
    const stale = built && source !== undefined && modified(project, source) > buildTime;
    const current = stale ? undefined : built;
    const text = !current && source ? textOf(source) : '';
    const { mode, dynamicParams } = pageModeOf(source ?? '', text, config);
    return {
      route,
      source,
      mode: current?.mode ?? mode,
      params,
      staticOnly: current ? current.staticOnly : (params && !dynamicParams) || undefined,
      built: Boolean(built ?? expanded),
      stale: stale || undefined,
    };
  };
}

/** In place of the bare rows, when there is more to say. */
export interface RouteList {
  total: number;
  routes: RouteRow[];
  next?: number;
  note?: string;
}

export async function routeList(
  project: KrateProject,
  window: Window & { prefix?: string },
): Promise<RouteRow[] | RouteList> {
  const config = await project.config();
  const prefix = window.prefix?.replace(/^\/?/, '/') ?? '';
  const middleware = MIDDLEWARE_FILES.filter((path) => project.hasFile(path)).slice(0, 1);
  const routes: Route[] = [
    ...(await listRoutes(project)),
    ...middleware.map((source) => ({ route: '/*', source })),
  ].filter(({ route }) => route.startsWith(prefix));
  const { total, items, next } = await pageOfRows(routes, window, await routeDescriber(project));
  const note = computedNote(config, 'pagesDir', 'outDir');
  return items.length === total && !note ? items : { total, routes: items, next, note };
}

async function treeOf(source: string, text: string): Promise<{ ast?: Tree; astError?: string }> {
  const { readAst } = await import('../source/ast/ast.js');
  try {
    return { ast: await readAst(source, text) };
  } catch (error) {
    if (error instanceof ToolError) return { astError: error.message };
    throw error;
  }
}

export interface PageDetail extends Shortened, Partial<FoundNodes> {
  route?: string;
  source: string;
  mode?: Mode;
  sha256: string;
  lossyTypes: false;
  content?: string;
  ast?: Tree;
  html?: string;
  stale?: true;
  note?: string;
}

export async function pageDetail(
  project: KrateProject,
  {
    format = 'source',
    selector,
    ...args
  }: Window & { route?: string; source?: string; selector?: string; format?: (typeof FORMATS)[number] },
): Promise<PageDetail> {
  const wants = (part: string): boolean => !selector && (format === part || format === 'all');
  const config = await project.config();
  const { source, text, bytes, route = routeOf(source, config) } = await openPage(project, args, 'read');
  const { ast, astError } = wants('ast') ? await treeOf(source, text) : {};
  const built = wants('html') && route ? await project.builtHtml({ route, source }) : undefined;
  const noHtml =
    route && paramsOf(route).length > 0
      ? 'Run build, then read one of the routes that this pattern makes.'
      : 'Run build first.';
  return {
    route,
    source,
    mode: route && !apiRouteOf(source) ? pageModeOf(source, text, config).mode : undefined,
    sha256: sha256(bytes),
    lossyTypes: false,
    ...(selector &&
      (await (await import('../source/ast/nodes.js')).readNodes(source, text, selector, args.offset))),
    ...fitted({ content: wants('source') ? text : undefined, ast, html: built?.html }, args),
    stale: built?.olderThan ? true : undefined,
    note:
      [
        astError,
        built?.olderThan && `The HTML is older than ${built.olderThan}. Run build.`,
        wants('html') && !built && `There is no built HTML. ${route ? noHtml : 'This file is no page.'}`,
      ]
        .filter(Boolean)
        .join(' ') || undefined,
  };
}

export const listRoutesTool = readAction({
  name: 'list_routes',
  description: 'List the pages, API routes and middleware with their source files. Start here.',
  input: {
    prefix: z.string().optional().describe('Only routes that start with this'),
    ...windowArguments('routes'),
  },
  run: (args, project) => routeList(project, args),
});

export const readPageTool = readAction({
  name: 'read_page',
  description: 'Read a page as source text, as built HTML, or as nodes for edit_ast.',
  input: {
    ...pageArguments,
    format: z.enum(FORMATS).optional().describe('Default source'),
    selector: z.string().max(1000).optional().describe('Only these nodes, as in edit_ast'),
    ...windowArguments('characters'),
  },
  run: (args, project) => pageDetail(project, args),
});
