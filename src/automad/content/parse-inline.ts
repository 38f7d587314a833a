import { decodeHTMLStrict } from 'entities/decode';
import type { MarkedToken, Token } from 'marked';
import { escapeAttribute, escapeText, type Escaping } from './escaping.js';
import { pairTags, standsAlone, tagName } from './inline-html.js';

/** The tags that the dashboard editor keeps: it strips <em> and <del>. */
const TAGS = { strong: 'strong', em: 'i', del: 's' };
const KEPT_BY_EDITOR = /^(strong|i|s|u|code|a|br|am-inline-.*|)$/;

/** The editor removes <br> from lists and quotes; the space then keeps the words apart. */
export const LINE_BREAK = ' <br>';

export function linkTarget(href: string): string {
  return decodeHTMLStrict(href).replaceAll('"', '%22');
}

/** Inline Markdown as the HTML that a block stores. What had to change is added to `notes`. */
export function inlineToHtml(tokens: Token[], escaping: Escaping, notes: Set<string>): string {
  const parts: { text?: string; markup?: string; typed?: string }[] = [];
  const wrap = (start: string, inner: () => void): void => {
    parts.push({ markup: `<${start}>` });
    inner();
    parts.push({ markup: `</${start.split(' ')[0]}>` });
  };
  const anchor = (href: string, title?: string | null): string =>
    `a href="${escapeAttribute(href, escaping)}"` +
    (title ? ` title="${escapeAttribute(decodeHTMLStrict(title), escaping)}"` : '');
  const add = (token: MarkedToken): void => {
    const addChildren = (): void => (token as { tokens: MarkedToken[] }).tokens.forEach(add);
    switch (token.type) {
      case 'strong':
      case 'em':
      case 'del':
        return wrap(TAGS[token.type], addChildren);
      case 'codespan':
        return wrap('code', () => parts.push({ text: token.text }));
      case 'link':
        return wrap(anchor(linkTarget(token.href), token.title), addChildren);
      case 'image':
        notes.add('Text cannot hold an image, so it became a link. Put the image on a line of its own.');
        return wrap(anchor(linkTarget(token.href)), () => parts.push({ text: token.text || token.href }));
      case 'br':
        return void parts.push({ markup: LINE_BREAK });
      case 'html':
        return void parts.push({ typed: token.raw });
      case 'escape':
        return void parts.push({ text: token.text });
      default:
        // Only the text of a marker can hold a blank line.
        token.raw.split(/\n{2,}/).forEach((lines, at) => {
          if (at > 0) parts.push({ markup: `${LINE_BREAK}<br>` });
          parts.push({ text: decodeHTMLStrict(lines).replace(/[ \t\n]+/g, ' ') });
        });
    }
  };
  (tokens as MarkedToken[]).forEach(add);

  // A tag without a partner, as in "use a <div>" or "List<String>", is meant as text.
  const partners = pairTags(parts.map((part) => part.typed));
  let html = '';
  let pending = '';
  parts.forEach(({ text, markup, typed }, at) => {
    const isTag = typed !== undefined && (partners.has(at) || standsAlone(typed));
    if (!isTag && markup === undefined) return void (pending += text ?? typed);
    if (isTag && !KEPT_BY_EDITOR.test(tagName(typed))) {
      notes.add(`The dashboard editor drops <${tagName(typed)}> from text when it next saves this field.`);
    }
    html += escapeText(pending, escaping) + (markup ?? typed);
    pending = '';
  });
  return html + escapeText(pending, escaping);
}
