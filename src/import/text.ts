import { decodeHTML } from 'entities/decode';
import { escapeUTF8 } from 'entities/escape';
import { isoDate } from '../common/dates.js';
import { messageOf } from '../common/errors.js';
import type { Losses } from './losses.js';
import type { Picture } from './source.js';

const INLINE_TAG =
  /<\/?(?:a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|mark|q|s|small|span|strike|strong|su[bp]|u)(?:\s[^<>]*)?>/gi;
const BLOCK_TAG = /<!--[^<>]*-->|<\/?(?:br|p|div|[ou]l|li|h\d|img|blockquote|fig\w+)(?:[\s/][^<>]*)?>/gi;

/** The words of a title or an excerpt that may hold markup. "List<String>" is none. */
export function plainText(html: string): string {
  return decodeHTML(html.replace(INLINE_TAG, '').replace(BLOCK_TAG, ' '))
    .replace(/[ \t\r\n]+/g, ' ')
    .trim();
}

/** An element without content has no end tag. Attributes without a value are left out. */
export function tag(name: string, attributes: Record<string, string | undefined>, inner?: string): string {
  const pairs = Object.entries(attributes).map(([key, value]) =>
    value === undefined ? '' : ` ${key}="${escapeUTF8(value)}"`,
  );
  return `<${name}${pairs.join('')}>${inner === undefined ? '' : `${inner}</${name}>`}`;
}

export function figureOf({ src, alt, caption }: Picture): string {
  return tag('figure', {}, tag('img', { src, alt }) + (caption && tag('figcaption', {}, caption)));
}

export function linkTo(url: string, text: string = url): string {
  return tag('a', { href: url }, escapeUTF8(text));
}

/** Of a shortcode or a tag. Values without a name are numbered from 0. */
export function attributesOf(text: string): Record<string, string | undefined> {
  let position = 0;
  const pairs = text.matchAll(/(?:(?<![\w-])([\w-]+)\s*=\s*)?(?:"([^"]*)"|'([^']*)'|([^\s"']+))/g);
  return Object.fromEntries(
    [...pairs].map(([, name, ...values]) => [name?.toLowerCase() ?? position++, values.join('')]),
  );
}

export function dateOf(given: string, where: string, losses: Losses): string | undefined {
  try {
    return given ? isoDate('', given.replace(/^[a-z]{3}, /i, '').replace(/ (UTC|GMT)$/, 'Z')) : undefined;
  } catch (error) {
    losses.add(
      'date',
      where,
      messageOf(error)
        .replace(/\. (Send|Write).*/, '')
        .trim(),
    );
    return undefined;
  }
}

export function isRemote(address: string): boolean {
  return /^([a-z][\w+.-]*:|\/\/)/i.test(address);
}

/** Adds to the list that a map has for a key. */
export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  lists
    .set(key, lists.get(key) ?? [])
    .get(key)!
    .push(item);
}
