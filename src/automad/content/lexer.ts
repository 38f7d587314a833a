import { Lexer, type Token, Tokenizer } from 'marked';
import { MOST_TEXT_CHARACTERS, MOST_TEXT_MARKS, refuseDeep, refuseOver } from './limits.js';

/** A bare URL stays text, as it is in the dashboard. */
class TokenizerWithoutBareLinks extends Tokenizer {
  override url(): undefined {
    return undefined;
  }
}

/** GitHub's Markdown, within the limits. Inline text is left for the caller to pass to `inlineTokens`. */
export class MarkdownLexer extends Lexer {
  private depth = -1;

  constructor() {
    super({ gfm: true, tokenizer: new TokenizerWithoutBareLinks() });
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
