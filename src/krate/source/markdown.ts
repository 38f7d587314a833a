import type { SyntaxProblem } from '../../workspace/syntax-checks.js';
import { spaces } from './splice.js';

export const MARKDOWN_FILE = /\.mdx?$/i;
const FRONTMATTER = /^[ \t]*---[ \t\r]*\n[^]*?^[ \t]*---[ \t\r]*$/my;

/** A fence may stand in a list or a quote. One that is never closed runs to the end. */
const CODE_BLOCK =
  /^[ \t>]*(?:(?:[-*+]|\d+\.) +)?(`{3,}(?=[^`\n]*$)|~{3,})[^]*?(?:^[ \t>]*\1[`~]*[ \t\r]*$|$(?![^]))/gm;
const CODE_SPAN = /(?<![`\\{])(`{1,9})(?!`)(?:[^\n]|\n(?![ \t\r]*\n)){1,2000}?(?<!`)\1(?!`)/g;
const MODULE_CODE = /^(?:import|export)[ \t{*].*(?:\r?\n[ \t]*\S.*)*/gm;
/** Krate's math and heading ids, which plain MDX would take for expressions. */
const NOT_EXPRESSIONS = /\$\$[^]*?\$\$|\$[^\s$][^$\n]*\$|\{#[\w-]+\}|^[ \t]*::.*/gm;
/** Past this, the parser's time can grow faster than the text. */
const LONGEST_CHECKED = 100_000;

export function frontmatterOf(text: string): string {
  FRONTMATTER.lastIndex = 0;
  return FRONTMATTER.exec(text)?.[0] ?? '';
}

/** Markdown with its examples of code blanked. */
export function withoutCode(text: string): string {
  return text.replace(CODE_BLOCK, spaces).replace(CODE_SPAN, spaces);
}

/** An MDX file with all but its imports and exports blanked, which makes it a script. */
export function moduleCodeOf(text: string): string {
  let code = '';
  for (const { index, 0: block } of text.replace(CODE_BLOCK, spaces).matchAll(MODULE_CODE))
    code += spaces(text.slice(code.length, index)) + block;
  return code;
}

/** The first fault by the rules of standard MDX. Krate has a parser of its own, so this is no last word. */
export async function mdxProblem(text: string): Promise<SyntaxProblem | undefined> {
  if (text.length > LONGEST_CHECKED) return undefined;
  const [{ fromMarkdown }, { mdxjs }, { mdxFromMarkdown }] = await Promise.all([
    import('mdast-util-from-markdown'),
    import('micromark-extension-mdxjs'),
    import('mdast-util-mdx'),
  ]);
  const head = frontmatterOf(text);
  const body = text.slice(head.length).replace(NOT_EXPRESSIONS, (match) => match.replace(/[{}<]/g, '_'));
  try {
    fromMarkdown(spaces(head) + body, { extensions: [mdxjs()], mdastExtensions: [mdxFromMarkdown()] });
    return undefined;
  } catch (error) {
    const { message, line, column } = error as SyntaxProblem;
    const [, openedLine = 1, openedColumn = 1] = /\((\d+):(\d+)-/.exec(message) ?? [];
    return { message, line: line ?? Number(openedLine), column: column ?? Number(openedColumn) };
  }
}
