import type { Token } from 'marked';
import { describeError, ToolError } from '../../../common/errors.js';
import type { LossKind } from '../../../import/losses.js';
import type { Part } from '../../../import/source.js';
import { figureOf, plainText } from '../../../import/text.js';
import { BlockBuilder } from '../../content/block-builder.js';
import { flatten } from '../../content/blocks.js';
import { embedAt } from '../../content/embeds.js';
import type { ContentContext } from '../../content/escaping.js';
import { MOST_BLOCKS, MOST_FIELD_CHARACTERS, refuseOver } from '../../content/limits.js';
import { BlockParser, type ParsedBlock, REMOTE_IMAGE_NOTE } from '../../content/parsed-blocks.js';
import { fitsImageBlock, isRemote } from '../../content/validate.js';
import { textOf } from '../../model/document.js';

const WIDTHS = { '1/4': 1 / 4, '1/3': 1 / 3, '1/2': 1 / 2, '2/3': 2 / 3, '3/4': 3 / 4, '1/1': 1 };
/** The readers report these in their own words. */
const KNOWN_NOTES = /^HTML became blocks|shows nothing, and is left out|^A paragraph was split/;

type PartOf<Kind> = Part & { kind: Kind };

export interface Conversion {
  context: ContentContext;
  /** The captions that galleries show, by the name of the file. */
  captions: Map<string, string>;
  lose(kind: LossKind, detail: string): void;
}

function block(type: string, data: Record<string, unknown>, children?: ParsedBlock[]): ParsedBlock {
  return { type, data, children, notes: new Set() };
}

function nearestWidth(share: number): string {
  return Object.entries(WIDTHS).sort((a, b) => Math.abs(a[1] - share) - Math.abs(b[1] - share))[0]![0];
}

class PartReader {
  readonly parser: BlockParser;
  private readonly tokens = new Map<Part, Token[]>();

  constructor(private readonly conversion: Conversion) {
    this.parser = new BlockParser(conversion.context);
  }

  read(parts: Part[]): ParsedBlock[] {
    // A link may be defined in a later part.
    for (const part of parts)
      if (part.kind === 'markdown') this.tokens.set(part, this.parser.lexer.blockTokens(part.text, []));
    return parts.flatMap((part) =>
      part.kind === 'markdown'
        ? this.parser.fromTokens(this.tokens.get(part)!)
        : (this.structure(part) ?? this.html(part.html)),
    );
  }

  /** As a whole page, whose classes and styles belong to the old theme. */
  private html(html: string): ParsedBlock[] {
    return html.trim() ? this.parser.fromHtml(`<body>${html}</body>`) : [];
  }

  /** Undefined for more than a line of text. */
  private line(html: string): string | undefined {
    const [only, other] = this.html(html);
    return !only ? '' : only.type === 'paragraph' && !other ? textOf(only.data['text']) : undefined;
  }

  /** Undefined where its block cannot hold it. */
  private structure(part: Exclude<Part, { kind: 'markdown' }>): ParsedBlock[] | undefined {
    switch (part.kind) {
      case 'custom':
        return this.parser.fromHtml(part.html);
      case 'gallery':
        return this.gallery(part);
      case 'columns':
        return this.columns(part);
      case 'buttons':
        return this.buttons(part);
      case 'embed':
      case 'video': {
        const caption = this.line(part.caption);
        if (part.kind === 'video')
          return caption === undefined || isRemote(part.url)
            ? undefined
            : [block('video', { url: part.url, caption })];
        if (caption !== undefined && embedAt(part.url))
          return [block('embed', { source: part.url, caption })];
        this.conversion.lose('embed', part.url);
        return undefined;
      }
      default:
        return undefined;
    }
  }

  private gallery({ pictures, caption }: PartOf<'gallery'>): ParsedBlock[] | undefined {
    const { context, captions } = this.conversion;
    const fitting = pictures.filter(({ src }) => fitsImageBlock(src, context) && !src.includes('/'));
    if (fitting.length === 0) return undefined;
    for (const { src, alt, caption: own } of fitting) {
      // A gallery knows one text for an image: the caption of its file.
      const text = captions.get(src) ?? (plainText(own) || alt);
      captions.set(src, text);
      for (const other of new Set([plainText(own), alt]))
        if (other && other !== text)
          this.conversion.lose('converted', `A gallery has one text for ${src}, not also: ${other}`);
    }
    const others = pictures.filter((picture) => !fitting.includes(picture));
    return [
      block('gallery', { files: fitting.map(({ src }) => src) }),
      ...this.html(others.map(figureOf).join('') + (caption && `<p>${caption}</p>`)),
    ];
  }

  private columns({ columns }: PartOf<'columns'>): ParsedBlock[] {
    const given = columns.flatMap(({ share }) => share ?? []);
    const rest = (1 - given.reduce((sum, share) => sum + share, 0)) / (columns.length - given.length);
    const sections = columns.map(({ share = rest, parts }) => ({
      ...block('layoutSection', {}, this.read(parts)),
      tunes: { layout: { width: nearestWidth(share) } },
    }));
    return sections.some(({ children }) => children!.length > 0)
      ? [block('layoutSection', {}, sections)]
      : [];
  }

  /** A block has two buttons. */
  private buttons({ buttons }: PartOf<'buttons'>): ParsedBlock[] | undefined {
    const blocks: ParsedBlock[] = [];
    for (const [at, { text, link, newTab }] of buttons.entries()) {
      const [rank, label] = [at % 2 ? 'secondary' : 'primary', this.line(text)];
      if (!label) return undefined;
      if (at % 2 === 0) blocks.push(block('buttons', {}));
      Object.assign(blocks.at(-1)!.data, {
        [`${rank}Text`]: label,
        [`${rank}Link`]: link,
        [`${rank}OpenInNewTab`]: newTab,
      });
    }
    return blocks;
  }
}

function sourceOf(part: Part): string {
  return part.kind === 'markdown' ? part.text : part.html;
}

/** The blocks of an entry. What is past the converter's limits is kept whole, so that one odd post stops no import. */
export function blocksOfParts(field: string, parts: Part[], conversion: Conversion): unknown[] {
  const builder = new BlockBuilder(field, [], new Set(), conversion.context);
  try {
    const size = parts.reduce((sum, part) => sum + sourceOf(part).length, 0);
    refuseOver(MOST_FIELD_CHARACTERS, size, 'characters', '');
    const reader = new PartReader(conversion);
    const parsed = [...reader.read(parts), ...reader.parser.footnotes()];
    refuseOver(MOST_BLOCKS, flatten(parsed).length, 'blocks', '');
    const blocks = builder.fromParsed(parsed);
    for (const note of new Set([...builder.notes, ...reader.parser.leftOverNotes()]))
      if (note !== REMOTE_IMAGE_NOTE && !KNOWN_NOTES.test(note)) conversion.lose('converted', note);
    return blocks;
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    conversion.lose('converted', `Kept as one raw block. ${describeError(error).message}`);
    const raw = block('raw', { code: parts.map(sourceOf).join('\n\n') });
    return new BlockBuilder(field, [], new Set(), conversion.context).fromParsed([raw]);
  }
}
