import type { Node } from '@babel/types';
import { nameOf, nodesOf, parseIfValid, SCRIPT_FILE } from './syntax.js';

/** A specifier, and its place between the quotes. */
export interface Import {
  specifier: string;
  start: number;
  end: number;
}

const SCRIPT_IMPORT = /\b(?:from|import|require|URL)\s*(?:\(\s*)?(["'`])(?<specifier>[^"'`\n]+)\1/dg;
const MDX_IMPORT =
  /^(?:import|export)\b[^"'\n]*(?:\n(?!import|export)[^"'\n]+)*(["'])(?<specifier>[^"'\n]+)\1/dgm;
const STYLE_IMPORT = /(?:(?:@import|\bfrom)\s*["']|\burl\(\s*["']?)(?<specifier>[^"'()\n]*[^"'()\s])/dg;
const CODE_FENCE = /^(```|~~~)[^]*?(^\1|$(?![^]))/gm;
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

function blanked(text: string, pattern: RegExp): string {
  return text.replace(pattern, (match) => ' '.repeat(match.length));
}

/** A quick look. In a script it also finds what only looks like an import, in a comment or a string. */
export function likelyImports(path: string, text: string): Import[] {
  if (path.endsWith('.mdx')) return matches(blanked(text, CODE_FENCE), MDX_IMPORT);
  if (path.endsWith('.css')) return matches(blanked(text, STYLE_COMMENT), STYLE_IMPORT);
  return SCRIPT_FILE.test(path) ? matches(text, SCRIPT_IMPORT) : [];
}

function specifierOf(node: Node): Node | null | undefined {
  if ('source' in node) return node.source;
  if (node.type === 'TSImportType') return node.argument;
  if (node.type === 'TSExternalModuleReference') return node.expression;
  if (node.type === 'NewExpression' && nameOf(node.callee) === 'URL' && node.arguments.length === 2)
    return node.arguments[1]?.type === 'MemberExpression' ? node.arguments[0] : undefined;
  if (node.type !== 'CallExpression') return undefined;
  return node.callee.type === 'Import' || nameOf(node.callee) === 'require' ? node.arguments[0] : undefined;
}

/** The imports of a script, a stylesheet or an MDX file, in order. */
export async function importsOf(path: string, text: string): Promise<Import[]> {
  const file = SCRIPT_FILE.test(path) ? await parseIfValid(path, text) : undefined;
  if (!file) return likelyImports(path, text);
  const imports: Import[] = [];
  for (const node of nodesOf(file.program)) {
    const literal = specifierOf(node);
    const fixed =
      literal?.type === 'StringLiteral' ||
      (literal?.type === 'TemplateLiteral' && !literal.expressions.length);
    if (!fixed) continue;
    const [start, end] = [literal.start! + 1, literal.end! - 1];
    imports.push({ specifier: nameOf(literal) ?? text.slice(start, end), start, end });
  }
  return imports.sort((a, b) => a.start - b.start);
}
