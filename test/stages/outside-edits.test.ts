import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it } from 'vitest';
import { png, source } from '../media/support.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite, pageFile, paragraphs } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { allTargets, useSite } from '../support/sites.js';
import { serveFiles, wholeSite } from './support.js';

const stage = 'job';
const content = () =>
  fixtureSite({
    'pages/about/data': pageFile('about', 'About', {
      intro: 'Old',
      '+main': paragraphs('One', 'Two', 'Three'),
    }),
    'pages/about/a.png': png(1),
  });

describe.each(allTargets)('outside edits since a stage was written, on $name', (target) => {
  const t = useSite(target, {}, content);
  beforeEach(() => serveFiles(t.site));
  const staged = (name: string, args: object = {}) => t.agent.call(name, { ...args, stage });
  const about = () => t.site.stored('/about').published;
  const texts = () => about()['+main'].blocks.map(({ data }: any) => data.text);
  const put = (files: Record<string, string | Buffer>) => {
    writeFiles(t.site.root, files);
    t.site.dropCache();
  };
  async function conflicts() {
    const before = wholeSite(t.site.root);
    const error = await t.agent.fail('stage.release', { stage });
    expect([error.code, wholeSite(t.site.root)]).toEqual(['CONFLICT', before]);
    for (const { place } of error.details.conflicts) expect(error.message).toContain(place);
    return error.details.conflicts;
  }

  it('merge where they touch other fields and blocks, and undo keeps them', async () => {
    await staged('pages.edit', { url: '/about', find: 'One', replace: 'Mine' });
    t.site.editAsColleague('/about', 'published', {
      intro: 'Theirs',
      '+main': paragraphs('One', 'Two', 'Theirs', 'Four'),
    });
    expect(JSON.stringify(await staged('pages.get', { url: '/about' }))).toMatch(/Mine.*Two.*Theirs.*Four/);
    await staged('pages.edit', { url: '/about', find: 'Four', replace: 'Four, seen' });
    await t.agent.confirm('stage.release', { stage });
    expect([about().intro, ...texts()]).toEqual(['Theirs', 'Mine', 'Two', 'Theirs', 'Four, seen']);
    await t.agent.confirm('site.undo');
    expect([about().intro, ...texts()]).toEqual(['Theirs', 'One', 'Two', 'Theirs', 'Four']);
  });

  it('are each named where they overlap, and the stage can be repaired', async () => {
    await staged('pages.update', { url: '/about', fields: { intro: 'Mine' } });
    await staged('pages.edit', { url: '/about', find: 'Two', replace: 'My two' });
    await staged('shared.set', { fields: { sitename: 'Mine' } });
    t.site.editAsColleague('/about', 'published', {
      intro: 'Theirs',
      '+main': paragraphs('One', 'Their two', 'Three'),
    });
    t.site.editAsColleague('shared', 'published', { sitename: 'Theirs' });
    expect(await conflicts()).toEqual(
      expect.arrayContaining([
        { place: '/about, intro', stage: 'Mine', site: 'Theirs' },
        { place: '/about, +main, block p2, text', stage: 'My two', site: 'Their two' },
        { place: 'shared, sitename', stage: 'Mine', site: 'Theirs' },
      ]),
    );
    await staged('site.undo');
    await staged('pages.update', { url: '/about', fields: { intro: 'Ours' } });
    expect(await conflicts()).toMatchObject([{ site: 'Their two' }]);
    await t.agent.confirm('stage.release', { stage, prefer: 'site' });
    expect([about().intro, texts()[1], t.site.stored('shared').published.sitename]).toEqual([
      'Ours',
      'Their two',
      'Theirs',
    ]);
  });

  it('are not overwritten by a later staged edit that has not seen them', async () => {
    await staged('pages.update', { url: '/about', fields: { intro: 'Mine' } });
    t.site.editAsColleague('/about', 'published', { intro: 'Theirs' });
    await staged('pages.update', { url: '/about', fields: { intro: 'Mine again' } });
    expect(await conflicts()).toMatchObject([{ place: '/about, intro' }]);
    await t.agent.confirm('stage.release', { stage, prefer: 'stage' });
    expect(about().intro).toBe('Mine again');
  });

  it('void a confirmation that did not show them', async () => {
    await staged('pages.update', { url: '/about', fields: { intro: 'Mine' } });
    const { confirmToken } = await t.agent.call('stage.release', { stage });
    await staged('pages.delete', { url: '/contact' });
    expect((await t.agent.fail('stage.release', { stage, confirm_token: confirmToken })).code).toBe(
      'CONFLICT',
    );
    expect(about().intro).toBe('Old');
  });

  it("never go live as someone else's draft", async () => {
    t.site.editAsColleague('/contact', 'draft', { intro: 'Embargoed' });
    await staged('pages.update', { url: '/contact', tags: ['mine'], publish: true });
    await staged('pages.update', { url: '/about', tags: ['mine'] });
    t.site.editAsColleague('/about', 'draft', { intro: 'Embargoed' });
    expect(await conflicts()).toMatchObject([{ place: '/about', problem: /draft/ }]);
    expect((await t.agent.fail('stage.release', { stage, prefer: 'stage' })).code).toBe('CONFLICT');
    expect(await t.agent.confirm('stage.release', { stage, prefer: 'site' })).toMatchObject({
      not_published: ['/contact'],
      left_out: ['/about'],
    });
    for (const url of ['/about', '/contact']) {
      expect((await t.site.visit(url)).html).not.toContain('Embargoed');
      expect(t.site.stored(url).draft.intro).toBe('Embargoed');
    }
  });

  it('do not bring back a discarded draft that the stage publishes', async () => {
    await t.agent.call('pages.edit', { url: '/about', append: 'Withdrawn', publish: false });
    await staged('pages.edit', { url: '/about', find: 'One', replace: 'Mine', publish: true });
    await t.agent.confirm('pages.discard_draft', { url: '/about' });
    await staged('pages.edit', { url: '/about', find: 'Two', replace: 'My two' });
    await t.agent.confirm('stage.release', { stage });
    expect(texts()).toEqual(['Mine', 'My two', 'Three']);
  });

  it('conflict where another page has taken the URL of an edited or moved one', async () => {
    const both = (created: string) =>
      put({
        'pages/one/data': pageFile('one', 'One', { ':created': created }),
        'pages/two/data': pageFile('two', 'Two', { ':created': created }),
      });
    both('2026-01-01T00:00:00+00:00');
    await staged('pages.update', { url: '/one', tags: ['mine'] });
    await staged('pages.move', { url: '/two', target_url: '/about' });
    both('2026-02-02T00:00:00+00:00');
    expect((await conflicts()).map(({ place }: any) => place)).toEqual(['/one', '/two']);
    const { message } = await t.agent.fail('stage.release', { stage, prefer: 'stage' });
    expect(message).toContain('another page');
    expect(message).not.toContain('prefer "stage"');
    await staged('pages.move', { url: '/about/two', target_url: '/' });
    await t.agent.call('stage.release', { stage, prefer: 'site' });
    expect(t.site.stored('/one').published.tags).toBeUndefined();
    expect(await t.agent.call('pages.get', { url: '/two' })).toMatchObject({ title: 'Two' });
  });

  it('conflict where a deleted page has gained a file', async () => {
    await staged('pages.delete', { url: '/about' });
    put({ 'pages/about/b.png': png(2) });
    expect(await conflicts()).toMatchObject([{ place: '/about', stage: 'deleted' }]);
  });

  it('have their new links follow a staged move', async () => {
    await staged('pages.edit', { url: '/about', find: 'One', replace: 'Mine' });
    await staged('pages.move', { url: '/blog/second', target_url: '/' });
    const link = '<a href="/blog/second">new</a>';
    t.site.editAsColleague('/about', 'published', { '+main': paragraphs('One', 'Two', link) });
    t.site.editAsColleague('/contact', 'published', { '+main': paragraphs(link) });
    await t.agent.confirm('stage.release', { stage });
    expect(texts()).toEqual(['Mine', 'Two', '<a href="/second">new</a>']);
    expect((await t.site.visit('/contact')).html).toContain('href="/second"');
  });

  it('conflict where a page has gone, an address is taken, or a deleted page has gained something', async () => {
    await staged('pages.update', { url: '/contact', tags: ['mine'] });
    await staged('pages.create', { target_url: '/', title: 'Shop', fields: { intro: 'Mine' } });
    await staged('pages.delete', { url: '/team' });
    renameSync(join(t.site.root, 'pages/contact'), join(t.site.root, 'pages/reach-us'));
    put({ 'pages/shop/data': pageFile('shop', 'Their shop'), 'pages/team/new/data': pageFile('new', 'New') });
    expect((await conflicts()).map(({ place }: any) => place).sort()).toEqual(['/contact', '/shop', '/team']);
    await staged('pages.update', { url: '/shop', slug: 'store' });
    await staged('site.undo', { change_id: 's1' });
    expect(await conflicts()).toMatchObject([{ place: '/team', site: /team\/new/ }]);
    await t.agent.confirm('stage.release', { stage, prefer: 'site' });
    const titles = ['/shop', '/store', '/team/new', '/reach-us'].map(
      (url) => t.site.stored(url).published.title,
    );
    expect(titles).toEqual(['Their shop', 'Shop', 'New', 'Contact']);
  });

  it('conflict in a file of the same size, a setting or an order', async () => {
    await staged('media.upload', { url: '/about', source: source('a.png', png(2)), overwrite: true });
    await staged('media.upload', { url: '/about', source: source('b.png', png(2)) });
    await staged('config.set', { type: 'cache', payload: { cacheLifetime: 7200 } });
    await staged('pages.move', { url: '/blog/custom', position: 1 });
    put({
      'pages/about/a.png': png(3),
      'pages/about/b.png': png(3),
      'pages/blog/index': '["first","second","custom"]',
    });
    await t.agent.confirm('config.set', { type: 'cache', payload: { cacheLifetime: 3600 } });
    expect((await conflicts()).map(({ place }: any) => place).sort()).toEqual([
      'a.png (/about)',
      'b.png (/about)',
      'the order under /blog',
      'the setting cacheLifetime',
    ]);
    const before = wholeSite(t.site.root);
    expect(await t.agent.confirm('stage.release', { stage, prefer: 'site' })).toMatchObject({
      changed: false,
    });
    expect(wholeSite(t.site.root)).toEqual(before);
  });
});

describe('a staged swap', () => {
  const t = useSite(allTargets[0]!, {}, content);

  it('is confirmed without the spare name on its way', async () => {
    for (const [url, slug] of [
      ['/about', 'spare'],
      ['/contact', 'about'],
      ['/spare', 'contact'],
    ])
      await t.agent.call('pages.update', { url, slug, stage });
    const { reason } = await t.agent.call('stage.release', { stage });
    expect(reason).toContain('moves to /contact, and its old URL, /about, shows another page.');
    expect(reason).not.toMatch(/moving|stops working/);
  });
});

describe('outside edits to a theme', () => {
  const path = 'packages/test/plain/a.css';
  const lines = (...rules: string[]) => rules.map((rule) => `${rule} {}\r\n`).join('');

  it('merge by line, and conflict in the same one', async () => {
    const dir = fixtureSite({ [path]: lines('a', 'b', 'c', 'd') });
    const agent = await startAgent({ dir });
    await agent.call('theme.edit', {
      theme: 'test/plain',
      path: 'a.css',
      find: 'a {',
      replace: 'mine {',
      stage,
    });
    writeFiles(dir, { [path]: lines('theirs', 'b', 'c', 'd') });
    expect((await agent.fail('stage.release', { stage })).message).toContain('test/plain/a.css, line 1');
    writeFiles(dir, { [path]: lines('a', 'b', 'c', 'theirs') });
    await agent.confirm('stage.release', { stage });
    expect(wholeSite(dir).files[path]).toBe(lines('mine', 'b', 'c', 'theirs'));
  });

  it('keep a theme from being activated that lacks the template of a new page', async () => {
    const dir = fixtureSite();
    rmSync(join(dir, 'pages/blog'), { recursive: true });
    const agent = await startAgent({ dir });
    await agent.call('theme.activate', { theme: 'test/other', stage });
    writeFiles(dir, { 'pages/news/data': pageFile('news', 'News', { template: 'post' }) });
    expect((await agent.fail('stage.release', { stage })).details.conflicts).toMatchObject([
      { place: 'test/other', problem: /\/news/ },
    ]);
  });
});
