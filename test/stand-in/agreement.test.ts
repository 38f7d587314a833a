import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it } from 'vitest';
import { openDashboard } from '../support/dashboard.js';
import { pageFile, paragraphs, publishedFile } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { realTargets, standInTargets, useSite } from '../support/sites.js';

const block = (type: string, data: object) => ({ id: type, type, data, tunes: [] });
const blocks = (...list: object[]) => ({ blocks: list });
const link = (url: string) => `<a href="${url}">Link</a>`;
const embedding = (id: string) => block('component', { id });
const component = (id: string, text: string, ...more: object[]) => ({
  id,
  name: id,
  blocks: [...paragraphs(text).blocks, ...more],
});
const about = (draft: object | undefined, published: object | undefined) => {
  const version = (fields?: object) =>
    fields && { title: 'About', slug: 'about', template: 'page', ...fields };
  return {
    'pages/about/data': JSON.stringify({ draft: version(draft) ?? [], published: version(published) }),
  };
};

// Every expectation holds for real Automad, which is what makes it one for the stand-in.
describe.each([...standInTargets, ...realTargets])('what $name does by itself', (target) => {
  const t = useSite(target);
  let dashboard: Awaited<ReturnType<typeof openDashboard>>;
  beforeEach(async () => {
    const beta = target.standInBeta ?? Number(target.install!.version.split('beta.')[1] ?? Infinity);
    dashboard = await openDashboard(t.site.proxy.url, beta);
  });
  const put = (files: Record<string, string>) => {
    writeFiles(t.site.root, files);
    t.site.dropCache();
  };
  const moveFirstPost = async () =>
    expect((await dashboard.post('page/move', { url: '/blog/first', targetPage: '/' })).data).toEqual({
      url: '/first',
    });

  it('rewrites paths and URLs in any case, where a delimiter that it knows stands on both sides', async () => {
    const rewritten = '/first "/first" /first/a /first?a /first#a /first, (/first "A") /pages/first/a.pdf';
    const missed = '(/blog/first) /blog/first. /blog/firsts =/blog/first /old/blog/first';
    const intro = `${rewritten.replaceAll('/first', '/Blog/FIRST')} ${missed}`;
    put(about(undefined, { intro }));
    await moveFirstPost();
    expect(t.site.stored('/about')).toMatchObject({
      draft: [],
      published: { intro: `${rewritten} ${missed}` },
    });
  });

  it('rewrites the texts and files of blocks, but no link target and no context', async () => {
    const content = (url: string) =>
      blocks(
        block('code', { code: `curl ${url}` }),
        block('raw', { code: link(url) }),
        block('buttons', { primaryText: url, primaryLink: '/blog/first' }),
        block('image', { url: `/pages${url}/a.png`, caption: link(url), link: '/blog/first' }),
        block('gallery', { files: [`/pages${url}/a.png`] }),
        block('pagelist', { context: '/blog/first' }),
        block('table', { content: [['A', link(url)]] }),
        block('nestedList', { items: [{ content: 'A', items: [{ content: link(url), items: [] }] }] }),
        block('layoutSection', { content: blocks(block('quote', { text: link(url) })) }),
      );
    put(about(undefined, { '+main': content('/blog/first') }));
    await moveFirstPost();
    expect(t.site.stored('/about').published['+main']).toEqual(content('/first'));
  });

  it('picks the fields by the draft, and rewrites both versions of them', async () => {
    const [from, to] = ['/blog/first', '/first'];
    const ignored = { url: from, tags: from, colorText: from, customHTMLHead: link(from) };
    put({
      ...about(
        { both: `New ${from}`, added: from, dropped: 'None', ...ignored },
        { both: from, dropped: from },
      ),
      'shared/data': publishedFile({ theme: 'test/plain', '+footer': paragraphs(link(from)) }),
    });
    await moveFirstPost();
    const { draft, published } = t.site.stored('/about');
    expect(draft).toMatchObject({ both: `New ${to}`, added: to, ...ignored });
    expect(published).toMatchObject({ both: to, dropped: from });
    expect(published).not.toHaveProperty('added');
    expect(t.site.stored('shared').published['+footer']).toEqual(paragraphs(link(to)));
  });

  it('rewrites both versions of embedded components, and gives their page an empty published version', async () => {
    const version = (label: string, url: string) => ({
      components: [
        component('outer', `${label} ${link(url)}`, embedding('inner')),
        component('inner', link(url)),
        component('unused', link('/blog/first')),
      ],
    });
    const file = (url: string) => ({ draft: version('New', url), published: version('Old', url) });
    put({
      ...about({ '+main': blocks(embedding('outer')) }, undefined),
      'shared/components': JSON.stringify(file('/blog/first')),
    });
    await moveFirstPost();
    expect(t.site.stored('components')).toMatchObject(file('/first'));
    expect(t.site.stored('/about').published).toEqual([]);
  });

  it('searches drafts, embedded components and the shared data', async () => {
    put({
      ...about(
        { '+main': blocks(embedding('box')), tags: 'needle', far: `${'x'.repeat(60)}needle` },
        { intro: 'needle' },
      ),
      'shared/components': publishedFile({ components: [component('box', 'A <b>Needle</b>')] }),
      'shared/data': publishedFile({ theme: 'test/plain', motto: 'needle' }),
    });
    expect((await dashboard.post('search/search-replace', { searchValue: 'needle' })).data).toEqual([
      {
        url: null,
        path: null,
        count: 1,
        fieldResultsArray: [{ field: 'motto', matches: ['needle'], context: '<mark>needle</mark>' }],
      },
      {
        url: '/about',
        path: '/about/',
        count: 1,
        fieldResultsArray: [
          { field: '+main', matches: ['Needle'], context: 'A &lt;b&gt;<mark>Needle</mark>&lt;/b&gt;' },
        ],
      },
    ]);
  });

  describe.each([
    ['v1.2', '/v1.2', 'v1-2'],
    ['Team Page', '/team-page', 'team-page'],
    ['Über_Café', '/ueber-cafe', 'ueber-cafe'],
  ])('with the folder %s at %s', (folder, url, renamed) => {
    beforeEach(() =>
      put({
        [`pages/${folder}/data`]: pageFile(folder, 'Odd'),
        ...about(undefined, { intro: `${url} /pages/${folder}/a.pdf` }),
      }),
    );

    it.each([
      ['page/publish', ''],
      ['page/move', '/blog'],
    ])('renames it on %s', async (route, parent) => {
      await dashboard.post(route, { url, targetPage: parent });
      const now = `${parent}/${renamed}`;
      expect(existsSync(join(t.site.root, 'pages', folder))).toBe(false);
      expect(t.site.stored(now).published.slug).toBe(parent ? folder : renamed);
      expect(t.site.stored('/about').published.intro).toBe(`${now} /pages${now}/a.pdf`);
    });
  });

  it('numbers a URL that a route, a folder of the install or a sibling has', async () => {
    const folders = ['feed', 'vendor', 'About_'];
    put(Object.fromEntries(folders.map((name) => [`pages/${name}/data`, pageFile(name, name)])));
    expect(await dashboard.pagelist(':path')).toMatchObject({
      '/feed-1': { ':path': '/feed/' },
      '/vendor-1': { ':path': '/vendor/' },
      '/about-1': { ':path': '/About_/' },
    });
  });

  it('stamps a page when it is saved or added, and lists the stamp in the trash', async () => {
    const start = Date.now() - 1000;
    const isFresh = (stamp: string) => /:\d\d[+-]\d\d:\d\d$/.test(stamp) && Date.parse(stamp) >= start;
    const created = t.site.stored('/about').published[':created'];
    const data = { title: 'About', ':created': 'Ours', ':lastModified': 'Ours' };
    await dashboard.post('page/data', { url: '/about', theme_template: 'page', data });
    await dashboard.post('page/add', { targetPage: '/', title: 'Blog', theme_template: 'page' });
    const [saved, added] = [t.site.stored('/about').draft, t.site.stored('/blog-1').draft];
    expect(saved[':created']).toBe(created);
    expect(added.title).toBe('Blog 1');
    expect([saved[':lastModified'], added[':created'], added[':lastModified']].map(isFresh)).toEqual([
      true,
      true,
      true,
    ]);

    await dashboard.post('page/publish', { url: '/about' });
    await dashboard.post('page/delete', { url: '/about' });
    expect((await dashboard.post('page-trash/list')).data).toEqual([
      { title: 'About', path: '/.trash/about', lastModified: saved[':lastModified'] },
    ]);
  });

  it('lists blocks as HTML and text fields as Markdown', async () => {
    const main = blocks(
      block('buttons', { primaryText: 'Go', primaryLink: '/button', secondaryLink: '/no-label' }),
      block('image', { url: '/shared/a.png', link: '/image', openInNewTab: false }),
      block('code', { code: link('/code') }),
      block('raw', { code: '[Raw](/raw)' }),
      block('layoutSection', { content: blocks(embedding('box')) }),
    );
    put({
      ...about(undefined, { '+main': main, textTeaser: '[Text](/text)', intro: '[Plain](/plain)' }),
      'shared/components': publishedFile({ components: [component('box', link('/component'))] }),
    });
    const row = (await dashboard.pagelist('+main,+footer,textTeaser,intro'))['/about'];
    expect(row['+main'].match(/(?<=(href|src)=")[^"]*/g)).toEqual([
      '/button',
      '/image',
      '/shared/a.png',
      '/raw',
      '/component',
    ]);
    expect(row['+main']).toContain('&lt;a href=&quot;/code&quot;&gt;');
    expect(row).toMatchObject({
      '+footer': expect.stringContaining('Footer text'),
      textTeaser: '<p><a href="/text">Text</a></p>\n',
      intro: '[Plain](/plain)',
    });
  });
});
