import { decodeHTMLAttribute } from 'entities/decode';
import { Tokenizer } from 'htmlparser2';
import { parse, postprocess, preprocess } from 'micromark';
import { atomsOf, standsAlone } from '../inline-html.js';

/** Where a text names something. */
export interface Span {
  start: number;
  end: number;
  kind: 'link' | 'image' | 'file' | 'context';
  /** The alternative text of an image that can have one. */
  alt?: string;
}

interface Range {
  start: number;
  end: number;
}

const FILE_ATTRIBUTES = new Set(['src', 'poster', 'data', 'data-src']);
const CSS_URL = /\burl\(\s*(?:"([^"\n]+)"|'([^'\n]+)'|&quot;([^"\n)]+?)&quot;|([^\s"'()]+))\s*\)/dgi;
const CODE_TOKENS = new Set(['codeFenced', 'codeIndented', 'codeText']);
const DESTINATION_TOKENS = new Set([
  'resourceDestinationString',
  'definitionDestinationString',
  'autolinkProtocol',
]);
const IMAGE_NAME = /\.(jpe?g|png|gif|webp|svg|avif)([?#]|$)/i;

function matchedSpans(text: string, pattern: RegExp, kind: Span['kind'], offset: number = 0): Span[] {
  return Array.from(text.matchAll(pattern), ({ indices }) => {
    const [start, end] = indices!.slice(1).find(Boolean)!;
    return { start: start + offset, end: end + offset, kind };
  });
}

export function spansInCss(css: string, offset?: number): Span[] {
  return matchedSpans(css, CSS_URL, 'file', offset);
}

/** Addresses or patterns with commas between them, as the file fields of themes take them. */
export function spansInList(list: string, kind: Span['kind']): Span[] {
  return matchedSpans(list, /([^,\s](?:[^,]*[^,\s])?)/dg, kind);
}

function spansInElement(html: string, tag: string, attributes: Map<string, Range>): Span[] {
  const valueOf = ({ start, end }: Range = { start: 0, end: 0 }): string => html.slice(start, end);
  return [...attributes].flatMap(([name, range]): Span[] => {
    if (name === 'style') return spansInCss(valueOf(range), range.start);
    if (name === 'srcset')
      return matchedSpans(valueOf(range), /([^\s,]\S*[^\s,])(?:\s+[\d.]+[wx])?/dg, 'image', range.start);
    if (name === 'src' && tag === 'img')
      return [{ ...range, kind: 'image', alt: decodeHTMLAttribute(valueOf(attributes.get('alt'))) }];
    if (name === 'href') return [{ ...range, kind: tag === 'link' ? 'file' : 'link' }];
    if (name === 'action' || name === 'formaction' || (name === 'src' && tag === 'iframe'))
      return [{ ...range, kind: 'link' }];
    return FILE_ATTRIBUTES.has(name) ? [{ ...range, kind: 'file' }] : [];
  });
}

/** Comments, scripts and escaped samples hold no references, whatever they look like. */
export function spansInHtml(html: string): Span[] {
  if (!html.includes('<')) return [];
  const spans: Span[] = [];
  let [tag, attribute, attributes] = ['', '', new Map<string, Range>()];
  const ignore = (): void => {};
  const endTag = (): void => void spans.push(...spansInElement(html, tag, attributes));
  const tokenizer = new Tokenizer(
    { decodeEntities: false },
    {
      onopentagname(start, end) {
        [tag, attributes] = [html.slice(start, end).toLowerCase(), new Map()];
      },
      onattribname(start, end) {
        attribute = html.slice(start, end).toLowerCase();
      },
      onattribdata(start, end) {
        if (!attributes.has(attribute)) attributes.set(attribute, { start, end });
      },
      ontext(start, end) {
        if (tag === 'style') for (const span of spansInCss(html.slice(start, end), start)) spans.push(span);
      },
      onclosetag() {
        tag = '';
      },
      onopentagend: endTag,
      onselfclosingtag: endTag,
      onattribend: ignore,
      onattribentity: ignore,
      oncdata: ignore,
      oncomment: ignore,
      ondeclaration: ignore,
      onend: ignore,
      onprocessinginstruction: ignore,
      ontextentity: ignore,
    },
  );
  tokenizer.write(html);
  tokenizer.end();
  return spans;
}

/** Template source, which names pages in its page lists and `with` statements too. */
export function spansInSnippet(source: string): Span[] {
  const context = /(?:\bcontext["']?\s*:|<@~?\s*with)\s*["'](\/[^"'\n]*)["']/dg;
  return [...spansInHtml(source), ...matchedSpans(source, context, 'context')];
}

function depthChange(html: string): number {
  const tags = atomsOf(html, 'once').filter(({ kind, source }) => kind === 'tag' && !standsAlone(source));
  return tags.reduce((depth, { source }) => depth + (source.startsWith('</') ? -1 : 1), 0);
}

/** Markdown with HTML in it, as in a raw block or a text field. */
export function spansInMarkdown(text: string): Span[] {
  const mayShowTags = text.includes('<') && /`|~~~|^(?: {4}|\t)/m.test(text);
  if (!mayShowTags && !/\][(:]|<https?:/.test(text)) return spansInHtml(text);
  // The parser does not count a byte order mark.
  const chunks = preprocess()(text.replace(/^\uFEFF/, ' '), undefined, true);
  // Emphasis holds no address, and is slow to pair.
  const parser = parse({ extensions: [{ disable: { null: ['attention'] } }] });
  const spans: Span[] = [];
  const images: { alt?: string }[] = [];
  let withoutCode = '';
  let openElements = 0;
  for (const [event, { type, start, end }] of postprocess(parser.document().write(chunks))) {
    const range = { start: start.offset, end: end.offset };
    const source = (): string => text.slice(range.start, range.end);
    if (type === 'image' || type === 'link') {
      if (event === 'enter') images.push(type === 'image' ? { alt: '' } : {});
      else images.pop();
    }
    if (event !== 'enter') continue;
    const inner = images.at(-1);
    if (type === 'labelText' && inner?.alt === '') inner.alt = source();
    if (DESTINATION_TOKENS.has(type)) {
      const isImage = type.startsWith('definition') ? IMAGE_NAME.test(source()) : inner?.alt !== undefined;
      spans.push(isImage ? { ...range, kind: 'image', alt: inner?.alt } : { ...range, kind: 'link' });
    }
    if (type === 'htmlFlow') openElements += depthChange(source());
    // Automad's Markdown keeps the indented lines of an element as HTML.
    if (type === 'codeIndented' && openElements > 0) openElements += depthChange(source());
    else if (CODE_TOKENS.has(type) || type === 'autolink' || type === 'resource')
      withoutCode += text.slice(withoutCode.length, range.start).padEnd(range.end - withoutCode.length);
  }
  return [...spansInHtml(withoutCode + text.slice(withoutCode.length)), ...spans];
}
