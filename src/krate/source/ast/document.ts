import type * as Babel from '@babel/types';
import { parseScript, tierDecorators } from '../../../workspace/parse-script.js';
import { nameOf } from '../syntax.js';
import type { Kind, Tree } from './kinds.js';
import { type Fields, inside, LocatedText, type Placed, type Span, spanOf } from './located-text.js';

type Node = Babel.Node;

/** A script as a kind-tagged tree. Syntax that has no kind of its own is a `Source` node with its text. */
export class AstDocument extends LocatedText {
  readonly tree: Tree;
  private readonly decorators: Map<number, number>;

  /** Throws on bad syntax. */
  constructor(path: string, text: string) {
    const { program, comments } = parseScript(path, text);
    super(text, comments ?? []);
    this.decorators = tierDecorators(this.masked);
    const body: Placed = [this.all([...program.directives, ...program.body]), [0, text.length]];
    this.tree = this.make('Program', [0, text.length], { body });
  }

  private one(node: Node | null | undefined): Placed | undefined {
    return node ? [this.convert(node)] : undefined;
  }

  private all(nodes: Node[]): Tree[] {
    return nodes.map((node) => this.convert(node));
  }

  private block(node: Babel.BlockStatement): Placed {
    return [this.all([...node.directives, ...node.body]), inside(node)];
  }

  private source(node: Node): Tree {
    const start = this.decorators.get(node.start!) ?? node.start!;
    const span: Span = [start, node.end!];
    return this.make('Source', span, { text: [this.text.slice(...span), span] });
  }

  private convert(node: Node): Tree {
    if (node.type === 'ParenthesizedExpression') {
      const tree = this.convert(node.expression);
      this.origins.get(tree)!.outer = spanOf(node);
      return tree;
    }
    const [kind, fields] = this.statement(node) ?? this.expression(node) ?? this.markup(node) ?? [];
    if (!kind) return this.source(node);
    const start = this.decorators.get(node.start!);
    if (start === undefined) return this.make(kind, spanOf(node), fields!);
    const mark = /^\S+/.exec(this.text.slice(start, node.start!))![0];
    return this.make(kind, [start, node.end!], {
      decorator: [mark, [start, start + mark.length]],
      ...fields,
    });
  }

  private statement(node: Node): [Kind, Fields] | undefined {
    switch (node.type) {
      case 'ImportDeclaration':
        return node.attributes?.length ? undefined : ['ImportStmt', this.importFields(node)];
      case 'ImportSpecifier': {
        if (node.importKind === 'type' || node.imported.type !== 'Identifier') return undefined;
        const renamed = node.imported.start !== node.local.start;
        return [
          'NamedImport',
          { remote: renamed ? this.code(node.imported) : undefined, local: this.code(node.local) },
        ];
      }
      case 'ExportDefaultDeclaration':
      case 'ExportNamedDeclaration': {
        const fields = {
          default: [node.type === 'ExportDefaultDeclaration'] as Placed,
          declaration: this.one(node.declaration),
        };
        return node.declaration ? ['ExportStmt', fields] : undefined;
      }
      case 'FunctionDeclaration':
      case 'FunctionExpression':
        if (node.generator) return undefined;
        return ['FnDecl', { name: this.code(node.id), ...this.signature(node), body: this.block(node.body) }];
      case 'VariableDeclaration': {
        if (node.declare || node.kind.includes('using')) return undefined;
        const end = node.start! + node.kind.length;
        const decls: Placed = [this.all(node.declarations), [end, node.declarations.at(-1)!.end!]];
        return ['VarStmt', { variableKind: [node.kind, [node.start!, end]], decls }];
      }
      case 'VariableDeclarator':
        return ['VarDecl', { ...this.binding(node.id), init: this.one(node.init) }];
      case 'ReturnStatement':
        return ['ReturnStmt', { value: this.one(node.argument) }];
      case 'ExpressionStatement':
        return ['ExprStmt', { expression: this.one(node.expression) }];
      case 'BlockStatement':
        return ['BlockStmt', { body: this.block(node) }];
      case 'IfStatement':
      case 'ConditionalExpression': {
        const [test, consequent, alternate] = [node.test, node.consequent, node.alternate].map((part) =>
          this.one(part),
        );
        return [node.type === 'IfStatement' ? 'IfStmt' : 'ConditionalExpr', { test, consequent, alternate }];
      }
      default:
        return undefined;
    }
  }

  private importFields(node: Babel.ImportDeclaration): Fields {
    const local = (type: string): Placed | undefined =>
      this.code(node.specifiers.find((item) => item.type === type)?.local);
    const named = node.specifiers.filter(({ type }) => type === 'ImportSpecifier');
    return {
      typeOnly: [node.importKind === 'type'],
      default: local('ImportDefaultSpecifier'),
      namespace: local('ImportNamespaceSpecifier'),
      named: [this.all(named), this.brackets('{}', node.start!, named, node.source.start!)],
      source: [node.source.value, spanOf(node.source)],
    };
  }

  private signature(
    node: Babel.FunctionDeclaration | Babel.FunctionExpression | Babel.ArrowFunctionExpression,
  ): Fields {
    const params = node.params.map((param) => {
      if (param.type === 'AssignmentPattern')
        return this.make('Param', spanOf(param), {
          ...this.binding(param.left),
          default: this.one(param.right),
        });
      if (param.type !== 'RestElement') return this.make('Param', spanOf(param), this.binding(param));
      return this.make('Param', spanOf(param), {
        isRest: [true],
        name: this.code(param.argument),
        type: this.type(param.typeAnnotation),
      });
    });
    const opening = node.typeParameters?.end ?? node.start!;
    const span = this.brackets('()', opening, node.params, node.params[0]?.start ?? node.body.start!);
    return {
      async: [node.async],
      typeParams: this.code(node.typeParameters),
      params: [params, span],
      returnType: this.type(node.returnType),
    };
  }

  private expression(node: Node): [Kind, Fields] | undefined {
    switch (node.type) {
      case 'Identifier':
        return ['Identifier', { name: this.code(node) }];
      case 'StringLiteral':
      case 'NumericLiteral':
      case 'BooleanLiteral':
        return node.value === Infinity ? undefined : ['Literal', { value: [node.value, spanOf(node)] }];
      case 'ArrowFunctionExpression': {
        const { body } = node;
        const rest =
          body.type === 'BlockStatement' ? { body: this.block(body) } : { expression: this.one(body) };
        return ['ArrowFn', { ...this.signature(node), ...rest }];
      }
      case 'CallExpression':
      case 'OptionalCallExpression': {
        if (node.optional) return undefined;
        const span = this.brackets(
          '()',
          (node.typeParameters ?? node.callee).end!,
          node.arguments,
          node.end!,
        );
        return [
          'CallExpr',
          {
            callee: this.one(node.callee),
            typeArgs: this.code(node.typeParameters),
            args: [this.all(node.arguments), span],
          },
        ];
      }
      case 'MemberExpression':
      case 'OptionalMemberExpression': {
        const key = node.computed
          ? { index: this.one(node.property) }
          : { property: this.code(node.property) };
        return ['MemberExpr', { object: this.one(node.object), optional: [node.optional === true], ...key }];
      }
      case 'UnaryExpression':
      case 'AwaitExpression':
        return [
          'UnaryExpr',
          { op: ['operator' in node ? node.operator : 'await'], arg: this.one(node.argument) },
        ];
      case 'BinaryExpression':
      case 'LogicalExpression':
      case 'AssignmentExpression': {
        const start = this.masked.indexOf(node.operator, node.left.end!);
        const op: Placed = [node.operator, [start, start + node.operator.length]];
        return ['BinaryExpr', { left: this.one(node.left), op, right: this.one(node.right) }];
      }
      case 'ArrayExpression':
        if (node.elements.includes(null)) return undefined;
        return ['ArrayExpr', { elements: [this.all(node.elements as Node[]), inside(node)] }];
      case 'ObjectExpression':
        return ['ObjectExpr', { properties: [this.all(node.properties), inside(node)] }];
      case 'ObjectProperty':
        if (node.computed || node.shorthand || nameOf(node.key) === undefined) return undefined;
        return ['ObjectProp', { key: [nameOf(node.key), spanOf(node.key)], value: this.one(node.value) }];
      default:
        return undefined;
    }
  }

  private markup(node: Node): [Kind, Fields] | undefined {
    switch (node.type) {
      case 'JSXElement': {
        const { openingElement: open, closingElement: close } = node;
        if (open.typeParameters) return undefined;
        const end = open.selfClosing ? this.masked.lastIndexOf('/', open.end! - 1) : open.end! - 1;
        const [name, place] = this.code(open.name)!;
        return [
          'JSXElement',
          {
            name: [name, place, close ? spanOf(close.name) : undefined],
            attributes: [this.all(open.attributes), [open.name.end!, end]],
            children: close ? this.children(node.children, open, close) : undefined,
          },
        ];
      }
      case 'JSXFragment':
        return [
          'JSXFragment',
          { children: this.children(node.children, node.openingFragment, node.closingFragment) },
        ];
      case 'JSXAttribute': {
        const { value } = node;
        const name = this.code(node.name);
        if (value?.type === 'JSXExpressionContainer')
          return ['JSXAttr', { name, expression: this.one(value.expression) }];
        if (value?.type === 'StringLiteral')
          return ['JSXAttr', { name, value: [value.value, spanOf(value)] }];
        return value ? undefined : ['JSXAttr', { name }];
      }
      case 'JSXExpressionContainer':
        if (node.expression.type === 'JSXEmptyExpression') return undefined;
        return ['JSXExprContainer', { expression: this.one(node.expression) }];
      default:
        return undefined;
    }
  }

  /** White space around a line break is layout and not text, so it belongs to no node. */
  private children(nodes: Node[], open: Node, close: Node): Placed {
    const trees = nodes.flatMap((node) => {
      if (node.type !== 'JSXText') return this.convert(node);
      const raw = this.text.slice(...spanOf(node));
      const [lead, trail] = [
        raw.slice(0, raw.length - raw.trimStart().length),
        raw.slice(raw.trimEnd().length),
      ].map((space) => (space.includes('\n') ? space : '')) as [string, string];
      if (lead === raw) return [];
      const decoded = (space: string): number => space.replaceAll('\r\n', '\n').length;
      const value = node.value.slice(decoded(lead), node.value.length - decoded(trail));
      const span: Span = [node.start! + lead.length, node.end! - trail.length];
      return this.make('JSXText', span, { value: [value, span] });
    });
    return [trees, [open.end!, close.start!]];
  }
}
