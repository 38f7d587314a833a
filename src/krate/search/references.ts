import type { Node } from '@babel/types';
import { escapeRegExp } from '../../common/find-replace.js';
import { linkOf } from '../project/links.js';
import { below } from '../project/places.js';
import type { Sources } from '../project/sources.js';
import { canImport, moduleOf } from '../source/imports.js';
import { canLink, linksIn } from '../source/links.js';
import { withoutCode } from '../source/markdown.js';
import { nameOf, namesIn, visit, type Visited } from '../source/syntax.js';
import { type Hit, HitPage, linesOf, type MoreHits, type Paging, positionsIn } from './hits.js';

type Kind = 'definition' | 'import' | 'export' | 'reference' | 'link';

interface Use {
  offset: number;
  kind: Kind;
}

export interface References extends MoreHits {
  symbol: string;
  /** Such as "src/card.tsx:3", from all files. */
  definitions?: string[];
  references: (Hit & { kind: Kind })[];
}

const MOST_DEFINITIONS = 30;
const DECLARING =
  /^(VariableDeclarator|(Function|Class)(Declaration|Expression)|TS(Interface|TypeAlias|Enum|Module)Declaration|TSDeclareFunction)$/;

/** Undefined for a name that only looks like the symbol: a property, an attribute, a tag of HTML. */
function kindOf({ node, up }: Visited, namespaces: Set<string | undefined>): Kind | undefined {
  const parent = up!.node;
  if (/^Import(Default|Namespace)?Specifier$/.test(parent.type)) return 'import';
  if (parent.type === 'ExportSpecifier' || parent.type === 'ExportDefaultDeclaration') return 'export';
  if (
    parent.type === 'JSXClosingElement' ||
    up!.up?.node.type === 'JSXClosingElement' ||
    parent.type === 'JSXAttribute'
  )
    return undefined;
  if (parent.type === 'JSXOpeningElement' && /^[a-z]/.test(nameOf(node)!)) return undefined;
  const isComputed = 'computed' in parent && parent.computed;
  if ('key' in parent && parent.key === node && !isComputed) return undefined;
  if ('property' in parent && parent.property === node && !isComputed)
    return 'object' in parent && namespaces.has(nameOf(parent.object)) ? 'reference' : undefined;
  let owner = up;
  while (owner && /Pattern$|^(ObjectProperty|RestElement)$/.test(owner.node.type)) owner = owner.up;
  const id = owner && DECLARING.test(owner.node.type) ? (owner.node as { id?: Node }).id : undefined;
  const declares =
    id && id.start! <= node.start! && node.end! <= id.end! && namesIn(id).includes(nameOf(node)!);
  return declares ? 'definition' : 'reference';
}

/** Where a script uses a name, also under the other names that its imports give it. */
function usesOfName(
  sources: Sources,
  path: string,
  symbol: string,
  defaultOf: Set<string | undefined>,
): Use[] {
  const text = sources.text(path) ?? '';
  const program = moduleOf(path, text)?.program;
  if (!program)
    return [...text.matchAll(new RegExp(`(?<![\\w$])${escapeRegExp(symbol)}(?![\\w$])`, 'g'))].map(
      ({ index }) => ({ offset: index, kind: 'reference' }),
    );
  const [names, namespaces] = [new Set<string | undefined>([symbol]), new Set<string | undefined>()];
  for (const { source, specifiers } of program.body.filter((node) => node.type === 'ImportDeclaration')) {
    for (const item of specifiers) {
      const isAlias =
        item.type === 'ImportSpecifier'
          ? nameOf(item.imported) === symbol
          : defaultOf.has(sources.resolver.resolve(path, source.value));
      if (item.type === 'ImportNamespaceSpecifier') namespaces.add(item.local.name);
      else if (isAlias) names.add(item.local.name);
    }
  }
  const uses = visit(program).flatMap((visited): Use[] => {
    const { node, up } = visited;
    const isRenaming =
      up?.node.type === 'ImportSpecifier' && node === up.node.local && nameOf(up.node.imported) === symbol;
    const kind =
      node.type.endsWith('Identifier') &&
      names.has(nameOf(node)) &&
      !isRenaming &&
      kindOf(visited, namespaces);
    return kind ? [{ offset: node.start!, kind }] : [];
  });
  const tags = path.endsWith('.mdx') ? [...withoutCode(text).matchAll(/(?<=<|\{)[\w$]+/g)] : [];
  const inBody = tags
    .filter(({ 0: name }) => names.has(name))
    .map(({ index }): Use => ({ offset: index, kind: 'reference' }));
  return [...new Map([...inBody, ...uses].map((use) => [use.offset, use])).values()];
}

function symbolFinder(
  sources: Sources,
  paths: string[],
  symbol: string,
): { usesIn(path: string): Use[]; definitions: string[] } {
  const name = escapeRegExp(symbol);
  const mayDeclare = new RegExp(
    `\\b(?:(?:function\\*?|class|interface|type|enum|namespace|const|let|var)\\s+|(?:const|let|var)\\s*[[{][^=;]{0,300}?\\b)${name}(?![\\w$])`,
  );
  const isDefault = new RegExp(
    `\\bexport\\s+default\\s+(?:async\\s+)?(?:function\\s+|class\\s+)?${name}(?![\\w$])|\\b${name}\\s+as\\s+default\\b`,
  );
  const mentions = (path: string): boolean =>
    canImport(path) && !path.endsWith('.css') && Boolean(sources.text(path)?.includes(symbol));
  const declaring = paths
    .filter((path) => mentions(path) && mayDeclare.test(sources.text(path)!))
    .slice(0, MOST_DEFINITIONS);
  const defaultOf = new Set<string | undefined>(
    declaring.filter((path) => isDefault.test(sources.text(path)!)),
  );
  const importsDefault = (path: string): boolean =>
    defaultOf.size > 0 &&
    sources
      .likelyImportsOf(path)
      .some(({ specifier }) => defaultOf.has(sources.resolver.resolve(path, specifier)));
  const usesIn = (path: string): Use[] =>
    mentions(path) || importsDefault(path) ? usesOfName(sources, path, symbol, defaultOf) : [];
  const definitions = declaring.flatMap((path) =>
    usesIn(path).flatMap(({ kind, offset }) =>
      kind === 'definition' ? `${path}:${positionsIn(sources.text(path)!)(offset)[0] + 1}` : [],
    ),
  );
  return { usesIn, definitions: definitions.slice(0, MOST_DEFINITIONS) };
}

/** What a path or a route stands for. A folder stands for all that it holds. */
interface Target {
  files: Set<string | undefined>;
  addresses: Set<string | undefined>;
  /** The first segments of the addresses. A link without one of them needs no closer look. */
  starts: string[];
}

function targetOf(sources: Sources, symbol: string): Target {
  const { byAddress, byFile } = sources.addresses();
  const isRoute = symbol.startsWith('/');
  const files = isRoute
    ? [byAddress.get(symbol) ?? []].flat()
    : [symbol, ...sources.paths().filter((path) => below(symbol, path))];
  const addresses = isRoute ? [symbol] : files.flatMap((path) => byFile.get(path) ?? []);
  const starts = new Set(addresses.map((address) => address.split('/')[1]!));
  return {
    files: new Set(files),
    addresses: new Set(addresses),
    starts: [...starts].flatMap((start) => [start, encodeURI(start)]),
  };
}

/** The imports of the files, and the links to them or to their addresses. */
function usesOfTarget(sources: Sources, path: string, { files, addresses, starts }: Target): Use[] {
  const isImport = ({ specifier }: { specifier: string }): boolean =>
    files.has(sources.resolver.resolve(path, specifier));
  const imports = sources.likelyImportsOf(path).some(isImport)
    ? sources.importsOf(path).filter(isImport)
    : [];
  const mayLink = (link: string): boolean =>
    link.startsWith('.') || starts.some((part) => link.includes(part));
  const links = (canLink(path) ? linksIn(path, sources.text(path) ?? '', mayLink) : []).filter((literal) => {
    const link = linkOf(literal, path, sources);
    if (!link?.address) return files.has(link?.file);
    return (
      addresses.has(link.address) ||
      (!sources.addresses().byAddress.has(link.address) &&
        addresses.has(sources.addresses().patternOf(link.address)))
    );
  });
  return [
    ...imports.map(({ start: offset }): Use => ({ offset, kind: 'import' })),
    ...links.map(({ start: offset }): Use => ({ offset, kind: 'link' })),
  ];
}

/** The uses of a name in code, or of a file or a route in imports and links. */
export function findReferences(
  sources: Sources,
  paths: string[],
  symbol: string,
  paging: Paging,
): References {
  const isTarget = symbol.includes('/') || sources.has(symbol);
  const target = isTarget ? targetOf(sources, symbol) : undefined;
  const finder = target ? undefined : symbolFinder(sources, sources.ownPaths(), symbol);
  const [page, masking] = [new HitPage<{ kind: Kind }>(paging), sources.project.masking()];
  for (const path of paths) {
    const uses = finder?.usesIn(path) ?? usesOfTarget(sources, path, target!);
    if (uses.length === 0) continue;
    const text = sources.text(path)!;
    const [lines, positionOf] = [linesOf(masking.text(text, true)), positionsIn(text)];
    for (const { offset, kind } of uses.sort((a, b) => a.offset - b.offset))
      page.add(path, lines, ...positionOf(offset), { kind });
    if (page.isFull) break;
  }
  return { symbol, definitions: finder?.definitions, references: page.hits, ...page.more() };
}
