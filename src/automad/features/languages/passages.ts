import { mapStrings } from '../../content/block-types.js';
import { TAG, tagName } from '../../content/inline-html.js';
import { withoutCodeBlocks } from '../../content/markdown-code.js';
import type { StoredText } from '../../content/visible-text.js';

export type TextKind = Omit<StoredText, 'source'>;

const UNREAD =
  /<!--[^]*?(?:-->|$)|<(script|style|pre|svg|textarea)\b[^]*?(?:<\/\1>|$)|<@[^]*?(?:@>|$)|^ {0,3}\[[^[\]\n]+\]:.*/gim;
const INLINE =
  /^(a|abbr|b|br|cite|code|del|em|i|ins|kbd|mark|q|s|samp|small|span|strong|sub|sup|time|u|wbr)$/;
/** In Markdown: blank lines, the end of a heading, what starts one or an item or a quote, breaks and attributes. */
const STRUCTURE =
  /\n[ \t\r]*\n|\n(?<=^#{1,6} [^\n]*\n)|^[ \t]*(?:(?:#{1,6}|[-*+]|\d+[.)])[ \t]+|>[ \t]*)+| {2}\r?$|\{[#.][^{}\n]*\}/gm;
const RULE = /^[-=*_|: \t]{3,}$/gm;
const GAP = '\0';

/** Markdown or HTML with all that is no running text blotted out, at the same length. */
function proseOf(markup: string): string {
  const gap = (text: string): string => text.replace(/[^\n]/g, GAP);
  const lines = markup.split('\n');
  return withoutCodeBlocks(markup)
    .split('\n')
    .map((line, at) => (line.trim() === '' && lines[at]!.trim() !== '' ? gap(line) : line))
    .join('\n')
    .replace(UNREAD, gap)
    .replace(new RegExp(TAG, 'gi'), (tag) =>
      INLINE.test(tagName(tag)) || /^<\w+:/.test(tag) ? tag : gap(tag),
    )
    .replace(RULE, gap)
    .replace(/^[ \t]*\|.*/gm, (row) => row.replace(/(?<!\\)\|/g, GAP))
    .replace(STRUCTURE, (found) => GAP.repeat(found.length));
}

function mapMarkup(markup: string, change: (passage: string) => string): string {
  let mapped = '';
  let done = 0;
  for (const { 0: stretch, index } of proseOf(markup).matchAll(new RegExp(`[^${GAP}\\s][^${GAP}]*`, 'g'))) {
    const end = index + stretch.trimEnd().length;
    mapped += markup.slice(done, index) + change(markup.slice(index, end));
    done = end;
  }
  return mapped + markup.slice(done);
}

/** Maps the passages of a value: a text, the items of a list, the cells of a table, or the paragraphs of Markdown. */
export function mapPassages(value: unknown, kind: TextKind, change: (text: StoredText) => string): unknown {
  const one = (source: string): string => (source.trim() === '' ? source : change({ ...kind, source }));
  return mapStrings(value, (text) => (kind.role === 'markup' ? mapMarkup(text, one) : one(text)));
}

export function passagesOf(value: unknown, kind: TextKind): StoredText[] {
  const texts: StoredText[] = [];
  mapPassages(value, kind, (text) => (texts.push(text), text.source));
  return texts;
}
