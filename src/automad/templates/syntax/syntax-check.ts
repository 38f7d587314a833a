import type { SyntaxCheck, SyntaxProblem } from '../../../workspace/syntax-checks.js';
import { readManifest, readTranslation, TRANSLATION_FILE } from './manifest.js';
import { parseTemplate } from './parse.js';
import { positionsIn, type Problem } from './problems.js';

const LIBRARY_FILE = /(^|\/)node_modules\/|\/vendor\//;

function errorsOf(text: string, problems: Problem[]): SyntaxProblem[] {
  const positionOf = positionsIn(text);
  return problems
    .filter(({ severity }) => severity === 'error')
    .map(({ message, fix, offset }) => ({ message: `${message} ${fix}`, ...positionOf(offset ?? 0) }));
}

/** The template-language errors of one file. */
export const checkTemplateSyntax: SyntaxCheck = (path, text) =>
  /\.php$/i.test(path) && !LIBRARY_FILE.test(path) ? errorsOf(text, parseTemplate(text).problems) : [];

/** The types in a theme.json or i18n file that make the dashboard answer 500. Broken JSON has its own check. */
export const checkThemeManifest: SyntaxCheck = (path, text) => {
  const isManifest = /(^|\/)theme\.json$/.test(path);
  if (LIBRARY_FILE.test(path) || !(isManifest || TRANSLATION_FILE.test(path))) return [];
  const { problems } = isManifest ? readManifest(text) : readTranslation(text);
  return errorsOf(
    text,
    problems.filter(({ code }) => code !== 'INVALID_JSON'),
  );
};
