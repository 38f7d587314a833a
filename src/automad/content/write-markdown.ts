import { textOf } from '../model/document.js';
import { rulesOf } from './block-types.js';
import { type BlockEntry, dataOf, typeOf } from './blocks.js';
import { type ContentContext, escapingOf, unescapeText } from './escaping.js';
import { flowMarkdown } from './flow-markdown.js';
import { htmlToFlow } from './html-flow.js';
import { isBalanced } from './inline-html.js';
import { SECTION_END, settingsLine, writeMarker } from './markers.js';
import { mergeBlock } from './merge.js';
import { parseMarkdown } from './parse-markdown.js';
import { BlockParser, formOver, type ParsedBlock } from './parsed-blocks.js';
import { codeFence, destination, escapeLineStart, htmlToInline, readsBack } from './write-inline.js';

/** A stored block as the agent reads it. */
export interface ShownBlock extends BlockEntry {
  /** For a section, its opening line. */
  markdown: string;
  /** The line above plain Markdown that holds the block's settings. */
  settings?: string;
  /** What that Markdown says when read back. Unset for a block that is shown as a marker. */
  parsed?: ParsedBlock;
  children?: ShownBlock[];
}

interface ListItem {
  content: string;
  items?: ListItem[] | null;
}

/** From the most readable. Only a form that reads back is used. */
function rawForms(code: string): string[] {
  let guess = '';
  // What we made of Markdown that no block could hold starts like this.
  if (/^<(p|h\d|[ou]l|blockquote|pre|figure|table)[ >]/.test(code))
    readsBack(() => !!(guess = flowMarkdown(htmlToFlow(code, new Set()))));
  // An element that is left open would swallow the blocks up to its end tag.
  return [guess, code].filter(isBalanced).concat(codeFence(code, '{=html}'));
}

/** `alternate` picks the other bullet, which keeps two lists in a row apart. */
function plainForm(block: unknown, alternate: boolean, context: ContentContext): string | undefined {
  const type = typeOf(block);
  const data = dataOf(block);
  const text = (key: string): string => textOf(data[key]);
  const inline = (html: string): string => htmlToInline(html, escapingOf(type, context)) ?? '';
  const list = (items: ListItem[], indent: string): string[] =>
    items.flatMap((item, at) => {
      const bullet =
        data['style'] === 'ordered' ? `${at + 1}${alternate ? ')' : '.'} ` : alternate ? '* ' : '- ';
      const line = indent + bullet + escapeLineStart(inline(item.content));
      return [line, ...list(item.items ?? [], indent + ' '.repeat(bullet.length))];
    });
  const fits = (key: string): boolean => rulesOf(type)![key]!.accepts(data[key]);

  switch (type) {
    case 'paragraph':
      return escapeLineStart(inline(text('text')));
    case 'header':
      return fits('level') ? `${'#'.repeat(Number(data['level']))} ${inline(text('text'))}` : undefined;
    case 'nestedList':
      return fits('items') ? list(data['items'] as ListItem[], '').join('\n') : undefined;
    case 'table': {
      if (!fits('content')) return undefined;
      const rows = (data['content'] as string[][]).map((row) =>
        row.map((cell) => inline(cell).replaceAll('|', '\\|')),
      );
      const head = (data['withHeadings'] ? rows.shift() : rows[0]?.map(() => '')) ?? [];
      return [head, head.map(() => '-'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
    }
    case 'quote':
      return `> ${escapeLineStart(inline(text('text')))}${text('caption') && `\n> — ${inline(text('caption'))}`}`;
    case 'code':
      return codeFence(text('code'), text('language'));
    case 'image': {
      const image = `![${unescapeText(text('alt'), 'once')}]${destination(text('url'), inline(text('caption')))}`;
      return text('link') ? `[${image}]${destination(text('link'))}` : image;
    }
    case 'teX':
      return `$$${text('code')}$$`;
    case 'delimiter':
      return '---';
    default:
      return undefined;
  }
}

/**
 * A block is shown as plain Markdown only when reading that back is proven to give the same block and to
 * leave the next one alone. Otherwise it gets a marker, so nothing depends on the writer being perfect.
 */
function show(entry: BlockEntry, before: string, context: ContentContext): ShownBlock {
  const { block, handle } = entry;
  // Two lists in a row would run into one, unless their bullets differ.
  const [, bullet] = /^(-|\d+\.) /.exec(before) ?? [];
  const forms =
    typeOf(block) === 'raw'
      ? rawForms(textOf(dataOf(block)['code'])).filter((form) => !bullet || !/^(-|\d+\.) /.test(form))
      : [plainForm(block, !!bullet, context)];
  const settings = settingsLine(block);
  let parsedBlocks: ParsedBlock[] = [];
  const isFaithful = (markdown: string): boolean => {
    parsedBlocks = parseMarkdown(`${settings}${markdown}\n\n---\n::delimiter`, new BlockParser(context));
    const parsed = parsedBlocks[0] && formOver(block, parsedBlocks[0]);
    return (
      parsedBlocks.length === 3 &&
      parsedBlocks[2]!.type === 'delimiter' &&
      parsed?.type === typeOf(block) &&
      !parsed.handle &&
      mergeBlock(block, parsed, context) === block
    );
  };
  const markdown = forms.find((form) => form && readsBack(() => isFaithful(form)));
  if (markdown) return { block, handle, markdown, settings, parsed: parsedBlocks[0] };
  const children = entry.children && showBlocks(entry.children, context);
  return { block, handle, markdown: writeMarker(entry, context), children };
}

export function showBlocks(entries: BlockEntry[], context: ContentContext): ShownBlock[] {
  const shown: ShownBlock[] = [];
  for (const entry of entries) shown.push(show(entry, shown.at(-1)?.markdown ?? '', context));
  return shown;
}

export function joinMarkdown(blocks: ShownBlock[]): string {
  return blocks
    .map(({ markdown, settings = '', children }) =>
      children
        ? [markdown, joinMarkdown(children), SECTION_END].filter(Boolean).join('\n')
        : settings + markdown,
    )
    .join('\n\n');
}
