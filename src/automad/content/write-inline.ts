import { ToolError } from '../../common/errors.js';
import { type Escaping, unescapeText } from './escaping.js';
import { type Atom, atomsOf, mergeHtml, pairTags, trimmed } from './inline-html.js';
import { MarkdownLexer } from './lexer.js';
import { inlineToHtml } from './parse-inline.js';

const MARKS = new Map([
  ['<strong>', '**'],
  ['<i>', '*'],
  ['<s>', '~~'],
]);
const PLAIN_LINK = /^<a href="([^"]*)"(?: title="([^"]+)")?>$/;

/** From the cheapest spelling to the surest. */
const STYLES = [
  { marks: true, escapes: false },
  { marks: true, escapes: true },
  { marks: false, escapes: true },
];

function fenceFor(code: string, shortest: number): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(shortest, longest + 1));
}

export function codeFence(code: string, language: string): string {
  const fence = fenceFor(code, 3);
  return `${fence}${language.replace(/^none$/, '')}\n${code}\n${fence}`;
}

/** Keeps text from being read as a heading, list, quote, marker or formula. */
export function escapeLineStart(markdown: string): string {
  return markdown
    .replace(/^(\d+)([.)](?: |$))/, '$1\\$2')
    .replace(/^(?:#+(?: |$)|>|[-+*](?: |$)|--|::|\$\$|\[[ xX]\] |\[[^[\]]+\]:)/, '\\$&');
}

/** The part of a link or image in round brackets. */
export function destination(url: string, title?: string): string {
  const target = /[\s()]/.test(url) ? `<${url}>` : url;
  return title ? `(${target} "${title.replace(/["\\]/g, '\\$&')}")` : `(${target})`;
}

function spell(atoms: Atom[], escaping: Escaping, { marks, escapes }: (typeof STYLES)[number]): string {
  const partners = pairTags(atoms.map((atom) => (marks && atom.kind === 'tag' ? atom.source : undefined)));
  const parts = atoms.map(({ kind, source, key }) => {
    if (kind === 'tag') return source;
    return escapes
      ? key.replace(/[\\*_~`[\]<]|&(?=#?\w+;)|:(?=\/\/)|(?<=www)\.|(?<=mailto|xmpp):/gi, '\\$&')
      : key;
  });
  for (const [start, end] of partners) {
    if (start > end) continue;
    const tag = atoms[start]!.source;
    const [link, href = '', title = ''] = PLAIN_LINK.exec(tag) ?? [];
    if (MARKS.has(tag)) parts[start] = parts[end] = MARKS.get(tag)!;
    else if (link && !escapes && end === start + 2 && parts[start + 1] === href && /^https?:/.test(href))
      parts[start] = parts[end] = '';
    else if (link) {
      parts[start] = '[';
      parts[end] = `]${destination(unescapeText(href, escaping), unescapeText(title, escaping))}`;
    } else if (tag === '<code>') {
      const inner = atoms.slice(start + 1, end);
      if (inner.length === 0 || inner.some((atom) => atom.kind === 'tag')) continue;
      const code = inner.map((atom) => atom.key).join('');
      const padding = /^`|`$|^ .+ $/.test(code) ? ' ' : '';
      parts.fill('', start, end + 1)[start] = [fenceFor(code, 1), code, fenceFor(code, 1)].join(padding);
    }
  }
  return parts.join('');
}

/** False too when reading it back would pass a limit. */
export function readsBack(check: () => boolean): boolean {
  try {
    return check();
  } catch (error) {
    if (error instanceof ToolError) return false;
    throw error;
  }
}

/** Inline HTML as Markdown that is proven to read back the same, or undefined when there is none. */
export function htmlToInline(html: string, escaping: Escaping): string | undefined {
  const atoms = trimmed(atomsOf(html, escaping));
  for (const style of STYLES) {
    const markdown = spell(atoms, escaping, style);
    const back = (): string => inlineToHtml(new MarkdownLexer().inlineTokens(markdown), escaping, new Set());
    if (readsBack(() => mergeHtml(html, back(), escaping) === html)) return markdown;
  }
  return undefined;
}
