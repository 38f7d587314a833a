import { blank, withoutCode } from '../markdown-code.js';
import { matchedSpans, parseHtml, type Span } from './in-html.js';

// A CommonMark parser would tell the same, but takes quadratic time on texts such as a run of ">" or "[".

const INLINE =
  /\\.|!?\[|\]\(\s{0,20}(?:<([^<>\n]+)>|((?:[^\s()\][]|\([^\s()]{0,200}\))+))|\]|\n\s*\n|<(https?:[^\s<>]+)>/dg;
const DEFINITION = /^ {0,3}\[(?!\^)[^[\]\n]+\]:[ \t]*(?:<([^<>\n]+)>|(\S+))/dgm;
const IMAGE_NAME = /\.(jpe?g|png|gif|webp|svg|avif)([?#]|$)/i;

function destinations(prose: string): Span[] {
  const spans = matchedSpans(prose, DEFINITION, 'link').map((span): Span =>
    IMAGE_NAME.test(prose.slice(span.start, span.end)) ? { ...span, kind: 'image' } : span,
  );
  let open: RegExpExecArray[] = [];
  for (const match of prose.matchAll(INLINE)) {
    const [found] = match;
    const [start, end = 0] = match.indices!.slice(1).find(Boolean) ?? [];
    const label = found.startsWith(']') ? open.pop() : undefined;
    if (/^!?\[$/.test(found)) open.push(match);
    else if (found.startsWith('\n')) open = [];
    else if (start !== undefined && label?.[0] === '![')
      spans.push({ start, end, kind: 'image', alt: prose.slice(label.index + 2, match.index) });
    else if (start !== undefined && (label || found.startsWith('<')))
      spans.push({ start, end, kind: 'link' });
  }
  return spans;
}

/** Markdown with HTML in it, as in a raw block or a text field. */
export function spansInMarkdown(markdown: string): Span[] {
  if (!/<|\][(:]/.test(markdown)) return [];
  const text = withoutCode(markdown);
  const { spans, opaque } = parseHtml(text);
  let prose = '';
  for (const { start, end } of opaque)
    prose += text.slice(prose.length, start) + blank(text.slice(start, end));
  return [...spans, ...destinations(prose + text.slice(prose.length))];
}
