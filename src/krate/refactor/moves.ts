import { posix } from 'node:path';
import { ToolError } from '../../common/errors.js';
import { firstFew } from '../../common/paging.js';
import type { KrateConfig } from '../config/config.js';
import { collectionsOf, docsFolder, ENTRY_FILE } from '../content/collections.js';
import { API_FOLDER, below, fits, isGroup, localesOf, routeOf } from '../project/places.js';
import type { Sources } from '../project/sources.js';

export type Move = [from: string, to: string];

const partsOf = (route: string): string[] => route.split('/').filter(Boolean);

/** Every file of a folder. It moves whole or not at all. */
export function folderMoves({ project: { workspace } }: Sources, from: string, to: string): Move[] {
  const files = workspace.list({ dir: from, includeDenied: true });
  const held = files.filter(({ path, real, denied }) => denied || workspace.realName(real) !== path);
  if (held.length > 0) {
    const names = firstFew(
      held.map(({ path }) => path),
      5,
    )!.join(', ');
    throw new ToolError(
      'FORBIDDEN',
      `${from} cannot move whole, because it holds links or files that the policy refuses: ${names}. Move those by hand first.`,
    );
  }
  if (files.length === 0)
    throw new ToolError('NOT_FOUND', `${from} holds no files, so there is nothing to move.`);
  return files.map(({ path }) => [path, posix.join(to, below(from, path)!)]);
}

/**
 * The place of a file when the start of its address changes from `from` to `to`. The route groups that it
 * lies in stay around it, and with them their layouts.
 */
function withNewStart(
  names: string[],
  from: string[],
  to: string[],
  config: KrateConfig,
): string[] | undefined {
  const places = [...names.keys()].filter((at) => at === names.length - 1 || !isGroup(names[at]!, config));
  if (from.some((part, at) => names[places[at] ?? -1]?.normalize() !== part)) return undefined;
  const differs = from.findIndex((part, at) => part !== to[at]);
  const shared = differs < 0 ? from.length : differs;
  const rest = differs < 0 ? (places[shared] ?? names.length) : places[from.length - 1]! + 1;
  return [...names.slice(0, places[shared]), ...to.slice(shared), ...names.slice(rest)];
}

/** The files below `folder` that serve the route `from` or one below it, and those that lie among them. */
function treeMoves(sources: Sources, folder: string, from: string[], to: string[]): Move[] {
  const { config, project } = sources;
  const files = project.workspace.permits(folder, 'read')
    ? project.workspace.list({ dir: folder, includeDenied: true })
    : [];
  return files.flatMap(({ path }): Move[] => {
    const names = below(folder, path)!.split('/');
    const name = names.pop()!;
    const extension = posix.extname(name);
    const stem = name.slice(0, name.length - extension.length);
    // The home page has every other page below it, and takes none along.
    if (from.length === 0 && folder === config.pagesDir) {
      if (routeOf(path, config) !== '/') return [];
      return [[path, posix.join(folder, ...names, ...to) + extension]];
    }
    const isPage = sources.addresses().byFile.has(path) && stem !== 'index';
    const moved = withNewStart([...names, isPage ? stem : `/${name}`], from, to, config);
    if (!moved) return [];
    const last = moved.at(-1);
    const becomesIndex = isPage && (last === undefined || isGroup(last, config));
    return [[path, posix.join(folder, ...moved, becomesIndex ? 'index' : '') + (isPage ? extension : '')]];
  });
}

/** A folder whose files are served below one address. */
interface Mount {
  folder: string;
  base: string[];
  what: string;
  /** The route of the page that shows each entry of a collection. */
  page?: string;
}

function mountsOf(sources: Sources): Mount[] {
  const { config, project } = sources;
  const docs = docsFolder(project.workspace, config);
  const { locales, unprefixed } = localesOf(config);
  const translated = locales.filter(
    (locale) => typeof locale === 'string' && locale !== unprefixed,
  ) as string[];
  const what = 'the docs';
  return [
    ...(docs ? [{ folder: docs, base: ['docs'], what }] : []),
    ...(docs
      ? translated.map((locale) => ({ folder: `${docs}/${locale}`, base: [locale, 'docs'], what }))
      : []),
    { folder: API_FOLDER, base: ['api'], what: 'the API routes' },
    ...collectionsOf(project.workspace, config).flatMap(({ name, dir }) => {
      const page = sources.addresses().detailPages.get(name);
      return page && dir
        ? {
            folder: dir,
            base: partsOf(posix.dirname(page.route)),
            what: `the collection ${name}`,
            page: page.route,
          }
        : [];
    }),
  ];
}

/** The moves that give a route, and all routes below it, another address. Empty when nothing serves it. */
export function routeMoves(sources: Sources, fromRoute: string, toRoute: string): Move[] {
  const { config } = sources;
  const [from, to] = [partsOf(fromRoute.normalize()), partsOf(toRoute)];
  const startsWith = (parts: string[], base: string[]): boolean =>
    base.every((part, at) => part === parts[at]);
  const pages = treeMoves(sources, config.pagesDir, from, to);
  const mounts = mountsOf(sources);
  const mounted = mounts.flatMap(({ folder, base, what, page }): Move[] => {
    // The entries of a collection follow its page, and stay where they are.
    const followsPage = page && from.length === base.length;
    if (!startsWith(from, base) || followsPage) return [];
    const target = mounts.find(
      (mount) => mount.what === what && startsWith(to, mount.base) && (!page || fits(toRoute, page)),
    );
    const moves = treeMoves(sources, folder, from.slice(base.length), to.slice(target?.base.length));
    if (target)
      return moves.map(([path, newPath]) => [path, posix.join(target.folder, below(folder, newPath)!)]);
    if (!moves.some(([path]) => ENTRY_FILE.test(path) || folder === API_FOLDER)) return [];
    throw new ToolError(
      'VALIDATION',
      `${fromRoute} belongs to ${what}, served at ${page ?? `/${base.join('/')}/…`}. Choose a route that fits, or name the new file by its path.`,
    );
  });
  const moves = [...pages, ...mounted];
  const published = sources.addresses().byAddress.get(fromRoute.normalize());
  if (moves.length > 0 || !published || !below(config.publicDir, published)) return moves;
  return [[published, posix.join(config.publicDir, toRoute)]];
}
