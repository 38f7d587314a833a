import { posix } from 'node:path';
import { ToolError } from '../../../common/errors.js';
import type { Theme } from '../analysis/theme.js';
import { toolboxFunction } from '../syntax/vocabulary.js';
import * as parts from './parts.js';

export const KINDS = ['nav', 'pagelist', 'breadcrumbs', 'component', 'block', 'i18n', 'snippet'] as const;
type Kind = (typeof KINDS)[number];

export interface Generated {
  kind: Kind;
  path: string;
  content: string;
  notes: string;
}

const LONGEST_NAME = 60;
const KEYWORD = /^(?:(?:end)?(?:if|for|foreach|with|snippet)|else|end|elseif|elif|elsif)$/i;
const SAVE = 'Nothing is written yet: save it with write.';

const DEFAULT_NAMES: Record<Exclude<Kind, 'i18n'>, string> = {
  nav: 'mainNav',
  pagelist: 'childPages',
  breadcrumbs: 'breadcrumbTrail',
  component: 'callout',
  block: 'cards',
  snippet: 'pageTitle',
};

function capitalized(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/** "Über uns" becomes "UberUns": Automad's names are ASCII, without spaces. */
function identifierOf(given: string): string {
  const words = given
    .replace(/\.php$/, '')
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .replaceAll('ß', 'ss')
    .trim();
  if (!/^[a-z][\w -]*$/i.test(words) || words.length > LONGEST_NAME) {
    throw new ToolError(
      'VALIDATION',
      `name must start with a letter and have at most ${LONGEST_NAME} Latin letters, digits, - or _, as in mainNav. Give a folder as path.`,
    );
  }
  return words.replace(/ +(.)/g, (_, letter: string) => letter.toUpperCase());
}

function checkedPath(given: string, extension: string): string {
  const path = posix.normalize(given.replaceAll('\\', '/'));
  if (/^\w[\w./-]*$/.test(path) && path.endsWith(extension)) return path;
  throw new ToolError(
    'VALIDATION',
    `path must lie inside the theme, end in ${extension} and have only Latin letters, digits and - _ . / in it.`,
  );
}

/** The theme's own texts, to be translated in place, with those that a translation has already. */
function translation(locale: string, theme: Theme | undefined): object {
  if (!theme) return { labels: { '+main': 'Main content' }, options: {}, tooltips: {} };
  const section = (name: 'labels' | 'options' | 'tooltips'): object => {
    const texts = [...theme.manifest.value[name], ...(theme.translations.get(locale)?.value[name] ?? [])];
    // A string in options links to another field's, which are translated there.
    return Object.fromEntries<unknown>(
      texts.filter(([, text]) => name !== 'options' || typeof text !== 'string'),
    );
  };
  return { labels: section('labels'), options: section('options'), tooltips: section('tooltips') };
}

export function generate(kind: Kind, given: { name?: string; path?: string; theme?: Theme }): Generated {
  if (kind === 'i18n') {
    const locale = identifierOf(given.name?.replace(/\.json$/, '') ?? 'de');
    return {
      kind,
      path: checkedPath(given.path ?? `i18n/${locale}.json`, '.json'),
      content: `${JSON.stringify(translation(locale, given.theme), null, 2)}\n`,
      notes: `${SAVE} Translate the values first. They show in the dashboard when its language is ${locale}; the public site does not use them.`,
    };
  }
  const wanted = identifierOf(given.name ?? DEFAULT_NAMES[kind]);
  const pathIn = (folder: string, name: string): string =>
    checkedPath(given.path ?? `${folder}/${name}.php`, '.php');
  if (kind === 'block') {
    const notes = `${SAVE} Editors then choose it as the template of a pagelist block; the dashboard offers the files in blocks/pagelist. A theme cannot add block types.`;
    return { kind, path: pathIn('blocks/pagelist', wanted), content: parts.block(wanted), notes };
  }
  if (kind === 'component') {
    const path = pathIn('components', wanted);
    const field = wanted.split(/[-_]/).map(capitalized).join('');
    const notes = `${SAVE} In a page template, put <@ ${path} @> where it should show. It adds the fields heading${field} and text${field}.`;
    return { kind, path, content: parts.component(wanted, field), notes };
  }
  // A snippet with such a name could not be called, or would hide Automad's own function everywhere.
  const name = KEYWORD.test(wanted) || toolboxFunction(wanted) ? `my${capitalized(wanted)}` : wanted;
  const renamed = name === wanted ? '' : ` Automad uses the name ${wanted} itself.`;
  const path = pathIn('snippets', name);
  const notes = `${SAVE} In a page template, include it with <@ ${path} @>, then put <@ ${name} @> where it should show.${renamed}`;
  return { kind, path, content: parts[kind](name), notes };
}
