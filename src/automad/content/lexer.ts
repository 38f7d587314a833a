import { Lexer, type Token, Tokenizer, type Tokens } from 'marked';
import { textToken } from './flow.js';
import { Footnotes } from './footnotes.js';
import { HtmlExtents } from './html-extent.js';
import { MOST_TABLE_CELLS, MOST_TEXT_CHARACTERS, MOST_TEXT_MARKS, refuseDeep, refuseOver } from './limits.js';

const URL_START = String.raw`(?:https?|ftp)://|www\.|mailto:|xmpp:`;
const BARE_URL = new RegExp(`^(?:${URL_START})`, 'i');
/** Up to the next mark or bare URL. */
const TEXT = new RegExp(
  `^(?:\`+|~+| +|[^])(?:(?!(?<![a-z\\d./@-])(?:${URL_START}))[^\\\\<![\`*~_ ]|(?<=[a-z\\d])_+| (?! ))*`,
  'i',
);
/** A file's name with spaces, as a screenshot has, which Markdown wants in angle brackets. */
const SPACED_IMAGE = /^(!\[[^[\]]{0,500}\])\(([^()<>"\n]{1,200}\.(?:png|jpe?g|gif|webp|svg))\)/i;
const WORD = /[\p{L}\p{N}]/u;

class FieldTokenizer extends Tokenizer {
  readonly footnotes = new Footnotes();
  /** False while the inside of an HTML block is read. */
  extendsHtml = true;
  private readonly extents = new HtmlExtents((source) => super.html(source)?.raw.trimEnd().length ?? 0);
  private cells = 0;

  override html(source: string): Tokens.HTML | undefined {
    if (!this.extendsHtml) return super.html(source);
    const raw = source.slice(0, /^ {0,3}</.test(source) ? this.extents.lengthAt(source) : 0);
    return raw ? { type: 'html', block: true, pre: false, raw, text: raw } : undefined;
  }

  /** A bare mail address is left to Automad, which links and masks it. */
  override url(source: string): Tokens.Link | undefined {
    return BARE_URL.test(source) ? super.url(source) : undefined;
  }

  /** One tilde inside a word makes a range, as in 9~12. */
  override del(source: string, masked: string, before: string = ''): Tokens.Del | undefined {
    const token = super.del(source, masked, before);
    const isRange = token && !source.startsWith('~~') && WORD.test(before + source.charAt(token.raw.length));
    return isRange ? undefined : token;
  }

  override def(source: string): Tokens.Def | undefined {
    const raw = this.footnotes.define(source);
    return raw ? { type: 'def', raw, tag: '^ ', href: '', title: '' } : super.def(source);
  }

  override link(source: string): Tokens.Link | Tokens.Image | undefined {
    if (source.startsWith('![^')) return textToken('!') as Tokens.Link;
    const [raw, label, name] = SPACED_IMAGE.exec(source) ?? [];
    const image = raw && name?.trim().includes(' ') && super.link(`${label}(<${name}>)`);
    return image ? { ...image, raw } : (this.footnotes.markAt(source) ?? super.link(source));
  }

  /** The stock rule looks ahead for addresses at each character, which takes quadratic time. */
  override inlineText(source: string): Tokens.Text | undefined {
    const raw = TEXT.exec(source)![0];
    return { type: 'text', raw, text: raw };
  }

  /** Short rows are padded to the width of the head, so a small text can ask for millions of cells. */
  override table(source: string): Tokens.Table | undefined {
    const [table, , rule = ''] = this.rules.block.table.exec(source) ?? [];
    if (!table) return undefined;
    this.cells += (rule.match(/-+/g)?.length ?? 0) * table.trimEnd().split('\n').length;
    refuseOver(MOST_TABLE_CELLS, this.cells, 'table cells', 'Offer the table as a file to download.');
    return super.table(source);
  }
}

/** GitHub's Markdown, within the limits. Inline text is left for the caller to pass to `inlineTokens`. */
export class MarkdownLexer extends Lexer {
  private depth = -1;

  readonly footnotes: Footnotes;

  constructor(private readonly rules: FieldTokenizer = new FieldTokenizer()) {
    super({ gfm: true, tokenizer: rules });
    this.footnotes = rules.footnotes;
  }

  /** Tokens as CommonMark has them, where a blank line ends an HTML block. */
  chunksOfHtml(html: string): Token[] {
    this.rules.extendsHtml = false;
    const tokens = this.blockTokens(html, []);
    this.rules.extendsHtml = true;
    return tokens;
  }

  private nested<T>(work: () => T): T {
    try {
      refuseDeep(++this.depth);
      return work();
    } finally {
      this.depth--;
    }
  }

  override blockTokens<List extends Token[]>(source: string, tokens?: List, clipped?: boolean): List {
    return this.nested(() => super.blockTokens(source, tokens, clipped) as List);
  }

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    const repair = 'Split it, or put it in a code block.';
    refuseOver(MOST_TEXT_CHARACTERS, source.length, 'characters in one paragraph', repair);
    const marks = source.match(/[*_~`[<]/g)?.length ?? 0;
    refuseOver(MOST_TEXT_MARKS, marks, 'of the marks * _ ~ ` [ < in one paragraph', repair);
    // A stray <a> or <code> in an earlier paragraph has no say in this one.
    if (this.depth < 0) Object.assign(this.state, { inLink: false, inRawBlock: false });
    return this.nested(() => super.inlineTokens(source, tokens));
  }
}
