import { decodeHTMLStrict } from 'entities/decode';
import type { MarkedToken, Token, Tokens } from 'marked';
import { escapeAttribute, escapeText, type Escaping } from './escaping.js';
import type { Attributed } from './flow.js';
import { pairTags, standsAlone, tagName } from './inline-html.js';

/** The tags that the dashboard editor keeps: it strips <em> and <del>. */
const TAGS = { strong: 'strong', em: 'i', del: 's' };
const KEPT_BY_EDITOR = /^(strong|i|s|u|code|a|br|am-inline-.*|)$/;

/** The editor removes <br> from lists and quotes; the space then keeps the words apart. */
export const LINE_BREAK = ' <br>';

export function linkTarget(href: string): string {
  return decodeHTMLStrict(href).replace(/["\\]/g, encodeURIComponent);
}

export function strayTagNote(tag: string): string {
  return `${tag.slice(0, 40).toWellFormed()} has no partner, so visitors read it as text.`;
}

export function startTag(
  name: string,
  attributes: Record<string, string | undefined>,
  escaping: Escaping,
): string {
  const pairs = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${escapeAttribute(value, escaping)}"`,
  );
  return `<${name}${pairs.join('')}>`;
}

/**
 * Inline Markdown as HTML. With `notes` it is for a block's text, which the dashboard editor will filter, and
 * what had to change is added to them.
 */
export function inlineToHtml(tokens: Token[], escaping: Escaping, notes?: Set<string>): string {
  const parts: { text?: string; markup?: string; typed?: string }[] = [];
  const wrap = (name: string, inner: () => void, attributes = {}): void => {
    parts.push({ markup: startTag(name, attributes, escaping) });
    inner();
    parts.push({ markup: `</${name}>` });
  };
  const others = ({ title, attributes }: Attributed<Tokens.Link | Tokens.Image>): object => ({
    title: title ? decodeHTMLStrict(title) : undefined,
    ...attributes,
  });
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
        return wrap('a', addChildren, { href: linkTarget(token.href), ...others(token) });
      case 'image':
        if (!notes) {
          const attributes = {
            src: linkTarget(token.href),
            alt: decodeHTMLStrict(token.text),
            ...others(token),
          };
          return void parts.push({ markup: startTag('img', attributes, escaping) });
        }
        notes.add('Text cannot hold an image, so it became a link. Put the image on a line of its own.');
        return wrap('a', () => parts.push({ text: token.text || token.href }), {
          href: linkTarget(token.href),
        });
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
          parts.push({
            text: decodeHTMLStrict(lines.replace(/&(?=#\d{8})/g, '&amp;')).replace(/[ \t\n]+/g, ' '),
          });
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
    if (!isTag && typed && !/^<[A-Z]\w*>$/.test(typed)) notes?.add(strayTagNote(typed));
    if (!isTag && markup === undefined) return void (pending += text ?? typed);
    if (isTag && !KEPT_BY_EDITOR.test(tagName(typed))) {
      notes?.add(`The dashboard editor drops <${tagName(typed)}> from text when it next saves this field.`);
    }
    html += escapeText(pending, escaping) + (markup ?? typed);
    pending = '';
  });
  return html + escapeText(pending, escaping);
}
