import { statSync } from 'node:fs';
import { posix } from 'node:path';
import * as z from 'zod';
import { textOrEmpty } from '../../actions/declare.js';
import { ToolError } from '../../common/errors.js';
import { unlessMissing } from '../../common/files.js';
import { findAndReplace } from '../../common/find-replace.js';
import { sha256 } from '../../common/hash.js';
import { didYouMeanFile } from '../../workspace/near-files.js';
import type { Access } from '../../workspace/policy.js';
import type { KrateProject } from '../project/project.js';
import { computedNote } from '../config/config.js';
import { docsFolder } from '../content/collections.js';
import { API_FOLDER, below, docsRouteOf, ERROR_PAGE, localesOf, routeOf } from '../project/places.js';
import { cleanRoute, findRoute, noSuchRoute, type SourceRoute } from '../project/routes.js';

export const pageArguments = {
  route: z.string().optional().describe('Route, such as /about'),
  source: z.string().optional().describe('Or the path of a file'),
};

export const editArguments = {
  content: textOrEmpty().optional().describe('The whole new file'),
  find: z.string().optional().describe('Exact text that occurs once'),
  replace: textOrEmpty().optional().describe('What replaces find'),
  replaceAll: z.boolean().optional().describe('Replace every occurrence'),
};

export const hashArgument = z
  .string()
  .optional()
  .describe('The sha256 that a read gave. Refuses a file that has changed since');

export function refuseChangedFile(
  path: string,
  bytes: Buffer | undefined,
  expected: string | undefined,
): void {
  if (expected === undefined || (bytes && sha256(bytes) === expected.trim().toLowerCase())) return;
  throw new ToolError(
    'CONFLICT',
    `${path} ${bytes ? 'has changed' : 'is gone'} since it was read. Read it again and repeat the edit.`,
  );
}

/** A leading slash means a route, but a caller who passes a file's absolute path means no such thing. */
export function refuseAbsolutePath(project: KrateProject, given: string): void {
  const route = cleanRoute(given);
  const isPath =
    project.withoutRoot(given) !== given ||
    /\.[a-z]\w*$/i.test(route) ||
    unlessMissing(() => statSync(route).isFile());
  if (isPath) {
    throw new ToolError(
      'FORBIDDEN',
      'A leading "/" means a route, and this looks like the absolute path of a file. Give a path relative to the project.',
    );
  }
}

async function pageAt(project: KrateProject, given: string, access: Access): Promise<SourceRoute> {
  const { route, source } = (await findRoute(project, given)) ?? {};
  if (route && source) {
    const pattern = routeOf(source, await project.config()) ?? route;
    if (access === 'read' || pattern === route) return { route, source };
    throw new ToolError(
      'VALIDATION',
      `${route} is one of the pages that ${source} makes. Name that file to change them all, or edit this page's entry.`,
    );
  }
  if (route) throw new ToolError('NOT_FOUND', `A plugin makes ${route}, so it has no source file.`);
  if (given.startsWith('/')) refuseAbsolutePath(project, given);
  throw await noSuchRoute(project, given);
}

/** The file that a route or a path names. */
export async function existingTarget(project: KrateProject, given: string, access: Access): Promise<string> {
  const path = given.startsWith('/') ? (await pageAt(project, given, access)).source : given;
  const { path: name } = project.workspace.locate(path, access);
  if (/^\w[\w/-]*$/.test(given) && !project.hasFile(name) && (await findRoute(project, given)))
    throw new ToolError('NOT_FOUND', `No file at ${name}. For the page, write /${name}.`);
  return name || '.';
}

/** Like `existingTarget`, for a file that must be there. */
export async function existingFile(project: KrateProject, given: string, access: Access): Promise<string> {
  const path = await existingTarget(project, given, access);
  if (project.workspace.kindOf(path)) return path;
  const paths = (await project.files()).map((file) => file.path);
  throw new ToolError(
    'NOT_FOUND',
    `No file at ${path}.${didYouMeanFile(path, paths) || ' list_files shows them all.'}`,
  );
}

/** Why Krate would not serve the file at the route that it is named after. */
export function namingProblem(path: string, wanted: string, route: string | undefined): string | undefined {
  if (!route && !ERROR_PAGE.test(path))
    return `${path} would be no page: its name is reserved, or starts with "_".`;
  if (route && below('/api', route)) return 'Krate keeps the addresses below /api for API routes.';
  if (route === '/' && wanted === '/home') return `Krate serves ${path} at /. Use the route /home/index.`;
  return undefined;
}

/** The file for a page or an API route that does not exist yet. Without an `extension`, a new doc is Markdown. */
export async function newPagePath(project: KrateProject, given: string, extension?: string): Promise<string> {
  const config = await project.config();
  const wanted = cleanRoute(given).normalize();
  if (/\.([jt]sx|ts|mdx?)$/.test(wanted))
    throw new ToolError('VALIDATION', `${wanted} cannot be created. A route has no file extension.`);
  const handler = below('/api', wanted);
  if (handler) return `${API_FOLDER}/${handler}.ts`;
  const docs = !extension && docsFolder(project.workspace, config);
  const [, locale, rest = 'index'] = /^(?:\/([^/]+))??\/docs(?:\/(.+))?$/.exec(wanted) ?? [];
  const slug = posix.join(localesOf(config).locales.includes(locale) ? locale! : '', rest);
  if (docs && docsRouteOf(slug, config) === wanted) return `${docs}/${slug}.md`;
  if (computedNote(config, 'pagesDir')) {
    throw new ToolError(
      'UNSUPPORTED',
      "The config computes pagesDir, so the page's place is not known. Use create_file with a path.",
    );
  }
  const path = posix.join(config.pagesDir, (wanted === '/' ? 'index' : wanted) + (extension ?? '.tsx'));
  const problem = namingProblem(path, wanted, routeOf(path, config));
  if (problem) throw new ToolError('VALIDATION', `${wanted} cannot be created. ${problem}`);
  return path;
}

/** The file that a route or a path names, where it may be yet to be created. */
export async function newTarget(project: KrateProject, given: string, extension?: string): Promise<string> {
  if (given.startsWith('/')) {
    refuseAbsolutePath(project, given);
    return newPagePath(project, given, extension);
  }
  if (/[\\/]$/.test(given))
    throw new ToolError('VALIDATION', `${given} names a folder. Add the file's name.`);
  return project.workspace.locate(given, 'write').path;
}

/** The page that `route` or `source` names, with its text. */
export async function openPage(
  project: KrateProject,
  given: { route?: string; source?: string },
  access: Access,
): Promise<{ route?: string; source: string; text: string; bytes: Buffer }> {
  const { workspace } = project;
  const name = given.source ?? given.route;
  if (!name)
    throw new ToolError('VALIDATION', 'Give route (such as /about) or source (such as src/pages/about.tsx).');
  const byPath = !name.startsWith('/') && (given.source !== undefined || /\.\w+$/.test(name));
  const page = byPath ? { source: workspace.locate(name, access).path } : await pageAt(project, name, access);
  if (given.source && given.route && (await pageAt(project, given.route, 'read')).source !== page.source)
    throw new ToolError(
      'VALIDATION',
      `${given.route} is not served by ${page.source}. Give one of route and source.`,
    );
  const bytes = workspace.read(page.source);
  return { ...page, bytes, text: project.shownText(page.source, bytes) };
}

export interface Editing {
  content?: string;
  find?: string;
  replace?: string;
  replaceAll?: boolean;
}

/** Clients that fill in every argument send an empty `content` or `replace` along with another mode. */
export function chooseMode(modes: Record<string, boolean>, { content, find, replace }: Editing): string {
  if (replace && find === undefined) throw new ToolError('VALIDATION', 'replace needs find.');
  if (find !== undefined && replace === undefined)
    throw new ToolError('VALIDATION', 'find needs replace. To delete the text, pass "".');
  const all = { content: Boolean(content), ...modes, find: find !== undefined };
  const chosen = Object.entries(all).flatMap(([mode, given]) => (given ? mode : []));
  if (chosen.length === 0 && content === '') return 'content';
  if (chosen.length === 1) return chosen[0]!;
  throw new ToolError('VALIDATION', `Give exactly one of: ${Object.keys(all).join(', ')} with replace.`);
}

export function replaced(
  text: string,
  path: string,
  { find = '', replace = '', replaceAll }: Editing,
): { text: string; count: number } {
  return findAndReplace(text, { find, replace, all: replaceAll }, path, 'replaceAll');
}
