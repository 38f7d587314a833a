import type { File, Node } from '@babel/types';
import { parseScript } from '../../workspace/parse-script.js';

export const SCRIPT_FILE = /\.([cm]?[jt]s|[jt]sx)$/i;

/** The file's syntax tree, or undefined when it does not parse. */
export function parseIfValid(path: string, text: string): File | undefined {
  try {
    return parseScript(path, text);
  } catch {
    return undefined;
  }
}

/** A node, with the way up to the root. */
export interface Visited {
  node: Node;
  up?: Visited;
}

/** A node and all nodes below it, in no set order. */
export function visit(root: Node): Visited[] {
  const found: Visited[] = [{ node: root }];
  const add = (child: unknown, up: Visited): void => {
    if (typeof (child as Node | null)?.type === 'string') found.push({ node: child as Node, up });
  };
  for (const up of found) {
    for (const child of Object.values(up.node) as unknown[]) {
      if (Array.isArray(child)) for (const item of child) add(item, up);
      else if (typeof child === 'object') add(child, up);
    }
  }
  return found;
}

export function nodesOf(root: Node): Node[] {
  return visit(root).map(({ node }) => node);
}

/** The name of a property, an import or an export, however it is spelled. */
export function nameOf(key: Node): string | undefined {
  if (key.type === 'Identifier' || key.type === 'JSXIdentifier') return key.name;
  return key.type === 'StringLiteral' || key.type === 'NumericLiteral' ? String(key.value) : undefined;
}

/** Whether a module exports a value as its default. A type does not count. */
export function hasDefaultExport({ program }: File): boolean {
  return program.body.some((statement) => {
    if (statement.type === 'ExportDefaultDeclaration') return !isType(statement.declaration);
    if (statement.type !== 'ExportNamedDeclaration' || isType(statement)) return false;
    return statement.specifiers.some(
      (specifier) => !isType(specifier) && nameOf(specifier.exported) === 'default',
    );
  });
}

function isType(node: Node): boolean {
  return node.type === 'TSInterfaceDeclaration' || ('exportKind' in node && node.exportKind === 'type');
}

/** The names that a variable, a parameter or a pattern of them declares. */
export function namesIn(pattern: Node | null | undefined): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'ObjectPattern':
      return pattern.properties.flatMap((part) => namesIn('value' in part ? part.value : part));
    case 'ArrayPattern':
      return pattern.elements.flatMap(namesIn);
    case 'RestElement':
      return namesIn(pattern.argument);
    case 'AssignmentPattern':
      return namesIn(pattern.left);
    default:
      return [];
  }
}
