import { extname } from 'node:path';
import { messageOf } from '../common/errors.js';

export interface SyntaxProblem {
  message: string;
  /** Both start at 1. */
  line: number;
  column: number;
}

export type SyntaxCheck = (path: string, text: string) => SyntaxProblem[] | Promise<SyntaxProblem[]>;

/** Where each parser's errors say they are. */
interface ParserError {
  loc?: { line: number; column: number };
  lineNumber?: number;
  columnNumber?: number;
  line?: number;
  column?: number;
  reason?: string;
}

export function positionAt(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split('\n');
  return { line: lines.length, column: (lines.at(-1) ?? '').length + 1 };
}

function problemsOf(
  parse: () => unknown,
  describe: (error: Error & ParserError) => SyntaxProblem,
): SyntaxProblem[] {
  try {
    parse();
    return [];
  } catch (error) {
    if (error instanceof RangeError)
      return [{ message: 'The code nests too deeply to be parsed', line: 1, column: 1 }];
    return [describe(error as Error)];
  }
}

export const checkScript: SyntaxCheck = async (path, text) => {
  const { parseScript } = await import('./parse-script.js');
  return problemsOf(
    () => parseScript(path, text),
    ({ message, loc }) => ({
      message: message.replace(/ \(\d+:\d+\)$/, ''),
      line: loc?.line ?? 1,
      column: (loc?.column ?? 0) + 1,
    }),
  );
};

export const checkPhp: SyntaxCheck = async (path, text) => {
  const { Engine } = (await import('php-parser')).default;
  return problemsOf(
    () => new Engine({ parser: { version: '8.4' } }).parseCode(text, path),
    (error) => ({
      message: error.message.replace(/^Parse Error : | on line \d+$/g, ''),
      line: error.lineNumber ?? 1,
      column: (error.columnNumber ?? 0) + 1,
    }),
  );
};

const checkStyles: SyntaxCheck = async (path, text) => {
  const parser = /\.less$/i.test(path)
    ? (await import('postcss-less')).default
    : (await import('postcss')).default;
  return problemsOf(
    // A source map named in the file would be read from disk, past the policy.
    () => parser.parse?.(text, { map: false }),
    (error) => ({ message: error.reason ?? error.message, line: error.line ?? 1, column: error.column ?? 1 }),
  );
};

/** These are JSON with comments by convention, which is a subset of a JavaScript expression. */
const COMMENTED_JSON = /(^|\/)([jt]sconfig[^/]*|\.vscode\/[^/]+)\.json$/i;

const checkJson: SyntaxCheck = async (path, text) => {
  const asExpression = async (): Promise<SyntaxProblem[]> =>
    (await checkScript('json.js', `(\n${text}\n)`)).map((problem) => ({
      ...problem,
      line: Math.max(1, problem.line - 1),
    }));
  if (COMMENTED_JSON.test(path)) return asExpression();
  try {
    JSON.parse(text);
    return [];
  } catch (error) {
    const message = messageOf(error);
    const offset = /at position (\d+)/.exec(message)?.[1];
    // V8 gives no position for an unexpected token, but it quotes the text around it.
    const [, token = '', around = ''] =
      /token '(.)', (?:\.\.\.)?"(.*)"(?:\.\.\.)? is not/s.exec(message) ?? [];
    const start = around ? text.indexOf(around) : text.length;
    const at = offset ? Number(offset) : text.indexOf(token, start > 0 ? start + 10 : 0);
    return [
      {
        message: message.replace(/ in JSON at position.*|, (\.\.\.)?".*/s, ''),
        ...positionAt(text, at < 0 ? start : at),
      },
    ];
  }
};

const CHECKS: [RegExp, SyntaxCheck][] = [
  [/^\.([cm]?[jt]s|[jt]sx)$/, checkScript],
  [/^\.php$/, checkPhp],
  [/^\.json$/, checkJson],
  [/^\.(css|less)$/, checkStyles],
];

/** The syntax errors of a file, by its extension. A language that we do not know has none. */
export const checkSyntax: SyntaxCheck = (path, text) => {
  const check = CHECKS.find(([extension]) => extension.test(extname(path).toLowerCase()))?.[1];
  // To a script parser a fenced block is three template strings, and to PHP it is text to print.
  const fence = check && /^\s*(?=```)/.exec(text);
  if (!fence) return check?.(path, text) ?? [];
  return [{ message: 'Remove the Markdown fence around the code', ...positionAt(text, fence[0].length) }];
};
