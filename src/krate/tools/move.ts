import { posix } from 'node:path';
import * as z from 'zod';
import { ToolError } from '../../common/errors.js';
import { firstFew } from '../../common/paging.js';
import { computedNote } from '../config/config.js';
import type { ProjectChanges } from '../project/changes.js';
import { below, routeOf } from '../project/places.js';
import { cleanRoute } from '../project/routes.js';
import type { Sources } from '../project/sources.js';
import { AddressChanges } from '../refactor/address-changes.js';
import { followConfig } from '../refactor/follow-config.js';
import { followImports } from '../refactor/follow-imports.js';
import { followLinks } from '../refactor/follow-links.js';
import { followMatchers } from '../refactor/follow-matchers.js';
import { folderMoves, type Move, routeMoves } from '../refactor/moves.js';
import { addRedirects, dropLoops, keepChains } from '../refactor/redirects.js';
import { canImport } from '../source/imports.js';
import { writeAction } from './declare.js';
import { COMPONENT_NAME, renameComponent } from './rename-component.js';
import { type FileFacts, type FilePlan, filePlan } from './replies.js';
import { existingFile, namingProblem, newTarget, refuseAbsolutePath } from './targets.js';

/** The moves that give what is served at or below `from` the address `to`. */
function movesByRoute(sources: Sources, from: string, given: string): Move[] {
  const { project, config } = sources;
  const to = cleanRoute(given).normalize();
  const isPublic = below(config.publicDir, sources.addresses().byAddress.get(from) ?? '');
  if (!isPublic && !/\.\w+$/.test(from)) refuseAbsolutePath(project, given);
  if (to === from) throw new ToolError('VALIDATION', `from and to are both ${to}. Choose another route.`);
  if (config.problem) throw config.problem;
  const note = computedNote(config, 'pagesDir');
  if (note) throw new ToolError('UNSUPPORTED', `${note} Name the files by their paths.`);
  const moves = routeMoves(sources, from, to);
  for (const [path, newPath] of moves) {
    const problem = routeOf(path, config) && namingProblem(newPath, to, routeOf(newPath, config));
    if (problem) throw new ToolError('VALIDATION', `${from} cannot move to ${to}. ${problem}`);
  }
  return moves;
}

/** Where one file goes. For a route, a page stays in its route groups and an entry in its collection. */
export async function fileDestination(sources: Sources, path: string, to: string): Promise<string> {
  const address = to.startsWith('/') && sources.addresses().byFile.get(path);
  const moved = address && movesByRoute(sources, address, to).find(([from]) => from === path)?.[1];
  const extension = posix.extname(path);
  const destination = moved || (await newTarget(sources.project, to, extension));
  // Imports leave the extension out, and callers do too. Without it, Krate would not read the file.
  const lacksExtension =
    (canImport(path) || extension === '.md') &&
    !posix.basename(destination).includes('.') &&
    sources.project.workspace.kindOf(destination) !== 'folder';
  return lacksExtension ? destination + extension : destination;
}

/** A route whose files all lie in one folder, and stay together, moves that folder. */
function folderOf(sources: Sources, moves: Move[]): Move | undefined {
  const [from, to] = moves[0]!.map((path) => path.split('/')) as [string[], string[]];
  let widest: Move | undefined;
  while (from.length > 1 && to.length > 1 && from.pop() === to.pop()) {
    const folder: Move = [from.join('/'), to.join('/')];
    const staysWhole = moves.every(
      ([path, newPath]) =>
        below(folder[0], path) !== undefined && below(folder[0], path) === below(folder[1], newPath),
    );
    if (staysWhole && sources.paths().filter((path) => below(folder[0], path)).length === moves.length)
      widest ??= folder;
  }
  return widest;
}

async function renameMoves(
  changes: ProjectChanges,
  from: string,
  to: string,
): Promise<{ moves: Move[]; folder?: Move }> {
  const sources = changes.before;
  const { project, config } = sources;
  if (COMPONENT_NAME.test(from) && !project.workspace.kindOf(from)) return renameComponent(changes, from, to);
  if (from.startsWith('/') && to.startsWith('/')) {
    const moves = movesByRoute(sources, cleanRoute(from).normalize(), to);
    const isBelowMount = (folder?: Move): boolean => Boolean(folder && below(config.pagesDir, folder[0]));
    const folder = moves.length > 0 ? folderOf(sources, moves) : undefined;
    if (moves.length > 0) return { moves, folder: isBelowMount(folder) ? folder : undefined };
  } else if (!from.startsWith('/') && project.workspace.kindOf(from) === 'folder') {
    const source = project.workspace.locate(from, 'write').path;
    if (to.startsWith('/') || source === '')
      throw new ToolError(
        'VALIDATION',
        `${from} is a folder. Give both as paths of folders, or both as routes.`,
      );
    const folder: Move = [source, project.workspace.locate(to, 'write').path || '.'];
    return { moves: folderMoves(sources, ...folder), folder };
  }
  const served = from.startsWith('/')
    ? sources.addresses().byAddress.get(cleanRoute(from).normalize())
    : undefined;
  const path = served ?? (await existingFile(project, from, 'write'));
  return { moves: [[path, await fileDestination(sources, path, to)]] };
}

/** Returns the files, other than the moved ones, whose imports have changed. */
async function moveWithImports(
  changes: ProjectChanges,
  moves: Move[],
  folder?: Move,
): Promise<string[] | undefined> {
  changes.moveAll(moves);
  await followConfig(changes, folder);
  const moved = new Set(changes.moves().values());
  return firstFew((await followImports(changes)).filter((path) => !moved.has(path)));
}

export interface MoveFacts extends FileFacts {
  updatedImports?: string[];
}

export const moveFileTool = writeAction({
  name: 'move_file',
  description:
    'Move one file, and rewrite its imports and config paths but no links. For a page, an entry or a folder, use rename.',
  effect: 'destructive',
  input: {
    from: z.string().describe('A path or a /route'),
    to: z.string().describe('The new path or /route'),
  },
  async plan(args, project, { changes }): Promise<FilePlan<MoveFacts>> {
    if (!args.from.startsWith('/') && project.workspace.kindOf(args.from) === 'folder')
      throw new ToolError('VALIDATION', `${args.from} is a folder. Use rename.`);
    const given = await existingFile(project, args.from, 'write');
    const destination = await fileDestination(changes.before, given, args.to);
    const updatedImports = await moveWithImports(changes, [[given, destination]]);
    const [from, to] = [changes.nameOf(given), changes.nameOf(destination)];
    return filePlan(changes, `Move ${from} to ${to}`, { path: to, updatedImports });
  },
});

export interface RenameFacts {
  /** These three hold "old -> new". */
  moved?: string[];
  routes?: string[];
  redirects?: string[];
  updatedImports?: string[];
  updatedLinks?: string[];
}

const arrows = (pairs: Iterable<Move>): string[] | undefined =>
  firstFew([...pairs].map((pair) => pair.join(' -> ')));

export const renameTool = writeAction({
  name: 'rename',
  description:
    'Rename or move a route with all below it, an entry, a component or a folder, as one change. Imports, links, matchers and config paths follow.',
  effect: 'destructive',
  input: {
    from: z.string().describe("A /route, the path of a file or folder, or a component's name"),
    to: z.string().describe('The new /route, path or name'),
    redirect: z.boolean().optional().describe('Redirect the old addresses in the config'),
  },
  async plan({ from, to, redirect }, _project, { changes }): Promise<FilePlan<RenameFacts>> {
    const { before } = changes;
    const { moves, folder } = await renameMoves(changes, from, to);
    const updatedImports = await moveWithImports(changes, moves, folder);
    const after = await changes.after();
    const addresses = new AddressChanges(before.addresses(), after.addresses(), changes.moves());
    const updatedLinks = firstFew(followLinks(changes, after, addresses));
    await dropLoops(changes);
    await keepChains(changes, addresses);
    await followMatchers(changes, addresses);
    const rules = redirect ? await addRedirects(changes, addresses) : [];
    return filePlan(changes, `Rename ${from} to ${to}`, {
      moved: arrows(changes.moves()),
      routes: arrows(addresses.changed),
      redirects: arrows(rules.map(({ source, destination }) => [source, destination])),
      updatedImports,
      updatedLinks,
    });
  },
});
