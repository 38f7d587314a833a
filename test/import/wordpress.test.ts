import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, it } from 'vitest';
import { locatedPhoto, SECRET } from '../media/photos.js';
import { png } from '../media/support.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { snapshotOf } from '../support/site-snapshot.js';
import { folderTarget, realTargets, standInTargets, useSite } from '../support/sites.js';
import { block, countsOf, item, manyPosts, UPLOADS, wxr } from './exports.js';

const attachment = (id: number, name: string, more = {}) =>
  item({ id, type: 'attachment', status: 'inherit', file: `${UPLOADS}/${name}`, ...more });
const paragraph = (text: string) => block('paragraph', `<p>${text}</p>`);
const column = (text: string) => block('column', `<div class="wp-block-column">${paragraph(text)}</div>`);

const ITEMS = [
  attachment(50, 'Door.jpg', {
    parent: 2,
    excerpt: 'The door',
    meta: { _wp_attachment_image_alt: 'A red door' },
  }),
  attachment(51, 'map-10x20.png', { parent: 2 }),
  attachment(52, 'unused.png'),
  item({
    id: 1,
    title: 'Tom &amp; <em>Jerry</em>',
    slug: 'blocks',
    excerpt: 'In short',
    meta: { _thumbnail_id: '51', _yoast_wpseo_metadesc: 'For search', _wp_old_slug: 'former', mood: 'fine' },
    more: '<category domain="category">News</category><category domain="post_tag">Café</category><wp:comment><wp:comment_author_email>reader@old.example</wp:comment_author_email></wp:comment>',
    content: [
      paragraph(
        'See <a href="https://old.example/?p=2#end">that</a> and <a href="/shop/prices/">prices</a>.',
      ),
      block(
        'image',
        `<figure class="wp-block-image"><img src="${UPLOADS}/Door-300x200.jpg" class="wp-image-50"/></figure>`,
      ),
      block('image', `<figure class="wp-block-image"><img src="${UPLOADS}/gone.jpg" alt="Gone"/></figure>`),
      block('columns', `<div class="wp-block-columns">${column('Left')}${column('Right')}</div>`),
      block(
        'buttons',
        '<div class="wp-block-buttons"><div class="wp-block-button"><a href="/shop/">Buy</a></div></div>',
      ),
      block(
        'embed',
        '<figure class="wp-block-embed"><div class="wp-block-embed__wrapper">\nhttps://youtu.be/abc123\n</div></figure>',
      ),
      block(
        'table',
        '<figure class="wp-block-table"><table><tbody><tr><td>a</td><td>b</td></tr></tbody></table></figure>',
      ),
      '<!-- wp:latest-posts /-->',
    ].join(''),
  }),
  item({
    id: 2,
    slug: 'classic',
    content: `One\r\nline [sic]\r\n\r\n[caption id="a"]<img src="${UPLOADS}/Door.jpg" alt="Door"> Our door[/caption]\r\n\r\n[gallery]\r\n\r\n[note color="red"]Inside[/note] [[gallery]]`,
  }),
  item({ id: 3, slug: 'locked', password: 'x', content: 'Secret' }),
  item({ id: 4, slug: '', title: 'Unfinished', status: 'draft', date: '0000-00-00 00:00:00', link: '/?p=4' }),
  item({ id: 5, slug: 'binned', status: 'trash' }),
  item({ id: 11, type: 'page', slug: 'prices', parent: 10, order: 2, link: '/shop/prices/' }),
  item({ id: 12, type: 'page', slug: 'terms', parent: 10, order: 1, link: '/shop/terms/' }),
  item({ id: 10, type: 'page', slug: 'shop' }),
  item({ id: 13, type: 'page', slug: 'about', content: 'The old about page' }),
];

const media = scratchFolder({
  'site.xml': wxr(ITEMS),
  'more/1.xml': wxr(ITEMS),
  'more/2.xml': wxr([item({ id: 6, slug: 'later' }), ITEMS[4]!]),
  'uploads/2020/05/Door.jpg': await locatedPhoto(),
  'uploads/2020/05/Door-300x200.jpg': 'a thumbnail',
  'uploads/2020/05/map-10x20.png': png(),
});
const env = { AUTOMAD_MEDIA_PATH: media };
const args = { path: 'site.xml', media_path: 'uploads' };
const targets = [folderTarget, standInTargets[1]!, ...realTargets.slice(0, 1)];

describe.each(targets)('a WordPress export on $name', (target) => {
  const t = useSite(target, { env });

  it('arrives whole in one call, adds only what is new in the next, and goes with an undo', async () => {
    const before = snapshotOf(t.site.root);
    const preview = await t.agent.call('site.import', { ...args, dry_run: true });
    expect(snapshotOf(t.site.root)).toEqual(before);
    const reply = await t.agent.call('site.import', args);
    expect(reply).toMatchObject({
      ok: true,
      posts: 4,
      pages: 4,
      not_public: 2,
      redirects: 3,
      losses: preview.losses,
    });
    expect(countsOf(reply)).toMatchObject({
      missing_file: 1,
      dynamic_block: 1,
      shortcode: 1,
      comments: 1,
      trashed: 1,
      unused_file: 1,
      password: 1,
      renamed: 1,
    });

    const post = t.site.stored('/blog/blocks').published;
    expect(post).toMatchObject({
      title: 'Tom & Jerry',
      date: '2020-05-17T10:00:00',
      tags: 'News, Café',
      template: 'post',
      metaDescription: 'For search',
      textTeaser: 'In short',
      openGraphImage: 'map-10x20.png',
    });
    expect(post['+main'].blocks.map(({ type }: any) => type).join()).toBe(
      'image,paragraph,image,raw,layoutSection,buttons,embed,table',
    );
    expect(post['+main'].blocks[1].data.text).toBe(
      'See <a href="/blog/classic#end">that</a> and <a href="/shop/prices">prices</a>.',
    );
    expect(post['+main'].blocks[2].data).toMatchObject({ url: 'door.jpg', alt: 'A red door' });
    expect(
      t.site.stored('/blog/classic').published['+main'].blocks.map(({ data }: any) => data),
    ).toMatchObject([
      { text: 'One <br>line [sic]' },
      { url: 'door.jpg', caption: 'Our door' },
      { files: ['door.jpg', 'map-10x20.png'] },
      { text: 'Inside [gallery]' },
    ]);
    const photo = readFileSync(join(t.site.root, 'pages/blog/blocks/door.jpg'));
    expect([photo.toString('hex', 0, 2), photo.includes(SECRET)]).toEqual(['ffd8', false]);

    const statuses = [
      '/blog/blocks',
      '/blog/classic',
      '/blog/locked',
      '/blog/unfinished',
      '/2020/05/17/locked',
    ];
    expect(await Promise.all(statuses.map(async (url) => (await t.site.visit(url)).status))).toEqual([
      200, 200, 404, 404, 404,
    ]);
    expect(t.site.stored('/2020/05/17/former').published.url).toBe('/blog/blocks');
    expect((await t.site.visit('/about')).html).toContain('Text of About.');
    expect(JSON.parse(readFileSync(join(t.site.root, 'pages/shop/index'), 'utf8'))).toEqual([
      'terms',
      'prices',
    ]);
    expect(JSON.stringify([snapshotOf(t.site.root), readFileSync(reply.report, 'utf8')])).not.toContain(
      '@old.example',
    );
    expect(reply.server_rules.note).toMatch(
      /^Only the web server can redirect old addresses such as \/\S+\. /,
    );
    expect(readFileSync(reply.server_rules.apache, 'utf8')).toContain(
      'p=1(?:&|$)\nRewriteRule ^/?(?:index\\.php)?$ /blog/blocks ',
    );
    expect(readFileSync(reply.server_rules.nginx, 'utf8')).toMatch(
      /Door.*jpg\$" \/pages\/blog\/blocks\/door\.jpg/,
    );
    expect(readFileSync(reply.server_rules.nginx, 'utf8')).not.toMatch(/locked|unfinished/);

    const move = await t.agent.confirm('pages.update', { url: '/about-1', slug: 'history' });
    const second = await t.agent.call('site.import', { ...args, path: 'more' });
    expect(second).toMatchObject({ posts: 1, pages: 0, already_there: 8 });
    for (const { change_id } of [second, move, reply]) await t.agent.confirm('site.undo', { change_id });
    const { pages } = await t.agent.call('pages.list');
    expect(pages.map(({ url }: any) => url).join()).toBe(
      '/,/about,/blog,/blog/second,/blog/first,/blog/custom,/team,/team/notes,/contact',
    );
    expect(existsSync(join(t.site.root, 'pages/2020'))).toBe(false);
  }, 120_000);

  it.runIf(target === standInTargets[1])(
    'takes three requests a page, and tells of a page that was not stored',
    async () => {
      const requestsFor = async (posts: string[]) => {
        writeFiles(media, { 'few.xml': wxr(posts) });
        const start = t.site.proxy.routes.length;
        const reply = await t.agent.call('site.import', { path: 'few.xml', redirect: false });
        return { reply, count: t.site.proxy.routes.length - start };
      };
      await requestsFor(manyPosts(1));
      const [one, four] = [await requestsFor(manyPosts(2)), await requestsFor(manyPosts(6))];
      expect(four.count - one.count).toBe(9);

      t.site.proxy.inject(
        'page/publish',
        ({ response }) =>
          void response
            .writeHead(200, { 'content-type': 'application/json' })
            .end('{"code":200,"success":"Done"}'),
      );
      expect((await requestsFor(manyPosts(7))).reply).toMatchObject({
        ok: false,
        not_stored: ['/blog/post-7'],
      });
    },
  );
});

describe('a WordPress export', () => {
  const t = useSite({ name: 'folder', store: 'folder' }, { env });

  it('waits in a stage, and makes its target', async () => {
    await t.agent.call('site.import', { ...args, target_url: '/news', stage: 'move' });
    expect(t.site.stored('/news')).toBeUndefined();
    expect(await t.agent.call('site.import', { ...args, stage: 'move' })).toMatchObject({
      posts: 0,
      changed: false,
    });
    await t.agent.confirm('stage.release');
    expect((await t.site.visit('/news')).html).toContain('pagelist');
    expect((await t.site.visit('/news/locked')).status).toBe(404);
    expect(readFileSync(join(t.site.root, 'pages/news/classic/door.jpg.caption'), 'utf8')).toBe('The door');
  });

  it('leads footnotes, anchors and every old address on, and tells each loss once', async () => {
    const link = (href: string) => `<a href="${href}">link</a> `;
    const post = item({
      id: 1,
      title: 'A &amp; B',
      meta: {
        footnotes: '[{"id":"n1","content":"A note"}]',
        _wp_old_date: '2019-01-02',
        short_description: 'Lost',
        '_yoast_wpseo_meta-robots-noindex': '1',
        blank: '',
      },
      more: '<wp:is_sticky>1</wp:is_sticky>',
      content: [
        paragraph(
          ['#n1', '#box', 'https://old.example/#top', 'https://old.example/blog/'].map(link).join(''),
        ),
        block('html', '<hr>'),
        block('nextpage', '<!--nextpage-->'),
        block('group', `<div class="wp-block-group" id="box" style="color:red">${paragraph('Box')}</div>`),
        '[video poster="https://cdn.example/a.jpg" mp4="https://cdn.example/a.mp4"]<!-- wp:footnotes /-->',
      ].join(''),
    });
    writeFiles(media, { 'links.xml': wxr([post, item({ id: 2, type: 'page', slug: 'blog' })]) });
    const importing = () => t.agent.call('site.import', { path: 'links.xml' });
    const reply = await importing();
    expect(reply).toMatchObject({ posts: 1, pages: 0 });
    expect(reply.already_there).toBeUndefined();
    const told = readFileSync(reply.report, 'utf8');
    for (const lost of ['short_description', 'noindex', 'sticky: A & B']) expect(told).toContain(lost);
    expect(told).not.toMatch(/dead_link|renamed|redirect|blank|&amp;/);
    const { html } = await t.site.visit('/blog/post-1');
    for (const part of ['"id":"n1"', '"id":"box"', 'href="/#top', 'href="/blog"', 'a.mp4'])
      expect(html).toContain(part);
    const redirects = JSON.stringify(await t.agent.call('site.redirects'));
    for (const old of ['/2019/01/02/post-1', '/2020/05/17/post-1/2']) expect(redirects).toContain(old);
    expect(readFileSync((await importing()).report, 'utf8')).not.toMatch(/sticky|short_description/);
  });

  it('keeps the order of many pages, and leaves the order files as they were after an undo', async () => {
    const order = (url: string) => JSON.parse(readFileSync(join(t.site.root, 'pages', url, 'index'), 'utf8'));
    writeFiles(media, { 'many.xml': wxr(manyPosts(100)) });
    await t.agent.call('site.import', { path: 'many.xml', redirect: false });
    const posts = Array.from({ length: 100 }, (_none, at) => `post-${100 - at}`);
    expect(order('blog')).toEqual(['second', 'first', 'custom', ...posts]);
    await t.agent.confirm('site.undo');
    expect(order('blog')).toEqual(['second', 'first', 'custom']);
  });

  it('tells every kind of loss in under 1,500 tokens', async () => {
    const content = (id: number) =>
      `[x_${id} a="${'語'.repeat(90)}"] <img src="https://far.example/${id}.png"> <a href="/gone-${id}">x</a><!-- wp:b${id} /-->`;
    const more = Array.from({ length: 30 }, (_none, at) =>
      item({ id: 100 + at, content: content(at), title: '語'.repeat(200), password: 'x' }),
    );
    writeFiles(media, { 'lossy.xml': wxr([...ITEMS, ...more]) });
    const reply = await t.agent.call('site.import', { ...args, path: 'lossy.xml', dry_run: true });
    expect(countsOf(reply)).toMatchObject({
      shortcode: 31,
      remote_image: 30,
      dead_link: 30,
      dynamic_block: 31,
    });
    expect(countTokens(JSON.stringify(reply))).toBeLessThan(1500);
    expect(JSON.parse(readFileSync(reply.report, 'utf8'))).toMatchObject({
      format: 1,
      losses: expect.arrayContaining([
        { kind: 'dead_link', where: expect.stringMatching(/^lossy.xml:\d+$/), detail: '/gone-29' },
      ]),
    });
  });

  it.each([
    ['cut short', wxr([item({ id: 1 })]).slice(0, -30), /bad.xml:\d+/],
    ['a bare ampersand', wxr([item({ id: 1, more: '<guid>a & b;</guid>' })]), /bad.xml:13:/],
    ['Latin-1', Buffer.from(wxr([item({ id: 1, title: 'Café' })]), 'latin1'), /bad.xml:6: this is not UTF-8/],
    ['a feed', '<rss><channel></channel></rss>', /bad.xml:1: this is no WordPress export/],
  ])('names the line when it is %s', async (_name, content, message) => {
    writeFiles(media, { 'bad.xml': content });
    expect((await t.agent.fail('site.import', { path: 'bad.xml' })).message).toMatch(message);
  });
});
