import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ToolError } from '../../common/errors.js';
import { didYouMean } from '../../common/near-matches.js';
import { docsFolder, listEntries } from '../content/collections.js';
import type { KrateProject } from './project.js';
import { computedNote, type KrateConfig } from '../config/config.js';
import { type BuiltPage, canonicalRoute } from './manifest.js';

const PAGE_EXTENSIONS = ['.tsx', '.ts', '.jsx', '.js', '.md', '.mdx'];
export const PAGE_FILE = /\.([jt]sx?|mdx?)$/;
export const ERROR_PAGE = /(^|\/)(404|500)\.\w+$/;
const SEGMENT_FILE = /^(template|loading|not-found|error)$/;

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

/** The route of a project file, or undefined when the file is no page. */
export function routeOf(path: string, { pagesDir, legacy }: KrateConfig): string | undefined {
  const prefix = pagesDir === '.' ? '' : `${pagesDir}/`;
  if (!path.startsWith(prefix) || !PAGE_FILE.test(path) || ERROR_PAGE.test(path)) return undefined;
  let folders = path.slice(prefix.length, path.lastIndexOf('.')).split('/');
  const name = folders.pop()!;
  if (name.startsWith('_')) return undefined;
  const isIndex = name === 'index' || (name === 'home' && folders.length === 0);
  if (!legacy) {
    if (SEGMENT_FILE.test(name) || folders.some((folder) => folder.startsWith('@'))) return undefined;
    folders = folders.filter((folder) => !/^\(.+\)$/.test(folder));
  }
  return `/${(isIndex ? folders : [...folders, name]).join('/')}`;
}

export function paramsOf(route: string): string[] {
  return [...route.matchAll(/\/\[+(?:\.\.\.)?([^/\]]+)\]+(?=\/|$)/g)].map((match) => match[1]!);
}

/** Whether a path fits a route or a redirect, whose [name], :name and * stand for anything. */
export function fits(path: string, pattern: string): boolean {
  const given = path.split('/');
  const wanted = pattern.replace(/(.)\/$/, '$1').split('/');
  const rest = wanted.findIndex((part) => /^\[+\.\.\.|\*$/.test(part));
  const fixed = rest < 0 ? wanted : wanted.slice(0, rest);
  return (
    (rest >= 0 || given.length === wanted.length) &&
    fixed.every((part, at) => part === given[at] || /^[[:]/.test(part))
  );
}

/** A route as given by a caller, in canonical form. */
export function cleanRoute(given: string): string {
  const route = canonicalRoute(given);
  if (/[\\?#:\p{Cc}]|\/\.\.?(\/|$)/u.test(route)) {
    throw new ToolError(
      'VALIDATION',
      `${JSON.stringify(given)} is not a route. Give a path such as /blog/[slug], without "..", a host or a query.`,
    );
  }
  return route;
}

/** The routes that the source files make, without those that only a build can tell. */
export function sourceRoutes(project: KrateProject, config: KrateConfig): SourceRoute[] {
  const routes = project.workspace.list({ dir: config.pagesDir }).flatMap(({ path }) => {
    const route = routeOf(path, config);
    return route ? { route, source: path } : [];
  });
  const docs = docsFolder(project.workspace, config);
  if (!docs || !project.workspace.permits(docs, 'read')) return routes;
  const docsRoutes = listEntries(project.workspace, docs).map(({ slug, path }) => ({
    route: `/docs/${slug}`.replace(/\/index$/, ''),
    source: path,
  }));
  return [...routes, ...docsRoutes];
}

/** True for the source of a page that a plugin or the `entry` key adds. */
function isMadeElsewhere(project: KrateProject, { pagesDir }: KrateConfig, source: string): boolean {
  if (source.startsWith('.krate/')) return project.workspace.permits(source, 'read');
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
    else if (!source || pattern || isMadeElsewhere(project, config, source)) {
      routes.push({ route, source, built });
      if (pattern) pattern.expanded = true;
    }
  }
  return routes.sort((a, b) => (a.route < b.route ? -1 : 1));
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
