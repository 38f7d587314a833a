import { unescape } from 'node:querystring';
import { escapeAttribute, escapeText, type Escaping, unescapeText } from './escaping.js';
import { type Atom, atomsOf, tagName } from './inline-html.js';
import { escapePlain } from './plain-text.js';

/** A stored string, and how a visitor comes to see it. */
export interface StoredText {
  source: string;
  /** As for a block's keys. A `plain` field may be printed into an attribute; an `address` is a URL. */
  role: 'html' | 'attribute' | 'code' | 'markup' | 'plain' | 'address';
  escaping: Escaping;
}

/** Positions are in the visible text. */
export interface TextChange {
  start: number;
  end: number;
  text: string;
}

const INLINE_TAGS = /^(a|abbr|b|code|del|em|i|ins|kbd|mark|s|small|span|strong|sub|sup|u|wbr|am-inline-.*|)$/;
/** In Markdown: link targets and labels, definitions, bare URLs, attribute lists and the languages of fences. */
const MARKDOWN_SYNTAX =
  /(\]\(<[^<>\n]*>|\]\((?:[^\s()]|\([^\s()]*\))*|\]\[[^[\]]*\]|^ {0,3}\[[^[\]\n]+\]:[ \t]*\S+|(?:https?:\/\/|mailto:)[^\s<]+|\{[#.][^{}\n]*\}|^(?:```|~~~).*)/m;
const LINE_END = '\n';
const EMPTY_ELEMENT = /<(a|b|code|em|i|s|strong|u)(?:\s[^<>]*)?><\/\1>/g;

function splitWords(source: string, read: (word: string) => string): Atom[] {
  return (source.match(/\s+|\S+/g) ?? []).map((part) =>
    /^\s/.test(part)
      ? { kind: 'space', source: part, key: part }
      : { kind: 'word', source: part, key: read(part) },
  );
}

/** Markdown syntax is looked for between the tags only. */
export function markupAtoms(source: string): Atom[] {
  const atoms: Atom[] = [];
  let between = '';
  const flush = (): void => {
    between.split(MARKDOWN_SYNTAX).forEach((part, at) => {
      if (at % 2 === 1) atoms.push({ kind: 'tag', source: part, key: '' });
      else for (const atom of atomsOf(part, 'once')) atoms.push(atom);
    });
    between = '';
  };
  for (const atom of atomsOf(source, 'once')) {
    if (atom.kind === 'tag' && !between.endsWith('](')) {
      flush();
      atoms.push(atom);
    } else between += atom.source;
  }
  flush();
  return atoms;
}

/** Each escape is a piece of its own, so that those beside a change keep their spelling. */
function addressAtoms(source: string): Atom[] {
  return source.split(/(%[0-7][\da-f]|(?:%[89a-f][\da-f])+|&[#\w]+;)/i).map((part, at) => ({
    kind: 'word',
    source: part,
    key: at % 2 === 0 ? part : unescape(unescapeText(part, 'once')),
  }));
}

/** The pieces of a text, each with what a visitor sees of it as its key. */
function piecesOf({ source, role, escaping }: StoredText): Atom[] {
  const atoms = {
    html: () => atomsOf(source, escaping),
    plain: () => atomsOf(source, escaping),
    address: () => addressAtoms(source),
    markup: () => markupAtoms(source),
    attribute: () => splitWords(source, (word) => unescapeText(word, escaping)),
    code: () => splitWords(source, (word) => word),
  }[role]();
  for (const atom of atoms) {
    if (atom.kind === 'tag')
      atom.key = atom.source[0] === '<' && INLINE_TAGS.test(tagName(atom.source)) ? '' : LINE_END;
    else if (atom.kind === 'word') atom.key = atom.key.normalize();
    else if (role === 'markup' && /\n\s*\n/.test(atom.source)) atom.key = LINE_END;
  }
  return atoms;
}

export function visibleText(text: StoredText): string {
  if (!/[<&%\]{`~:]|[^\S ]| {2}/.test(text.source)) return text.source.normalize();
  return piecesOf(text)
    .map((piece) => piece.key)
    .join('');
}

function encode(word: string, before: Atom, { role, escaping }: StoredText): string {
  if (role === 'code' || role === 'address') return word;
  if (role === 'attribute') return escapeAttribute(word, escaping);
  if (role === 'plain') return escapePlain(word);
  // In Markdown, ">" and "&" are at home unescaped.
  const isLiteral = role === 'markup' && unescapeText(before.source, 'once') === before.source;
  return isLiteral ? word.replace(/<(?=[a-z/!?])/gi, '&lt;') : escapeText(word, escaping);
}

/** Leaves out what the old and new text share at both ends, so that those words keep their formatting. */
function narrowed({ start, end, text }: TextChange, visible: string): TextChange {
  const [old, wanted] = [visible.slice(start, end).split(/(\s)/), text.split(/(\s)/)];
  // One old word always remains, for the new text to take its place.
  const canDrop = (length: number): boolean => wanted.length > 0 && end - start > length;
  while (old.length > 0 && old[0] === wanted[0] && canDrop(old[0]!.length)) {
    start += old.shift()!.length;
    wanted.shift();
  }
  while (old.length > 0 && old.at(-1) === wanted.at(-1) && canDrop(old.at(-1)!.length)) {
    end -= old.pop()!.length;
    wanted.pop();
  }
  return { start, end, text: wanted.join('') };
}

/** Applies changes, in order and not overlapping. Tags and all other words stay byte for byte. */
export function changeVisibleText(stored: StoredText, changes: TextChange[]): string {
  const pieces = piecesOf(stored);
  const visible = pieces.map((piece) => piece.key).join('');
  const fitted = (change: TextChange): TextChange =>
    stored.role === 'address'
      ? { ...change, text: change.text.replace(/[\s"<>]/g, encodeURIComponent) }
      : narrowed(change, visible);
  const pending = changes.map(fitted).reverse();
  let at = 0;
  const sources = pieces.map((piece) => {
    const end = at + piece.key.length;
    let text = '';
    while (at < end) {
      const change = pending.at(-1);
      if (!change || at < change.start) {
        text += visible.slice(at, (at = Math.min(end, change?.start ?? end)));
        continue;
      }
      if (at === change.start) text += change.text;
      at = Math.min(end, change.end);
      if (at === change.end) pending.pop();
    }
    if (text === piece.key) return piece.source;
    return (piece.kind === 'tag' ? piece.source : '') + encode(text, piece, stored);
  });
  const changed = sources.join('');
  const holdsTags = ['html', 'markup', 'plain'].includes(stored.role);
  return holdsTags
    ? changed.replace(EMPTY_ELEMENT, (empty) => (stored.source.includes(empty) ? empty : ''))
    : changed;
}
