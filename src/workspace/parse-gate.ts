import { ToolError } from '../common/errors.js';
import { checkSyntax, type SyntaxCheck, type SyntaxProblem } from './syntax-checks.js';

const FRAME_WIDTH = 120;

export function codeFrame(text: string, { line, column }: Pick<SyntaxProblem, 'line' | 'column'>): string {
  const lines = text.split(/\r?\n/);
  const left = Math.max(0, column - FRAME_WIDTH / 2);
  const gutter = String(line + 1).length;
  const frame: string[] = [];
  for (let number = Math.max(1, line - 2); number <= Math.min(lines.length, line + 1); number++) {
    const code = (lines[number - 1] ?? '').slice(left, left + FRAME_WIDTH).replaceAll('\t', ' ');
    frame.push(`${String(number).padStart(gutter)} | ${code}`);
    if (number === line) frame.push(`${' '.repeat(gutter)} | ${' '.repeat(Math.max(0, column - 1 - left))}^`);
  }
  return frame.join('\n');
}

function locate(path: string, { line, column, message }: SyntaxProblem): string {
  return `${path}:${line}:${column}: ${message}`;
}

/**
 * Refuses text that breaks a file. A file that was broken already may stay so, to be repaired step by step;
 * the result then says what is still wrong. Each check judges one language in the file.
 */
export async function passParseGate(
  path: string,
  before: string | undefined,
  after: string,
  extraChecks: SyntaxCheck[] = [],
): Promise<string | undefined> {
  let stillBroken: string | undefined;
  for (const check of [checkSyntax, ...extraChecks]) {
    const problems = await check(path, after);
    const [first] = problems;
    if (!first) continue;
    const earlier = before === undefined ? [] : await check(path, before);
    if (problems.length > earlier.length) {
      const added = problems.find(({ message }) => !earlier.some((old) => old.message === message)) ?? first;
      const message = `Not written, because it would not parse. ${locate(path, added)}\n${codeFrame(after, added)}`;
      throw new ToolError('VALIDATION', message, { line: added.line, column: added.column });
    }
    stillBroken ??= `The file still does not parse. ${locate(path, first)}`;
  }
  return stillBroken;
}
