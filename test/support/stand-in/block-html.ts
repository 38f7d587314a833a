import { marked } from 'marked';

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#039;',
};

export const escapeHtml = (text = '') => text.replace(/[&<>"']/g, (sign) => ENTITIES[sign]!);
export const markdown = (text = '') => marked.parse(text, { async: false, gfm: false });

const tag = (name: string, html = '') => html && `<${name}>${html}</${name}>`;
const link = (href = '', html = '') => html && `<a href="${href}">${html}</a>`;
const list = (items: any[] = []): string =>
  tag('ul', items.map((item) => tag('li', item.content + list(item.items))).join(''));

/**
 * Blocks as Automad shows their texts, links and files, in plainer markup. Those that run a template, such as
 * page lists, and forms show nothing.
 */
export function blockHtml(blocks: any[] = [], components: any[] = []): string {
  const nested = (holder: any) => blockHtml(holder?.blocks, components);
  const renderers: Record<string, (data: any) => string> = {
    buttons: (data) =>
      link(data.primaryLink, data.primaryText) + link(data.secondaryLink, data.secondaryText),
    callout: (data) => tag('div', data.title) + tag('div', data.text),
    code: (data) => tag('pre', tag('code', escapeHtml(data.code))),
    collapsibleSection: (data) => tag('details', tag('summary', data.title) + nested(data.content)),
    component: (data) => tag('div', nested(components.find(({ id }) => id === data.id))),
    embed: (data) => `<iframe src="${data.embed}"></iframe>${tag('figcaption', data.caption)}`,
    gallery: (data) => `<am-gallery first="${data.files?.[0] ?? ''}"></am-gallery>`,
    header: (data) => tag(`h${data.level}`, data.text),
    image(data) {
      const image = `<am-img-loader src="${data.url}" alt="${data.alt ?? ''}"></am-img-loader>`;
      return data.url ? (data.link ? link(data.link, image) : image) + tag('figcaption', data.caption) : '';
    },
    imageSlideshow: (data) => `<am-image-slideshow first="${data.files?.[0] ?? ''}"></am-image-slideshow>`,
    layoutSection: (data) => tag('section', nested(data.content)),
    nestedList: (data) => list(data.items),
    paragraph: (data) => tag('p', data.text),
    quote: (data) => tag('blockquote', data.text) + tag('figcaption', data.caption),
    raw: (data) => tag('am-raw', markdown(data.code)),
    table: (data) =>
      tag(
        'table',
        data.content.map((row: string[]) => tag('tr', row.map((cell) => tag('td', cell)).join(''))).join(''),
      ),
    teX: (data) => tag('am-tex', escapeHtml(data.code)),
    video: (data) => `<video><source src="${data.url}" /></video>${tag('figcaption', data.caption)}`,
  };
  return blocks.map(({ type, data }) => renderers[type]?.(data) ?? '').join('');
}
