import { decodeHTMLStrict } from 'entities/decode';
import type { Token } from 'marked';
import { roleOf, rulesOf } from './block-types.js';
import { typeOf } from './blocks.js';
import { type ContentContext, escapeAttribute, escapingOf } from './escaping.js';
import { flowHtml } from './flow-html.js';
import { type Cell, figureIn, type Flow, holdsObjects, type Inline, isBlank, type List } from './flow.js';
import { htmlToFlow } from './html-flow.js';
import { MarkdownLexer } from './lexer.js';
import { unmaskableText } from './mail-masking.js';
import { MarkdownReader } from './markdown-flow.js';
import { type Marker, markerTextToHtml } from './markers.js';
import { overlaid } from './merge.js';
import { inlineToHtml, LINE_BREAK, linkTarget } from './parse-inline.js';
import { placed } from './settings.js';
import { fitsImageBlock, isRemote } from './validate.js';

/** A block as far as Markdown or HTML describes it. */
export interface ParsedBlock {
  type: string;
  data: Record<string, unknown>;
  /** The stored block that its marker names. */
  handle?: string;
  /** Laid over those of the stored block. */
  tunes?: Record<string, unknown>;
  children?: ParsedBlock[];
  /** What is stored instead, unless a block of this one's type is there already. */
  safer?: ParsedBlock;
  /** What was changed to make it fit. */
  notes: Set<string>;
}

interface ListItem {
  content: string;
  items: ListItem[];
}

type Figure = Extract<Flow, { kind: 'figure' }>;

export const REMOTE_IMAGE_NOTE =
  'An image from another host is shown as plain HTML, because Automad would download it and can fail. media.import makes a copy here.';

/** The form that a parsed block takes in the place of a stored one, or of none. */
export function formOver(stored: unknown, parsed: ParsedBlock): ParsedBlock {
  return typeOf(stored) === parsed.type ? parsed : (parsed.safer ?? parsed);
}

/** The texts of flows that are all plain paragraphs. */
function linesOf(flows: Flow[]): Inline[] | undefined {
  const lines = flows.flatMap((flow) =>
    flow.kind === 'paragraph' && !holdsObjects(flow.text) ? [flow.text] : [],
  );
  return lines.length === flows.length ? lines : undefined;
}

/** A list block counts from 1, has one style, and keeps no line break through a dashboard save. */
function fitsListBlock({ start, ordered, items }: List, style: boolean = ordered): boolean {
  const fitsItem = (item: Flow[]): boolean => {
    const last = item.at(-1);
    const own = last?.kind === 'list' ? item.slice(0, -1) : item;
    return own.length <= 1 && !!linesOf(own) && (last?.kind !== 'list' || fitsListBlock(last, style));
  };
  return start === 1 && ordered === style && items.every(fitsItem);
}

/** Makes blocks of markers, Markdown and HTML. What no block can hold becomes a raw block of clean HTML. */
export class BlockParser {
  private readonly notes = new Set<string>();
  private readonly reader: MarkdownReader;

  constructor(
    private readonly context: ContentContext,
    readonly lexer: MarkdownLexer = new MarkdownLexer(),
  ) {
    this.reader = new MarkdownReader(lexer, this.notes);
  }

  /** The keys of a type that Automad does not have are taken as they are. */
  fromMarker({ type, handle, data }: Omit<Marker, 'opens'>): ParsedBlock {
    return { ...this.fromPlaced(type, rulesOf(type) ? placed(type, data) : { data }), handle };
  }

  fromPlaced(type: string, { data, tunes }: Pick<ParsedBlock, 'data' | 'tunes'>): ParsedBlock {
    const convert = (markdown: string): string => this.inline(this.lexer.inlineTokens(markdown), type);
    const converted = Object.entries(data).map(([key, value]) => [
      key,
      roleOf(type, key) === 'html' ? markerTextToHtml(value, convert) : value,
    ]);
    return { ...this.parsed(type, Object.fromEntries(converted)), tunes };
  }

  /** A block with the keys of the `::next` line above it. */
  withKeys(block: ParsedBlock, keys: Marker['data']): ParsedBlock {
    const { data, tunes } = this.fromMarker({ type: block.type, data: keys });
    return {
      ...block,
      data: overlaid(block.data, data) as typeof data,
      tunes: overlaid(block.tunes, tunes ?? block.tunes) as typeof tunes,
      safer: block.safer && { ...block.safer, tunes },
    };
  }

  fromTokens(tokens: Token[]): ParsedBlock[] {
    return tokens.flatMap((token) => this.fromFlows(this.reader.read([token])));
  }

  /** For a text that is all HTML, in which nothing is read as Markdown. */
  fromHtml(html: string): ParsedBlock[] {
    return this.fromFlows(htmlToFlow(html.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), this.notes));
  }

  footnotes(): ParsedBlock[] {
    return this.fromFlows(this.reader.footnotes());
  }

  /** The notes that came after the last block. */
  leftOverNotes(): string[] {
    return [...this.notes];
  }

  private fromFlows(flows: Flow[]): ParsedBlock[] {
    return flows.flatMap((flow) => {
      const blocks = [this.block(flow) ?? this.asHtml(flow)].flat();
      if (flow.id && blocks[0] && (blocks[0].type !== 'raw' || flow.kind === 'html'))
        blocks[0].tunes = { id: flow.id };
      return blocks;
    });
  }

  private parsed(type: string, data: Record<string, unknown>): ParsedBlock {
    const notes = new Set(this.notes);
    this.notes.clear();
    return { type, data, notes };
  }

  private inline(text: Inline, type: string): string {
    return inlineToHtml(text, escapingOf(type, this.context), this.notes).trim();
  }

  private asHtml(flow: Flow): ParsedBlock {
    if (flow.kind !== 'figure')
      this.notes.add(`A ${flow.kind} that its block cannot hold is kept whole as HTML.`);
    else if (isRemote(flow.image.href)) this.notes.add(REMOTE_IMAGE_NOTE);
    else
      this.notes.add(
        `${flow.image.href.slice(0, 80)} is shown as plain HTML, because an image block would fail on its name or type.`,
      );
    return this.parsed('raw', { code: flowHtml([flow]) });
  }

  /** Undefined where no block can hold it. */
  private block(flow: Flow): ParsedBlock | ParsedBlock[] | undefined {
    switch (flow.kind) {
      case 'paragraph':
        return this.paragraph(flow.text);
      case 'heading':
        return holdsObjects(flow.text)
          ? undefined
          : this.parsed('header', { text: this.inline(flow.text, 'header'), level: flow.level });
      case 'list':
        return fitsListBlock(flow)
          ? this.parsed('nestedList', {
              style: flow.ordered ? 'ordered' : 'unordered',
              items: this.items(flow),
            })
          : undefined;
      case 'table':
        return this.table(flow.rows);
      case 'quote': {
        const lines = linesOf(flow.content);
        if (!lines || lines.length > 1) return undefined;
        return this.parsed('quote', {
          text: this.inline(lines[0] ?? [], 'quote'),
          caption: this.inline(flow.caption, 'quote'),
        });
      }
      case 'alert': {
        // The editor keeps any HTML in a callout.
        const lines = linesOf(flow.content)?.map((line) => this.inline(line, 'callout'));
        return this.parsed('callout', {
          title: flow.title,
          text: lines?.join(`${LINE_BREAK}<br>`) ?? flowHtml(flow.content),
        });
      }
      case 'details': {
        const title = this.inline(flow.title, 'collapsibleSection');
        return {
          ...this.parsed('collapsibleSection', { title, collapsed: !flow.open }),
          children: this.fromFlows(flow.content),
        };
      }
      case 'figure':
        return this.isImageBlock(flow) ? this.image(flow) : undefined;
      case 'code': {
        const block = this.parsed('code', { code: flow.code, language: flow.language });
        // Automad would mask git@example.com as a mail address, and a code block cannot spell it another way.
        const isMasked = unmaskableText(flow.code) !== flow.code;
        return isMasked
          ? { ...block, safer: { ...block, type: 'raw', data: { code: flowHtml([flow]) } } }
          : block;
      }
      case 'formula':
        return this.parsed('teX', { code: flow.code });
      case 'rule':
        return this.parsed('delimiter', {});
      default:
        return this.parsed('raw', { code: flow.code });
    }
  }

  /** Splits a paragraph around the images of the site. Others, such as a row of badges, stay in their line. */
  private paragraph(text: Inline): ParsedBlock[] | undefined {
    const runs: (Inline | Figure)[] = [[]];
    for (const token of text) {
      const figure = figureIn(token);
      if (figure && this.isImageBlock(figure))
        runs.push({ ...figure, caption: this.lexer.inlineTokens(figure.image.title ?? '') }, []);
      else if (holdsObjects([token])) return undefined;
      else (runs.at(-1) as Inline).push(token);
    }
    const parts = runs.filter((run) => !Array.isArray(run) || !isBlank(run));
    if (parts.length > 1 && parts.some(Array.isArray))
      this.notes.add('A paragraph was split around an image, which is a block of its own.');
    return parts.map((run) =>
      Array.isArray(run)
        ? this.parsed('paragraph', { text: this.inline(run, 'paragraph') })
        : this.image(run),
    );
  }

  private isImageBlock({ image }: Figure): boolean {
    return fitsImageBlock(linkTarget(image.href), this.context);
  }

  private image({ image, caption, link = '' }: Figure): ParsedBlock {
    return this.parsed('image', {
      url: linkTarget(image.href),
      alt: escapeAttribute(decodeHTMLStrict(image.text), 'once'),
      caption: this.inline(caption, 'image'),
      link: linkTarget(link),
    });
  }

  private items({ items }: List): ListItem[] {
    return items.map((item) => ({
      content: item[0]?.kind === 'paragraph' ? this.inline(item[0].text, 'nestedList') : '',
      items: item.flatMap((flow) => (flow.kind === 'list' ? this.items(flow) : [])),
    }));
  }

  private table(rows: Cell[][]): ParsedBlock | undefined {
    if (rows.flat().some(({ content, colspan, rowspan }) => colspan || rowspan || !linesOf(content)))
      return undefined;
    const withHeadings = rows[0]?.every(({ isHead, content }) => isHead || content.length === 0) ?? false;
    const width = rows.reduce((most, { length }) => Math.max(most, length), 0);
    const text = (cell: Cell | undefined, isInHead: boolean): string => {
      const html = linesOf(cell?.content ?? [])!
        .map((line) => this.inline(line, 'table'))
        .join(LINE_BREAK);
      return html && cell?.isHead && !isInHead ? `<strong>${html}</strong>` : html;
    };
    const content = rows.map((row, at) =>
      Array.from({ length: width }, (_, column) => text(row[column], withHeadings && at === 0)),
    );
    return this.parsed('table', { withHeadings, content });
  }
}
