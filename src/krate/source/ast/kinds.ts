export type Kind =
  | `${'Import' | 'Export' | 'Var' | 'Return' | 'Expr' | 'Block' | 'If'}Stmt`
  | `${'Call' | 'Member' | 'Unary' | 'Binary' | 'Conditional' | 'Array' | 'Object'}Expr`
  | `JSX${'Element' | 'Fragment' | 'Attr' | 'Text' | 'ExprContainer'}`
  | 'Program'
  | 'NamedImport'
  | 'FnDecl'
  | 'ArrowFn'
  | 'Param'
  | 'VarDecl'
  | 'Identifier'
  | 'Literal'
  | 'ObjectProp'
  | 'Source';

/** A node of the AST document. Fields that are empty or false are left out. */
export interface Tree {
  kind: Kind;
  [field: string]: Tree | Tree[] | string | number | boolean | undefined;
}

/** What may stand in a place. A `Source` node may stand anywhere. */
export type Role =
  | 'statement'
  | 'expression'
  | 'param'
  | 'decl'
  | 'property'
  | 'named'
  | 'attribute'
  | 'child';

/** `name` is checked, `code` is printed as it is, and `string`, `literal` and the JSX texts are escaped. */
export type Scalar = 'flag' | 'name' | 'code' | 'key' | 'string' | 'literal' | 'jsxText' | 'jsxString';

export type FieldSpec =
  | { scalar: Scalar; optional?: boolean }
  | { one: Role[]; optional?: boolean }
  | { many: Role };

export interface Printing {
  node: Tree;
  /** The text of a field, between `before` and `after`, or nothing when the field is absent. */
  field(this: void, name: string, before?: string, after?: string): string;
  /** What ends a statement in this file. */
  end: string;
}

interface KindSpec {
  roles: Role[];
  fields: Record<string, FieldSpec>;
  print(printing: Printing): string;
}

const flag: FieldSpec = { scalar: 'flag', optional: true };
const name: FieldSpec = { scalar: 'name' };
const code: FieldSpec = { scalar: 'code' };
const expression: FieldSpec = { one: ['expression'] };
const statement: FieldSpec = { one: ['statement'] };
const maybe = (spec: FieldSpec): FieldSpec => ({ ...spec, optional: true });
const body: FieldSpec = { many: 'statement' };
const children: FieldSpec = { many: 'child' };
const signature = {
  async: flag,
  typeParams: maybe(code),
  params: { many: 'param' },
  returnType: maybe(code),
} as const;

function printSignature({ field }: Printing): string {
  return `${field('typeParams')}(${field('params')})${field('returnType', ': ')}`;
}

function printImport({ node, field, end }: Printing): string {
  const names = [field('default'), field('namespace', '* as '), node['named'] ? `{${field('named')}}` : '']
    .filter(Boolean)
    .join(', ');
  return `import ${node['typeOnly'] ? 'type ' : ''}${names && `${names} from `}${field('source')}${end}`;
}

function printExport({ node, field, end }: Printing): string {
  const declares = ['FnDecl', 'VarStmt', 'Source'].includes((node['declaration'] as Tree).kind);
  return `${field('decorator', '', ' ')}export ${node['default'] ? 'default ' : ''}${field('declaration')}${declares ? '' : end}`;
}

/** Every kind of node: where it may stand, its fields, and how a new one is printed. */
export const KINDS: Record<Kind, KindSpec> = {
  Program: { roles: [], fields: { body }, print: ({ field }) => field('body') },
  ImportStmt: {
    roles: ['statement'],
    fields: {
      typeOnly: flag,
      default: maybe(name),
      namespace: maybe(name),
      named: { many: 'named' },
      source: { scalar: 'string' },
    },
    print: printImport,
  },
  NamedImport: {
    roles: ['named'],
    fields: { remote: maybe(name), local: name },
    print: ({ field }) => field('remote', '', ' as ') + field('local'),
  },
  ExportStmt: {
    roles: ['statement'],
    fields: { decorator: maybe(code), default: flag, declaration: { one: ['statement', 'expression'] } },
    print: printExport,
  },
  FnDecl: {
    roles: ['statement', 'expression'],
    fields: { decorator: maybe(code), name: maybe(name), ...signature, body },
    print: (it) =>
      `${it.field('decorator', '', ' ')}${it.node['async'] ? 'async ' : ''}function ${it.field('name')}${printSignature(it)} {${it.field('body')}}`,
  },
  ArrowFn: {
    roles: ['expression'],
    fields: { ...signature, body, expression: maybe(expression) },
    print: (it) =>
      `${it.node['async'] ? 'async ' : ''}${printSignature(it)} => ${it.field('expression') || `{${it.field('body')}}`}`,
  },
  Param: {
    roles: ['param'],
    fields: { isRest: flag, name: code, type: maybe(code), default: maybe(expression) },
    print: ({ node, field }) =>
      (node['isRest'] ? '...' : '') + field('name') + field('type', ': ') + field('default', ' = '),
  },
  VarStmt: {
    roles: ['statement'],
    fields: { decorator: maybe(code), variableKind: name, decls: { many: 'decl' } },
    print: ({ field, end }) =>
      `${field('decorator', '', ' ')}${field('variableKind')} ${field('decls').trimStart()}${end}`,
  },
  VarDecl: {
    roles: ['decl'],
    fields: { name: code, type: maybe(code), init: maybe(expression) },
    print: ({ field }) => field('name') + field('type', ': ') + field('init', ' = '),
  },
  ReturnStmt: {
    roles: ['statement'],
    fields: { value: maybe(expression) },
    print: ({ field, end }) => `return${field('value', ' ')}${end}`,
  },
  ExprStmt: {
    roles: ['statement'],
    fields: { expression },
    print: ({ field, end }) => field('expression') + end,
  },
  BlockStmt: { roles: ['statement'], fields: { body }, print: ({ field }) => `{${field('body')}}` },
  IfStmt: {
    roles: ['statement'],
    fields: { test: expression, consequent: statement, alternate: maybe(statement) },
    print: ({ field }) => `if (${field('test')}) ${field('consequent')}${field('alternate', ' else ')}`,
  },
  Identifier: { roles: ['expression'], fields: { name }, print: ({ field }) => field('name') },
  Literal: {
    roles: ['expression'],
    fields: { value: { scalar: 'literal' } },
    print: ({ field }) => field('value'),
  },
  CallExpr: {
    roles: ['expression'],
    fields: { callee: expression, typeArgs: maybe(code), args: { many: 'expression' } },
    print: ({ field }) => `${field('callee')}${field('typeArgs')}(${field('args')})`,
  },
  MemberExpr: {
    roles: ['expression'],
    fields: { object: expression, optional: flag, property: maybe(name), index: maybe(expression) },
    print: ({ node, field }) =>
      field('object') +
      (node['optional'] ? '?.' : node['index'] ? '' : '.') +
      (field('index', '[', ']') || field('property')),
  },
  UnaryExpr: {
    roles: ['expression'],
    fields: { op: code, arg: expression },
    print: ({ field }) => field('op').replace(/\w$/, '$& ') + field('arg'),
  },
  BinaryExpr: {
    roles: ['expression'],
    fields: { left: expression, op: code, right: expression },
    print: ({ field }) => `${field('left')} ${field('op')} ${field('right')}`,
  },
  ConditionalExpr: {
    roles: ['expression'],
    fields: { test: expression, consequent: expression, alternate: expression },
    print: ({ field }) => `${field('test')} ? ${field('consequent')} : ${field('alternate')}`,
  },
  ArrayExpr: {
    roles: ['expression'],
    fields: { elements: { many: 'expression' } },
    print: ({ field }) => `[${field('elements')}]`,
  },
  ObjectExpr: {
    roles: ['expression'],
    fields: { properties: { many: 'property' } },
    print: ({ field }) => `{${field('properties')}}`,
  },
  ObjectProp: {
    roles: ['property'],
    fields: { key: { scalar: 'key' }, value: expression },
    print: ({ field }) => `${field('key')}: ${field('value')}`,
  },
  JSXElement: {
    roles: ['expression', 'child'],
    fields: { name, attributes: { many: 'attribute' }, children },
    print: ({ node, field }) =>
      node['children']
        ? `<${field('name')}${field('attributes').replace(/ $/, '')}>${field('children')}</${field('name')}>`
        : `<${field('name')}${field('attributes').replace(/ ?$/, ' ')}/>`,
  },
  JSXFragment: {
    roles: ['expression', 'child'],
    fields: { children },
    print: ({ field }) => `<>${field('children')}</>`,
  },
  JSXAttr: {
    roles: ['attribute'],
    fields: { name, value: { scalar: 'jsxString', optional: true }, expression: maybe(expression) },
    print: ({ field }) => field('name') + (field('expression', '={', '}') || field('value', '=')),
  },
  JSXText: {
    roles: ['child'],
    fields: { value: { scalar: 'jsxText' } },
    print: ({ field }) => field('value'),
  },
  JSXExprContainer: {
    roles: ['child'],
    fields: { expression },
    print: ({ field }) => `{${field('expression')}}`,
  },
  Source: { roles: [], fields: { text: code }, print: ({ field }) => field('text') },
};

/** Pairs of fields of which a node has one at most. */
export const ALTERNATIVES: Partial<Record<Kind, [string, string]>> = {
  ArrowFn: ['body', 'expression'],
  MemberExpr: ['property', 'index'],
  JSXAttr: ['value', 'expression'],
};
