import { decodeHTMLStrict } from 'entities/decode';
import { type MarkedToken, Parser, type Token, type Tokens } from 'marked';
import { roleOf } from './block-types.js';
import { type ContentContext, escapeAttribute, escapeText, escapingOf } from './escaping.js';
import { atomsOf, pairTags } from './inline-html.js';
import type { MarkdownLexer } from './lexer.js';
import { type Marker, markerTextToHtml } from './markers.js';
import { inlineToHtml, LINE_BREAK, linkTarget } from './parse-inline.js';
import { isResizable } from './validate.js';

/** A block as far as Markdown describes it. */
export interface ParsedBlock {
  type: string;
  data: Record<string, unknown>;
  /** The stored block that its marker names. */
  handle?: string;
  /** Laid over those of the stored block. */
  tunes?: Record<string, unknown>;
  children?: ParsedBlock[];
  /** What was changed to make it fit. */
  notes: Set<string>;
}

interface ListItem {
  content: string;
  items: ListItem[];
}

const QUOTE_CAPTION = /\n— (.+)$/;
const ALERT = /^\[!(note|tip|important|warning|caution)\]\s*/i;

/** The image that an inline token is, bare or as the whole of a link. */
function imageIn(token: Token): Tokens.Image | undefined {
  const inner = token.type === 'link' && token.tokens?.length === 1 ? token.tokens[0]! : token;
  return inner.type === 'image' ? (inner as Tokens.Image) : undefined;
}

/** In a tight list the checkbox is a token; in a loose one it is the start of the text. */
function withoutCheckbox({ tokens, task }: Tokens.ListItem): Token[] {
  const [first, ...rest] = tokens as MarkedToken[];
  if (!task || !first) return tokens;
  return 'text' in first ? [{ ...first, text: first.text.replace(/^\[[ xX]\] +/, '') }, ...rest] : rest;
}

/** For each HTML token, the last token that its elements reach. */
function htmlSpans(tokens: Token[]): Map<number, number> {
  const tags = tokens.flatMap((token, at) =>
    token.type === 'html'
      ? atomsOf(token.raw, 'once').flatMap((atom) => (atom.kind === 'tag' ? [{ at, tag: atom.source }] : []))
      : [],
  );
  const spans = new Map<number, number>();
  for (const [one, other] of pairTags(tags.map(({ tag }) => tag))) {
    const { at } = tags[one]!;
    spans.set(at, Math.max(spans.get(at) ?? at, tags[other]!.at));
  }
  return spans;
}

/** Turns Markdown tokens and markers into parsed blocks. */
export class BlockParser {
  private notes = new Set<string>();

  constructor(
    private readonly lexer: MarkdownLexer,
    private readonly context: ContentContext,
  ) {}

  fromMarker({ type, handle, data }: Omit<Marker, 'opens'>): ParsedBlock {
    const converted = Object.entries(data).map(([key, value]) => [
      key,
      roleOf(type, key) === 'html' ? markerTextToHtml(value, (text) => this.inline(text, type)) : value,
    ]);
    return { ...this.parsed(type, Object.fromEntries(converted)), handle };
  }

  fromTokens(tokens: Token[]): ParsedBlock[] {
    const spans = htmlSpans(tokens);
    const parsedBlocks: ParsedBlock[][] = [];
    for (let at = 0; at < tokens.length; at++) {
      // Each raw block is wrapped on the page, so an element must not be spread over several.
      const start = at;
      for (let next = start; next <= at; next++) at = Math.max(at, spans.get(next) ?? at);
      parsedBlocks.push(
        at > start ? [this.element(tokens.slice(start, at + 1))] : this.block(tokens[at] as MarkedToken),
      );
    }
    return parsedBlocks.flat();
  }

  private parsed(type: string, data: Record<string, unknown>): ParsedBlock {
    const { notes } = this;
    this.notes = new Set();
    return { type, data, notes };
  }

  private inline(markdown: string | Token[], type: string): string {
    const tokens = typeof markdown === 'string' ? this.lexer.inlineTokens(markdown) : markdown;
    return inlineToHtml(tokens, escapingOf(type, this.context), this.notes).trim();
  }

  private block(token: MarkedToken): ParsedBlock[] {
    switch (token.type) {
      case 'heading':
        return [this.parsed('header', { text: this.inline(token.text, 'header'), level: token.depth })];
      case 'paragraph':
      case 'text':
        return this.paragraph(token.text);
      case 'list':
        return [this.list(token)];
      case 'table':
        return [this.table(token)];
      case 'blockquote':
        return [this.quote(token)];
      case 'code':
        return [
          this.parsed('code', {
            code: token.text,
            language: /^[\w+#.-]+/.exec(token.lang ?? '')?.[0] ?? 'none',
          }),
        ];
      case 'hr':
        return [this.parsed('delimiter', {})];
      case 'html':
        return [this.parsed('raw', { code: token.raw.trim() })];
      default:
        return [];
    }
  }

  /** Automad reads no Markdown inside an HTML element, so that part is rendered here. */
  private element(tokens: Token[]): ParsedBlock {
    const parts = tokens.map((token) => {
      if (token.type === 'html' || token.type === 'space') return token.raw;
      return Parser.parse(this.lexer.lex(token.raw).splice(0)).trim();
    });
    return this.parsed('raw', { code: parts.join('').trim() });
  }

  private paragraph(markdown: string): ParsedBlock[] {
    const formula = /^\$\$((?:(?!\$\$)[^])+)\$\$$/.exec(markdown.trim())?.[1];
    if (formula) return [this.parsed('teX', { code: formula.trim() })];
    const parsedBlocks: ParsedBlock[] = [];
    let run: Token[] = [];
    const endRun = (): void => {
      const isBlank = run.every((token) => token.type === 'br' || token.raw.trim() === '');
      if (!isBlank) parsedBlocks.push(this.parsed('paragraph', { text: this.inline(run, 'paragraph') }));
      run = [];
    };
    for (const token of this.lexer.inlineTokens(markdown)) {
      const image = imageIn(token);
      if (image) {
        endRun();
        parsedBlocks.push(this.image(image, token === image ? '' : linkTarget((token as Tokens.Link).href)));
      } else run.push(token);
    }
    endRun();
    if (parsedBlocks.length > 1 && parsedBlocks.some((parsed) => parsed.type === 'paragraph')) {
      parsedBlocks[0]!.notes.add('A paragraph was split around an image, which is a block of its own.');
    }
    return parsedBlocks;
  }

  private image(image: Tokens.Image, link: string): ParsedBlock {
    const url = linkTarget(image.href);
    const alt = escapeAttribute(decodeHTMLStrict(image.text), 'once');
    const caption = this.inline(image.title ?? '', 'image');
    // An image block takes a local name as it is written, whereas a browser decodes it.
    const isEncoded = !url.includes('://') && /%[\da-f]{2}/i.test(url);
    if (isResizable(url, this.context) && !isEncoded)
      return this.parsed('image', { url, alt, caption, link });
    this.notes.add(
      `${url.slice(0, 80)} is shown as plain HTML, because an image block would fail on its name or type.`,
    );
    const picture = `<img src="${url}" alt="${alt}">`;
    const linked = link ? `<a href="${link}">${picture}</a>` : picture;
    const below = caption && `<figcaption>${caption}</figcaption>`;
    return this.parsed('raw', { code: `<figure>${linked}${below}</figure>` });
  }

  private list(list: Tokens.List): ParsedBlock {
    const items = this.listItems(list, list.ordered);
    return this.parsed('nestedList', { style: list.ordered ? 'ordered' : 'unordered', items });
  }

  private listItems(list: Tokens.List, ordered: boolean): ListItem[] {
    if (list.ordered !== ordered)
      this.notes.add('A list has one style at all depths: that of its top level.');
    if (list.ordered && list.start !== 1) this.notes.add(`A list that started at ${list.start} starts at 1.`);
    return list.items.map((item) => {
      const tokens = withoutCheckbox(item);
      const firstList = tokens.findIndex((token) => token.type === 'list');
      const own = firstList < 0 ? tokens : tokens.slice(0, firstList);
      const items = tokens.slice(own.length).flatMap((token) => {
        if (token.type === 'list') return this.listItems(token as Tokens.List, ordered);
        const content = this.asText([token], 'nestedList');
        if (content) this.notes.add('Text after a nested list became an item of that list.');
        return content ? [{ content, items: [] }] : [];
      });
      return { content: this.checkbox(item) + this.asText(own, 'nestedList'), items };
    });
  }

  private checkbox({ task, checked }: Tokens.ListItem): string {
    if (!task) return '';
    this.notes.add('Checkboxes became the characters ☐ and ☑.');
    return checked ? '☑ ' : '☐ ';
  }

  private table({ header, rows, align, raw }: Tokens.Table): ParsedBlock {
    if (align.some((side) => side === 'center' || side === 'right'))
      this.notes.add('Tables have no column alignment.');
    const withHeadings = header.some((cell) => cell.text !== '');
    const content = (withHeadings ? [header, ...rows] : rows).map((row) => row.map((cell) => cell.text));
    // Markdown drops the cells for which the head has no column.
    raw
      .trim()
      .split('\n')
      .slice(2)
      .forEach((line, at) => {
        const cells = line
          .trim()
          .replace(/^\||(?<!\\)\|$/g, '')
          .split(/(?<!\\)\|/);
        const row = content[at + Number(withHeadings)];
        if (!row || cells.slice(header.length).join('').trim() === '') return;
        row[header.length - 1] = cells.slice(header.length - 1).join('|');
        this.notes.add('A table row had more cells than the head; they were joined in its last cell.');
      });
    return this.parsed('table', {
      withHeadings,
      content: content.map((row) => row.map((cell) => this.inline(cell, 'table'))),
    });
  }

  private quote({ text }: Tokens.Blockquote): ParsedBlock {
    const body = (markdown: string, type: string): string =>
      this.asText(this.lexer.blockTokens(markdown, []), type);
    const alert = ALERT.exec(text)?.[1];
    if (alert) {
      const title = alert.charAt(0).toUpperCase() + alert.slice(1).toLowerCase();
      return this.parsed('callout', { title, text: body(text.replace(ALERT, ''), 'callout') });
    }
    const caption = this.inline(QUOTE_CAPTION.exec(text.trimEnd())?.[1] ?? '', 'quote');
    return this.parsed('quote', { text: body(text.trimEnd().replace(QUOTE_CAPTION, ''), 'quote'), caption });
  }

  /** Blocks inside a list item or a quote, which hold only text. */
  private asText(tokens: Token[], type: string): string {
    const lines = (tokens as MarkedToken[]).flatMap((token) => this.linesOf(token, type)).filter(Boolean);
    const content = tokens.filter((token) => !['space', 'def'].includes(token.type));
    if (lines.length > 1 || content.some((token) => token.type !== 'text' && token.type !== 'paragraph')) {
      this.notes.add(
        `Blocks inside a ${type === 'nestedList' ? 'list item' : type} became lines of its text.`,
      );
    }
    return lines.join(LINE_BREAK);
  }

  private linesOf(token: MarkedToken, type: string): string[] {
    switch (token.type) {
      case 'text':
      case 'paragraph':
      case 'html':
        return [this.inline(token.text, type)];
      case 'heading':
        return [`<strong>${this.inline(token.text, type)}</strong>`];
      case 'code':
        return token.text
          .split('\n')
          .map((line) => `<code>${escapeText(line, escapingOf(type, this.context))}</code>`);
      case 'blockquote':
        return [this.asText(token.tokens, type)];
      case 'list':
        return token.items.map(
          (item, at) =>
            `${token.ordered ? `${Number(token.start) + at}.` : '•'} ${this.checkbox(item)}${this.asText(withoutCheckbox(item), type)}`,
        );
      case 'table':
        return token.raw
          .split('\n')
          .filter((_, at) => at !== 1)
          .map((row) => this.inline(row, type));
      default:
        return [];
    }
  }
}
