import type { CallExpression, File, Node, ObjectExpression } from '@babel/types';
import { isRecord } from '../../common/records.js';
import { nameOf, nodesOf } from './syntax.js';

/** Stands for a value that only running the code would give. */
export const COMPUTED: unique symbol = Symbol('computed');
/** The key under which an object holds a spread or a key that is computed. */
export const UNKNOWN_KEYS = '...';

/** What another module exports under a name. */
export type Importer = (specifier: string, name: string) => unknown;

const IDENTITY_HELPER = /^define[A-Z]/;
const MUTATING_METHOD = /^(push|unshift|splice|pop|shift|sort|reverse)$/;

function rootName(node: Node | undefined): string | undefined {
  if (node?.type === 'MemberExpression') return rootName(node.object);
  return node?.type === 'Identifier' ? node.name : undefined;
}

/** The variable that a node changes after its declaration. */
function mutatedBy(node: Node): string | undefined {
  if (node.type === 'AssignmentExpression') return rootName(node.left);
  if (node.type === 'UnaryExpression' && node.operator === 'delete') return rootName(node.argument);
  if (node.type !== 'CallExpression' || node.callee.type !== 'MemberExpression') return undefined;
  const method = nameOf(node.callee.property) ?? '';
  if (method === 'assign') return rootName(node.arguments[0]);
  return MUTATING_METHOD.test(method) ? rootName(node.callee) : undefined;
}

/** The values of a module's constants, as far as reading it can tell. No code is run. */
export class StaticModule {
  private readonly declared = new Map<string, Node>();
  private readonly imported = new Map<string, { specifier: string; name: string }>();
  private readonly exported = new Map<string, Node>();
  private readonly mutated = new Set<string | undefined>();
  private readonly known = new Map<string, unknown>();

  constructor(
    file: File,
    private readonly importer: Importer = () => COMPUTED,
  ) {
    for (const statement of file.program.body) this.declare(statement);
    for (const node of nodesOf(file.program)) this.mutated.add(mutatedBy(node));
  }

  /** Undefined when the module has no such export. */
  export(name: string): unknown {
    const node = this.exported.get(name);
    return node && this.evaluate(node);
  }

  /** Like `export`, but a function stands for what it returns. */
  result(name: string): unknown {
    const node = this.exported.get(name);
    return node ? this.returned(node) : COMPUTED;
  }

  private declare(statement: Node): void {
    if (statement.type === 'ImportDeclaration') {
      for (const item of statement.specifiers) {
        if (item.type === 'ImportNamespaceSpecifier') continue;
        const name = (item.type === 'ImportSpecifier' && nameOf(item.imported)) || 'default';
        this.imported.set(item.local.name, { specifier: statement.source.value, name });
      }
    } else if (statement.type === 'VariableDeclaration') {
      for (const { id, init } of statement.declarations)
        if (id.type === 'Identifier' && init) this.declared.set(id.name, init);
    } else if (statement.type === 'ExportDefaultDeclaration') {
      this.exported.set('default', statement.declaration);
    } else if (statement.type === 'ExportNamedDeclaration') {
      for (const item of statement.specifiers)
        if (item.type === 'ExportSpecifier') this.exported.set(nameOf(item.exported) ?? '', item.local);
      if (statement.declaration?.type !== 'VariableDeclaration') return;
      this.declare(statement.declaration);
      for (const { id } of statement.declaration.declarations) this.exported.set(nameOf(id) ?? '', id);
    }
  }

  private returned(node: Node): unknown {
    if (!/^(ArrowFunctionExpression|Function(Expression|Declaration))$/.test(node.type) || !('body' in node))
      return this.evaluate(node);
    const body = node.body as Node;
    if (body.type !== 'BlockStatement') return this.evaluate(body);
    const last = body.body.at(-1);
    const returns = nodesOf(body).filter(({ type }) => type === 'ReturnStatement');
    if (last?.type !== 'ReturnStatement' || !last.argument || returns.length > 1) return COMPUTED;
    for (const statement of body.body) this.declare(statement);
    return this.evaluate(last.argument);
  }

  private evaluate(node: Node): unknown {
    switch (node.type) {
      case 'StringLiteral':
      case 'NumericLiteral':
      case 'BooleanLiteral':
        return node.value;
      case 'NullLiteral':
        return null;
      case 'Identifier':
        return node.name === 'undefined' ? undefined : this.variable(node.name);
      case 'ParenthesizedExpression':
      case 'TSAsExpression':
      case 'TSSatisfiesExpression':
      case 'TSNonNullExpression':
        return this.evaluate(node.expression);
      case 'TemplateLiteral':
        return joined(
          node.quasis.flatMap(({ value }, index) => {
            const inserted = node.expressions[index];
            return inserted ? [value.cooked, this.evaluate(inserted)] : [value.cooked];
          }),
        );
      case 'BinaryExpression':
        return calculated(this.evaluate(node.left), node.operator, this.evaluate(node.right));
      case 'UnaryExpression':
        return node.operator === '-' ? calculated(0, '-', this.evaluate(node.argument)) : COMPUTED;
      case 'ArrayExpression':
        return node.elements.flatMap((item) =>
          item?.type === 'SpreadElement' ? this.evaluate(item.argument) : [item && this.evaluate(item)],
        );
      case 'ObjectExpression':
        return this.object(node);
      case 'MemberExpression': {
        const object = this.evaluate(node.object);
        const key = node.computed ? this.evaluate(node.property) : nameOf(node.property);
        return isRecord(object) && typeof key === 'string' && Object.hasOwn(object, key)
          ? object[key]
          : COMPUTED;
      }
      case 'CallExpression':
        return this.call(node);
      default:
        return COMPUTED;
    }
  }

  private variable(name: string): unknown {
    if (!this.known.has(name)) {
      this.known.set(name, COMPUTED); // Ends a cycle.
      const node = this.declared.get(name);
      const source = this.imported.get(name);
      if (this.mutated.has(name)) return COMPUTED;
      if (node) this.known.set(name, this.evaluate(node));
      else if (source) this.known.set(name, this.importer(source.specifier, source.name));
    }
    return this.known.get(name);
  }

  private object(node: ObjectExpression): Record<string, unknown> {
    const entries = node.properties.flatMap((property): [string, unknown][] => {
      if (property.type === 'SpreadElement') {
        const spread = this.evaluate(property.argument);
        return isRecord(spread) ? Object.entries(spread) : [[UNKNOWN_KEYS, COMPUTED]];
      }
      const key = property.computed ? this.evaluate(property.key) : nameOf(property.key);
      if (typeof key !== 'string') return [[UNKNOWN_KEYS, COMPUTED]];
      return [[key, property.type === 'ObjectProperty' ? this.evaluate(property.value) : COMPUTED]];
    });
    return Object.fromEntries(entries);
  }

  /** What @krate/core exports is either an identity helper or a plugin factory. */
  private call({ callee, arguments: [first] }: CallExpression): unknown {
    const local = nameOf(callee) ?? '';
    const source = this.imported.get(local);
    if (this.declared.has(local) || (source && !source.specifier.startsWith('@krate/core'))) return COMPUTED;
    if (IDENTITY_HELPER.test(source?.name ?? local)) return first && this.returned(first);
    return source ? { name: source.name, options: first && this.evaluate(first) } : COMPUTED;
  }
}

function joined(parts: unknown[]): unknown {
  return parts.every((part) => typeof part === 'string' || typeof part === 'number')
    ? parts.join('')
    : COMPUTED;
}

function calculated(left: unknown, operator: string, right: unknown): unknown {
  if (typeof left !== 'number' || typeof right !== 'number')
    return operator === '+' ? joined([left, right]) : COMPUTED;
  return { '+': left + right, '-': left - right, '*': left * right, '/': left / right }[operator] ?? COMPUTED;
}

/** The dotted paths of the computed parts of a value. */
export function computedPaths(value: unknown, path: string = ''): string[] {
  if (value === COMPUTED) return [path];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    computedPaths(item, key === UNKNOWN_KEYS ? `${path && `${path}.`}*` : path ? `${path}.${key}` : key),
  );
}
