import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { serveFiles } from '../stages/support.js';
import { addManyPages, pageFile, paragraphs, publishedFile } from '../support/fixture-site.js';
import { isSave } from '../support/proxy.js';
import { writeFiles } from '../support/scratch.js';
import { snapshotOf } from '../support/site-snapshot.js';
import { allTargets, useSite } from '../support/sites.js';

const block = (type: string, data: object) => ({ id: type, type, data, tunes: [] });
const link = (url: string) => `See <a href="${url}">this</a> too`;
const lookalikes = [
  block('code', { code: 'curl -X GET /api/users' }),
  block('quote', { text: 'Just type /api or /API to go' }),
];
const mixed = (url: string) => ({ blocks: [...paragraphs(link(url)).blocks, ...lookalikes] });
const RENAME = { url: '/api', slug: 'reference' };

describe.each(allTargets)('links on $name', (target) => {
  const t = useSite(target);
  const isLive = target.store === 'api';
  const put = (files: Record<string, string>) => (writeFiles(t.site.root, files), t.site.dropCache());
  const page = (url: string, fields: object = {}) =>
    put({ [`pages${url}/data`]: pageFile(url.split('/').at(-1)!, url.split('/').at(-1)!, fields) });
  const main = (url: string, state = 'published') => t.site.stored(url)[state]['+main'];
  const text = (url: string, state?: string) => main(url, state).blocks[0].data.text;
  const undoesExactly = async (start: unknown) => {
    await t.agent.confirm('site.undo');
    expect(snapshotOf(t.site.root)).toEqual(start);
  };

  it.each([
    ['pages.update', RENAME, '/reference'],
    ['pages.move', { url: '/api', target_url: '/blog' }, '/blog/api'],
    ['pages.batch_update', { items: [RENAME] }, '/reference'],
  ])('%s changes links, shows each, and leaves code and prose alone', async (name, args, url) => {
    const embed = { blocks: [...paragraphs(link('/api')).blocks, block('component', { id: 'c' })] };
    page('/api', { '+main': mixed('/api/child') });
    page('/api/child', { '+main': mixed('/api') });
    page('/about', { '+main': mixed('/api'), intro: 'Ask /api for it' });
    page('/contact', { '+main': embed });
    put({
      'pages/new/data': JSON.stringify({
        draft: { title: 'New', slug: 'new', template: 'page', '+main': mixed('/api') },
      }),
      'shared/components': publishedFile({ components: [{ id: 'c', name: 'C', ...mixed('/api') }] }),
    });
    t.site.editAsColleague('shared', 'published', { '+footer': mixed('/api') });
    const start = snapshotOf(t.site.root);

    const { diff, links_updated_in } = await t.agent.call(name, { ...args, dry_run: true });
    expect(links_updated_in).toEqual(
      expect.arrayContaining(['/about', '/contact', '/new', `${url}/child`, 'shared', 'components']),
    );
    expect(diff.match(/^\+.*/gm).filter((line: string) => line.includes(`[this](${url}`))).toHaveLength(7);
    await t.agent.confirm(name, args);
    expect([
      main('/about'),
      main(`${url}/child`),
      main('/new', 'draft'),
      t.site.stored('shared').published['+footer'],
    ]).toEqual(Array(4).fill(mixed(url)));
    expect(main(url)).toEqual(mixed(`${url}/child`));
    expect(t.site.stored('components').published.components[0].blocks).toEqual(mixed(url).blocks);
    expect(t.site.stored('/about')).toMatchObject({ draft: [], published: { intro: 'Ask /api for it' } });
    expect(t.site.stored('/new').published).toBeUndefined();
    await undoesExactly(start);
  });

  it.each([0, 40])(
    'follow when relative, with our host, or in a page list, among %i more pages',
    async (count) => {
      addManyPages(t.site.root, count);
      const host = isLive ? t.site.proxy.url : 'https://own.example';
      if (!isLive) put({ 'sitemap.xml': `<urlset><url><loc>${host}/</loc></url></urlset>` });
      const content = (url: string, relative: string) => ({
        blocks: [
          ...paragraphs(link(relative), link(`${host}${url}?a=1`), link('https://other.example/contact'))
            .blocks,
          block('pagelist', { type: 'children', context: url }),
        ],
      });
      page('/about', { '+main': content('/contact', '../contact') });
      page('/contact', { '+main': paragraphs(link('../about')) });
      const start = snapshotOf(t.site.root);
      await t.agent.confirm('pages.move', { url: '/contact', target_url: '/blog' });
      expect(main('/about')).toEqual(content('/blog/contact', '/blog/contact'));
      expect(text('/blog/contact')).toBe(link('/about'));
      await undoesExactly(start);
    },
  );

  it('that were older than a rename stay when it is undone, and newer ones follow', async () => {
    page('/api');
    page('/about', { '+main': paragraphs(link('/reference')) });
    page('/contact', { '+main': paragraphs(link('/reference'), link('../api')) });
    const start = snapshotOf(t.site.root);
    await t.agent.confirm('pages.update', RENAME);
    await undoesExactly(start);

    const { change_id } = await t.agent.confirm('pages.update', RENAME);
    t.site.editAsColleague('/contact', 'published', { intro: 'Since' });
    t.site.editAsColleague('/blog', 'published', { '+main': paragraphs(link('/reference')) });
    await t.agent.confirm('site.undo', { change_id });
    expect([text('/about'), text('/blog')]).toEqual([link('/reference'), link('/api')]);
    expect(t.site.stored('/contact').published).toMatchObject({
      intro: 'Since',
      '+main': paragraphs(link('/reference'), link('../api')),
    });
  });

  it('follow the renames of a batch whose pages link to each other', async () => {
    page('/about', { '+main': paragraphs(link('/blog/first'), link('/contact')) });
    page('/blog/first', { '+main': paragraphs(link('/about'), link('../second')) });
    const start = snapshotOf(t.site.root);
    const slugs = { '/blog': 'news', '/about': 'us', '/blog/first': 'one', '/blog/second': 'two' };
    const items = [
      ...Object.entries(slugs).map(([url, slug]) => ({ url, slug })),
      { url: '/contact', fields: { '+main': '[x](/blog)' } },
    ];
    expect((await t.agent.confirm('pages.batch_update', { items })).ok).toBe(true);
    expect(main('/us')).toEqual(paragraphs(link('/news/one'), link('/contact')));
    expect(main('/news/one')).toEqual(paragraphs(link('/us'), link('../two')));
    expect(text('/contact')).toContain('"/news"');
    await undoesExactly(start);
  });

  it.each([false, true])(
    'follow from a parent to a child that one batch renames with it (redirect: %s)',
    async (redirect) => {
      put({ 'pages/blog/first/f.txt': 'file' });
      page('/blog/first/deep', { '+main': paragraphs(link('/blog'), link('/blog/first')) });
      page('/blog', {
        '+main': paragraphs(...['/blog/first', '/blog/first/deep', '/pages/blog/first/f.txt'].map(link)),
      });
      const start = snapshotOf(t.site.root);
      const slugs = { '/blog/first/deep': 'low', '/blog': 'news', '/blog/first': 'one' };
      const items = Object.entries(slugs).map(([url, slug]) => ({ url, slug }));
      const { reason } = await t.agent.call('pages.batch_update', { items, redirect });
      expect(reason).toContain(
        redirect ? 'redirect: /blog, /blog/first, /blog/first/deep.' : 'its old URL, /blog/first/deep, stops',
      );
      const { results } = await t.agent.confirm('pages.batch_update', { items, redirect });
      expect(results.map(({ resultingUrl }: any) => resultingUrl)).toEqual([
        '/news/one/low',
        '/news',
        '/news/one',
      ]);
      expect(main('/news')).toEqual(
        paragraphs(...['/news/one', '/news/one/low', '/pages/news/one/f.txt'].map(link)),
      );
      expect(main('/news/one/low')).toEqual(paragraphs(link('/news'), link('/news/one')));
      const { redirects } = await t.agent.call('site.redirects');
      expect(Object.fromEntries(redirects.map(({ from, to }: any) => [from, to]))).toEqual(
        redirect
          ? {
              '/blog': '/news',
              '/blog/first': '/news/one',
              '/blog/first/deep': '/news/one/low',
              '/blog/second': '/news/second',
              '/blog/custom': '/news/custom',
            }
          : {},
      );
      await undoesExactly(start);
    },
  );

  it.each([0, 35])('are seen in a page that a colleague has just made, among %i more', async (more) => {
    addManyPages(t.site.root, more);
    serveFiles(t.site);
    put({ 'pages/about/a.pdf': 'pdf' });
    const file = { url: '/about', filename: 'a.pdf' };
    const justMade = async (url: string) => {
      await t.agent.call('pages.list');
      page(url, { '+main': paragraphs(link('/pages/about/a.pdf')) });
    };
    await justMade('/one');
    const creation = { target_url: '/', title: 'One', dry_run: true };
    expect((await t.agent.call('pages.create', creation)).summary).toContain('/one-');
    await justMade('/two');
    expect((await t.agent.call('media.delete', { ...file, dry_run: true })).used_by.sort()).toEqual([
      '/one',
      '/two',
    ]);
    await justMade('/three');
    await t.agent.confirm('media.rename', { ...file, new_name: 'b.pdf' });
    expect(text('/three')).toBe(link('/pages/about/b.pdf'));
  });

  it("follow behind a colleague's draft where nothing else would change, and else the reply says so", async () => {
    page('/api');
    page('/about', { '+main': paragraphs(link('/api')) });
    page('/contact', { '+main': mixed('/api') });
    t.site.editAsColleague('/about', 'draft', { intro: 'Secret' });
    t.site.editAsColleague('/contact', 'draft', { '+main': paragraphs(link('/api')) });
    const start = snapshotOf(t.site.root);
    const { links_behind_drafts } = await t.agent.confirm('pages.update', RENAME);
    expect([text('/about'), text('/about', 'draft'), text('/contact', 'draft')]).toEqual(
      Array(3).fill(link('/reference')),
    );
    expect(main('/contact')).toEqual(mixed(isLive ? '/api' : '/reference'));
    expect(links_behind_drafts?.includes('/contact') ?? false).toBe(isLive);
    expect((await t.site.visit('/about')).html).not.toContain('Secret');
    await undoesExactly(start);
  });

  it('are untouched when a deletion is undone', async () => {
    page('/about/usr', { '+main': { blocks: [block('code', { code: 'cd /usr' })] } });
    page('/contact', { '+main': { blocks: [block('code', { code: 'ls /usr/bin /usr-1' })] } });
    const start = snapshotOf(t.site.root);
    await t.agent.confirm('pages.delete', { url: '/about/usr' });
    await undoesExactly(start);
  });

  it.each([
    ['v1.2', '/v1.2', 'v1-2'],
    ['Team Page', '/team-page', 'team-page'],
  ])('follow when an edit makes Automad rename the folder %s', async (folder, url, plain) => {
    const file = (name: string) => encodeURI(`/pages/${name}/a.pdf`);
    put({
      [`pages/${folder}/a.pdf`]: '%PDF',
      [`pages/${folder}/data`]: pageFile(folder, 'Odd', {
        intro: 'One word',
        '+main': paragraphs(link(file(folder))),
      }),
    });
    page('/about', { '+main': paragraphs(link(file(folder)), link(url)) });
    const args = { url, find: 'word', replace: 'thing' };
    const preview = await t.agent.call('pages.edit', { ...args, dry_run: true });
    expect([preview.reason, preview.irreversible].map(Boolean)).toEqual([isLive, isLive]);
    expect(preview.diff.startsWith('rename ')).toBe(isLive);
    const [name, at] = isLive ? [plain, `/${plain}`] : [folder, url];
    const expectWhole = (intro: string) => {
      expect(existsSync(join(t.site.root, 'pages', name, 'a.pdf'))).toBe(true);
      expect(t.site.stored(`/${name}`).published).toMatchObject({
        intro,
        '+main': paragraphs(link(file(name))),
      });
      expect(main('/about')).toEqual(paragraphs(link(file(name)), link(at)));
    };
    expect((await t.agent.confirm('pages.edit', args)).url).toBe(at);
    expectWhole('One thing');
    await t.agent.confirm('site.undo');
    expectWhole('One word');
  });

  it('follow in a page whose own folder is renamed by that', async () => {
    page('/api');
    put({ 'pages/v1.2/data': pageFile('v1.2', 'Odd', { '+main': mixed('/api') }) });
    page('/contact', { '+main': paragraphs(link('/v1.2'), link('/api')) });
    const odd = isLive ? '/v1-2' : '/v1.2';
    await t.agent.confirm('pages.update', RENAME);
    expect([main(odd), main('/contact')]).toEqual([
      mixed('/reference'),
      paragraphs(link(odd), link('/reference')),
    ]);
    await t.agent.confirm('site.undo');
    expect([main(odd), main('/contact')]).toEqual([mixed('/api'), paragraphs(link(odd), link('/api'))]);
  });

  if (!isLive) return;

  it('and all else are as before when the site refuses the move', async () => {
    page('/api');
    page('/about', { '+main': mixed('/api') });
    const start = snapshotOf(t.site.root);
    t.site.proxy.inject(
      'page/move',
      ({ response }) => response.end('{"code":200,"error":"Permissions denied"}'),
      Infinity,
    );
    await expect(t.agent.confirm('pages.move', { url: '/api', target_url: '/blog' })).rejects.toThrow(
      /denied/,
    );
    expect(snapshotOf(t.site.root)).toEqual(start);
  });

  it.each([1, 2, 3, 4, 5, 6, 7, 8])(
    'end up right when the site goes away at write %i of a rename',
    async (number) => {
      page('/api', { '+main': mixed('/api') });
      page('/about', { '+main': mixed('/api') });
      const { confirmToken } = await t.agent.call('pages.update', RENAME);
      let writes = 0;
      t.site.proxy.inject(
        (exchange) =>
          (writes += Number(isSave(exchange) || /publish$|discard/.test(exchange.route))) >= number,
        ({ response }) => response.end('<h1>Down</h1>'),
        Infinity,
      );
      expect(
        (await t.agent.fail('pages.update', { ...RENAME, confirm_token: confirmToken })).message,
      ).toContain('half done');
      expect(main('/about').blocks.slice(1)).toEqual(lookalikes);
      t.site.proxy.clearFaults();
      await t.agent.call('pages.update', { url: '/contact', fields: { intro: 'Next' } });
      for (const url of ['/about', '/reference'])
        expect(t.site.stored(url)).toMatchObject({ draft: [], published: { '+main': mixed('/reference') } });
    },
  );

  it('cost visitors no cached page as long as they are only read', async () => {
    await t.agent.call('shared.set', { fields: { sitename: 'New' } });
    await t.agent.call('config.set', { type: 'cache', payload: { cacheLifetime: 100 } });
    t.site.proxy.routes.length = 0;
    for (const name of ['config.get', 'shared.get', 'shared.components', 'site.info'])
      await t.agent.call(name);
    await t.agent.call('site.search', { query: 'Footer' });
    const writes: [string, object][] = [
      ['shared.set', { fields: { sitename: 'Newer' } }],
      ['config.set', { type: 'cache', payload: { cacheLifetime: 5 } }],
      ['site.search', { query: 'Footer', replace: 'Foot' }],
      ['pages.move', { url: '/about', target_url: '/blog' }],
      ['site.undo', { change_id: 'c1' }],
      ['site.undo', { change_id: 'c2' }],
    ];
    for (const [name, args] of writes)
      expect((await t.agent.call(name, { ...args, dry_run: true })).diff).not.toBe('');
    expect(t.site.proxy.routes.filter((route) => /clear|publish$|update$/.test(route))).toEqual([]);
  });
});
