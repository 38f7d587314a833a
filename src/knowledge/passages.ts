import { Lexer, type MarkedToken, type Token } from 'marked';

/** A heading, paragraph, list item, table row or code block, as plain text. */
export interface Passage {
  text: string;
  isHeading?: boolean;
}

function inlineText(tokens: Token[]): string {
  return tokens
    .map((token) => {
      if ('tokens' in token && token.tokens) return inlineText(token.tokens);
      return 'text' in token ? String(token.text) : ' ';
    })
    .join('');
}

function passagesOfToken(token: MarkedToken): Passage[] {
  switch (token.type) {
    case 'heading':
      return [{ text: inlineText(token.tokens), isHeading: true }];
    case 'table':
      return [token.header, ...token.rows].map((row) => ({
        text: row.map((cell) => inlineText(cell.tokens)).join(' | '),
      }));
    case 'list':
      return (token.items as MarkedToken[]).flatMap(passagesOfToken);
    case 'list_item':
    case 'blockquote':
      return (token.tokens as MarkedToken[]).flatMap(passagesOfToken);
    default:
      return [{ text: inlineText([token]) }];
  }
}

/** The text of a page without Markdown's marks. Code stays as it was written. */
export function passagesOf(markdown: string): Passage[] {
  return (Lexer.lex(markdown) as MarkedToken[])
    .flatMap(passagesOfToken)
    .filter((passage) => passage.text.trim() !== '');
}
