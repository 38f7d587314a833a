import type { ArrayExpression, Node, ObjectExpression } from '@babel/types';
import { isRecord } from '../../common/records.js';
import { indentAt } from '../source/ast/lists.js';
import { stringLiteral } from '../source/ast/tokens.js';
import { spliced } from '../source/splice.js';
import { nameOf, nodesOf, parseIfValid } from '../source/syntax.js';

const JSON_PREFIX = 'export default ';
const DEEPEST_REFERENCE = 20;

/** Edits the object that a config file exports, as far as the file spells it out. All else stays as written. */
export class ConfigEditor {
  private code: string;
  private readonly isJson: boolean;
  private variables = new Map<string | undefined, Node | null | undefined>();

  constructor(
    private readonly path: string,
    text: string,
  ) {
    this.isJson = path.endsWith('.json');
    this.code = this.isJson ? JSON_PREFIX + text : text;
  }

  get text(): string {
    return this.code.slice(this.isJson ? JSON_PREFIX.length : 0);
  }

  /** Adds a key that the file lacks, and the objects that lead to it. False when there is no place for it. */
  add(keys: string[], value: unknown): boolean {
    const { node, missing } = this.find(keys);
    if (node?.type !== 'ObjectExpression' || missing.length === 0) return false;
    const nested = missing.slice(1).reduceRight((inner, key) => ({ [key]: inner }), value);
    this.insert(node, [`${this.key(missing[0]!)}: ${this.print(nested)}`]);
    return true;
  }

  /** Adds items to a list, or starts the list. */
  append(key: string, items: unknown[]): boolean {
    const { node, missing } = this.find([key]);
    if (missing.length > 0) return this.add([key], items);
    if (node?.type === 'ArrayExpression')
      this.insert(
        node,
        items.map((item) => this.print(item)),
      );
    return node?.type === 'ArrayExpression';
  }

  /** Removes the first object of a list that has this text under `name`. */
  remove(key: string, name: string, text: string): boolean {
    const { node, missing } = this.find([key]);
    const items = node?.type === 'ArrayExpression' && missing.length === 0 ? node.elements : [];
    const index = items.findIndex((item) => {
      const value = item && this.property(item, name);
      return value?.type === 'StringLiteral' && value.value === text;
    });
    const item = items[index];
    if (!item) return false;
    const comma = /^\s*,/.exec(this.code.slice(item.end!))?.[0] ?? '';
    const before = this.code.slice(0, item.start!).trimEnd();
    const start = before.length - Number(!comma && before.endsWith(','));
    // A comment above the item keeps its line break.
    const isBelowComment = before.slice(before.lastIndexOf('\n')).includes('// ');
    const splice = { start: isBelowComment ? item.start! : start, end: item.end! + comma.length, text: '' };
    this.code = spliced(this.code, [splice]);
    return true;
  }

  private find(keys: string[]): { node?: Node; missing: string[] } {
    const program = parseIfValid(this.path, this.code)?.program;
    const declarators = (program ? nodesOf(program) : []).filter(
      (node) => node.type === 'VariableDeclarator',
    );
    this.variables = new Map(declarators.map(({ id, init }) => [nameOf(id), init]));
    let node = this.literal(
      program?.body.find((statement) => statement.type === 'ExportDefaultDeclaration')?.declaration,
    );
    for (const [depth, key] of keys.entries()) {
      const value = node && this.property(node, key);
      if (!value) return { node, missing: keys.slice(depth) };
      node = this.literal(value);
    }
    return { node, missing: [] };
  }

  /** In the list of plugins, a key is the name of one, and stands for its options. */
  private property(node: Node, key: string): Node | undefined {
    if (node.type === 'ArrayExpression')
      return (
        node.elements.find((item) => item?.type === 'CallExpression' && nameOf(item.callee) === key) ??
        undefined
      );
    const properties = node.type === 'ObjectExpression' ? node.properties : [];
    return properties
      .filter((item) => item.type === 'ObjectProperty')
      .findLast((item) => nameOf(item.key) === key)?.value;
  }

  /** The literal that an expression stands for, through variables, wrappers and functions. */
  private literal(node: Node | null | undefined, depth: number = 0): Node | undefined {
    if (!node || depth > DEEPEST_REFERENCE) return undefined;
    if (node.type === 'Identifier') return this.literal(this.variables.get(node.name), depth + 1);
    if (node.type === 'CallExpression') return this.literal(node.arguments[0], depth + 1);
    if (node.type === 'ReturnStatement') return this.literal(node.argument, depth + 1);
    if (node.type === 'BlockStatement') return this.literal(node.body.at(-1), depth + 1);
    if ('params' in node && 'body' in node) return this.literal(node.body, depth + 1);
    return 'expression' in node ? this.literal(node.expression as Node, depth + 1) : node;
  }

  private insert(list: ObjectExpression | ArrayExpression, items: string[]): void {
    const { code } = this;
    const isObject = list.type === 'ObjectExpression';
    const last = (isObject ? list.properties : list.elements).at(-1);
    if (!last) {
      const start = list.start! + 1;
      this.code = spliced(code, [
        {
          start,
          end: start,
          text: (isObject ? ` ${items.join(', ')} ` : items.join(', ')).replace(/\n */g, ' '),
        },
      ]);
      return;
    }
    // The items go after the comment that ends the last one's line.
    const [rest = '', comma] = /^(\s*,)?([ \t]*\/\/[^\r\n]*)?/.exec(code.slice(last.end!, list.end! - 1))!;
    const onLines = code.slice(last.end!, list.end!).includes('\n');
    const gap = onLines ? `${code.includes('\r\n') ? '\r\n' : '\n'}${indentAt(code, last.start!)}` : ' ';
    // An item of several lines starts each at the indent of its neighbours.
    const added = gap + items.map((item) => item.replaceAll('\n', gap)).join(`,${gap}`);
    const text = comma ? `${rest}${added},` : `,${rest}${added}`;
    this.code = spliced(code, [{ start: last.end!, end: last.end! + rest.length, text }]);
  }

  private key(name: string): string {
    return !this.isJson && /^[a-z_$][\w$]*$/i.test(name) ? name : this.print(name);
  }

  private print(value: unknown): string {
    if (typeof value === 'string')
      return stringLiteral(value, this.isJson ? '"' : /(?:from|:) (["'])/.exec(this.code)?.[1]);
    if (Array.isArray(value)) {
      const items = value.map((item) => this.print(item));
      return items.length > 1 ? `[\n  ${items.join(',\n  ')}\n]` : `[${items.join()}]`;
    }
    if (!isRecord(value)) return JSON.stringify(value);
    const pairs = Object.entries(value).map(([key, item]) => `${this.key(key)}: ${this.print(item)}`);
    return `{ ${pairs.join(', ')} }`;
  }
}
