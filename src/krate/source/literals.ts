import type { Node } from '@babel/types';
import { specifierOf } from './imports.js';
import { nameOf, parseIfValid, visit, type Visited } from './syntax.js';

/** The first of the private characters that stand for what a script computes, one for each part. */
const FIRST_HOLE = 0xe000;
export const HOLE = /[\uE000-\uEFFF]/;

/** A text in a file, and its place without the quotes. */
export interface Literal {
  /** As written, but with one character in place of each computed part. */
  value: string;
  start: number;
  end: number;
  /** The code of the computed parts. It is empty for those that "+" joins from outside. */
  holes?: string[];
  /** The attributes, properties, calls and variables that it stands in, from the inside out. */
  keys: string[];
}

const hole = (index: number): string => String.fromCharCode(FIRST_HOLE + index);

/** The source text for a changed `value` of a literal. */
export function sourceOf({ holes }: Literal, value: string): string {
  if (!holes) return value;
  return value.replace(new RegExp(HOLE, 'g'), (mark) => holes[mark.charCodeAt(0) - FIRST_HOLE] ?? mark);
}

function keyOf(node: Node): string | undefined {
  if (node.type === 'JSXAttribute') return nameOf(node.name);
  if (node.type === 'ObjectProperty') return nameOf(node.key);
  if (node.type === 'VariableDeclarator') return nameOf(node.id);
  if (node.type !== 'CallExpression') return undefined;
  return nameOf(node.callee.type === 'MemberExpression' ? node.callee.property : node.callee);
}

export function keysOf({ up }: Visited): string[] {
  const keys: string[] = [];
  for (let outer = up; outer && keys.length < 6; outer = outer.up) {
    const key = keyOf(outer.node);
    if (key) keys.push(key);
  }
  return keys;
}

/** new URL(path, request.url) stays on the site, while a base such as process.env.API may be another host. */
function hasOtherBase(node: Node): boolean {
  const base = node.type === 'NewExpression' && nameOf(node.callee) === 'URL' ? node.arguments[1] : undefined;
  return (
    base?.type === 'MemberExpression' &&
    !/^(url|nextUrl|href|origin|location)$/.test(nameOf(base.property) ?? '')
  );
}

function literalOf(visited: Visited, text: string): Literal | undefined {
  const { node, up } = visited;
  if (node.type !== 'StringLiteral' && node.type !== 'TemplateLiteral') return undefined;
  const parent = up!.node;
  if (specifierOf(parent) === node) return undefined;
  const [start, end] = [node.start! + 1, node.end! - 1];
  const parts: Node[] = node.type === 'TemplateLiteral' ? node.quasis : [{ ...node, start, end }];
  const holes = parts.slice(1).map((part, index) => text.slice(parts[index]!.end!, part.start!));
  let value = parts
    .map((part, index) => (index > 0 ? hole(index - 1) : '') + text.slice(part.start!, part.end!))
    .join('');
  if (parent.type === 'BinaryExpression' && parent.operator === '+') {
    if (parent.right === node) value = hole(holes.push('') - 1) + value;
    else if (value.endsWith('/')) value += hole(holes.push('') - 1);
  }
  if (hasOtherBase(parent)) value = hole(holes.push('') - 1) + value;
  return { value, start, end, holes, keys: keysOf(visited) };
}

/** The strings of a script or a JSON file, without those that it imports. Undefined if it does not parse. */
export function literalsOf(path: string, text: string): Literal[] | undefined {
  const isJson = path.endsWith('.json');
  const code = isJson ? `(${text}\n)` : text;
  const file = parseIfValid(path, code);
  const shift = Number(isJson);
  return (
    file &&
    visit(file.program).flatMap((visited) => {
      const literal = literalOf(visited, code);
      return literal ? { ...literal, start: literal.start - shift, end: literal.end - shift } : [];
    })
  );
}
