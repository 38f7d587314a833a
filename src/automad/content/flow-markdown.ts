import { flowHtml, inlineHtml } from './flow-html.js';
import type { Flow, Inline } from './flow.js';
import { codeFence, destination, escapeLineStart, htmlToInline } from './write-inline.js';

const PLAIN_IMAGE = /<img src="([^"&]*)" alt="([^"&[\]\\]*)">/g;

function inline(text: Inline): string {
  const markdown = htmlToInline(inlineHtml(text), 'once') ?? '';
  return markdown.replace(PLAIN_IMAGE, (_, url: string, alt: string) => `![${alt}]${destination(url)}`);
}

function prefixed(text: string, first: string, others: string): string {
  return first + text.replace(/\n(.?)/g, (_, next: string) => `\n${next ? others : others.trimEnd()}${next}`);
}

function nodeMarkdown(flow: Flow): string {
  switch (flow.kind) {
    case 'paragraph':
      return escapeLineStart(inline(flow.text));
    case 'heading':
      return `${'#'.repeat(flow.level)} ${inline(flow.text)}`;
    case 'list':
      return flow.items
        .map((item, at) => {
          const bullet = flow.ordered ? `${flow.start + at}. ` : '- ';
          return prefixed(flowMarkdown(item), bullet, ' '.repeat(bullet.length));
        })
        .join('\n');
    case 'quote': {
      const caption = inline(flow.caption);
      return prefixed(flowMarkdown(flow.content) + (caption && `\n— ${caption}`), '> ', '> ');
    }
    case 'figure': {
      const image = `![${flow.image.text}]${destination(flow.image.href, inline(flow.caption))}`;
      return flow.link ? `[${image}]${destination(flow.link)}` : image;
    }
    case 'code':
      return codeFence(flow.code, flow.language);
    case 'table': {
      const [head = [], ...rows] = flow.rows.map((row) =>
        row.map(({ content }) => flowMarkdown(content).replaceAll('|', '\\|')),
      );
      return [head, head.map(() => '-'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
    }
    default:
      return flowHtml([flow]);
  }
}

/** A guess at the Markdown that became some HTML. The caller proves it by reading it back. */
export function flowMarkdown(flows: Flow[]): string {
  return flows.map(nodeMarkdown).join('\n\n');
}
