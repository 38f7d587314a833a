const HOME = 'https://old.example';

export interface ItemOptions {
  id: number;
  title?: string;
  slug?: string;
  content?: string;
  excerpt?: string;
  type?: string;
  status?: string;
  date?: string;
  link?: string;
  parent?: number;
  order?: number;
  password?: string;
  file?: string;
  meta?: Record<string, string>;
  more?: string;
}

const cdata = (text: string) => `<![CDATA[${text.replaceAll(']]>', ']]]]><![CDATA[>')}]]>`;

/** One item, as WordPress's exporter lays it out. */
export function item(options: ItemOptions) {
  const {
    id,
    title = `Post ${id}`,
    slug = `post-${id}`,
    type = 'post',
    date = '2020-05-17 10:00:00',
  } = options;
  const link =
    options.link ?? (type === 'post' ? `/${date.slice(0, 10).replaceAll('-', '/')}/${slug}/` : `/${slug}/`);
  const meta = Object.entries(options.meta ?? {}).map(
    ([key, value]) =>
      `<wp:postmeta><wp:meta_key>${key}</wp:meta_key><wp:meta_value>${cdata(value)}</wp:meta_value></wp:postmeta>`,
  );
  return `<item>
<title>${cdata(title)}</title><link>${HOME}${link}</link><dc:creator>writer@old.example</dc:creator>
<content:encoded>${cdata(options.content ?? '')}</content:encoded>
<excerpt:encoded>${cdata(options.excerpt ?? '')}</excerpt:encoded>
<wp:post_id>${id}</wp:post_id><wp:post_date>${date}</wp:post_date><wp:post_name>${slug}</wp:post_name>
<wp:status>${options.status ?? 'publish'}</wp:status><wp:post_parent>${options.parent ?? 0}</wp:post_parent>
<wp:menu_order>${options.order ?? 0}</wp:menu_order><wp:post_type>${type}</wp:post_type>
<wp:post_password>${options.password ?? ''}</wp:post_password>
${options.file ? `<wp:attachment_url>${options.file}</wp:attachment_url>` : ''}${meta.join('')}${options.more ?? ''}
</item>
`;
}

export function wxr(items: string[]) {
  return `<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/" xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel><title>Old</title><link>${HOME}</link><wp:base_blog_url>${HOME}</wp:base_blog_url>
<wp:author><wp:author_email>writer@old.example</wp:author_email></wp:author>
${items.join('')}</channel></rss>
`;
}

export function block(name: string, html: string, attributes?: object) {
  return `<!-- wp:${name} ${attributes ? `${JSON.stringify(attributes)} ` : ''}-->\n${html}\n<!-- /wp:${name} -->\n\n`;
}

/** Posts of about 2,000 characters, three a day, each with a link to the one before. */
export function manyPosts(count: number) {
  const text =
    'Some words about the garden, with <strong>a few</strong> in bold, and enough of them to fill a paragraph. '.repeat(
      3,
    );
  return Array.from({ length: count }, (_none, at) =>
    item({
      id: at + 1,
      date: new Date(Date.UTC(2005, 0, 1) + at * 8 * 3600_000).toISOString().slice(0, 19).replace('T', ' '),
      content: [
        block('heading', `<h2>Heading ${at}</h2>`),
        ...[1, 2, 3, 4].map((number) => block('paragraph', `<p>${number}. ${text}</p>`)),
        block('list', `<ul><li>One</li><li><a href="${HOME}/?p=${Math.max(at, 1)}">Two</a></li></ul>`),
      ].join(''),
      more: `<category domain="post_tag" nicename="t">Tag ${at % 20}</category>`,
    }),
  );
}

export const UPLOADS = 'https://old.example/wp-content/uploads/2020/05';

/** How often an import's reply counts each kind of loss. */
export const countsOf = ({ losses }: any) =>
  Object.fromEntries(losses.map(({ kind, count }: any) => [kind, count]));
