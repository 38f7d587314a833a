import { checkPhp } from '../../../workspace/syntax-checks.js';
import { asWarning, excerpt, type Problem, problem } from '../syntax/problems.js';
import { type Finding, findingsOf, type Located } from './findings.js';
import { checkManifests } from './manifest-checks.js';
import { checkMarkup } from './markup-checks.js';
import { checkPages } from './page-checks.js';
import { checkRecursion } from './recursion-checks.js';
import type { SourceFile } from './sources.js';
import { checkStatements } from './statement-checks.js';
import type { Theme } from './theme.js';
import { checkVariables } from './variable-checks.js';

export interface Validation {
  /** True when no finding is an error. */
  ok: boolean;
  summary: { errors: number; warnings: number; info: number };
  findings: Finding[];
}

async function phpProblems({ path, text, template }: SourceFile): Promise<Problem[]> {
  // Most templates have no PHP, and then its parser is never loaded.
  if (template.php.length === 0) return [];
  const syntax = (await checkPhp(path, text)).map(({ message, line, column }) => {
    const offset = text.split('\n', line - 1).reduce((sum, { length }) => sum + length + 1, column - 1);
    const fix = 'Repair it. PHP runs even inside <# #>.';
    return problem(
      'PHP_SYNTAX',
      offset,
      `The PHP does not parse, so pages answer 500: ${excerpt(message)}`,
      fix,
    );
  });
  const removed = template.php.flatMap(({ code, start }) =>
    Array.from(code.matchAll(/(?<!\w)Config::read\s*\(/g), ({ index }) =>
      problem(
        'REMOVED_API',
        start + index,
        'Automad 2 has no Config::read(), so pages answer 500.',
        'Use the AM_ constants.',
      ),
    ),
  );
  return [...syntax, ...removed];
}

function* checkFile(file: SourceFile, theme: Theme): Generator<Problem> {
  const encodingFix = 'Save it as UTF-8 without BOM.';
  if (file.path.endsWith('.php') && file.text.includes('\0')) {
    yield problem(
      'FILE_ENCODING',
      0,
      'The file is UTF-16 or binary, so Automad finds no tag in it.',
      encodingFix,
    );
    return;
  }
  if (file.hasBom) {
    const message =
      'The byte order mark is printed; before <html>, it keeps Automad from adding its CSS and JS.';
    yield asWarning(problem('FILE_ENCODING', 0, message, encodingFix));
  }
  yield* file.template.problems;
  yield* checkStatements(file, theme);
  yield* checkVariables(file, theme);
  yield* checkMarkup(file, theme);
}

export function validationOf(findings: Finding[]): Validation {
  const count = (wanted: Finding['severity']): number =>
    findings.filter(({ severity }) => severity === wanted).length;
  const summary = { errors: count('error'), warnings: count('warning'), info: count('info') };
  return { ok: summary.errors === 0, summary, findings };
}

export async function findProblems(theme: Theme, files: SourceFile[] = theme.ownFiles): Promise<Finding[]> {
  const located: Located[] = [...checkManifests(theme), ...checkRecursion(theme), ...checkPages(theme)];
  for (const file of files) {
    for (const found of [...(await phpProblems(file)), ...checkFile(file, theme)])
      located.push([file.path, found]);
  }
  return findingsOf(located, theme);
}
