import { decodeHTML } from 'entities/decode';
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { align } from '../../content/align.js';
import { type Content, counted, Markup, markup } from './markup.js';
import type { Passage } from './passages.js';
import { clipped } from './words.js';

const LONGEST_PASSAGE = 4000;
const MOST_PASSAGES = 60;
const PLAIN_ELEMENTS: Record<string, string> = {
  paragraph: 'p',
  strong: 'strong',
  em: 'em',
  del: 's',
  link: 'u',
  blockquote: 'blockquote',
  list_item: 'li',
};

/** A small copy of the image that content names, as a data URL. */
export type Thumbnails = (target: string) => Promise<string | undefined>;

function element(name: string, content: Content): Markup {
  return markup`<${name}>${content}</${name}>`;
}

/** Markdown as elements of our own choice. No tag, attribute or address of the content gets through. */
async function inert(tokens: Token[], thumbnails: Thumbnails): Promise<Content> {
  const within = (inner: Token[] | undefined): Promise<Content> => inert(inner ?? [], thumbnails);
  const row = async (cells: Tokens.TableCell[], name: string): Promise<Markup> =>
    element('tr', await Promise.all(cells.map(async (cell) => element(name, await within(cell.tokens)))));
  const one = async (token: MarkedToken): Promise<Content> => {
    switch (token.type) {
      case 'heading':
        return markup`<p class="heading h${token.depth}">${await within(token.tokens)}</p>`;
      case 'list':
        return element(token.ordered ? 'ol' : 'ul', await within(token.items));
      case 'table':
        return element(
          'table',
          await Promise.all([row(token.header, 'th'), ...token.rows.map((cells) => row(cells, 'td'))]),
        );
      case 'image': {
        const source = await thumbnails(token.href);
        return source
          ? markup`<img src="${source}" alt="${token.text}">`
          : markup`<span class="other">Image: ${token.text || token.href}</span>`;
      }
      case 'code':
      case 'codespan':
        return element(token.type === 'code' ? 'pre' : 'code', token.text);
      case 'br':
      case 'hr':
        return new Markup(`<${token.type}>`);
      case 'html':
        return /^<br\b/i.test(token.text) ? markup`<br>` : decodeHTML(token.text.replace(/<[^<>]*>/g, ''));
      default: {
        const content =
          'tokens' in token && token.tokens
            ? await within(token.tokens)
            : 'text' in token && decodeHTML(token.text);
        const name = PLAIN_ELEMENTS[token.type];
        return name ? element(name, content) : content;
      }
    }
  };
  return Promise.all((tokens as MarkedToken[]).map(one));
}

async function formatted(passage: Passage, mark: string, thumbnails: Thumbnails): Promise<Content> {
  const markdown = passage.markdown();
  if (markdown === '') return undefined;
  const content = markdown
    ? await inert(Lexer.lex(clipped(markdown, LONGEST_PASSAGE)), thumbnails)
    : markup`<p class="other"><b>${passage.label}</b> ${clipped(passage.text || passage.targets.join(', '))}</p>`;
  return markup`<div class="${mark}">${content}</div>`;
}

/** One side's content, with what the other lacks marked and long unchanged stretches left out. */
export async function formattedContent(
  side: 'before' | 'after',
  passages: Record<'before' | 'after', Passage[] | undefined>,
  thumbnails: Thumbnails,
): Promise<Markup> {
  const isCompared = passages.before && passages.after;
  const rows = align(passages.before ?? [], passages.after ?? []).flatMap(
    (run): (() => Promise<Content> | Content)[] => {
      const mark = run.same || !isCompared ? '' : side === 'after' ? 'added' : 'removed';
      const shown = run[side].map((passage) => () => formatted(passage, mark, thumbnails));
      if (!run.same || shown.length < 5) return shown;
      return [
        shown[0]!,
        () => markup`<p class="gap">${counted(shown.length - 2, 'unchanged part')}</p>`,
        shown.at(-1)!,
      ];
    },
  );
  const rest = rows.length - MOST_PASSAGES;
  return markup`<div class="sheet">
    ${await Promise.all(rows.slice(0, MOST_PASSAGES).map(async (row) => row()))}
    ${rest > 0 && markup`<p class="gap">${counted(rest, 'more part')}</p>`}
  </div>`;
}
