import { type Options, selectAll } from 'css-select';
import { messageOf, ToolError } from '../../../common/errors.js';
import { KINDS, type Tree } from './kinds.js';

/** A node with its place in the tree. */
export interface Located {
  node: Tree;
  /** Such as body[1].declaration. */
  path: string;
  parent?: Located;
  field: string;
  /** Set for an item of a list. */
  index?: number;
  children: Located[];
}

/** A word outside of quotes, brackets and the text of :contains(), and after no ".", "#" or ":". */
const TYPE_NAME = /"[^"]*"|'[^']*'|\[[^\]]*\]|:i?contains\([^)]*\)|[.#:]?[\w-]+/g;

function located(node: Tree, path: string, field: string, parent?: Located, index?: number): Located {
  const self: Located = { node, path, parent, field, index, children: [] };
  self.children = Object.entries(node).flatMap(([name, value]) => {
    const inner = path ? `${path}.${name}` : name;
    if (Array.isArray(value))
      return value.map((item, at) => located(item, `${inner}[${at}]`, name, self, at));
    return typeof value === 'object' ? located(value, inner, name, self) : [];
  });
  return self;
}

function allBelow(place: Located): Located[] {
  const all = [...place.children];
  for (const { children } of all) for (const child of children) all.push(child);
  return all;
}

const textOf = ({ node, children }: Located): string =>
  node.kind === 'JSXText' || node.kind === 'Literal'
    ? (node['value'] as string | number).toString()
    : children
        .filter(({ field }) => field !== 'attributes')
        .map(textOf)
        .join(' ');

/** An element's own attributes come before the fields of its node. */
function attributeOf({ node }: Located, name: string): string | undefined {
  const own = (node['attributes'] as Tree[] | undefined)?.find(
    (attribute) => attribute['name'] === name || (name === 'class' && attribute['name'] === 'className'),
  );
  const value = own ? (own['value'] ?? '') : node[name];
  return typeof value === 'object' || value === undefined ? undefined : String(value);
}

const adapter: NonNullable<Options<Located, Located>['adapter']> = {
  isTag: (_place): _place is Located => true,
  getName: ({ node }) => (node.kind === 'JSXElement' ? (node['name'] as string) : node.kind),
  getAttributeValue: attributeOf,
  hasAttrib: (place, name) => attributeOf(place, name) !== undefined,
  getChildren: ({ children }) => children,
  getParent: ({ parent }) => parent ?? null,
  getSiblings: (place) => place.parent?.children.filter(({ field }) => field === place.field) ?? [place],
  getText: textOf,
  removeSubsets: (places) => places,
};

/** The nodes that a path or a CSS selector finds. A selector knows the kinds of nodes and the tags of elements. */
export function select(tree: Tree, given: string): Located[] {
  const [root, selector] = [located(tree, '', ''), given.trim()];
  // A JSON pointer, or a path with dots alone, says the same.
  const wanted = selector
    .replace(/^(ast\.|\$\.|\/)/, '')
    .replace(/[./](\d+)/g, '[$1]')
    .replaceAll('/', '.');
  const byPath = wanted.startsWith('body[') && allBelow(root).find(({ path }) => path === wanted);
  if (byPath) return [byPath];
  const css = selector.replace(TYPE_NAME, (word) => (word === 'JSXElement' ? '[kind=JSXElement]' : word));
  try {
    return selectAll(css, [root], { adapter, xmlMode: true });
  } catch (error) {
    throw new ToolError(
      'VALIDATION',
      `selector is neither a path nor CSS (${messageOf(error)}). It may name tags, and the kinds ${Object.keys(KINDS).join(', ')}.`,
    );
  }
}
