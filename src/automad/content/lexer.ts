import { Lexer, type Token, Tokenizer, type Tokens } from 'marked';
import { MOST_TABLE_CELLS, MOST_TEXT_CHARACTERS, MOST_TEXT_MARKS, refuseDeep, refuseOver } from './limits.js';

class FieldTokenizer extends Tokenizer {
  private cells = 0;

  /** A bare URL stays text, as it is in the dashboard. */
  override url(): undefined {
    return undefined;
  }

  /** A footnote looks like a link definition, which would swallow its text. */
  override def(source: string): Tokens.Def | undefined {
    return /^ {0,3}\[\^/.test(source) ? undefined : super.def(source);
  }

  /** The stock rule looks ahead for addresses at each character, which takes quadratic time. */
  override inlineText(source: string): Tokens.Text | undefined {
    const raw = /^(?:`+|~+| +|[^])(?:[^\\<![`*~_ ]|(?<=[a-z\d])_+| (?! ))*/i.exec(source)![0];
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

  constructor() {
    super({ gfm: true, tokenizer: new FieldTokenizer() });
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
    return this.nested(() => super.inlineTokens(source, tokens));
  }
}
