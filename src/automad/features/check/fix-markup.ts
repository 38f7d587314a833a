import { escapeAttribute } from 'entities/escape';
import type { Fault } from '../../../audit/rules.js';
import { hitIn, TAG_END } from '../../../audit/source-search.js';
import { escapeRegExp } from '../../../common/find-replace.js';

/** The text from `start` to `end` becomes `text`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

const MARKDOWN_IMAGE = /!\[([^\]\n]*)\]\(<?([^\s()<>]+)>?(?:\s+"([^"\n]*)")?\)/g;
const VERBATIM = /(<(?:code|pre)\b[^]*?<\/(?:code|pre)>)/i;
const TEMPLATE_TAG = /<@[^<>]{0,200}@>|<#[^<>]{0,200}#>|@\{[^{}]{0,200}\}|<@|<#|@\{/g;

export function spliced(source: string, splices: Splice[]): string {
  return splices
    .toSorted((a, b) => b.start - a.start)
    .reduce((rest, { start, end, text }) => rest.slice(0, start) + text + rest.slice(end), source);
}

function attributeSplice(source: string, at: number, name: string, value: string): Splice {
  const tag = source.slice(at, at + source.slice(at).search(TAG_END));
  const old = new RegExp(`\\s${name}(?:\\s*=\\s*(?:"[^"]*"|'[^']*'|[^\\s"']+)|(?=\\s|$))`, 'i').exec(tag);
  const start = at + (old?.index ?? /^<[\w-]+/.exec(tag)![0].length);
  return { start, end: start + (old?.[0].length ?? 0), text: ` ${name}="${escapeAttribute(value)}"` };
}

/** What carries out a repair of the element, or of the text, that starts at `at`. */
export function splicesAt(source: string, at: number, { element, repair = {} }: Fault): Splice[] {
  const { attributes = {}, tag, find, replace = '' } = repair;
  if (find !== undefined) {
    const start = source.indexOf(find, at);
    return start < 0 ? [] : [{ start, end: start + find.length, text: replace }];
  }
  if (!element) return [];
  const { name } = element;
  const hashes = /^#+(?= )/.exec(source.slice(at, at + 8))?.[0];
  if (tag && hashes) return [{ start: at, end: at + hashes.length, text: '#'.repeat(Number(tag[1])) }];
  if (!source.startsWith(`<${name}`, at)) return [];
  if (!tag) return Object.entries(attributes).map(([key, value]) => attributeSplice(source, at, key, value));
  const closing = source.indexOf(`</${name}`, at);
  return (closing < 0 ? [] : [at + 1, closing + 2]).map((start) => ({
    start,
    end: start + name.length,
    text: tag,
  }));
}

/** Markdown has no attributes, so an image that needs one becomes HTML. */
function withImageAsTag(source: string, { element, repair }: Fault): string {
  if (element?.name !== 'img' || !repair?.attributes) return source;
  const src = element.attributes['src'] ?? '';
  return source.replace(MARKDOWN_IMAGE, (image, alt: string, url: string, title?: string) =>
    new RegExp(`${escapeRegExp(url)}(\\?m=\\d+)?$`).test(src)
      ? `<img src="${url}" alt="${alt.replaceAll('"', '&quot;')}"${title ? ` title="${title}"` : ''}>`
      : image,
  );
}

/** Stored HTML or Markdown with the fault repaired. It is the same text where the fault is not in it. */
export function repairedMarkup(stored: string, fault: Fault): string {
  if (fault.repair?.asCode) {
    const asCode = (prose: string): string => prose.replace(TEMPLATE_TAG, '<code>$&</code>');
    return stored
      .split(VERBATIM)
      .map((part, index) => (index % 2 ? part : asCode(part)))
      .join('');
  }
  const source = withImageAsTag(stored, fault);
  const at = fault.repair?.find === undefined ? hitIn(source, fault)?.offset : 0;
  return at === undefined ? stored : spliced(source, splicesAt(source, at, fault));
}
