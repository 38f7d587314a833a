import { decodeHTMLAttribute } from 'entities/decode';
import { Tokenizer } from 'htmlparser2';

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

const FILE_ATTRIBUTES = new Set(['src', 'poster', 'data', 'data-src', 'xlink:href']);
const CSS_URL =
  /(?:\burl\(|@import\s|image-set\()\s{0,20}(?:"([^"\n]{1,2000})"|'([^'\n]{1,2000})'|&quot;([^"\n()&]+)&quot;|([^\s"'()]+)\s{0,20}\))/dgi;
/** The elements whose text is no Markdown. */
const OPAQUE = new Set(['code', 'pre', 'script', 'style', 'textarea']);

export function matchedSpans(text: string, pattern: RegExp, kind: Span['kind'], offset: number = 0): Span[] {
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
  return matchedSpans(list, /([^,\s]+(?:\s{1,9}[^,\s]+)*)/dg, kind);
}

function spansInElement(html: string, tag: string, attributes: Map<string, Range>): Span[] {
  const valueOf = ({ start, end }: Range = { start: 0, end: 0 }): string => html.slice(start, end);
  return [...attributes].flatMap(([name, range]): Span[] => {
    if (name === 'style') return spansInCss(valueOf(range), range.start);
    if (name.endsWith('srcset'))
      return matchedSpans(
        valueOf(range),
        /(?<![^\s,])(?![\d.]+[wx](?:,|\s|$))([^\s,]+)/dg,
        'image',
        range.start,
      );
    if (name === 'src' && tag === 'img')
      return [{ ...range, kind: 'image', alt: decodeHTMLAttribute(valueOf(attributes.get('alt'))) }];
    if (name === 'content' && tag === 'meta')
      return matchedSpans(valueOf(range), /(?:^|url=)((?:https?:|\/)[^\s']*)$/dgi, 'link', range.start);
    if (name.startsWith('on'))
      return matchedSpans(
        valueOf(range),
        /(?:location(?:\.href)? ?= ?|open\()['"]([^'"]+)/dg,
        'link',
        range.start,
      );
    if (name === 'href') return [{ ...range, kind: tag === 'link' ? 'file' : 'link' }];
    if (name === 'action' || name === 'formaction' || (name === 'src' && tag === 'iframe'))
      return [{ ...range, kind: 'link' }];
    return FILE_ATTRIBUTES.has(name) ? [{ ...range, kind: 'file' }] : [];
  });
}

/** Comments, scripts and escaped samples hold no references, whatever they look like. */
export function parseHtml(html: string): { spans: Span[]; opaque: Range[] } {
  const spans: Span[] = [];
  const opaque: Range[] = [];
  let opaqueDepth = 0;
  let [tag, attribute, attributes] = ['', '', new Map<string, Range>()];
  const ignore = (): void => {};
  const endTag = (): void => {
    for (const span of spansInElement(html, tag, attributes)) spans.push(span);
    if (OPAQUE.has(tag)) opaqueDepth += 1;
  };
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
        if (opaqueDepth > 0) opaque.push({ start, end });
        if (tag === 'style') for (const span of spansInCss(html.slice(start, end), start)) spans.push(span);
      },
      onclosetag(start, end) {
        if (opaqueDepth > 0 && OPAQUE.has(html.slice(start, end).toLowerCase())) opaqueDepth -= 1;
        tag = '';
      },
      onopentagend: endTag,
      onselfclosingtag: endTag,
      onattribend: ignore,
      onattribentity: ignore,
      oncdata: ignore,
      oncomment: (start, end) => void opaque.push({ start, end }),
      ondeclaration: ignore,
      onend: ignore,
      onprocessinginstruction: ignore,
      ontextentity: ignore,
    },
  );
  tokenizer.write(html);
  tokenizer.end();
  return { spans, opaque };
}

export function spansInHtml(html: string): Span[] {
  return html.includes('<') ? parseHtml(html).spans : [];
}

/** Template source, which names pages in its page lists, and pages and files in `with` and `foreach`. */
export function spansInSnippet(source: string): Span[] {
  const context =
    /(?:\b(?:context|glob)["']?\s{0,9}:|<@~?\s{0,9}(?:with|foreach\s+in))\s{0,9}["'](\/[^"'\n]*)["']/dg;
  return [...spansInHtml(source), ...matchedSpans(source, context, 'context')];
}
