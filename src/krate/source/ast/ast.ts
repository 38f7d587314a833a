import { messageOf, ToolError } from '../../../common/errors.js';
import { sha256 } from '../../../common/hash.js';
import { pageOf } from '../../../common/paging.js';
import { isRecord } from '../../../common/records.js';
import { checkScript, positionAt } from '../../../workspace/syntax-checks.js';
import { SCRIPT_FILE } from '../syntax.js';
import { AstDocument } from './document.js';
import { KINDS, type Role, type Tree } from './kinds.js';
import { reprint } from './reprint.js';
import { type Located, select } from './select.js';
import { DEEPEST_NODE, validNode, validTree } from './validate.js';

const MATCHES_NAMED = 8;

function revisionOf(text: string): string {
  return sha256(text).slice(0, 8);
}

async function openDocument(path: string, text: string): Promise<AstDocument> {
  if (!SCRIPT_FILE.test(path))
    throw new ToolError('VALIDATION', `${path} is no script, so it has no tree. Use edit_file.`);
  try {
    return new AstDocument(path, text);
  } catch (error) {
    if (error instanceof RangeError)
      throw new ToolError('VALIDATION', `${path} nests deeper than ${DEEPEST_NODE} nodes. Use edit_file.`);
    const [problem] = await checkScript(path, text);
    if (!problem) throw error;
    throw new ToolError(
      'VALIDATION',
      `${path}:${problem.line}:${problem.column}: ${problem.message}. It has no tree until edit_file has repaired it.`,
    );
  }
}

/** The tree of a script. Its revision ties it to this text. */
export async function readAst(path: string, text: string): Promise<Tree> {
  const { kind, body = [] } = validTree((await openDocument(path, text)).tree);
  return { kind, revision: revisionOf(text), body };
}

function parseDocument(json: string): Record<string, unknown> {
  try {
    const document: unknown = JSON.parse(json);
    return isRecord(document) ? document : {};
  } catch (error) {
    throw new ToolError(
      'VALIDATION',
      `ast is not JSON (${messageOf(error)}). Send the tree that read_page gave.`,
    );
  }
}

/** The script's text after the edits in a tree, which comes as JSON. */
export async function applyAst(path: string, text: string, json: string): Promise<string> {
  const { revision, ...given } = parseDocument(json);
  const tree = validTree(given);
  if (revision && revision !== revisionOf(text)) {
    throw new ToolError(
      'CONFLICT',
      `This tree is not of ${path} as it is now, and would take back what has changed. Read it again and repeat the edit.`,
    );
  }
  return reprint(await openDocument(path, text), tree);
}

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
  if (found.length === 1 && found[0]!.parent) return found[0]!;
  if (found.length < 2)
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

/** A node comes as JSON or as code. In place of a text, plain words are its new value. */
function givenNode(given: string, roles: Role[], replaced?: Tree): Tree {
  if (/^\s*\{\s*"\w+"\s*:/.test(given) && given.includes('"kind"'))
    return validNode(parseDocument(given), roles);
  return replaced?.kind === 'JSXText' && !/[<{]/.test(given)
    ? { kind: 'JSXText', value: given }
    : { kind: 'Source', text: given.trim() };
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
  const [owner, field] =
    op === 'append'
      ? [place, Object.entries(KINDS[place.node.kind].fields).findLast(([, spec]) => 'many' in spec)?.[0]]
      : [place.parent!, place.field];
  const spec = field === undefined ? undefined : KINDS[owner.node.kind].fields[field];
  const isList = spec && 'many' in spec;
  if (!spec || 'scalar' in spec || (!isList && (op === 'before' || op === 'after')))
    throw new ToolError(
      'VALIDATION',
      `${op} needs a list, and this ${place.node.kind} ${op === 'append' ? 'holds' : 'stands in'} none. Replace it instead.`,
    );
  const added =
    op === 'remove'
      ? []
      : [
          givenNode(
            given,
            'many' in spec ? [spec.many] : spec.one,
            op === 'replace' ? place.node : undefined,
          ),
        ];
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
