import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it } from 'vitest';
import { imageBlock, png, source } from '../media/support.js';
import { isSave } from '../support/proxy.js';
import { allTargets, folderTarget, useSite } from '../support/sites.js';
import { differences, serveFiles, wholeSite } from './support.js';

const stage = 'launch';

describe.each(allTargets)('a stage on $name', (target) => {
  const t = useSite(target);
  beforeEach(() => serveFiles(t.site));
  const staged = (name: string, args: object = {}) => t.agent.call(name, { ...args, stage });
  const text = async (url: string) => (await t.site.visit(url)).html;

  async function stageLaunch() {
    await staged('pages.create', { target_url: '/', title: 'Shop', fields: { '+main': 'Opens soon.' } });
    await staged('media.upload', { url: '/shop', source: source('door.png') });
    await staged('pages.update', { url: '/shop', fields: { '+main': { blocks: [imageBlock('door.png')] } } });
    await staged('pages.move', { url: '/blog/first', target_url: '/shop' });
    await staged('pages.update', { url: '/about', fields: { intro: 'We have a shop' } });
    await staged('pages.delete', { url: '/contact' });
    await staged('shared.set', { fields: { sitename: 'Shop Site' } });
    await staged('shared.set_component', { name: 'Banner', content: 'Now open' });
    await staged('config.set', { type: 'feed', payload: { feedEnabled: false } });
  }

  it('takes a batch that makes pages and redirects', async () => {
    const calls = [
      { action: 'pages.create', target_url: '/', title: 'Shop', fields: { '+main': 'Opens soon.' } },
      { action: 'pages.update', url: '/about', slug: 'us', redirect: true },
    ];
    await staged('site.batch', { calls });
    expect((await t.site.visit('/shop')).status).toBe(404);
    await t.agent.call('pages.update', { url: '/blog', tags: ['other'], stage: 'other' });
    expect((await t.agent.fail('stage.release', {})).message).toContain('Several stages are open');
    await t.agent.confirm('stage.release', { stage });
    expect(await text('/shop')).toContain('Opens soon.');
    expect(t.site.stored('/about').published.url).toBe('/us');
  });

  it('holds a whole job out of sight, shows it to every read, and releases it as one change with one undo', async () => {
    const start = wholeSite(t.site.root);
    await stageLaunch();
    expect(wholeSite(t.site.root)).toEqual(start);
    expect((await t.site.visit('/shop')).status).toBe(404);
    expect((await t.agent.call('site.history')).total).toBe(0);

    const urls = (await staged('pages.list')).pages.map(({ url }: any) => url);
    expect(urls).toEqual(expect.arrayContaining(['/shop', '/shop/first']));
    expect(urls).not.toContain('/contact');
    expect(JSON.stringify(await staged('pages.get', { url: '/' }))).toContain('(/shop/first)');
    expect(JSON.stringify(await staged('site.search', { query: 'have a shop' }))).toContain('/about');
    expect(JSON.stringify(await staged('media.list', { url: '/shop' }))).toContain('door.png');
    expect(JSON.stringify(await staged('shared.components'))).toContain('Banner');
    expect(JSON.stringify(await staged('config.get'))).toContain('"feedEnabled":false');
    expect((await staged('pages.trash_list')).pages).toMatchObject([{ was: '/contact' }]);
    expect(await staged('site.info')).toMatchObject({ sitename: 'Shop Site', stage });

    const asked = await t.agent.call('stage.release', { stage });
    expect(asked).toMatchObject({
      allowed: 'pending',
      becomes_public: ['/shop'],
      moved: ['/blog/first to /shop/first'],
      deleted: ['/contact'],
      files: ['add door.png (/shop)'],
      settings: ['feedEnabled'],
    });
    expect(asked.diff).toContain('We have a shop');
    expect([asked.irreversible, wholeSite(t.site.root)]).toEqual([undefined, start]);
    expect(asked.reason).not.toMatch(/someone else|Visitors lose/);

    const { change_id } = await t.agent.call('stage.release', { stage, confirm_token: asked.confirmToken });
    expect(await text('/about')).toContain('We have a shop');
    expect(await text('/')).toContain('/shop/first');
    expect([(await t.site.visit('/shop/first')).status, (await t.site.visit('/contact')).status]).toEqual([
      200, 404,
    ]);
    expect(readFileSync(join(t.site.root, 'pages/shop/door.png'))).toEqual(png());
    expect((await t.agent.call('stage.list')).stages).toEqual([]);
    expect((await t.agent.call('site.history')).changes).toMatchObject([
      { change_id, action: 'stage.release' },
    ]);

    await t.agent.confirm('site.undo');
    expect(wholeSite(t.site.root)).toEqual(start);
    expect(JSON.stringify(await t.agent.call('config.get'))).toContain('"feedEnabled":true');
    await t.agent.confirm('site.undo', { change_id: 'c2' });
    expect([(await t.site.visit('/shop/first')).status, (await t.site.visit('/contact')).status]).toEqual([
      200, 404,
    ]);
  });

  it('never says that visitors get a staged change, and asks for nothing', async () => {
    expect(await staged('pages.update', { url: '/about', title: 'About us' })).toMatchObject({
      url: '/about-us',
      published: false,
      would_publish: true,
      stage,
      change_id: 's1',
    });
    const { results } = await staged('pages.batch_update', { items: [{ url: '/blog', tags: ['x'] }] });
    expect(results).toMatchObject([{ published: false, would_publish: true }]);
    expect((await staged('pages.delete', { url: '/blog', dry_run: true })).diff).toContain('-/blog/first');
    expect((await t.agent.call('stage.list')).stages).toMatchObject([{ stage, changes: 2 }]);
  });

  it('undoes its own changes, and stages the undo of one on the site', async () => {
    await t.agent.call('pages.update', { url: '/about', fields: { intro: 'Live' } });
    await staged('pages.delete', { url: '/blog' });
    expect(await staged('site.undo')).toMatchObject({ undone: 's1' });
    expect(await staged('site.undo', { change_id: 'c1' })).toMatchObject({
      undone: 'c1',
      why: 'The site keeps c1 until this stage is released.',
    });
    await expect(staged('site.undo', { change_id: 'c1' })).rejects.toThrow(/Release the stage to undo it/);
    expect(await text('/about')).toContain('Live');
    const released = await t.agent.confirm('stage.release', { stage });
    expect([released.deleted, released.changed_for_visitors]).toEqual([undefined, ['/about']]);
    expect(await text('/about')).toContain('Who we are');
    expect((await t.agent.call('pages.trash_list')).total).toBe(0);
  });

  it('swaps two addresses, and puts a new page where an old one was', async () => {
    const start = wholeSite(t.site.root);
    for (const [url, slug] of [
      ['/blog/first', 'spare'],
      ['/blog/second', 'first'],
      ['/blog/spare', 'second'],
    ])
      await staged('pages.update', { url, slug });
    await staged('pages.delete', { url: '/about' });
    await staged('pages.create', { target_url: '/', title: 'About', fields: { '+main': 'All new' } });
    await t.agent.confirm('stage.release', { stage });
    expect(await text('/blog/first')).toContain('Text of Second');
    expect(await text('/')).toContain('/blog/second');
    expect(await text('/about')).toContain('All new');
    await t.agent.confirm('site.undo');
    expect(wholeSite(t.site.root)).toEqual(start);
  });

  it('refuses what it cannot hold, and keeps what it has', async () => {
    await t.agent.confirm('pages.delete', { url: '/contact' });
    t.site.editAsColleague('/about', 'draft', { intro: 'Embargoed' });
    const refused: [string, object][] = [
      ['config.cache_clear', {}],
      ['pages.trash_delete', { all: true }],
      ['pages.publish', { url: '/about' }],
      ['config.set', { type: 'mail', payload: { smtpPassword: 'Smtp-9f3k' } }],
    ];
    for (const [name, args] of refused)
      expect(await t.agent.fail(name, { ...args, stage })).toMatchObject({
        code: 'UNSUPPORTED',
        message: /cannot be staged/,
      });
    expect((await t.agent.call('stage.list')).total).toBe(0);
  });

  it('runs a batch whole, with one confirmation and one undo, or not at all', async () => {
    const start = wholeSite(t.site.root);
    const calls = [
      { action: 'pages.create', target_url: '/blog', title: 'Third' },
      { action: 'media.upload', url: '/blog/third', source: source('a.png') },
      { action: 'pages.update', url: '/blog/third', fields: { '+main': '![A](a.png)' } },
      { action: 'pages.delete', url: '/contact' },
    ];
    const failed = await t.agent.fail('site.batch', {
      calls: [...calls, { action: 'pages.update', url: '/contact', title: 'X' }],
    });
    expect(failed).toMatchObject({
      code: 'NOT_FOUND',
      message: expect.stringMatching(/^Call 5 \(pages.update\)/),
    });
    const asked = await t.agent.call('site.batch', { calls });
    expect([asked.allowed, wholeSite(t.site.root)]).toEqual(['pending', start]);
    // A new page's date is the present second, which must not spoil the confirmation.
    if (!target.install && target.store === 'folder') await new Promise((done) => setTimeout(done, 1000));
    const done = await t.agent.call('site.batch', { calls, confirm_token: asked.confirmToken });
    expect(done).toMatchObject({
      change_id: 'c1',
      results: [{ url: '/blog/third', published: true }, {}, {}, { trashed: 1 }],
    });
    expect(await text('/blog/third')).toMatch(/a[.\w-]*\.(png|webp)/);
    expect((await t.agent.call('site.undo', { dry_run: true })).used_by).toBeUndefined();
    await t.agent.confirm('site.undo');
    expect(wholeSite(t.site.root)).toEqual(start);
  });

  it.runIf(target.store === 'api')(
    'sends no request for an edit of a page already read, and saves it once',
    async () => {
      const { routes } = t.site.proxy;
      for (const url of ['/about', '/blog/first']) {
        await staged('pages.get', { url });
        routes.length = 0;
        await staged('pages.edit', { url, find: 'Text', replace: 'Words' });
        for (const round of [1, 2, 3])
          await staged('pages.update', { url, fields: { '+main': `Round ${round}` } });
        expect(routes).toEqual([]);
      }
      await staged('pages.create', { target_url: '/', title: 'Shop' });
      await staged('media.upload', { url: '/about', source: source('a.png') });
      const writes: string[] = [];
      const watch = (exchange: any) => {
        if (isSave(exchange)) writes.push('save');
        else if (/publish$|upload$/.test(exchange.route)) writes.push(exchange.route.split('/')[1]);
        return false;
      };
      t.site.proxy.inject(watch, () => {});
      await t.agent.confirm('stage.release', { stage });
      expect(writes).toEqual(['save', 'save', 'save', 'upload', 'publish', 'publish', 'publish']);
    },
  );

  it.runIf(target.store === 'api')(
    'rolls back when the site refuses a step, and can be released again',
    async () => {
      const start = wholeSite(t.site.root);
      await stageLaunch();
      t.site.proxy.inject('shared/publish', ({ response }) => response.writeHead(403).end('No'), Infinity);
      const { confirmToken } = await t.agent.call('stage.release', { stage });
      const error = await t.agent.fail('stage.release', { stage, confirm_token: confirmToken });
      expect(differences(wholeSite(t.site.root), start), error.message).toBe('');
      t.site.proxy.clearFaults();
      serveFiles(t.site);
      await t.agent.confirm('stage.release', { stage });
      expect((await t.site.visit('/shop/first')).status).toBe(200);
    },
  );
});

describe.skipIf(!folderTarget.install)('PHP in a staged theme file', () => {
  const t = useSite(folderTarget);
  const file = { theme: 'test/plain', path: 'page.php', stage };

  it.each(['<?php touch(PREVIEW_SITE . "/ran"); ?>', '<?= touch(PREVIEW_SITE . "/ran") ?>'])(
    'is not run to draw the stage: %s',
    async (code) => {
      await t.agent.call('theme.edit', { ...file, find: '<main>', replace: '<main>Staged' });
      expect((await t.agent.call('pages.get', { url: '/about', format: 'html', stage })).html).toContain(
        'Staged',
      );
      await t.agent.call('theme.edit', { ...file, find: '<main>', replace: `<main>${code}` });
      expect((await t.agent.fail('pages.get', { url: '/about', format: 'html', stage })).message).toContain(
        'test/plain/page.php',
      );
      await t.agent.call('site.check', { stage });
      expect(readdirSync(t.site.root)).not.toContain('ran');
    },
  );
});
