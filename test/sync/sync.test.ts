import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { snapshot } from '../cli/shell.js';
import { png, source } from '../media/support.js';
import { wholeSite } from '../stages/support.js';
import { pageFile, paragraphs } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { expectEqual, plainFolder, say, thoroughTest, urlsOf, useTwoSites } from './support.js';

describe('a sync between two folders', () => {
  const t = useTwoSites(plainFolder, plainFolder);

  test('asks before it publishes a page that this site has deleted', async () => {
    await t.b.confirm('pages.delete', { url: '/contact' });
    expect(await t.b.call('site.sync', { from: 'a' })).toMatchObject({
      allowed: 'pending',
      reason: expect.stringMatching(/\/contact.*trash/),
    });
    expect(urlsOf(t.b)).not.toContain('/contact');
  });

  test('with no earlier sync, adds what is missing and neither deletes nor overwrites unasked', async () => {
    await t.a.confirm('pages.create', { target_url: '/', title: 'Shop' });
    await t.a.confirm('pages.delete', { url: '/contact' });
    await say(t.a, '/about', 'Theirs');
    const before = snapshot(t.b.root);
    expect(await t.b.syncFails()).toMatchObject({
      code: 'CONFLICT',
      details: { conflicts: [{ place: '/about, +main', source: 'Theirs', target: 'Text of About.' }] },
    });
    expect(snapshot(t.b.root)).toEqual(before);
    expect(await t.b.sync({ prefer: 'target' })).toMatchObject({
      becomes_public: ['/shop'],
      settled: ['/about, +main'],
    });
    expect(t.b.text('/about')).toContain('Text of About.');
    expect(urlsOf(t.b)).toEqual(expect.arrayContaining(['/contact', '/shop']));
  });

  test('a page that is moved and renamed is moved, with the edits and links of both sides', async () => {
    await t.b.sync();
    await t.a.confirm('pages.move', { url: '/blog/first', target_url: '/about' });
    await t.a.confirm('pages.update', { url: '/about', title: 'Who', slug: 'who' });
    await t.b.confirm('pages.update', { url: '/blog/first', tags: ['kept'] });
    await t.b.confirm('media.upload', { url: '/blog/first', source: source('own.png') });
    await say(t.b, '/contact', '[post](/blog/first)');
    await t.b.confirm('pages.move', { url: '/blog/second', target_url: '/' });
    await say(t.a, '/blog', '[second](/blog/second)');

    expect(await t.b.sync()).toMatchObject({ moved: ['/about to /who', '/blog/first to /who/first'] });
    expect(t.b.stored('/who/first').published.tags).toBe('kept');
    expect(existsSync(join(t.b.root, 'pages/who/first/own.png'))).toBe(true);
    expect(t.b.text('/contact')).toContain('/who/first');
    expect(t.b.text('/blog')).toContain('href=\\"/second');
    expect(existsSync(join(t.b.root, 'pages/.trash'))).toBe(false);
    await t.a.sync();
    expectEqual(t.a, t.b);
  });

  thoroughTest('two pages that swap their addresses by hand keep their own edits', async () => {
    await t.b.sync();
    for (const [from, to] of [
      ['about', 'x'],
      ['contact', 'about'],
      ['x', 'contact'],
    ])
      renameSync(join(t.a.root, 'pages', from!), join(t.a.root, 'pages', to!));
    await t.b.confirm('pages.update', { url: '/about', fields: { intro: 'Ours' } });
    await t.b.sync();
    expect(t.b.stored('/contact').published).toMatchObject({ title: 'About', intro: 'Ours' });
  });

  thoroughTest(
    'pages of one second and one title are not taken for each other, nor a redirect for its page',
    async () => {
      await t.b.sync();
      const news = (text: string) => pageFile('news', 'News', { '+main': paragraphs(text) });
      writeFiles(t.a.root, { 'pages/team/news/data': news('One') });
      writeFiles(t.b.root, { 'pages/blog/news/data': news('Two') });
      await t.a.confirm('pages.move', { url: '/about', target_url: '/blog', redirect: true });
      await t.b.confirm('pages.update', { url: '/about', fields: { intro: 'Ours' } });
      expect(await t.b.sync()).toMatchObject({ moved: ['/about to /blog/about'] });
      expect(t.b.stored('/blog/about').published.intro).toBe('Ours');
      expect(t.b.stored('/about').published.url).toBe('/blog/about');
      expect(urlsOf(t.b)).toEqual(expect.arrayContaining(['/team/news', '/blog/news']));
    },
  );

  test('a deletion is a conflict where the other side has edited or added', async () => {
    await t.b.sync();
    for (const url of ['/about', '/blog', '/contact']) await t.a.confirm('pages.delete', { url });
    await say(t.b, '/about', 'Edited');
    await t.b.confirm('pages.create', { target_url: '/blog', title: 'New' });
    expect((await t.b.syncFails()).details.conflicts).toEqual([
      { place: '/about', source: 'deleted', target: 'changed' },
      { place: '/blog', source: 'deleted', target: 'holds /blog/new' },
    ]);
    await t.b.sync({ prefer: 'target' });
    expect(urlsOf(t.b)).toEqual(['/', '/about', '/blog', '/blog/new', '/team', '/team/notes']);
  });

  thoroughTest(
    'moves into each other, and two pages for one address, are conflicts that lose no page',
    async () => {
      await t.b.sync();
      await t.a.confirm('pages.move', { url: '/about', target_url: '/contact' });
      await t.b.confirm('pages.move', { url: '/contact', target_url: '/about' });
      await t.a.confirm('pages.update', { url: '/blog/first', slug: 'top' });
      await t.b.confirm('pages.update', { url: '/blog/second', slug: 'top' });
      expect((await t.b.syncFails()).message).toMatch(/the address of \/about.*the address \/blog\/top/);
      await t.b.sync({ prefer: 'source' });
      expect(urlsOf(t.b)).toEqual(expect.arrayContaining(['/contact/about', '/blog/top', '/blog/top-1']));
      expect(t.b.stored('/blog/top').published.title).toBe('First');
    },
  );

  test('publishing on one side does not publish a draft of the other', async () => {
    await t.a.confirm('pages.create', { target_url: '/', title: 'Soon', publish: false });
    await t.b.sync();
    expect(t.b.stored('/soon').published).toBeUndefined();
    await t.a.confirm('pages.publish', { url: '/soon' });
    await say(t.b, '/soon', 'Secret', { publish: false });
    await t.b.sync();
    expect(t.b.text('/soon')).not.toContain('Secret');
    expect(t.b.text('/soon', 'draft')).toContain('Secret');
  });

  thoroughTest('url brings one branch and its shared files, and leaves the rest for later', async () => {
    await t.b.sync();
    await t.a.confirm('media.upload', { source: source('used.png') });
    await t.a.confirm('media.upload', { source: source('other.png') });
    await say(t.a, '/blog/first', '![A](/shared/used.png)');
    await t.a.confirm('pages.update', { url: '/about', slug: 'who', fields: { intro: 'Later' } });
    await t.a.confirm('pages.create', {
      target_url: '/who',
      title: 'Story',
      fields: { '+main': '[Up](/who)' },
    });
    await t.a.confirm('pages.delete', { url: '/contact' });
    expect(await t.b.sync({ url: '/blog' })).toMatchObject({
      changed_for_visitors: ['/blog/first'],
      files: ['add used.png (shared)'],
    });
    expect(await t.b.sync({ url: '/who/story' })).toMatchObject({ becomes_public: ['/about/story'] });
    expect(t.b.text('/about/story')).toContain('href=\\"/about');
    expect(t.b.text('/about')).not.toContain('Later');
    expect(await t.b.sync({ url: '/blog' })).not.toHaveProperty('change_id');
    expect(await t.b.syncFails({ url: '/blgo' })).toMatchObject({ code: 'NOT_FOUND' });
    await t.b.sync();
    expectEqual(t.a, t.b);
  });

  test('the state of the sync is written with the change: not by a dry run or a stage, and undone with it', async () => {
    await t.b.sync();
    await say(t.a, '/about', 'New');
    const state = snapshot(t.agent.stateDir);
    expect((await t.b.sync({ dry_run: true })).diff).toMatch(/^\+.*New/m);
    expect(snapshot(t.agent.stateDir)).toEqual(state);
    await t.b.sync({ stage: 'x' });
    expect(await t.b.sync({ stage: 'x' })).not.toHaveProperty('change_id');
    await t.b.confirm('stage.discard', { stage: 'x' });
    await t.b.sync();
    await t.b.confirm('site.undo');
    expect(t.b.text('/about')).not.toContain('New');

    await t.b.sync({ stage: 'y' });
    expect(t.b.text('/about')).not.toContain('New');
    expect(readFileSync((await t.b.call('automad_review', { stage: 'y' })).path, 'utf8')).toContain('New');
    await t.b.confirm('stage.release', { stage: 'y' });
    expect(t.b.text('/about')).toContain('New');
    expect(await t.b.sync()).not.toHaveProperty('change_id');
    await t.b.confirm('site.undo');
    await t.b.confirm('site.undo', { change_id: (await t.b.call('site.history')).changes[0].change_id });
    await say(t.a, '/about', 'Newer');
    await t.b.sync();
    expect(t.b.text('/about')).toContain('Newer');
  });

  thoroughTest('an undo is not passed on as an edit, though the other site has synced since', async () => {
    await t.b.sync();
    await say(t.a, '/about', 'From a');
    await t.a.confirm('pages.create', { target_url: '/', title: 'Shop' });
    await say(t.b, '/contact', 'From b');
    await t.b.sync();
    await t.a.sync();
    await t.b.confirm('site.undo');
    expect(await t.a.sync()).toMatchObject({ changed: false });
    expect(await t.b.sync()).toMatchObject({ becomes_public: ['/shop'], changed_for_visitors: ['/about'] });
    expectEqual(t.a, t.b);
    await say(t.a, '/contact', 'Later');
    expect(await t.b.sync()).toMatchObject({ changed_for_visitors: ['/contact'] });
  });

  test('a page that only its parent keeps from visitors does not come without that parent', async () => {
    await t.b.sync();
    await t.a.confirm('pages.update', { url: '/blog', private: true });
    await t.a.confirm('pages.create', { target_url: '/blog/first', title: 'Secret' });
    const told = /become public.*\/first\/secret \(behind \/blog in the source\)/;
    expect((await t.b.syncFails({ url: '/blog/first' })).message).toMatch(told);
    await t.b.confirm('pages.move', { url: '/blog/first', target_url: '/' });
    expect((await t.b.syncFails({ prefer: 'source' })).message).toMatch(told);
    expect(urlsOf(t.b)).not.toContain('/first/secret');
    await t.a.confirm('pages.update', { url: '/blog/first/secret', private: true });
    expect(await t.b.sync()).toMatchObject({ not_published: ['/first/secret'] });
  });

  thoroughTest.each(['a', 'b'] as const)(
    'references follow a file that site %s has renamed or moved, and those of a deleted one are named',
    async (name) => {
      const [mover, user] = name === 'a' ? [t.a, t.b] : [t.b, t.a];
      for (const [at, file] of ['one.png', 'two.png', 'gone.png'].entries())
        await t.a.confirm('media.upload', { url: '/about', source: source(file, png(at + 1)) });
      await t.b.sync();
      await mover.confirm('media.rename', { url: '/about', filename: 'one.png', new_name: 'new.png' });
      await mover.confirm('media.move', { url: '/about', filename: 'two.png', target_url: '/shared' });
      await t.a.confirm('media.delete', { url: '/about', filename: 'gone.png' });
      await say(user, '/about', '![A](one.png)\n\n![B](/pages/about/two.png)');
      await say(t.b, '/contact', '![C](/pages/about/gone.png)');
      expect((await t.b.sync()).warnings).toEqual([
        '/pages/about/gone.png is deleted, but still used by /contact.',
      ]);
      expect(t.b.text('/about')).toMatch(/"new.png".*"\/shared\/two.png"/);
      expect(await t.b.sync()).not.toHaveProperty('change_id');
      await t.a.sync();
      expectEqual(t.a, t.b);
    },
  );

  thoroughTest('builds on what a stage or a batch holds already', async () => {
    await t.b.sync();
    await say(t.a, '/about', 'Synced');
    await t.a.confirm('media.upload', { url: '/about', source: source('new.png') });
    await t.b.call('pages.move', { url: '/about', target_url: '/blog', stage: 'x' });
    await t.b.call('media.upload', { url: '/blog/about', source: source('own.png'), stage: 'x' });
    const calls = [
      { action: 'site.sync', from: 'a' },
      { action: 'pages.update', url: '/blog/about', tags: ['after'] },
    ];
    await t.b.call('site.batch', { calls, stage: 'x' });
    await t.b.confirm('stage.release');
    expect(t.b.text('/blog/about')).toMatch(/Synced.*after/);
    expect(await t.b.sync()).not.toHaveProperty('change_id');
    await t.a.sync();
    expectEqual(t.a, t.b);
    expect(Object.keys(wholeSite(t.a.root).files).filter((path) => path.endsWith('.png'))).toHaveLength(2);
  });

  thoroughTest(
    'warns of a template that the target lacks, and refuses a source with a broken page',
    async () => {
      writeFiles(t.a.root, { 'pages/shop/data': pageFile('shop', 'Shop', { template: 'shop' }) });
      const reply = await t.b.call('site.sync', { from: 'a' });
      expect(reply).toMatchObject({
        allowed: 'pending',
        warnings: [expect.stringMatching(/no template "shop".*error 500.*\/shop/)],
      });
      writeFileSync(join(t.a.root, 'pages/about/data'), '{');
      expect((await t.b.syncFails()).message).toMatch(/^Reading a: pages\/about\/data/);
      expect((await t.b.syncFails({ from: 'b' })).message).toContain('itself');
      expect((await t.b.syncFails({ from: 'c' })).message).toContain('The sites are a, b');
    },
  );
});
