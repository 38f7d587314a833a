import type { MarkedToken, Token, Tokens } from 'marked';
import { flowHtml } from './flow-html.js';
import { type Cell, figureIn, type Flow, type Inline, textToken } from './flow.js';
import { withOpaqueMasked } from './html-extent.js';
import { htmlToFlow } from './html-flow.js';
import { isBalanced } from './inline-html.js';
import type { MarkdownLexer } from './lexer.js';

const QUOTE_CAPTION = /\n— (.+)$/;
const ALERT = /^\[!(note|tip|important|warning|caution)\]\s*/i;
const EXACT_HTML = '{=html}';

/** In a tight list the checkbox is a token; in a loose one it is the start of the text. */
function withoutCheckbox({ tokens, task }: Tokens.ListItem): Token[] {
  const [first, ...rest] = tokens as MarkedToken[];
  if (!task || !first) return tokens;
  return 'text' in first ? [{ ...first, text: first.text.replace(/^\[[ xX]\] +/, '') }, ...rest] : rest;
}

function startingWith(start: Inline, [first, ...rest]: Flow[]): Flow[] {
  return first?.kind === 'paragraph'
    ? [{ ...first, text: [...start, ...first.text] }, ...rest]
    : [{ kind: 'paragraph', text: start }, ...(first ? [first] : []), ...rest];
}

/** Reads Markdown's tokens. What had to change is added to `notes`. */
export class MarkdownReader {
  constructor(
    private readonly lexer: MarkdownLexer,
    private readonly notes: Set<string>,
  ) {}

  read(tokens: Token[]): Flow[] {
    return (tokens as MarkedToken[]).flatMap((token) => this.block(token));
  }

  /** Each is a paragraph that starts with a link back to its mark. */
  footnotes(): Flow[] {
    const notes = this.lexer.footnotes
      .inOrder()
      .flatMap(({ backLink, markdown }) => startingWith([backLink, textToken(' ')], this.markdown(markdown)));
    return notes.length > 0 ? [{ kind: 'rule' }, ...notes] : [];
  }

  private markdown(text: string): Flow[] {
    return this.read(this.lexer.blockTokens(text, []));
  }

  private block(token: MarkedToken): Flow | Flow[] {
    switch (token.type) {
      case 'heading':
        return { kind: 'heading', level: token.depth, text: this.lexer.inlineTokens(token.text) };
      case 'paragraph':
      case 'text':
        return this.paragraph(token.text);
      case 'list':
        return {
          kind: 'list',
          ordered: token.ordered,
          start: token.ordered ? Number(token.start) : 1,
          items: token.items.map((item) => this.item(item)),
        };
      case 'table':
        return this.table(token);
      case 'blockquote':
        return this.quote(token);
      case 'code':
        return token.lang === EXACT_HTML
          ? { kind: 'html', code: token.text }
          : { kind: 'code', code: token.text, language: /^[\w+#.-]+/.exec(token.lang ?? '')?.[0] ?? 'none' };
      case 'hr':
        return { kind: 'rule' };
      case 'html':
        return htmlToFlow(this.withMarkdownRendered(token.raw.trim()), this.notes);
      default:
        return [];
    }
  }

  /** As on GitHub, text after a blank line is Markdown, also inside an element. Unlike there, an indent is no code. */
  private withMarkdownRendered(html: string): string {
    if (!/\n[ \t]*\n/.test(html) || /<html[\s>]|mso-/i.test(html)) return html;
    return withOpaqueMasked(html, (masked) => {
      let isInHtml = true;
      const parts = (this.lexer.chunksOfHtml(masked) as MarkedToken[]).map((token) => {
        if (token.type === 'space') return token.raw;
        const isIndented = token.type === 'code' && token.codeBlockStyle === 'indented';
        if (isIndented && isInHtml)
          this.notes.add('Indented lines after HTML were read as HTML. For code, use a fence.');
        const isTags =
          token.type === 'paragraph' &&
          (/^\s*<[^]*>\s*$/.test(token.raw) || (/<\/\w+>\s*$/.test(token.raw) && !isBalanced(token.raw)));
        isInHtml = token.type === 'html' || isTags || (isIndented && (isInHtml || /^\s*<\//.test(token.raw)));
        return isInHtml ? token.raw : flowHtml(this.read([token]));
      });
      return parts.join('');
    });
  }

  private paragraph(markdown: string): Flow {
    const formula = /^\$\$((?:(?!\$\$)[^])+)\$\$$/.exec(markdown.trim())?.[1];
    if (formula) return { kind: 'formula', code: formula.trim() };
    const text = this.lexer.inlineTokens(markdown);
    const figure = text.length === 1 && figureIn(text[0]!);
    if (!figure) return { kind: 'paragraph', text };
    return { ...figure, caption: this.lexer.inlineTokens(figure.image.title ?? '') };
  }

  private item(item: Tokens.ListItem): Flow[] {
    const content = this.read(withoutCheckbox(item));
    if (!item.task) return content;
    this.notes.add('Checkboxes became the characters ☐ and ☑.');
    return startingWith([textToken(item.checked ? '☑ ' : '☐ ')], content);
  }

  private table({ header, rows, align, raw }: Tokens.Table): Flow {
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
    const cell = (markdown: string, isHead: boolean): Cell => ({
      content: [{ kind: 'paragraph', text: this.lexer.inlineTokens(markdown) }],
      isHead,
    });
    return {
      kind: 'table',
      rows: content.map((row, at) => row.map((text) => cell(text, withHeadings && at === 0))),
    };
  }

  private quote({ text, tokens }: Tokens.Blockquote): Flow {
    const alert = ALERT.exec(text)?.[1];
    if (alert) {
      const title = alert.charAt(0).toUpperCase() + alert.slice(1).toLowerCase();
      return { kind: 'alert', title, content: this.markdown(text.replace(ALERT, '')) };
    }
    const caption = QUOTE_CAPTION.exec(text.trimEnd())?.[1];
    const content = caption ? this.markdown(text.trimEnd().replace(QUOTE_CAPTION, '')) : this.read(tokens);
    return { kind: 'quote', content, caption: this.lexer.inlineTokens(caption ?? '') };
  }
}
