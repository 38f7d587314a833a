import type { File, Node } from '@babel/types';
import { isRecord } from '../../common/records.js';

export const SCRIPT_FILE = /\.([cm]?[jt]s|[jt]sx)$/i;

/** The file's syntax tree, or undefined when it does not parse. */
export async function parseIfValid(path: string, text: string): Promise<File | undefined> {
  const { parseScript } = await import('../../workspace/parse-script.js');
  try {
    return parseScript(path, text);
  } catch {
    return undefined;
  }
}

/** A node and all nodes below it, in no set order. */
export function* nodesOf(root: Node): Generator<Node> {
  const waiting = [root];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    yield node;
    for (const child of Object.values(node).flat()) {
      if (isRecord(child) && typeof child['type'] === 'string') waiting.push(child as unknown as Node);
    }
  }
}

/** The name of a property, an import or an export, however it is spelled. */
export function nameOf(key: Node): string | undefined {
  if (key.type === 'Identifier') return key.name;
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
