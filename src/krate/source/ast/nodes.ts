import { ToolError } from '../../../common/errors.js';
import { pageOf } from '../../../common/paging.js';
import { positionAt } from '../../../workspace/syntax-checks.js';
import { openDocument, parseDocument } from './ast.js';
import type { AstDocument } from './document.js';
import { KINDS, type Role, type Tree } from './kinds.js';
import { indentAt } from './lists.js';
import { reprint } from './reprint.js';
import { type Located, select } from './select.js';
import { validNode, validTree } from './validate.js';

const MATCHES_NAMED = 8;
const ATTRIBUTE_CODE = /^[\w:-]+=["'{]|^\{\.\.\.|"kind"\s*:\s*"JSXAttr"/;

export interface FoundNodes {
  total: number;
  nodes: { path: string; line: number; ast: Tree }[];
  next?: number;
}

function lineOf({ text, origins }: AstDocument, { node }: Located): number {
  return positionAt(text, origins.get(node)!.span[0]).line;
}

/** The nodes of a script that a selector finds, each with the path that finds it alone. */
export async function readNodes(
  path: string,
  text: string,
  selector: string,
  offset?: number,
): Promise<FoundNodes> {
  const document = await openDocument(path, text);
  const found = select(document.tree, selector);
  const { total, items, next } = pageOf(
    found.map((place) => ({ path: place.path, ast: place.node })),
    offset,
  );
  const nodes = items.map((item, index) => ({
    path: item.path,
    line: lineOf(document, found[index + (offset ?? 0)]!),
    ast: item.ast,
  }));
  return { total, nodes, next };
}

function onlyNode(document: AstDocument, path: string, selector: string): Located {
  const found = select(document.tree, selector);
  if (found.length === 1) return found[0]!;
  if (found.length === 0)
    throw new ToolError(
      'NOT_FOUND',
      `${selector} finds no node in ${path}. read_page with format "ast" or a wider selector shows what is there.`,
    );
  const places = found
    .slice(0, MATCHES_NAMED)
    .map((place) => `${place.path} (line ${lineOf(document, place)})`);
  throw new ToolError(
    'VALIDATION',
    `${selector} finds ${found.length} nodes in ${path}. Narrow it, or give one of their paths: ${places.join(', ')}.`,
  );
}

/**
 * A node comes as JSON or as code. Between tags, what has no markup is text, and in place of an attribute,
 * what has no name is its value.
 */
function givenNode(given: string, roles: Role[], replaced: Tree | undefined, indent: string): Tree {
  if (/^\s*\{\s*"\w+"\s*:/.test(given) && given.includes('"kind"'))
    return validNode(parseDocument(given), roles);
  if (roles.includes('child') && !/<[\w/>]|\{|&#?\w+;/.test(given)) return { kind: 'JSXText', value: given };
  const code = given.trim();
  if (replaced?.kind === 'JSXAttr' && /^(["']|\{(?!\.\.\.))/.test(code))
    return { kind: 'Source', text: `${replaced['name'] as string}=${code}` };
  // Code whose last line starts at the margin was written without its place in mind. A template's lines are its value.
  const isFlush = /\n\S.*$/.test(code) && !code.includes('`');
  return { kind: 'Source', text: isFlush ? code.replace(/\n(?=.)/g, `\n${indent}`) : code };
}

/** The list that `append` adds to. */
function listOf({ kind }: Tree, given: string): string | undefined {
  if (kind === 'JSXElement' && ATTRIBUTE_CODE.test(given) && !/"JSX(Element|Fragment)"/.test(given))
    return 'attributes';
  return Object.entries(KINDS[kind].fields).findLast(([, spec]) => 'many' in spec)?.[0];
}

export interface NodeEdit {
  selector: string;
  op: 'replace' | 'before' | 'after' | 'append' | 'remove';
  given: string;
}

/** The script's text after an edit of one node. */
export async function applyNode(
  path: string,
  text: string,
  { selector, op, given }: NodeEdit,
): Promise<string> {
  const document = await openDocument(path, text);
  const place = onlyNode(document, path, selector);
  const [owner = place, field] =
    op === 'append' ? [place, listOf(place.node, given)] : [place.parent, place.field];
  const spec = field ? KINDS[owner.node.kind].fields[field] : undefined;
  const isList = spec && 'many' in spec;
  if (!spec || 'scalar' in spec || (!isList && op !== 'replace'))
    throw new ToolError(
      'VALIDATION',
      `${op} needs a list, and this ${place.node.kind} ${op === 'append' ? 'holds' : 'stands in'} none. Replace it instead.`,
    );
  const indent = indentAt(
    text,
    document.origins.get((op === 'append' && place.children.at(-1)?.node) || place.node)!.span[0],
  );
  const roles = 'many' in spec ? [spec.many] : spec.one;
  const added =
    op === 'remove' ? [] : [givenNode(given, roles, op === 'replace' ? place.node : undefined, indent)];
  const items = (owner.node[field!] ?? []) as Tree[];
  const at = op === 'append' ? items.length : place.index! + Number(op === 'after');
  const value = isList
    ? items.toSpliced(at, Number(op === 'replace' || op === 'remove'), ...added)
    : added[0];

  // The original tree must stay as it is, to be compared with.
  let tree: Tree = { ...owner.node, [field!]: value };
  for (let inner = owner; inner.parent; inner = inner.parent) {
    const { node } = inner.parent;
    tree = {
      ...node,
      [inner.field]: inner.index === undefined ? tree : (node[inner.field] as Tree[]).with(inner.index, tree),
    };
  }
  return reprint(document, validTree(tree));
}
