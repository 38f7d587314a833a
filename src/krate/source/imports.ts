import type { File, Node } from '@babel/types';
import { moduleCodeOf } from './markdown.js';
import { isRelative } from './module-resolver.js';
import { spaces } from './splice.js';
import { nameOf, namesIn, nodesOf, parseIfValid, SCRIPT_FILE } from './syntax.js';

/** A specifier, and its place between the quotes. */
export interface Import {
  specifier: string;
  start: number;
  end: number;
  /** The exports that it asks for, "default" included. */
  names?: string[];
  typeOnly?: boolean;
}

export interface Exports {
  names: Set<string>;
  /** The specifiers of `export * from`. */
  passedOn: string[];
}

const SCRIPT_IMPORT =
  /\b(?:from|import|require|URL|declare module|reference path=)\s*(?:\(\s*)?(["'`])(?<specifier>(?:(?!\1).)+)\1/dg;
const STYLE_IMPORT = /(?:(?:@import|\bfrom)\s*["']|\burl\(\s*["']?)(?<specifier>[^"'()\n]*[^"'()\s])/dgi;
const IMAGE_OF_SET =
  /(?<=[(,]\s{0,80}["'])(?<specifier>[^"'()\n]+)(?=["']\s+(?:[\d.]+(?:x|dppx)\b|type\())/dg;
const TYPE_REFERENCE = /^\/\/\/\s*<reference path=(["'])(?<specifier>\.\.?\/[^"'\n]+)\1/dgm;
const STYLE_COMMENT = /\/\*[^]*?(\*\/|$)/g;

export function canImport(path: string): boolean {
  return SCRIPT_FILE.test(path) || /\.(mdx|css)$/.test(path);
}

function matches(text: string, pattern: RegExp): Import[] {
  return [...text.matchAll(pattern)].map((match) => {
    const [start, end] = match.indices!.groups!['specifier']!;
    return { specifier: text.slice(start, end), start, end };
  });
}

const inOrder = (a: Import, b: Import): number => a.start - b.start;

/** A quick look. In a script it also finds what only looks like an import, in a comment or a string. */
export function likelyImports(path: string, text: string): Import[] {
  if (path.endsWith('.mdx')) return matches(moduleCodeOf(text), SCRIPT_IMPORT);
  if (path.endsWith('.css')) {
    const rules = text.replace(STYLE_COMMENT, spaces);
    return [STYLE_IMPORT, IMAGE_OF_SET].flatMap((pattern) => matches(rules, pattern)).sort(inOrder);
  }
  return SCRIPT_FILE.test(path) ? matches(text, SCRIPT_IMPORT) : [];
}

/** Where the specifiers of the imports at the top of a script start. Those are certain without parsing it. */
export function leadingSpecifiers(text: string): Set<number> {
  const statements = text.matchAll(/\s+|\/\/.*|\/\*[^]*?\*\/|import\s[\w\s{},*$]*(["'])([^"'\\\n]*)\1;?/dgy);
  return new Set([...statements].flatMap(({ indices }) => indices![2]?.[0] ?? []));
}

/** The tree of a script, or of the imports and exports of an MDX file. */
export function moduleOf(path: string, text: string): File | undefined {
  if (path.endsWith('.mdx')) return parseIfValid('module.tsx', moduleCodeOf(text));
  return SCRIPT_FILE.test(path) ? parseIfValid(path, text) : undefined;
}

export function specifierOf(node: Node): Node | null | undefined {
  if ('source' in node) return node.source;
  if (node.type === 'TSImportType') return node.argument;
  if (node.type === 'TSExternalModuleReference') return node.expression;
  if (node.type === 'TSModuleDeclaration') return isRelative(nameOf(node.id) ?? '') ? node.id : undefined;
  if (node.type === 'NewExpression' && nameOf(node.callee) === 'URL') {
    // Only import.meta.url makes it a file. With a base such as request.url it is a link.
    const [path, base] = node.arguments;
    return base?.type === 'MemberExpression' && base.object.type === 'MetaProperty' ? path : undefined;
  }
  if (node.type !== 'CallExpression') return undefined;
  return node.callee.type === 'Import' || nameOf(node.callee) === 'require' ? node.arguments[0] : undefined;
}

function namesAskedBy(node: Node): string[] {
  if (node.type !== 'ImportDeclaration' && node.type !== 'ExportNamedDeclaration') return [];
  return node.specifiers.flatMap((item: Node) => {
    if (item.type === 'ImportDefaultSpecifier') return 'default';
    if (item.type === 'ImportSpecifier') return nameOf(item.imported)!;
    return item.type === 'ExportSpecifier' ? nameOf(item.local)! : [];
  });
}

/** The imports of a script, a stylesheet or an MDX file, in order. */
export function importsOf(path: string, text: string): Import[] {
  const file = moduleOf(path, text);
  if (!file) return likelyImports(path, text);
  const head = text.slice(0, file.program.body[0]?.start ?? undefined);
  const imports = matches(head, TYPE_REFERENCE).map((found): Import => ({ ...found, typeOnly: true }));
  for (const node of nodesOf(file.program)) {
    const literal = specifierOf(node);
    const fixed =
      literal?.type === 'StringLiteral' ||
      (literal?.type === 'TemplateLiteral' && !literal.expressions.length);
    if (!fixed) continue;
    const [start, end] = [literal.start! + 1, literal.end! - 1];
    const typeOnly = node.type === 'TSImportType' || ('importKind' in node && node.importKind === 'type');
    const specifier = nameOf(literal) ?? text.slice(start, end);
    imports.push({ specifier, start, end, names: namesAskedBy(node), typeOnly });
  }
  return imports.sort(inOrder);
}

/** The imports such as import(`./texts/${language}.json`): each as its fixed parts, and where the first starts. */
export function computedImportsOf(path: string, text: string): { parts: string[]; start: number }[] {
  const file = /`\.\.?\/[^`$]*\$\{/.test(text) && moduleOf(path, text);
  return (file ? nodesOf(file.program) : []).flatMap((node) => {
    const literal = specifierOf(node);
    if (literal?.type !== 'TemplateLiteral' || literal.expressions.length === 0) return [];
    const parts = literal.quasis.map(({ value }) => value.raw);
    return isRelative(parts[0]!) ? { parts, start: literal.start! + 1 } : [];
  });
}

function namesExportedBy(statement: Node): string[] {
  if (statement.type === 'ExportDefaultDeclaration') return ['default'];
  if (statement.type !== 'ExportNamedDeclaration') return [];
  const { declaration, specifiers } = statement;
  if (declaration?.type === 'VariableDeclaration')
    return declaration.declarations.flatMap(({ id }) => namesIn(id));
  if (declaration && 'id' in declaration) return namesIn(declaration.id);
  return specifiers.map(({ exported }) => nameOf(exported)!);
}

/** Undefined for a file whose exports cannot be read: one that is no script, is broken, or is CommonJS. */
export function exportsOf(path: string, text: string): Exports | undefined {
  const readable = SCRIPT_FILE.test(path) && !/\bexports\s*[.=[]|\bexport\s*=/.test(text);
  const statements = readable && parseIfValid(path, text)?.program.body;
  if (!statements) return undefined;
  return {
    names: new Set(statements.flatMap(namesExportedBy)),
    passedOn: statements.flatMap((node) => (node.type === 'ExportAllDeclaration' ? node.source.value : [])),
  };
}

const PATH_IN_QUOTES = /(?<=\b(?:from|import) ?["'])[^"'`\\<>{}*\n]+(?=["'])|(?<=["'`])\/[\w/.%~-]*/g;

/** True when two scripts differ in no more than the paths that they import and link to. */
export function differInPathsOnly(a: string, b: string): boolean {
  return a === b || a.replace(PATH_IN_QUOTES, '/') === b.replace(PATH_IN_QUOTES, '/');
}
