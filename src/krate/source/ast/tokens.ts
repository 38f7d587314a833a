import type { Scalar, Tree } from './kinds.js';

export function stringLiteral(text: string, quote: string = "'"): string {
  const json = JSON.stringify(text);
  if (quote === '"') return json;
  return `'${json.slice(1, -1).replace(/\\.|'/g, (match) => ({ "'": "\\'", '\\"': '"' })[match] ?? match)}'`;
}

/** Text between tags. An expression holds what would be markup, and needs no table of entities. */
export function jsxText(text: string, quote?: string): string {
  return /[<>{}]|&#?\w+;/.test(text) ? `{${stringLiteral(text, quote)}}` : text;
}

/** The value of an attribute, with its quotes or braces. */
export function jsxString(text: string, quote: string = '"'): string {
  return text.includes(quote) || /[\n\\]|&#?\w+;/.test(text)
    ? `{${stringLiteral(text)}}`
    : quote + text + quote;
}

/** `replaced` is the text that stood there, whose quotes are kept. */
export function printScalar(
  value: Tree[string],
  scalar: Scalar,
  replaced: string,
  fileQuote: string,
): string {
  if (typeof value !== 'string') return JSON.stringify(value);
  const quote = /^["']/.exec(replaced)?.[0];
  if (scalar === 'name' || scalar === 'code') return value;
  if (scalar === 'jsxText') return jsxText(value, fileQuote);
  if (scalar === 'jsxString') return jsxString(value, quote);
  if (scalar === 'key' && !quote && /^[a-z_$][\w$]*$/i.test(value)) return value;
  return stringLiteral(value, quote ?? fileQuote);
}

const BINARY = [
  '??',
  '||',
  '&&',
  '|',
  '^',
  '&',
  '== != === !==',
  '< > <= >= in instanceof',
  '<< >> >>>',
  '+ -',
  '* / %',
  '**',
].map((level) => level.split(' '));
const [ASSIGNMENT, CONDITIONAL, FIRST_BINARY] = [1, 2, 3];
const UNARY = FIRST_BINARY + BINARY.length;
const MEMBER = UNARY + 1;
const SIMPLE_SOURCE = /^([\p{ID_Continue}$]+(\.[\p{ID_Continue}$]+)*|`[^`]*`)$/u;

/** How tightly a node holds together. */
function binding(node: Tree): number {
  switch (node.kind) {
    case 'BinaryExpr': {
      const level = BINARY.findIndex((operators) => operators.includes(node['op'] as string));
      return level < 0 ? ASSIGNMENT : FIRST_BINARY + level;
    }
    case 'ArrowFn':
    case 'FnDecl':
      return ASSIGNMENT;
    case 'ConditionalExpr':
      return CONDITIONAL;
    case 'UnaryExpr':
      return UNARY;
    case 'Literal':
      return typeof node['value'] === 'number' ? UNARY : MEMBER;
    case 'Source':
      return SIMPLE_SOURCE.test(node['text'] as string) ? MEMBER : ASSIGNMENT;
    default:
      return MEMBER;
  }
}

/** Whether `child`, printed as `text`, would come apart in that field of `parent`. */
export function needsParentheses(parent: Tree, field: string, child: Tree, text: string): boolean {
  const [outer, inner] = [binding(parent), binding(child)];
  switch (`${parent.kind}.${field}`) {
    case 'ArrowFn.expression':
      return text.startsWith('{');
    case 'ExprStmt.expression':
      return /^(\{|(async )?function\b)/.test(text);
    case 'MemberExpr.object':
    case 'CallExpr.callee':
      return inner < MEMBER;
    case 'UnaryExpr.arg':
      return inner < UNARY || /^[+-]/.test(text);
    case 'ConditionalExpr.test':
      return inner <= CONDITIONAL;
    case 'BinaryExpr.left':
    case 'BinaryExpr.right':
      if (outer === ASSIGNMENT) return false;
      // "??" mixes with neither "||" nor "&&", and "**" takes no sign on its left.
      if (parent['op'] === '??' && ['||', '&&'].includes(child['op'] as string)) return true;
      if (parent['op'] === '**' && field === 'left')
        return inner <= outer || /^[^\w(]|^(typeof|void|await|delete)\b/.test(text);
      return field === 'left' ? inner < outer : inner <= outer;
    default:
      return false;
  }
}
