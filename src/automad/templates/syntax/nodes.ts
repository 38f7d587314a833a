import type { Problem } from './problems.js';

/** Stands for each character of PHP code, whose output only running it could tell. */
export const PHP_OUTPUT = '\0';

export interface Span {
  start: number;
  end: number;
}

export interface Value {
  start: number;
  /** Without its quotes, escapes as written. */
  text: string;
  /** The variable that it is, or those that it holds. */
  variables: Variable[];
}

export interface Pipe {
  start: number;
  /** A function, or one of + - * /. */
  name: string;
  values: Value[];
}

export interface Variable extends Span {
  kind: 'variable';
  name: string;
  pipes: Pipe[];
}

export interface Option {
  key: Value;
  value: Value;
}

export interface Include extends Span {
  kind: 'include';
  path: string;
}

export interface Call extends Span {
  kind: 'call';
  name: string;
  options: Option[];
}

export type Keyword = 'if' | 'for' | 'foreach' | 'with' | 'snippet';

/** The span is that of the opening tag. */
export interface Block extends Span {
  kind: 'block';
  keyword: Keyword;
  /** A snippet's name, or the word that a foreach or with takes, in lower case. */
  subject?: string;
  values: Value[];
  options: Option[];
  /** In `if`: the variables tested with `not`. */
  negated: Variable[];
  /** Where each branch's text lies: the body, then the else branch. */
  branches: Span[];
}

/** Each node knows the block around it and whether it stands after that block's else. */
export type Node = (Variable | Include | Call | Block) & { parent?: Node & Block; inElse?: boolean };

export interface Template {
  /** In source order, nested ones included. */
  nodes: Node[];
  problems: Problem[];
  /** The source with PHP, comments and template tags masked: the literal output, at the same offsets. */
  markup: string;
  /** The PHP code, without its comments. */
  php: (Span & { code: string })[];
  /** True when PHP writes tags or parts of them, so that `nodes` may be incomplete. */
  dynamic: boolean;
}

/** The text of a value that is the same on every request. */
export function literalOf(value: Value | undefined): string | undefined {
  return value && value.variables.length === 0 && !value.text.includes(PHP_OUTPUT) ? value.text : undefined;
}

function valuesOf(node: Node): Value[] {
  if (node.kind === 'include') return [];
  if (node.kind === 'variable') return node.pipes.flatMap((pipe) => pipe.values);
  const options = node.options.flatMap(({ key, value }) => [key, value]);
  return node.kind === 'block' ? [...node.values, ...options] : options;
}

/** The variables that one tag reads, those in arguments and strings included. */
export function variablesOf(node: Node): Variable[] {
  const inner = valuesOf(node).flatMap((value) => value.variables.flatMap(variablesOf));
  return node.kind === 'variable' ? [node, ...inner] : inner;
}

/** The blocks around a node, innermost first. */
export function blocksAround(node: Node): (Node & Block)[] {
  const blocks: (Node & Block)[] = [];
  for (let block = node.parent; block; block = block.parent) blocks.push(block);
  return blocks;
}
