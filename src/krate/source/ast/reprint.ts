import { ToolError } from '../../../common/errors.js';
import { positionAt } from '../../../workspace/syntax-checks.js';
import type { AstDocument } from './document.js';
import type { Origin, Span } from './located-text.js';
import { type FieldSpec, KINDS, type Role, type Tree } from './kinds.js';
import { editedList, indentAt, newList } from './lists.js';
import { needsParentheses, printScalar } from './tokens.js';

/** Turns an edited tree into text by changing as little of the original text as it can. */
class Reprinter {
  /** Equal trees have equal numbers, which makes every comparison one step. */
  private readonly numbers = new Map<Tree, number>();
  private readonly shapes = new Map<string, number>();
  private readonly originals = new Map<number, Tree>();
  private readonly quote: string;
  private readonly end: string;
  private readonly step: string;

  constructor(private readonly document: AstDocument) {
    const { masked, origins } = document;
    for (const node of origins.keys()) this.originals.set(this.numberOf(node), node);
    this.quote = /(?:\bfrom |\bimport |= |[([])(["'])/.exec(masked)?.[1] ?? "'";
    this.end = /;[ \t#]*\r?$/m.test(masked) || masked.trim() === '' ? ';' : '';
    this.step = /^(\t| +)(?=[^\s#])/m.exec(masked)?.[1] ?? '  ';
  }

  /** `old` is the original node in whose place `node` stands. */
  print(node: Tree, old: Tree | undefined, indent: string): string {
    if (old?.kind === node.kind) return this.same(node, old) ? this.textOf(old) : this.patch(node, old);
    const moved = this.originals.get(this.numberOf(node));
    return moved ? this.textOf(moved) : this.printAnew(node, undefined, indent);
  }

  private numberOf(node: Tree): number {
    const known = this.numbers.get(node);
    if (known !== undefined) return known;
    const shape = JSON.stringify([
      node.kind,
      ...Object.keys(KINDS[node.kind].fields).map((name) => this.keyOf(node[name])),
    ]);
    const number = this.shapes.get(shape) ?? this.shapes.size;
    this.shapes.set(shape, number);
    this.numbers.set(node, number);
    return number;
  }

  private keyOf(value: Tree[string]): string | undefined {
    if (typeof value !== 'object') return JSON.stringify(value);
    return [value]
      .flat()
      .map((node) => this.numberOf(node))
      .join();
  }

  private same(a: Tree[string], b: Tree[string]): boolean {
    return this.keyOf(a) === this.keyOf(b);
  }

  private originOf(old: Tree): Origin {
    return this.document.origins.get(old)!;
  }

  private slice(span: Span | undefined): string {
    return span ? this.document.text.slice(...span) : '';
  }

  private textOf(old: Tree): string {
    return this.slice(this.originOf(old).span);
  }

  /** Replaces the changed fields in place, or prints the node's own tokens anew when one has no place. */
  private patch(node: Tree, old: Tree): string {
    const { text } = this.document;
    const { span, slots } = this.originOf(old);
    const indent = indentAt(text, span[0]);
    const fields = Object.entries(KINDS[node.kind].fields);
    const changed = fields.filter(([name]) => !this.same(node[name], old[name]));
    if (changed.some(([name, spec]) => !slots[name] || (!('many' in spec) && node[name] === undefined))) {
      this.refuseToDropComments(old);
      return this.printAnew(node, old, indent);
    }
    const edits = (node['op'] === old['op'] ? changed : fields)
      .flatMap(([name, spec]) => {
        const replacement = this.field(node, old, name, spec, indent);
        return slots[name]!.map((slot) => ({ slot, replacement }));
      })
      .sort((a, b) => a.slot[0] - b.slot[0]);
    const starts = [span[0], ...edits.map(({ slot }) => slot[1])];
    const pieces = edits.map(
      ({ slot, replacement }, index) => text.slice(starts[index], slot[0]) + replacement,
    );
    return pieces.join('') + text.slice(starts.at(-1), span[1]);
  }

  /** A comment between a node's own tokens has no place in the tree, so printing them anew would lose it. */
  private refuseToDropComments(old: Tree): void {
    const { text, masked } = this.document;
    const { span, slots } = this.originOf(old);
    const edges = [
      span[0],
      ...Object.values(slots)
        .flat(2)
        .sort((a, b) => a - b),
      span[1],
    ];
    for (let index = 0; index < edges.length; index += 2) {
      const [start, end] = [edges[index]!, edges[index + 1]];
      if (text.slice(start, end) === masked.slice(start, end)) continue;
      throw new ToolError(
        'VALIDATION',
        `This change to the ${old.kind} at line ${positionAt(text, start).line} would drop a comment in it. Make it with edit_file.`,
      );
    }
  }

  private printAnew(node: Tree, old: Tree | undefined, indent: string): string {
    const { fields } = KINDS[node.kind];
    return KINDS[node.kind].print({
      node,
      end: this.end,
      field: (name, before = '', after = '') =>
        node[name] === undefined && !('many' in fields[name]!)
          ? ''
          : before + this.field(node, old, name, fields[name]!, indent) + after,
    });
  }

  private field(node: Tree, old: Tree | undefined, name: string, spec: FieldSpec, indent: string): string {
    const [value, former] = [node[name], old?.[name]];
    const slot = old && this.originOf(old).slots[name]?.[0];
    const sameContext = 'scalar' in spec || node['op'] === old?.['op'];
    if (slot && sameContext && this.same(value, former)) return this.slice(slot);
    if ('scalar' in spec) return printScalar(value, spec.scalar, this.slice(slot), this.quote);
    if ('many' in spec)
      return this.list((value ?? []) as Tree[], (former ?? []) as Tree[], slot, spec.many, indent);
    const [child, formerChild] = [value as Tree, former as Tree | undefined];
    const text = this.inPlaceOf(child, formerChild, indent);
    const origin = formerChild && this.originOf(formerChild);
    const enclosed = origin && origin.outer[0] < origin.span[0];
    return !enclosed && needsParentheses(node, name, child, text) ? `(${text})` : text;
  }

  /** A node within the parentheses that the original had. */
  private inPlaceOf(node: Tree, old: Tree | undefined, indent: string): string {
    if (!old) return this.print(node, undefined, indent);
    const { span, outer } = this.originOf(old);
    const own = old.kind === node.kind ? indent : indentAt(this.document.text, span[0]);
    return this.slice([outer[0], span[0]]) + this.print(node, old, own) + this.slice([span[1], outer[1]]);
  }

  private list(nodes: Tree[], olds: Tree[], slot: Span | undefined, role: Role, indent: string): string {
    const spans = olds.map((old) => this.originOf(old).outer);
    const isFile = slot?.[0] === 0;
    const inner = spans[0]
      ? indentAt(this.document.text, spans.at(-1)![0])
      : isFile
        ? ''
        : indent + this.step;
    const layout = { role, indent, inner };
    const items = this.pair(nodes, olds).map((from, index) => ({
      from,
      text: this.inPlaceOf(
        nodes[index]!,
        olds[from ?? -1],
        role === 'statement' || role === 'child' ? inner : indent,
      ),
    }));
    if (slot && olds.length > 0) return editedList(this.document, slot, spans, items, layout);
    const fresh = newList(
      items.map(({ text }) => text),
      layout,
    );
    const original = this.slice(slot);
    if (original.trim() === '')
      return isFile ? fresh.trimStart() : fresh + (role === 'attribute' ? original : '');
    return `${original.trimEnd()}${fresh.startsWith('\n') ? '' : '\n'}${fresh}`; // The brackets held a comment.
  }

  /** For each node, the original that it is or replaces: equal ones first, then ever less alike. */
  private pair(nodes: Tree[], olds: Tree[]): (number | undefined)[] {
    const pairs: (number | undefined)[] = nodes.map(() => undefined);
    const free = new Set(olds.keys());
    const label = (node: Tree): string => {
      const named = (node['declaration'] ?? (node['decls'] as Tree[] | undefined)?.[0] ?? node) as Tree;
      return `${node.kind} ${this.keyOf(named['name'] ?? named['key'] ?? named['source'])}`;
    };
    const likenesses: ((node: Tree, index: number) => unknown)[] = [
      (node, index) =>
        nodes.length === olds.length ? `${index} ${this.numberOf(node)}` : this.numberOf(node),
      (node) => this.numberOf(node),
      label,
      (node) => node.kind,
      (_node, index) => index,
    ];
    for (const likeness of likenesses) {
      const waiting = new Map<unknown, number[]>();
      for (const index of [...free].reverse()) {
        const key = likeness(olds[index]!, index);
        (waiting.get(key) ?? waiting.set(key, []).get(key)!).push(index);
      }
      for (const [index, node] of nodes.entries()) {
        pairs[index] ??= waiting.get(likeness(node, index))?.pop();
        free.delete(pairs[index] ?? -1);
      }
    }
    return pairs;
  }
}

/** The document's text, changed to match `tree`. */
export function reprint(document: AstDocument, tree: Tree): string {
  return new Reprinter(document).print(tree, document.tree, '');
}
