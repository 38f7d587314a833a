import { decodeHTML } from 'entities/decode';
import { kindOfField } from '../model/field-kinds.js';
import { atomsOf, pairTags, standsAlone, tagName } from './inline-html.js';
import { withoutCode } from './markdown-code.js';

// Automad prints a plain field into the page as it is, be it between tags or into an attribute.

const ENTITY = /&[#\w]+;?/g;
const AUTOLINK = /^<(?:[a-z][\w+.-]+:|[^\s<>@]+@)[^\s<>]*>$/i;

/** Text as a plain field stores it. A harmless "&" or ">" stays, because the dashboard displays what is stored. */
export function escapePlain(text: string): string {
  return text
    .replace(ENTITY, (found) => (decodeHTML(found) === found ? found : `&amp;${found.slice(1)}`))
    .replace(
      text.includes('<') ? /[<>"]/g : /"/g,
      (sign) => ({ '<': '&lt;', '>': '&gt;' })[sign] ?? '&quot;',
    );
}

/** What a page list's filter must be to find a tag, which Automad escapes before it compares them. */
export function filterFor(tag: string): string {
  return escapePlain(decodeHTML(tag))
    .replace(/&(?!(?:amp|lt|gt|quot);)/g, '&amp;')
    .replaceAll('>', '&gt;');
}

/** The tags that make elements, unlike the one in "List<String>". */
export function elementTags(html: string): string[] {
  if (!html.includes('<')) return [];
  const tags = atomsOf(html, 'once').flatMap(({ kind, source }) => (kind === 'tag' ? source : []));
  const partners = pairTags(tags);
  return tags.filter((tag, at) => partners.has(at) || standsAlone(tag));
}

/** What was written for a stored title or plain field. One that holds markup is given as it is. */
export function plainTextOf(stored: string): string {
  return elementTags(stored).length > 0 ? stored : decodeHTML(stored);
}

/** Markdown in which a tag without a partner is text, as it is in a block field. */
function escapeStrayTags(markdown: string): string {
  if (!markdown.includes('<')) return markdown;
  const prose = withoutCode(markdown);
  const tags = [...prose.matchAll(/(?<!\\)<\/?[a-z][^<>]*>/gi)].filter(([tag]) => !AUTOLINK.test(tag));
  const partners = pairTags(tags.map(([tag]) => tag));
  const isElement = ({ 0: tag, index }: RegExpExecArray, at: number): boolean =>
    partners.has(at) ||
    standsAlone(tag) ||
    prose.endsWith('](', index) ||
    // Their end tags are optional.
    (/^(p|li|t[dhr]|d[dt]|option)$/.test(tagName(tag)) && !/^<[A-Z]>/.test(tag) && partners.size > 0);
  const strays = new Set(tags.filter((tag, at) => !isElement(tag, at)).map(({ index }) => index));
  return markdown.replace(/</g, (sign, index: number) => (strays.has(index) ? '&lt;' : sign));
}

function holdsText(name: string): boolean {
  return ['title', 'text', 'tags'].includes(kindOfField(name));
}

/** A stored string as the agent reads it: text, or `{html}` where visitors get markup. */
export function shownPlain(name: string, stored: string): string | { html: string } {
  if (holdsText(name)) return elementTags(stored).length > 0 ? { html: stored } : decodeHTML(stored);
  if (kindOfField(name) !== 'markdown') return stored;
  const written = stored.replaceAll('&lt;', '<');
  return escapeStrayTags(written) === stored ? written : stored;
}

/** What to store for a string that a caller sent. A field keeps the markup that it has, but gains none this way. */
export function storedPlain(name: string, text: string, stored: string): string {
  if (text === stored || text === shownPlain(name, stored)) return stored;
  if (kindOfField(name) === 'markdown') return escapeStrayTags(text);
  if (kindOfField(name) === 'link') return text.replace(/["<>]/g, encodeURIComponent);
  if (!holdsText(name)) return text;
  const known = new Set(elementTags(stored).map(tagName));
  const tags = elementTags(text);
  return tags.length > 0 && tags.every((tag) => known.has(tagName(tag)))
    ? escapeStrayTags(text)
    : escapePlain(text);
}
