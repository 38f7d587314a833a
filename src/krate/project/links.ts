import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { escapeRegExp } from '../../common/find-replace.js';
import { isRecord } from '../../common/records.js';
import { collectionsOf, ENTRY_FILE, type PlacedCollection } from '../content/collections.js';
import type { KrateProject } from './project.js';
import type { KrateConfig } from '../config/config.js';
import { paramsOf, routeOf, sourceRoutes } from './routes.js';

const MAY_LINK = /\.([cm]?[jt]sx?|mdx?|css|html|json|webmanifest)$/;

/** Where a collection's entries have their pages, if a page makes them. */
export function entryBase(
  project: KrateProject,
  config: KrateConfig,
  { name, dir }: PlacedCollection,
): string | undefined {
  const reads = (source: string): boolean =>
    /getCollection\(\s*["'`]([^"'`]+)/.exec(project.workspace.read(source).toString())?.[1] === name;
  const routes = sourceRoutes(project, config);
  if (routes.some(({ source }) => source.startsWith(`${dir}/`) && !routeOf(source, config))) return '/docs';
  const detail = routes.find(({ route, source }) => /^[^[]*\/\[[^/]+$/.test(route) && reads(source));
  return detail && posix.dirname(detail.route);
}

/** Where visitors get a page, an entry or a public file. Undefined when it has no one address. */
function addressOf(project: KrateProject, config: KrateConfig, path: string): string | undefined {
  if (path.startsWith(`${config.publicDir}/`)) return path.slice(config.publicDir.length);
  const route = routeOf(path, config);
  if (route) return paramsOf(route).length === 0 ? route : undefined;
  const collection = collectionsOf(project.workspace, config).find(({ dir }) => path.startsWith(`${dir}/`));
  const dir = collection?.dir;
  const base =
    dir &&
    ENTRY_FILE.test(path) &&
    project.workspace.permits(config.pagesDir, 'read') &&
    entryBase(project, config, { ...collection, dir });
  return base ? posix.join(base, path.slice(dir.length).replace(/(\/index)?\.mdx?$/, '')) : undefined;
}

/** The files whose links stop working when `from` is deleted, or moved to `to`. */
export async function linkersOf(project: KrateProject, from: string, to?: string): Promise<string[]> {
  const config = await project.configIfValid();
  const address = config && addressOf(project, config, from);
  // A lone slash in code is seldom a link.
  if (!address || address === '/' || (to && addressOf(project, config, to) === address)) return [];
  const { seo } = config.values;
  const site = isRecord(seo) && typeof seo['baseUrl'] === 'string' ? seo['baseUrl'].replace(/\/$/, '') : '';
  const [origin, base, ...spellings] = [site, config.basePath, address, encodeURI(address)].map(escapeRegExp);
  const link = new RegExp(
    `(?:["'\`(]|: )(?:${origin})?(?:${base})?(?:${spellings.join('|')})/?(?:["'\`)#?]|$)`,
    'm',
  );
  return (await project.files())
    .filter(({ path, real }) => path !== from && MAY_LINK.test(path) && link.test(readFileSync(real, 'utf8')))
    .map(({ path }) => path);
}
