import type * as Babel from '@babel/types';
import type { Kind, Tree } from './kinds.js';

export type Span = [start: number, end: number];

/** Where a node stands in its file. */
export interface Origin {
  span: Span;
  /** The span with the parentheses around the node. */
  outer: Span;
  /** The text of each field that can be replaced in place. For a list, all between its brackets. */
  slots: Record<string, Span[]>;
}

/** A field's value and its places. Nodes know their own. */
export type Placed = [value: Tree[string], ...spans: (Span | undefined)[]];
export type Fields = Record<string, Placed | undefined>;
type Node = Babel.Node;

/** Stands for each character of a comment, so that a search for punctuation cannot end up inside one. */
export const COMMENT_MARK = '#';

export function spanOf(node: Node): Span {
  return [node.start!, node.end!];
}

export function inside(node: Node): Span {
  return [node.start! + 1, node.end! - 1];
}

function withoutComments(text: string, comments: Babel.Comment[]): string {
  let masked = '';
  for (const { start, end } of comments)
    masked += text.slice(masked.length, start) + COMMENT_MARK.repeat(end! - start!);
  return masked + text.slice(masked.length);
}

/** A script's text, and the place in it of each node that is made from it. */
export class LocatedText {
  readonly origins = new Map<Tree, Origin>();
  readonly masked: string;

  constructor(
    readonly text: string,
    comments: Babel.Comment[],
  ) {
    this.masked = withoutComments(text, comments);
  }

  protected make(kind: Kind, span: Span, fields: Fields): Tree {
    const tree: Tree = { kind };
    const slots: Origin['slots'] = {};
    for (const [name, placed] of Object.entries(fields)) {
      const [value, ...spans] = placed ?? [];
      const isEmpty = Array.isArray(value) ? value.length === 0 : value === false && kind !== 'Literal';
      if (value !== undefined && !isEmpty) tree[name] = value;
      const own = typeof value === 'object' && !Array.isArray(value) ? [this.origins.get(value)!.outer] : [];
      const places = [...own, ...spans].filter((place) => place !== undefined);
      if (places.length > 0) slots[name] = places;
    }
    this.origins.set(tree, { span, outer: span, slots });
    return tree;
  }

  protected code(
    node: Node | null | undefined,
    end: number | undefined = node?.end ?? undefined,
  ): Placed | undefined {
    if (!node) return undefined;
    const text = this.text.slice(node.start!, end).trimEnd();
    return [text, [node.start!, node.start! + text.length]];
  }

  protected type(annotation: Node | null | undefined): Placed | undefined {
    return annotation?.type === 'TSTypeAnnotation' ? this.code(annotation.typeAnnotation) : undefined;
  }

  /** A name or a pattern, and its type, which Babel counts as a part of it. */
  protected binding(node: Node): Fields {
    const annotation = 'typeAnnotation' in node ? node.typeAnnotation : undefined;
    return { name: this.code(node, annotation?.start ?? node.end!), type: this.type(annotation) };
  }

  /** The inside of the first brackets after `from`, which hold `items`. */
  protected brackets([open, close]: string, from: number, items: Node[], limit: number): Span | undefined {
    const start = this.masked.slice(from, limit).indexOf(open!);
    return start < 0
      ? undefined
      : [from + start + 1, this.masked.indexOf(close!, items.at(-1)?.end ?? from + start)];
  }
}
