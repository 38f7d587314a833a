import { slug } from 'github-slugger';
import { escapeText, unescapeText } from './escaping.js';
import type { Cell, Flow, Inline } from './flow.js';
import { unmaskableText } from './mail-masking.js';
import { inlineToHtml, startTag } from './parse-inline.js';

export function inlineHtml(text: Inline): string {
  return inlineToHtml(text, 'once').trim();
}

function element(name: string, inner: string, attributes: Record<string, string | undefined> = {}): string {
  return `${startTag(name, attributes, 'once')}${inner}</${name}>`;
}

/** An item or a cell that has one paragraph needs no element around it. */
function tight([first, ...rest]: Flow[]): string {
  if (first?.kind !== 'paragraph' || first.id || rest.some(({ kind }) => kind !== 'list'))
    return flowHtml(first ? [first, ...rest] : []);
  return inlineHtml(first.text) + flowHtml(rest);
}

function cellHtml({ content, isHead, colspan, rowspan }: Cell): string {
  return element(isHead ? 'th' : 'td', tight(content), { colspan, rowspan });
}

function below(caption: Inline): string {
  return caption.length > 0 ? element('figcaption', inlineHtml(caption)) : '';
}

function nodeHtml(flow: Flow): string {
  const { id } = flow;
  switch (flow.kind) {
    case 'paragraph':
      return element('p', inlineHtml(flow.text), { id });
    case 'heading': {
      const html = inlineHtml(flow.text);
      const anchor = id ?? slug(unescapeText(html.replace(/<[^<>]*>/g, ''), 'once'));
      return element(`h${flow.level}`, html, { id: anchor });
    }
    case 'list': {
      const items = flow.items.map((item) => `\n${element('li', tight(item))}`).join('');
      const start = flow.ordered && flow.start !== 1 ? String(flow.start) : undefined;
      return element(flow.ordered ? 'ol' : 'ul', `${items}\n`, { id, start });
    }
    case 'quote': {
      const quote = element('blockquote', flowHtml(flow.content), { id });
      return flow.caption.length > 0 ? element('figure', quote + below(flow.caption)) : quote;
    }
    case 'alert':
      return element('blockquote', element('p', element('strong', flow.title)) + flowHtml(flow.content));
    case 'details':
      return element('details', element('summary', inlineHtml(flow.title)) + flowHtml(flow.content), {
        id,
        open: flow.open ? 'open' : undefined,
      });
    case 'table': {
      const rows = flow.rows.map((row) => `\n${element('tr', row.map(cellHtml).join(''))}`);
      return element('table', `${rows.join('')}\n`, { id });
    }
    case 'figure': {
      const picture = inlineHtml([{ ...flow.image, title: null }]);
      const linked = flow.link
        ? inlineHtml([{ type: 'link', raw: '', href: flow.link, tokens: [{ type: 'html', raw: picture }] }])
        : picture;
      return element('figure', linked + below(flow.caption), { id });
    }
    case 'code': {
      // Automad turns tabs into spaces, and reads these marks as Markdown even inside an element.
      const code = unmaskableText(escapeText(flow.code, 'once')).replace(
        /\t|`(?=``)|~(?=~)/g,
        (sign) => `&#${sign.charCodeAt(0)};`,
      );
      const language = flow.language === 'none' ? undefined : `language-${flow.language}`;
      return element('pre', element('code', code, { class: language }), { id });
    }
    case 'formula':
      return element('p', element('am-inline-tex', escapeText(flow.code, 'once')));
    case 'rule':
      return '<hr>';
    default:
      return flow.code;
  }
}

/** Clean HTML, for what no block can hold. */
export function flowHtml(flows: Flow[]): string {
  return flows.map(nodeHtml).join('\n');
}
