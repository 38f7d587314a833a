import { posix } from 'node:path';
import { isRecord } from '../../../common/records.js';
import { matchFrom } from '../syntax/mask.js';
import { PHP_OUTPUT } from '../syntax/nodes.js';
import { excerpt, type Problem, problem } from '../syntax/problems.js';
import type { SourceFile } from './sources.js';
import type { Theme } from './theme.js';

/** In scripts, styles, code samples and comments, any syntax may be meant. */
const VERBATIM_OPEN = /<(script|style|template|pre|code|textarea)[\s>]|<!--/gi;
/** A web component may take a template of its own, as the search results of Automad's starter kit do. */
const CUSTOM_ELEMENT_OPEN = /<([a-z]\w{0,50}-[\w-]{0,50})[\s>]/gi;
const CLIENT_TEMPLATES = /\s(?:v-[a-z]+|ng-[a-z]+|x-data)[=:\s>]|\b(?:vue|angular|handlebars|mustache)\b/i;
const VARIABLE_FIX = 'Print a field with @{ name }.';
const BLOCK_FIX = 'Use <@ if @{ name } @> or <@ foreach in pagelist @>, closed by <@ end @>.';
const FOREIGN: { pattern: RegExp; language: string; fix: string; runsInBrowser?: boolean }[] = [
  { pattern: /\{%-?\s*[a-z]+\b[^{}]*%\}/g, language: 'Twig or Liquid', fix: BLOCK_FIX },
  { pattern: /\{\{[#/][a-z][^{}]*\}\}/g, language: 'Handlebars', fix: BLOCK_FIX, runsInBrowser: true },
  {
    pattern: /\{\{-?\s*[$+a-z_][^{}]*\}\}/gi,
    language: 'Twig or Liquid',
    fix: VARIABLE_FIX,
    runsInBrowser: true,
  },
  {
    pattern: /@(?:if|foreach|unless|include|extends|section|yield) ?\(|(?<![\w.-])@end(?:if|foreach)\b/g,
    language: 'Blade',
    fix: BLOCK_FIX,
  },
  { pattern: /\$\{\s*[a-z_][\w.]*\s*\}/gi, language: 'JavaScript', fix: VARIABLE_FIX },
];

/** The markup with these elements blanked. An opener that captures no name is an HTML comment. */
function without(opener: RegExp, markup: string): string {
  let prose = '';
  for (let open; (open = matchFrom(opener, markup, prose.length));) {
    const close = matchFrom(new RegExp(open[1] ? `</${open[1]}` : '-->', 'gi'), markup, open.index);
    prose +=
      markup.slice(prose.length, open.index) + ' '.repeat((close?.index ?? markup.length) - open.index);
  }
  return prose + markup.slice(prose.length);
}

function* checkForeignSyntax(file: SourceFile, prose: string, theme: Theme): Generator<Problem> {
  const usesClientTemplates = CLIENT_TEMPLATES.test(file.text) || dependsOnClientTemplates(theme);
  // A template literal in an attribute, as Alpine has them.
  const text = prose.replace(/`[^`]*`/g, (literal) => ' '.repeat(literal.length));
  for (const { pattern, language, fix, runsInBrowser } of FOREIGN) {
    if (runsInBrowser && usesClientTemplates) continue;
    const searched = runsInBrowser ? without(CUSTOM_ELEMENT_OPEN, text) : text;
    for (const { 0: found, index } of searched.matchAll(pattern)) {
      const shown = excerpt(file.text.slice(index, index + found.length));
      yield problem(
        'FOREIGN_SYNTAX',
        index,
        `${shown} is ${language} syntax, which visitors see as text.`,
        fix,
      );
    }
  }
}

function dependsOnClientTemplates({ packageJson: { root } }: Theme): boolean {
  const lists = [root['dependencies'], root['devDependencies']].filter(isRecord);
  return lists.some((list) =>
    ['vue', 'petite-vue', 'angular', 'handlebars', 'mustache'].some((name) => name in list),
  );
}

function* checkEscapes({ template }: SourceFile, prose: string): Generator<Problem> {
  if (!/<[a-z]/i.test(prose)) return;
  for (const node of template.nodes) {
    // Automad escapes query values itself.
    if (node.kind !== 'variable' || node.name.startsWith('?') || prose[node.start] !== PHP_OUTPUT) continue;
    const names = node.pipes.map(({ name }) => name.toLowerCase());
    if (names.includes('escape') && !names.includes('striptags')) {
      const message = 'escape is for JSON strings; it leaves HTML tags as they are.';
      yield problem('JSON_ESCAPE_IN_HTML', node.start, message, 'Use stripTags.');
    }
  }
}

const ASSET =
  /\b(?:href|src)="(\/packages\/@\{\s*theme\s*\}\/)?(\w[\w./-]*|\.\.?\/[\w./-]+)(?:[?#][^"<>]{0,200})?"/gi;

function* checkAssets(file: SourceFile, theme: Theme): Generator<Problem> {
  const { paths } = theme;
  for (const { 1: inTheme, 2: given = '', index } of file.text.matchAll(ASSET)) {
    // In a comment or in PHP.
    if (!/[hs]/i.test(file.template.markup.charAt(index))) continue;
    const path = posix.normalize(given);
    if (!inTheme && (/\.(?:css|m?js)$/i.test(path) || paths.has(path))) {
      const message = `${excerpt(given)} is looked for in the page's folder, not in the theme.`;
      yield problem('RELATIVE_ASSET', index, message, `Write /packages/@{ theme }/${excerpt(path)}.`);
    } else if (inTheme && !/^(?:\.\.|vendor|node_modules)\//.test(path) && !theme.has(path)) {
      const { scripts } = theme.packageJson.root;
      const fix =
        isRecord(scripts) && 'build' in scripts
          ? 'Run the build action, or correct the path.'
          : `${theme.suggest(path, () => paths)}Add the file, or correct the path.`;
      yield problem(
        'MISSING_ASSET',
        index,
        `The theme has no ${excerpt(path)}, so visitors get a 404 for it.`,
        fix,
      );
    }
  }
}

/** Checks of what a file prints as it is. */
export function* checkMarkup(file: SourceFile, theme: Theme): Generator<Problem> {
  // Included scripts, styles and pictures have syntax of their own.
  if (!/\.(?:php|html?)$/i.test(file.path)) return;
  const prose = without(VERBATIM_OPEN, file.template.markup);
  yield* checkForeignSyntax(file, prose, theme);
  yield* checkEscapes(file, prose);
  yield* checkAssets(file, theme);
}
