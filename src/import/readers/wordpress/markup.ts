import { escapeUTF8 } from 'entities/escape';
import { isRecord } from '../../../common/records.js';
import type { LossKind } from '../../losses.js';
import { attributesOf, figureOf, linkTo, plainText, tag } from '../../text.js';
import type { OldSite } from './addresses.js';
import type { Item } from './export-file.js';

// Block comments and shortcodes become the HTML that the block editor writes, so that one reader takes all of it.

export interface Context {
  item: Item;
  site: OldSite;
  lose: (kind: LossKind, detail: string) => void;
}

const BLOCK_COMMENT = /<!--\s+(\/)?wp:([a-z][\w/-]*)\s+(\{(?:(?!-->|<!--)[^])*\}\s+)?(\/)?-->/g;
/** Their HTML is a template that WordPress fills. */
const TEMPLATES = /^(query|comments|comments-query-loop|post-template|navigation)$/;
const SHORTCODE =
  /<(pre|code|script|style)\b[^]*?(?:<\/\1>|$)|(\[?)\[(\/?)([a-z][\w-]*)(\s[^[\]]{0,2000}|\/)?\](\]?)/gi;
const BLOCK_TAGS =
  'address|article|aside|blockquote|caption|center|col|colgroup|d[dlt]|details|div|fieldset|figcaption|figure|footer|form|h[1-6r]|header|li|nav|[ou]l|p|pre|section|summary|table|t[dhr]|t(?:body|foot|head)';
const PIECE = new RegExp(
  `(<(pre|script|style|textarea|svg|select|object|audio|video)\\b[^]*?(?:</\\2>|$)|</?(?:${BLOCK_TAGS})(?=[\\s/>])[^<>]*>)`,
  'gi',
);
const DEEPEST_PATTERN = 3;

function jsonOf(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? '');
  } catch {
    return undefined; // WordPress takes broken attributes as none.
  }
}

function figure(kind: string, inner: string, caption: string = ''): string {
  return tag('figure', { class: `wp-block-${kind}` }, inner + (caption && tag('figcaption', {}, caption)));
}

function embed(url: string): string {
  return figure('embed', tag('div', { class: 'wp-block-embed__wrapper' }, escapeUTF8(url.trim())));
}

function gallery(ids: string[], { site, lose }: Context): string {
  const images = ids.map((id) => {
    const picture = site.picture(id);
    if (!picture) lose('missing_file', `gallery image ${id} is not in the export`);
    return picture ? figureOf(picture) : '';
  });
  return figure('gallery', images.join(''));
}

/** Undefined for a shortcode that is not WordPress's own. */
function shortcode(name: string, given: string, inner: string, context: Context): string | undefined {
  const attributes = attributesOf(given.replace(/\/$/, ''));
  const { site, item } = context;
  const url =
    attributes['src'] ??
    attributes['url'] ??
    Object.entries(attributes).find(([key, value]) => key !== 'poster' && /^(https?:)?\//.test(value!))?.[1];
  switch (name) {
    case 'caption':
    case 'wp_caption': {
      const [image = ''] = /^\s*(?:<a\s[^>]*>\s*)?<img\s[^>]*>(?:\s*<\/a>)?/.exec(inner) ?? [];
      return figure('image', image, attributes['caption'] ?? inner.slice(image.length).trim());
    }
    case 'gallery': {
      const excluded = attributes['exclude']?.split(/\s*,\s*/) ?? [];
      const own = (): string[] =>
        site
          .attachedTo(attributes['id'] ?? item['wp:post_id'] ?? '')
          .filter(
            (id) => !excluded.includes(id) && /\.(jpe?g|png|gif|webp|avif)$/i.test(site.picture(id)!.src),
          );
      const ids = (attributes['ids'] ?? attributes['include'])?.match(/\d+/g) ?? own();
      return ids.length > 0 ? gallery(ids, context) : undefined;
    }
    case 'audio':
    case 'video':
      if (url && !/\.\w{3,4}($|\?)/.test(url)) return embed(url);
      return url && figure(name, tag(name, { controls: '', src: url }, ''));
    case 'embed':
    case 'youtube':
    case 'vimeo':
      return (url ?? inner) ? embed(url ?? plainText(inner)) : undefined;
    case 'code':
    case 'sourcecode': {
      const language = attributes['language'] ?? attributes['lang'];
      const code = inner.replace(/&(?!#?\w+;)|[<>]/g, escapeUTF8);
      return inner ? tag('pre', { class: language && `language-${language}` }, code) : undefined;
    }
    default:
      return undefined;
  }
}

function withShortcodes(html: string, context: Context, isSure: boolean = false): string {
  if (!html.includes('[')) return html;
  const closed = new Set(html.match(/(?<=\[\/)[\w-]+(?=\])/g));
  const pattern = new RegExp(SHORTCODE);
  let [result, at] = ['', 0];
  for (let match; (match = pattern.exec(html));) {
    const [whole, code, before = '', slash, name = '', given = '', after = ''] = match;
    if (code) continue;
    result += html.slice(at, match.index);
    at = pattern.lastIndex;
    const end = !slash && closed.has(name) ? html.indexOf(`[/${name}]`, at) : -1;
    const next = end < 0 ? -1 : html.indexOf(`[${name}`, at);
    const inner = end < 0 || (next >= 0 && next < end) ? undefined : html.slice(at, end);
    const past = inner === undefined ? at : end + name.length + 3;
    if (before && (after || html[past] === ']')) {
      at = pattern.lastIndex = after ? at : past + 1;
      result += html.slice(match.index + 1, at - 1);
      continue;
    }
    const known = slash ? undefined : shortcode(name, given, inner ?? '', context);
    // Words in brackets are text.
    const isPlugins =
      isSure || closed.has(name) || /_|^(gallery|playlist)$/.test(name) || /^\s+[\w-]+=/.test(given);
    if (known !== undefined) at = pattern.lastIndex = past;
    else if (isPlugins && !slash) context.lose('shortcode', whole);
    result += known !== undefined || isPlugins ? before + (known ?? '') + after : whole;
  }
  return result + html.slice(at);
}

/** In classic content a blank line parts paragraphs, a line end is a break, and a URL alone is an embed. */
function withParagraphs(html: string): string {
  const pieces = html
    .replace(/<!--(?:(?!-->|<!--)[^])*-->/g, (comment) =>
      /^<!--(more|nextpage)/.test(comment) ? '\n\n' : '',
    )
    .split(PIECE);
  const paragraphs = (text: string, opener: string = ''): string => {
    const texts = text
      .replace(/<[^<>]*>/g, (inline) => inline.replaceAll('\n', ' '))
      .replace(/^[ \t]*(https?:\/\/[^\s<>"]+)[ \t]*$/gm, (line, url: string, _at: number, all: string) =>
        /^<(?!p\b|\/|div)/i.test(opener) && all.trim() === url ? line : `\n\n${embed(plainText(url))}\n\n`,
      )
      .split(/\n\s*\n/)
      .map((one) => one.trim().replace(/(?:<br\s*\/?>)?\n/g, '<br>'))
      .filter(Boolean);
    if (texts.length === 1 && /^<(?!\/|hr|div|blockquote)/i.test(opener)) return texts[0]!;
    return texts.map((one) => (one.startsWith('<figure') ? one : `<p>${one}</p>`)).join('');
  };
  return pieces
    .map((piece, at) => [paragraphs(at % 3 ? '' : piece, pieces[at - 2]), piece, ''][at % 3])
    .join('');
}

function footnotes({ meta }: Item): string {
  const notes = jsonOf(meta.find(([key]) => key === 'footnotes')?.[1]);
  return (Array.isArray(notes) ? notes.filter(isRecord) : [])
    .map(({ id, content }, at) => tag('p', { id: String(id) }, `${at + 1}. ${String(content)}`))
    .join('');
}

/** For a block that has no HTML of its own. */
function emptyBlock(name: string, json: string | undefined, context: Context, depth: number): string {
  const data = jsonOf(json);
  const { ref, url, label, service, ids } = isRecord(data) ? data : ({} as Record<string, unknown>);
  const pattern = name === 'block' && depth < DEEPEST_PATTERN ? context.site.pattern(String(ref)) : undefined;
  if (pattern !== undefined) return expanded(pattern, context, depth + 1);
  if (name === 'footnotes') return footnotes(context.item);
  if (name === 'gallery' && Array.isArray(ids)) return gallery(ids.map(String), context);
  if (typeof url === 'string' && name.includes('embed')) return embed(url);
  const text = label ?? service;
  if (typeof url === 'string' && typeof text === 'string' && name.endsWith('-link'))
    return tag('li', {}, linkTo(url, plainText(text)));
  context.lose('dynamic_block', `${name} ${json ?? ''}`.trim());
  return '';
}

/** The HTML that a post's content stands for. */
export function expanded(content: string, context: Context, depth: number = 0): string {
  const text = content.replace(/\r\n?/g, '\n');
  const open: string[] = [];
  let [html, at] = ['', 0];
  let template: { depth: number; start: number } | undefined;
  const addText = (end: number): void => {
    const [piece, block] = [text.slice(at, end), open.at(-1) ?? 'freeform'];
    if (template) return;
    if (block === 'freeform' || block === 'shortcode')
      html += withParagraphs(withShortcodes(piece, context, block === 'shortcode'));
    else if (block === 'html') html += tag('div', { class: 'wp-block-html' }, withShortcodes(piece, context));
    else html += withShortcodes(piece, context);
  };
  const endTemplate = (name: string, end: number): void => {
    const words = plainText(
      text
        .slice(template!.start, end)
        .replace(BLOCK_COMMENT, '')
        .replace(/<[^<>]*>/g, ' '),
    );
    context.lose('dynamic_block', words ? `${name}: ${words}` : name);
    template = undefined;
  };
  for (const { 0: whole, 1: closes, 2: name = '', 3: json, 4: isEmpty, index } of text.matchAll(
    BLOCK_COMMENT,
  )) {
    addText(index);
    at = index + whole.length;
    if (isEmpty) html += template ? '' : emptyBlock(name, json, context, depth);
    else if (closes) {
      open.pop();
      if (template?.depth === open.length) endTemplate(name, index);
    } else {
      if (TEMPLATES.test(name)) template ??= { depth: open.length, start: at };
      open.push(name);
    }
  }
  addText(text.length);
  if (template) endTemplate(open[template.depth]!, text.length);
  return html;
}
