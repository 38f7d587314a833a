import { decodeHTML } from 'entities/decode';
import { escapeAttribute, escapeText, unescapeText } from '../../content/escaping.js';
import { isBalanced, pairTags, TAG, tagName } from '../../content/inline-html.js';
import { unmaskableText } from '../../content/mail-masking.js';
import { escapePlain } from '../../content/plain-text.js';
import type { StoredText } from '../../content/visible-text.js';

/** A stored text as a translator gets it: words, and short marks in place of links, code and other tags. */
export interface Marked {
  text: string;
  /** Each mark in order, with what it stands for. */
  marks: [mark: string, source: string][];
}

interface Piece {
  source: string;
  /** Set for a mark. One that `closes` ends the latest open one of its name. */
  name?: string;
  kind?: 'opens' | 'closes' | 'whole';
}

const MARK = /(<\/?[a-z][a-z\d-]*\s?\/?>)/i;
const ANY_TAG = new RegExp(`(<!--[^]*?-->|${TAG})`, 'i');
const CODE = /(<(code|kbd|samp|script|style|am-inline-tex)\b[^<>]*>[^]*?<\/\2>)/i;
/** Code spans, autolinks, the start of a link or an image, and its end. */
const MARKDOWN =
  /(``.+?``|`[^`]+`|<(?:https?:|mailto:)[^\s<>]*>|!?\[(?=(?:[^[\]]|\[[^[\]]*\]){0,999}\][([])|\]\((?:[^()]|\([^()]*\))*\)|\]\[[^[\]]*\])/;
/** What stays letter for letter although it stands in the text. */
const LITERAL = /https?:\/\/[\w./~%=&#?+:-]*[\w/]|@\{[^{}]*\}|\*\*/g;
const LINK_IN_LINK = /<a\d*>(?:(?!<\/a\d*>)[^])*?<a\d*>/;
const SYNONYMS: Record<string, string> = { strong: 'b', em: 'i' };

function htmlPieces(html: string): Piece[] {
  return html.split(CODE).flatMap((part, at): Piece[] => {
    if (at % 3 > 0) return at % 3 === 1 ? [{ source: part, name: 'code', kind: 'whole' }] : [];
    return part.split(ANY_TAG).map((source, place) => {
      if (place % 2 === 0) return { source };
      const name = tagName(source).replace(/[^a-z]/g, '') || 'x';
      return { source, name: SYNONYMS[name] ?? name, kind: source[1] === '/' ? 'closes' : 'opens' };
    });
  });
}

function piecesOf({ source, role }: StoredText): Piece[] {
  if (role === 'attribute') return [{ source }];
  if (role !== 'markup') return htmlPieces(source);
  return source.split(MARKDOWN).flatMap((part, at): Piece[] => {
    if (at % 2 === 0) return htmlPieces(part);
    if (/^[`<]/.test(part)) return [{ source: part, name: 'code', kind: 'whole' }];
    return [{ source: part, name: 'a', kind: part[0] === ']' ? 'closes' : 'opens' }];
  });
}

/** Text in which nothing can be taken for a mark or an entity. */
function shownText(text: string): string {
  return text
    .replace(/&[#\w]+;?/g, (found) => (decodeHTML(found) === found ? found : `&amp;${found.slice(1)}`))
    .replace(/<(?=\/?[a-z])/gi, '&lt;');
}

export function marked(stored: StoredText): Marked {
  const pieces = piecesOf(stored);
  const partners = pairTags(
    pieces.map(({ name, kind }) =>
      name && kind !== 'whole' ? `<${kind === 'closes' ? '/' : ''}${name}>` : undefined,
    ),
  );
  const labels = new Map<number, string>();
  const marks: Marked['marks'] = [];
  const spellings = new Map<string, string>();
  let count = 0;
  const parts = pieces.map(({ source, name, kind }, at) => {
    if (!name) return shownText(unescapeText(source, stored.escaping));
    const isBare = /^<[a-z]+\s?\/?>$/i.test(source) && (spellings.get(name) ?? source) === source;
    if (isBare) spellings.set(name, source);
    const label =
      name === 'br' ? name : (labels.get(partners.get(at) ?? -1) ?? (isBare ? name : name + ++count));
    labels.set(at, label);
    const isWhole = !partners.has(at) && name !== 'br';
    const mark = isWhole ? `<${label}/>` : `<${kind === 'closes' ? '/' : ''}${label}>`;
    marks.push([mark, source]);
    return mark;
  });
  // The dashboard's editor leaves line breaks at the end, and turns spaces into no-break ones.
  const text = parts
    .join('')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/(?: ?<br>){1,9}$/, '');
  return { text: text.normalize(), marks };
}

export function hasWords({ text }: Marked): boolean {
  return /\p{L}/u.test(
    text
      .split(MARK)
      .filter((_part, at) => at % 2 === 0)
      .join(' ')
      .replace(LITERAL, ''),
  );
}

/** The marks that lead somewhere, in a fixed order. */
export function linksOf({ marks }: Marked): string[] {
  return marks
    .flatMap(
      ([, source]) =>
        /\b(?:href|src)="([^"]*)"|^\]\((\S*?)(?:\s.*)?\)$/s.exec(source)?.slice(1).join('') ?? [],
    )
    .sort();
}

const plainMark = (mark: string): string => mark.replace(/\s/, '').replace('<br/>', '<br>');

function fixedParts(text: string): string[] {
  const marks = text.split(MARK).flatMap((part, at) => (at % 2 === 1 ? plainMark(part) : []));
  return [...marks.filter((mark) => mark !== '<br>'), ...(decodeHTML(text).match(LITERAL) ?? [])];
}

function surplus(items: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const other of others) left.set(other, (left.get(other) ?? 0) + 1);
  return items.filter((item) => left.set(item, (left.get(item) ?? 0) - 1).get(item)! < 0);
}

function isNested(text: string): boolean {
  const open: string[] = [];
  for (const mark of fixedParts(text).filter((part) => /^<.*[^/]>$/.test(part))) {
    if (mark[1] !== '/') open.push(mark.slice(1));
    else if (open.pop() !== mark.slice(2)) return false;
  }
  return isBalanced(text);
}

/** Why a translation cannot stand for a passage, if it cannot. Line breaks are free to differ. */
export function faultOf(translation: string, { text }: Marked): string | undefined {
  if (translation.trim() === '') return 'It is empty.';
  const [wanted, given] = [fixedParts(text), fixedParts(translation)];
  const [missing, extra] = [surplus(wanted, given), surplus(given, wanted)];
  if (missing.length > 0) return `It lacks ${missing.join(' ')}. Keep every mark and address of the source.`;
  if (extra.length > 0) return `The source has no ${extra.join(' ')}. Write &lt; for a "<" that is text.`;
  if (isNested(text) && !isNested(translation)) return 'Its marks overlap, or close before they open.';
  if (LINK_IN_LINK.test(translation) && !LINK_IN_LINK.test(text)) return 'It has a link inside another.';
  const emptied = /<(\w+)>\s*<\/\1>/.exec(translation)?.[0];
  return emptied && !text.includes(emptied) ? `${emptied} has no words between its marks.` : undefined;
}

/** What to store for a translation that has no fault. */
export function unmarked(translation: string, source: StoredText): string {
  const { role, escaping } = source;
  const sources = new Map(marked(source).marks);
  const escaped = (text: string): string => {
    if (role === 'attribute') return unmaskableText(escapeAttribute(text, escaping));
    if (role === 'plain') return escapePlain(text);
    // New Markdown links would get past the check of the marks.
    return role === 'markup' ? shownText(text).replaceAll('](', ']&#40;') : escapeText(text, escaping);
  };
  return translation
    .trim()
    .split(MARK)
    .map((part, at) => {
      if (at % 2 === 0) return escaped(decodeHTML(part).replace(/\s*\n\s*/g, ' '));
      return sources.get(plainMark(part)) ?? (role === 'html' ? '<br>' : ' ');
    })
    .join('');
}
