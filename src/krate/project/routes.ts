import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { decoded } from '../../audit/paths.js';
import { ToolError } from '../../common/errors.js';
import { didYouMean } from '../../common/near-matches.js';
import { docsFolder, listEntries } from '../content/collections.js';
import type { KrateProject } from './project.js';
import { computedNote, type KrateConfig } from '../config/config.js';
import { SCRIPT_FILE } from '../source/syntax.js';
import { type BuiltPage, canonicalRoute } from './manifest.js';
import {
  API_FOLDER,
  apiRouteOf,
  docsRouteOf,
  ERROR_PAGE,
  fits,
  isActionModule,
  paramsOf,
  routeOf,
} from './places.js';

const PAGE_EXTENSIONS = ['.tsx', '.ts', '.jsx', '.js', '.md', '.mdx'];
const GO_HANDLER = /^func (Handler|[A-Z]+)\(/m;

export interface Route {
  route: string;
  /** The file to edit. For a page of the docs plugin, that is its entry. */
  source?: string;
  /** What the last build says of the route, if it made it. */
  built?: BuiltPage;
  /** True for a pattern from which the last build made pages. */
  expanded?: boolean;
}

export interface SourceRoute {
  route: string;
  source: string;
}

/** A route as given by a caller, in canonical form. */
export function cleanRoute(given: string): string {
  const route = canonicalRoute(decoded(given));
  if (/[\\?#:\p{Cc}]|\/\.\.?(\/|$)/u.test(route)) {
    throw new ToolError(
      'VALIDATION',
      `${JSON.stringify(given)} is not a route. Give a path such as /blog/[slug], without "..", a host or a query.`,
    );
  }
  return route;
}

/** The routes that the source files make, without those that only a build can tell. */
function sourceRoutes(project: KrateProject, config: KrateConfig): SourceRoute[] {
  const { workspace } = project;
  const pages = workspace.list({ dir: config.pagesDir }).flatMap(({ path, real }) => {
    const route = routeOf(path, config);
    const holdsActions =
      route && !config.legacy && SCRIPT_FILE.test(path) && isActionModule(readFileSync(real, 'utf8'));
    return route && !holdsActions ? { route, source: path } : [];
  });
  const handlers = workspace.permits(API_FOLDER, 'read') ? workspace.list({ dir: API_FOLDER }) : [];
  const api = handlers.flatMap(({ path, real }) => {
    const route = apiRouteOf(path);
    const isHelper = path.endsWith('.go') && !GO_HANDLER.test(readFileSync(real, 'utf8'));
    return route && !isHelper ? { route, source: path } : [];
  });
  const folder = docsFolder(workspace, config);
  const entries = folder && workspace.permits(folder, 'read') ? listEntries(workspace, folder) : [];
  return [
    ...pages,
    ...api,
    ...entries.map(({ slug, path }) => ({ route: docsRouteOf(slug, config), source: path })),
  ];
}

/** True for a page that a plugin or the `entry` key adds. */
function isMadeElsewhere(
  project: KrateProject,
  { pagesDir, outDir }: KrateConfig,
  { route, source = '' }: BuiltPage,
): boolean {
  if (source.startsWith('.krate/'))
    return project.workspace.permits(posix.join(outDir, route, 'index.html'), 'read');
  return !source.startsWith(`${pagesDir}/`) && project.hasFile(source);
}

/** Every route, sorted. A built page whose source has gone, or is hidden by the policy, is left out. */
export async function listRoutes(project: KrateProject): Promise<Route[]> {
  const config = await project.config();
  const routes: Route[] = sourceRoutes(project, config);
  const byRoute = new Map(routes.map((route) => [route.route, route]));
  const bySource = new Map(routes.map((route) => [route.source, route]));
  for (const built of (await project.manifest())?.pages ?? []) {
    const { route, source } = built;
    const known = byRoute.get(route);
    const pattern = bySource.get(source);
    if (known) known.built = built;
    else if (!source || pattern || isMadeElsewhere(project, config, built)) {
      routes.push({ route, source: source?.startsWith('.krate/') ? undefined : source, built });
      if (pattern) pattern.expanded = true;
    }
  }
  return routes.sort((a, b) => Number(a.route > b.route) - Number(a.route < b.route));
}

/** Most routes name their file, which spares a walk through every page. */
function probe(project: KrateProject, config: KrateConfig, route: string): string | undefined {
  const base = posix.join(config.pagesDir, route).replace(/\/$/, '');
  return [base, `${base}/index`]
    .flatMap((stem) => PAGE_EXTENSIONS.map((extension) => stem + extension))
    .find(
      (path) =>
        (routeOf(path, config) === route || ERROR_PAGE.test(path)) &&
        existsSync(join(project.workspace.root, path)),
    );
}

export async function findRoute(project: KrateProject, given: string): Promise<Route | undefined> {
  const route = cleanRoute(given);
  const source = probe(project, await project.config(), route);
  if (source) return { route, source };
  return (await listRoutes(project)).find((candidate) => candidate.route.normalize() === route.normalize());
}

export async function noSuchRoute(project: KrateProject, given: string): Promise<ToolError> {
  const wanted = cleanRoute(given);
  const routes = (await listRoutes(project)).map(({ route }) => route);
  const pattern = routes.find((route) => paramsOf(route).length > 0 && fits(wanted, route));
  const hint =
    didYouMean(wanted, routes) +
      (pattern ? ` ${pattern} may make it: name that route for its source, or run build.` : '') ||
    ' list_routes shows them all.';
  const note = computedNote(await project.config(), 'pagesDir');
  return new ToolError('NOT_FOUND', `No page at ${given}.${hint}${note ? ` ${note}` : ''}`);
}
