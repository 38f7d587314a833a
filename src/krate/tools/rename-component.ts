import { posix } from 'node:path';
import type { Node } from '@babel/types';
import { ToolError } from '../../common/errors.js';
import { escapeRegExp } from '../../common/find-replace.js';
import { firstFew } from '../../common/paging.js';
import type { ProjectChanges } from '../project/changes.js';
import { below } from '../project/places.js';
import type { Sources } from '../project/sources.js';
import { folderMoves, type Move } from '../refactor/moves.js';
import { type Origin, Origins } from '../search/origins.js';
import { withoutCode } from '../source/markdown.js';
import type { Splice } from '../source/splice.js';
import { nameOf, namesIn, visit, type Visited } from '../source/syntax.js';
import { kebabOf, refuseBuiltIn } from './scaffold.js';

export const COMPONENT_NAME = /^[A-Z][A-Za-z\d]*$/;
const TIER_KEY = /^(server|runtime)Components$/;

const wordPattern = (name: string): RegExp => new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`);

/** False for the name of a property, a member or an attribute. */
function isVariable({ node, up }: Visited): boolean {
  const parent = up!.node as Node & { computed?: boolean; key?: Node; property?: Node };
  if (parent.type === 'JSXAttribute' || (parent.type === 'TSQualifiedName' && parent.right === node))
    return false;
  return Boolean(parent.computed) || (parent.key !== node && parent.property !== node);
}

/** Whether a param or a declaration inside a function or a block takes the name for itself. */
function hides({ node, up }: Visited, name: string): boolean {
  if ('params' in node && (node.params as Node[]).flatMap(namesIn).includes(name)) return true;
  const holder = node.type === 'VariableDeclarator' ? up?.up : up;
  const isAtTop = holder?.node.type === 'Program' || holder?.node.type.startsWith('Export');
  const declares = node.type === 'VariableDeclarator' || node.type.endsWith('Declaration');
  return declares && !isAtTop && 'id' in node && namesIn(node.id).includes(name);
}

/** The places in one file where the name means the component. */
function splicesIn(origins: Origins, path: string, component: Origin, to: string): Splice[] {
  const { name } = component;
  const { sources } = origins;
  const isIt = (origin?: Origin): boolean => origin?.path === component.path && origin.name === name;
  const program = origins.programOf(path);
  const all = program ? visit(program) : [];
  const isBound = isIt(origins.ofLocal(path, name));

  const meansIt = (visited: Visited): boolean => {
    const [parent, statement] = [visited.up!.node, visited.up!.up?.node];
    const source = statement && 'source' in statement && statement.source;
    const specifier = source ? nameOf(source) : undefined;
    const target = specifier && sources.resolver.resolve(path, specifier);
    if (parent.type === 'ImportSpecifier' && parent.imported === visited.node)
      return isIt(origins.ofExport(target, name));
    if (parent.type === 'ExportSpecifier' && parent.exported === visited.node)
      return isIt(origins.ofExport(path, name));
    if (parent.type === 'ExportSpecifier' && specifier) return isIt(origins.ofExport(target, name));
    if (isVariable(visited)) return isBound;
    const owner = 'object' in parent && origins.importOf(path, nameOf(parent.object) ?? '');
    return Boolean(owner && owner.exported === '*' && isIt(origins.ofExport(owner.target, name)));
  };

  const named = (wanted: string): Visited[] =>
    all.filter(({ node }) => node.type.endsWith('Identifier') && nameOf(node) === wanted);
  const splices = named(name)
    .filter(meansIt)
    .map(({ node, up }) => {
      const isShorthand = up!.node.type === 'ObjectProperty' && up!.node.shorthand;
      return {
        start: node.start!,
        end: node.start! + name.length,
        text: isShorthand ? `${name}: ${to}` : to,
      };
    });
  if (splices.length > 0 && named(to).some(isVariable))
    throw new ToolError('CONFLICT', `${path} uses the name ${to} already. Choose another name.`);
  if (isBound && all.some((visited) => hides(visited, name)))
    throw new ToolError(
      'CONFLICT',
      `${path} has a second ${name}, inside a function. Rename that one first.`,
    );
  for (const { node, up } of sources.config.sources.includes(path) ? all : []) {
    const owner = up?.up?.node;
    const isTierList = owner?.type === 'ObjectProperty' && TIER_KEY.test(nameOf(owner.key) ?? '');
    if (isTierList && node.type === 'StringLiteral' && node.value === name)
      splices.push({ start: node.start! + 1, end: node.end! - 1, text: to });
  }
  const body = isBound && path.endsWith('.mdx') ? withoutCode(sources.text(path)!) : '';
  const tags = body.matchAll(new RegExp(`(?<=</?|\\{)${name}(?![\\w$])`, 'g'));
  return [
    ...splices,
    ...[...tags].map(({ index }) => ({ start: index, end: index + name.length, text: to })),
  ];
}

/** The files and the folder that are named after the component. Among the pages, a name is an address. */
function movesOf(sources: Sources, { path, name }: Origin, to: string): { moves: Move[]; folder?: Move } {
  const spellings = new Map([
    [name, to],
    [kebabOf(name), kebabOf(to)],
  ]);
  const respelled = (part: string): string => part.replace(/^[^.]+/, (stem) => spellings.get(stem) ?? stem);
  if (below(sources.config.pagesDir, path)) return { moves: [] };
  const dir = posix.dirname(path);
  const stem = posix.basename(path).split('.')[0]!;
  if (!spellings.has(stem) && stem !== 'index') return { moves: [] };
  const newDir = posix.join(posix.dirname(dir), respelled(posix.basename(dir)));
  const folder: Move | undefined = newDir === dir ? undefined : [dir, newDir];
  const files = folder ? folderMoves(sources, ...folder) : sources.ownPaths().map((one): Move => [one, one]);
  const moves = files.map(([from, moved]): Move => {
    const isBeside = posix.dirname(from) === dir;
    return [from, isBeside ? posix.join(newDir, respelled(posix.basename(from))) : moved];
  });
  return { moves: moves.filter(([from, moved]) => from !== moved), folder };
}

/** Gives a component another name in the code. Returns the moves that go with it. */
export function renameComponent(
  changes: ProjectChanges,
  from: string,
  to: string,
): { moves: Move[]; folder?: Move } {
  if (!COMPONENT_NAME.test(to) || to === from)
    throw new ToolError('VALIDATION', `To rename the component ${from}, give a new name such as PriceCard.`);
  refuseBuiltIn(to);
  const { before } = changes;
  const [origins, word] = [new Origins(before), wordPattern(from)];
  const mentioning = before.ownPaths().filter((path) => word.test(before.text(path) ?? ''));
  const declaring = mentioning.filter((path) => origins.ofLocal(path, from)?.path === path);
  if (declaring.length === 0)
    throw new ToolError(
      'NOT_FOUND',
      `No file or component is called ${from}. search_project finds any text.`,
    );
  if (declaring.length > 1)
    throw new ToolError(
      'CONFLICT',
      `${from} is declared in ${firstFew(declaring, 5)!.join(', ')}. Use batch_edit for the one that you mean.`,
    );
  const component = { path: declaring[0]!, name: from };
  for (const path of mentioning)
    changes.splice(path, before.text(path)!, splicesIn(origins, path, component, to));
  // A name in a path follows with the move.
  const inText = new RegExp(`(?<!/)${word.source}`);
  const left = mentioning.filter((path) => inText.test(changes.current(path)!.toString()));
  if (left.length > 0)
    changes.warnings.push(
      `${from} still occurs in ${firstFew(left, 5)!.join(', ')}: in text, a comment, a key or with another meaning.`,
    );
  return movesOf(before, component, to);
}
