import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { addManyPages, fixtureSite, pageFile, paragraphs } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { allTargets, useSite } from '../support/sites.js';

const TREE = [
  '/',
  '/about',
  '/blog',
  '/blog/second',
  '/blog/first',
  '/blog/custom',
  '/team',
  '/team/notes',
  '/contact',
];

describe.each(allTargets)('the page tree on $name', (target) => {
  const t = useSite(target);
  const urls = async (args = {}) => (await t.agent.call('pages.list', args)).pages.map((page) => page.url);

  it('lists and filters pages in tree order', async () => {
    expect(await urls()).toEqual(TREE);
    expect(await urls({ depth: 1 })).toEqual(['/', '/about', '/blog', '/team', '/contact']);
    expect(await urls({ tag: 'café' })).toEqual(['/blog/first']);
    expect(await urls({ state: 'private' })).toEqual(['/team']);
    expect(await t.agent.call('pages.list', { context: '/blog', limit: 1, offset: 1 })).toEqual({
      total: 3,
      pages: [
        { url: '/blog/first', title: 'First', template: 'post', tags: ['news', 'Café'], date: '2026-02-01' },
      ],
      next: 2,
    });
  });

  it('gives folders with odd or reserved names the URLs that Automad does', async () => {
    writeFiles(t.site.root, {
      'pages/feed/data': pageFile('feed', 'Feed'),
      'pages/blog/My_Notes/data': pageFile('', 'Mine'),
    });
    t.site.dropCache();
    expect(await urls()).toEqual(expect.arrayContaining(['/feed-1', '/blog/my-notes']));
    for (const url of ['/feed-1', '/blog/my-notes']) {
      expect((await t.agent.confirm('pages.update', { url, fields: { intro: 'Found' } })).url).toBe(url);
      expect((await t.agent.call('pages.get', { url })).fields.intro).toBe('Found');
    }
  });

  it('orients an agent in one call', async () => {
    t.site.editAsColleague('/about', 'draft', { intro: 'Soon' });
    const info = await t.agent.call('site.info');
    expect(info).toMatchObject({
      sitename: 'Test Site',
      pages: 9,
      theme: 'test/plain',
      tags: ['news', 'Café'],
      drafts: ['/about'],
    });
    expect(info.templates).toMatchObject([
      { name: 'page', pages: 6 },
      { name: 'post', pages: 3 },
    ]);
    expect(await t.agent.call('site.health')).toMatchObject({ ok: true, authenticated: true });
  });

  it('moves a page with every link to it, and back', async () => {
    t.site.editAsColleague('/blog/second', 'published', { textTeaser: 'See [it](/blog/first).' });
    t.site.editAsColleague('/contact', 'published', { url: '/blog/first' });
    const link = { '+main': paragraphs('<a href="/blog/first">Soon</a>') };
    await t.agent.call('pages.create', {
      target_url: '/',
      title: 'Unpublished',
      fields: link,
      publish: false,
    });
    const before = await urls();

    expect(await t.agent.confirm('pages.move', { url: '/blog/first', target_url: '/about' })).toMatchObject({
      url: '/about/first',
      published: true,
    });
    expect((await t.site.visit('/')).html).toContain('href="/about/first"');
    expect(t.site.stored('/blog/second').published.textTeaser).toBe('See [it](/about/first).');
    expect(t.site.stored('/contact').published.url).toBe('/about/first');
    expect(JSON.stringify(t.site.stored('/unpublished').draft)).toContain('/about/first');
    expect(t.site.stored('/unpublished').published).toBeUndefined();

    await t.agent.confirm('site.undo');
    expect(await urls()).toEqual(before);
    expect(t.site.stored('/blog/second').published.textTeaser).toBe('See [it](/blog/first).');
    expect((await t.site.visit('/unpublished')).status).toBe(404);
  });

  it.each([0, 40])('makes button links follow a page, among %i more pages', async (count) => {
    addManyPages(t.site.root, count);
    const button = { '+main': '::buttons {"primaryText":"Go","primaryLink":"/blog/first"}' };
    t.site.dropCache();
    for (const url of ['/about', '/contact']) await t.agent.call('pages.update', { url, fields: button });
    t.site.editAsColleague('/contact', 'draft', { intro: 'Theirs' });
    const reply = await t.agent.confirm('pages.move', { url: '/blog/first', target_url: '/' });
    expect(reply.links_updated_in).toEqual(['/', '/about', '/contact']);
    expect((await t.site.visit('/about')).html).toContain('"/first"');
    expect(JSON.stringify(t.site.stored('/contact').draft)).toContain('"/first"');
    expect((await t.site.visit('/contact')).html).not.toContain('Theirs');
    expect(reply.links_behind_drafts !== undefined).toBe(target.store === 'api');
  });

  it('reorders siblings by position or layout', async () => {
    await t.agent.confirm('pages.move', { url: '/blog/custom', position: 1 });
    expect(await urls({ context: '/blog' })).toEqual(['/blog/custom', '/blog/second', '/blog/first']);
    await t.agent.confirm('pages.move', {
      url: '/about',
      target_url: '/blog',
      layout: '["/blog/first", "/about"]',
    });
    expect(await urls({ context: '/blog' })).toEqual([
      '/blog/first',
      '/blog/about',
      '/blog/custom',
      '/blog/second',
    ]);
    await t.agent.confirm('site.undo');
    await t.agent.confirm('site.undo');
    expect(await urls()).toEqual(TREE);
  });

  it.each([
    ['move', { url: '/blog', target_url: '/blog/first' }],
    ['move', { url: '/', target_url: '/blog' }],
    ['move', { url: '/blog/first', layout: ['/about'] }],
    ['delete', { url: '/' }],
    ['duplicate', { url: '/' }],
    ['trash_restore', { url: '/blog/first' }],
  ])('refuses %s with %o', async (action, args) => {
    expect((await t.agent.fail(`pages.${action}`, args)).code).toMatch(/VALIDATION|NOT_FOUND/);
    expect(await urls()).toEqual(TREE);
  });

  it('duplicates into a draft that visitors do not see', async () => {
    writeFiles(t.site.root, { 'pages/about/menu.pdf': '%PDF' });
    for (const url of ['/about', '/blog']) {
      expect(await t.agent.call('pages.duplicate', { url })).toMatchObject({
        url: `${url}-copy`,
        published: false,
      });
      expect((await t.site.visit(`${url}-copy`)).status).toBe(404);
    }
    expect(t.site.stored('/about-copy').draft).toMatchObject({ title: 'About Copy', intro: 'Who we are' });
    expect(await urls({ context: '/blog-copy' })).toEqual([]);
    if (!target.standInBeta) expect(existsSync(join(t.site.root, 'pages/about-copy/menu.pdf'))).toBe(true);
    expect(await t.agent.confirm('pages.publish', { url: '/about-copy' })).toMatchObject({
      url: '/about-copy',
      published: true,
    });
    expect((await t.site.visit('/about-copy')).status).toBe(200);
  });

  it('deletes into the trash and restores to the old place', async () => {
    const pending = await t.agent.call('pages.delete', { url: '/blog' });
    expect(pending.diff).toContain('-/blog/custom');
    await t.agent.confirm('pages.delete', { url: '/blog/first' });
    expect(
      (await t.agent.fail('pages.delete', { url: '/blog', confirm_token: pending.confirmToken })).code,
    ).toBe('CONFLICT');
    expect((await t.site.visit('/blog/first')).status).toBe(404);
    const { pages } = await t.agent.call('pages.trash_list');
    expect(pages).toMatchObject([{ path: '/.trash/first', was: '/blog/first' }]);
    expect(await t.agent.call('pages.trash_restore', { url: pages[0].path })).toMatchObject({
      url: '/blog/first',
      published: true,
    });
    expect(await urls()).toEqual(TREE);
  });

  it('undoes a delete although the trash and the top level know its name', async () => {
    writeFiles(t.site.root, {
      'pages/.trash/first/data': pageFile('first', 'Older'),
      'pages/first/data': pageFile('first', 'Top'),
    });
    t.site.dropCache();
    await t.agent.confirm('pages.delete', { url: '/blog/first' });
    await t.agent.confirm('site.undo');
    expect(await urls()).toEqual([...TREE, '/first']);
    expect((await t.site.visit('/blog/first')).html).toContain('Text of First');
    expect((await t.site.visit('/')).html).toContain('href="/blog/first"');
  });

  it('refuses an undo when the page has changed since', async () => {
    const { change_id } = await t.agent.call('pages.update', { url: '/about', fields: { intro: 'Ours' } });
    t.site.editAsColleague('/about', 'published', { metaTitle: 'Theirs' });
    expect(await t.agent.fail('site.undo', { change_id })).toMatchObject({
      code: 'CONFLICT',
      message: expect.stringContaining('/about has changed'),
    });
    await t.agent.call('pages.create', { target_url: '/', title: 'Parent' });
    writeFiles(t.site.root, { 'pages/parent/child/data': pageFile('child', 'Child') });
    t.site.dropCache();
    expect((await t.agent.fail('site.undo')).code).toBe('CONFLICT');
    expect(t.site.stored('/about').published.metaTitle).toBe('Theirs');
  });

  it('undoes an earlier change, and redoes it', async () => {
    const first = await t.agent.call('pages.update', { url: '/about', fields: { intro: 'Ours' } });
    await t.agent.call('pages.update', { url: '/blog', fields: { intro: 'Later' } });
    const undo = await t.agent.confirm('site.undo', { change_id: first.change_id });
    expect([t.site.stored('/about').published.intro, t.site.stored('/blog').published.intro]).toEqual([
      'Who we are',
      'Later',
    ]);
    expect((await t.agent.call('site.history')).changes.map((change) => change.status)).toEqual([
      'applied',
      'applied',
      'undone',
    ]);
    await t.agent.confirm('site.undo', { change_id: undo.change_id });
    expect(t.site.stored('/about').published.intro).toBe('Ours');
  });
});

describe.each(allTargets)('a site of 2,000 pages on $name', (target) => {
  let added: string[] = [];
  const t = useSite(target, {}, () => {
    const root = fixtureSite();
    added = addManyPages(root, 2000);
    return root;
  });

  it('is listed whole, in bounded replies', async () => {
    const urls: string[] = [];
    for (let offset = 0; offset !== undefined;) {
      const reply = await t.agent.call('pages.list', { offset });
      expect(JSON.stringify(reply).length).toBeLessThan(22_000);
      urls.push(...reply.pages.map((page) => page.url));
      offset = reply.next;
    }
    expect(urls).toEqual([...TREE, ...added]);
  });
});
