import { atomsOf } from './inline-html.js';

// Automad masks whatever looks like a mail address anywhere in a page, by putting tags into it. That breaks an
// attribute or a script, unless the "@" is spelt another way. Only href="mailto:address" is masked soundly.

const AT = /(?<=[~\w.+-])@(?=[\w.-]{1,253}\.[a-z]{2})/gi;
const PLAIN_MAILTO = String.raw`mailto:[~\w.+-]+@[\w.-]+\.[a-z]{2,}`;
const IS_PLAIN_MAILTO = new RegExp(`^${PLAIN_MAILTO}$`, 'i');
const PLAIN_HREF = new RegExp(`(href="${PLAIN_MAILTO}")`, 'i');

export function unmaskableUrl(url: string): string {
  // Before the host, "@" ends a user's name.
  const hasUser = /^\w+:\/\/[^/?#]*@/.test(url);
  return IS_PLAIN_MAILTO.test(url) || hasUser ? url : url.replace(AT, '%40');
}

export function unmaskableText(text: string): string {
  return text.replace(AT, '&#64;');
}

/** The same page to a browser. Text other than code is left for Automad to mask. */
export function unmaskableHtml(html: string): string {
  if (!html.includes('@')) return html;
  const inTag = (tag: string): string =>
    tag
      .split(PLAIN_HREF)
      .map((part, at) => (at % 2 === 0 ? unmaskableText(part) : part))
      .join('');
  let isInField = false;
  const parts = atomsOf(html, 'once').map(({ kind, source }) => {
    if (kind !== 'tag') return isInField ? unmaskableText(source) : source;
    isInField = /^<(textarea|option|code|pre)\b/i.test(source);
    const [, start = source, code = ''] = /^(<(?:script|style)\b[^>]*>)([^]*)/i.exec(source) ?? [];
    return source.startsWith('<!--')
      ? source
      : inTag(start) + code.replace(AT, /^<script/i.test(start) ? '\\u0040' : '\\000040');
  });
  return parts.join('');
}
