import { cpSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { snapshot } from '../cli/shell.js';
import { imageBlock, isDownload, png } from '../media/support.js';
import { differences, wholeSite } from '../stages/support.js';
import { startAgent } from '../support/agent.js';
import { pageFile, publishedFile, THEME_FILES } from '../support/fixture-site.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { startSite } from '../support/sites.js';
import { isThorough, live, plainFolder, type Side, thoroughTest, useTwoSites } from '../sync/support.js';

const FILES = {
  'pages/about/door.png': png(1),
  'pages/about/door.png.caption': 'Our door',
  'shared/terms.pdf': '%PDF-1',
};

function addFiles(side: Side, files: Record<string, string | Buffer> = FILES) {
  writeFiles(side.root, files);
  // Not a multiple of a quarter of an hour, which could be the present minute in another time zone.
  const time = new Date(Date.now() - (files === FILES ? 7 : 5) * 60_000);
  for (const path of Object.keys(files)) utimesSync(join(side.root, path), time, time);
  side.dropCache();
}

function contentOf(root: string) {
  const copy = scratchFolder(THEME_FILES);
  for (const name of ['pages', 'shared']) cpSync(join(root, name), join(copy, name), { recursive: true });
  return wholeSite(copy);
}

describe(`a backup of a folder and of ${live.name}`, () => {
  const t = useTwoSites(plainFolder, isThorough ? live : plainFolder);
  const path = () => join(t.media, 'copy');

  test.each(isThorough ? (['a', 'b'] as const) : (['a'] as const))(
    'of site %s holds all content, and then fetches only what has changed',
    async (name) => {
      const side = t[name];
      addFiles(side);
      await side.confirm('shared.set_component', { name: 'Hours', content: 'Nine to five' });
      await side.confirm('pages.create', { target_url: '/', title: 'Soon', publish: false });
      const stored = () => ['pages', 'shared'].map((folder) => snapshot(join(side.root, folder)));
      const before = stored();
      expect(await side.call('site.backup', { path: 'copy' })).toMatchObject({
        pages: 10,
        files: 2,
        files_fetched: 2,
      });
      expect(stored()).toEqual(before);
      expect(differences(contentOf(path()), contentOf(side.root))).toBe('');
      expect(readdirSync(path()).sort()).toEqual(['.sitewright-backup.json', 'pages', 'shared']);
      expect(readFileSync(join(path(), '.sitewright-backup.json'), 'utf8')).not.toMatch(/about|door|127\.0/);

      addFiles(side, { 'shared/terms.pdf': '%PDF-2' });
      await side.confirm('pages.delete', { url: '/contact' });
      writeFiles(path(), { '.git/HEAD': 'mine' });
      side.proxy?.routes.splice(0);
      expect(await side.call('site.backup', { path: path() })).toMatchObject({ files_fetched: 1 });
      if (side.proxy)
        expect(side.proxy.routes.filter((route) => isDownload({ route } as any))).toEqual([
          '/shared/terms.pdf',
        ]);
      expect(differences(contentOf(path()), contentOf(side.root))).toBe('');
      expect(readFileSync(join(path(), '.git/HEAD'), 'utf8')).toBe('mine');
      expect(readdirSync(t.media)).toEqual(['copy']);
    },
  );

  thoroughTest(
    'names the pages whose published version is hidden, and a restore leaves that alone',
    async () => {
      await t.b.call('site.backup', { path: 'older' });
      t.b.editAsColleague('/about', 'draft', { intro: 'Secret' });
      expect(await t.b.call('site.backup', { path: 'copy' })).toMatchObject({ published_hidden: ['/about'] });
      const { draft, published } = JSON.parse(readFileSync(join(path(), 'pages/about/data'), 'utf8'));
      expect([draft.intro, published]).toEqual(['Secret', undefined]);
      expect(await t.b.call('site.backup', { path: 'older' })).not.toHaveProperty('published_hidden');
      expect(differences(contentOf(join(t.media, 'older')), contentOf(t.b.root))).toBe('');
      await t.a.sync({ from: 'copy', prefer: 'source' });
      expect(t.a.stored('/about')).toMatchObject({
        draft: { intro: 'Secret' },
        published: { intro: 'Who we are' },
      });
    },
  );

  thoroughTest('a failure or a crash leaves the last backup whole', async () => {
    await t.b.call('site.backup', { path: 'copy' });
    const before = snapshot(t.media);
    addFiles(t.b);
    t.b.proxy.clearFaults();
    t.b.proxy.inject(isDownload, ({ response }) => response.destroy(), Infinity);
    await t.b.fail('site.backup', { path: 'copy' });
    expect(snapshot(t.media)).toEqual(before);
    writeFiles(t.media, { '.copy.sitewright/new/pages/data': '{' });
    renameSync(path(), join(t.media, '.copy.sitewright/old'));
    await t.b.fail('site.backup', { path: 'copy' });
    expect(snapshot(t.media)).toEqual(before);
  });

  test('of a folder holds the files that Automad does not list, but no history or trash', async () => {
    const others = { 'shared/fonts/a.woff2': 'A', 'pages/about/b.docx': 'B', 'pages/about/raw/c.png': 'C' };
    writeFiles(t.a.root, { ...others, 'pages/about/.history': '{}', 'pages/.trash/old/d.txt': 'D' });
    for (let run = 0; run < 2; run++) {
      const reply = await t.a.call('site.backup', { path: 'copy' });
      expect([reply.files, reply.edited_copy]).toEqual([3, undefined]);
    }
    for (const [file, text] of Object.entries(others))
      expect(readFileSync(join(path(), file), 'utf8')).toBe(text);
    expect(Object.keys(snapshot(path())).join()).not.toMatch(/\.history|\.trash/);
    expect(await t.a.sync({ from: 'copy' })).toMatchObject({ changed: false });
  });

  test('overwrites nothing but a backup of the same site', async () => {
    await t.a.call('site.backup', { path: 'copy' });
    writeFiles(t.media, { 'notes/a.txt': 'a' });
    const before = snapshot(t.media);
    for (const [given, message] of [
      ['copy', 'another site'],
      ['notes', 'no backup'],
      ['notes/a.txt', 'no backup'],
      ['../out', 'relative path'],
      [scratchFolder(), 'not below the media folder'],
      ['.', 'not below the media folder'],
      ['copy/pages/x', 'inside a site'],
    ])
      expect((await t.b.fail('site.backup', { path: given })).message).toContain(message);
    expect(snapshot(t.media)).toEqual(before);
    const inside = await startAgent({ dir: t.a.root, env: { AUTOMAD_MEDIA_PATH: t.a.root } });
    expect((await inside.fail('site.backup', { path: 'copy' })).message).toContain('inside a site');
  });

  test('a backup restores again and again, and is a working copy afterwards', async () => {
    await t.a.call('site.backup', { path: 'copy' });
    await t.a.call('pages.create', { target_url: '/', title: 'Later' });
    for (const url of ['/about', '/about', '/']) {
      await t.a.confirm('pages.delete', { url: '/about' });
      expect(await t.a.call('site.sync', { from: 'copy', url })).toMatchObject({ allowed: 'pending' });
      const reply = await t.a.sync({ from: 'copy', url, prefer: 'target' });
      expect(reply.not_in_backup).toEqual(url === '/' ? ['/later'] : undefined);
      expect(t.a.text('/about')).toContain('Who we are');
    }
    const again = { from: 'copy', url: '/about' };
    expect(await t.a.call('site.sync', { ...again, dry_run: true })).toMatchObject({ changed: false });
    await t.a.sync(again);
    const local = await startAgent({ dir: path() });
    await local.confirm('pages.update', { url: '/contact', fields: { intro: 'Local' } });
    await t.a.sync({ from: 'copy' });
    expect(t.a.stored('/contact').published).toMatchObject({ intro: 'Local' });
  });

  test('a restore tells once of a change that many pages share', async () => {
    await t.a.call('site.backup', { path: 'copy' });
    const urls = ['/', '/about', '/blog', '/team', '/contact'];
    await t.a.confirm('pages.batch_update', { items: urls.map((url) => ({ url, template: 'post' })) });
    const { message, details } = await t.a.syncFails({ from: 'copy' });
    expect(message).toContain('/blog, template; and 2 more.');
    expect(details).toEqual({
      conflicts: [{ place: '/, template', source: 'page', target: 'post', also: urls.slice(1) }],
    });
    expect(t.a.stored('/about').published.template).toBe('post');
  });

  test('a backup restores what was lost, and an edited one is a working copy', async () => {
    addFiles(t.a);
    await t.a.call('site.backup', { path: 'copy' });
    await t.a.confirm('pages.delete', { url: '/about' });
    await t.a.sync({ from: 'copy' });
    await t.a.confirm('pages.move', { url: '/about', target_url: '/blog' });
    expect((await t.a.syncFails({ from: 'copy' })).message).toContain('has changed since this backup');
    await t.a.sync({ from: 'copy', prefer: 'source' });
    expect(differences(contentOf(t.a.root), contentOf(path()))).toBe('');

    await t.a.call('site.backup', { path: 'copy' });
    const local = await startAgent({ dir: path() });
    await local.confirm('pages.update', { url: '/about', fields: { intro: 'Local' } });
    await t.a.confirm('pages.update', { url: '/about', fields: { metaDescription: 'Live' } });
    const { edited_copy, warnings } = await t.a.call('site.backup', { path: 'copy' });
    expect(warnings[0]).toContain(`now in ${edited_copy} alone`);
    await t.a.sync({ from: edited_copy });
    expect(t.a.stored('/about').published).toMatchObject({ intro: 'Local', metaDescription: 'Live' });
  });

  test.skipIf(!isThorough || !live.install)(
    'restored into an empty install, it renders the same pages',
    async () => {
      addFiles(t.b, {
        ...FILES,
        'pages/about/door/data': pageFile('door', 'Door', {
          '+main': { blocks: [imageBlock('/pages/about/door.png')] },
        }),
      });
      const { id } = await t.b.confirm('shared.set_component', { name: 'Hours', content: 'Nine to five' });
      await t.b.confirm('pages.update', {
        url: '/contact',
        fields: { '+main': `::component {"id":"${id}"}` },
      });
      await t.b.call('site.backup', { path: 'copy' });
      const blank = {
        'pages/data': pageFile('', 'Welcome', { slug: undefined }),
        'shared/data': publishedFile({ sitename: 'New', theme: 'test/other' }),
      };
      const empty = await startSite(live, scratchFolder({ ...THEME_FILES, ...blank }));
      onTestFinished(() => empty.close());
      const expectSamePages = async () => {
        const shown = async (site: Pick<Side, 'visit'>, url: string) => {
          const { status, html } = await site.visit(url);
          return `${status} ${html.replace(/127\.0\.0\.1:\d+|\?m=\d+|[.-][0-9a-f]{8}\b|[0-9a-f]{32,}/g, '')}`;
        };
        for (const { url } of wholeSite(t.b.root).documents.slice(0, -2))
          expect(await shown(empty, url), url).toBe(await shown(t.b, url));
      };
      expect((await t.b.visit('/contact')).html).toContain('Nine to five');
      const agent = await empty.startAgent({ env: { AUTOMAD_MEDIA_PATH: t.media } });
      await agent.confirm('site.sync', { from: 'copy', prefer: 'source' });
      await expectSamePages();
      expect(differences(wholeSite(empty.root), wholeSite(t.b.root))).toBe('');

      for (const name of ['pages', 'shared']) {
        rmSync(join(empty.root, name), { recursive: true });
        cpSync(join(path(), name), join(empty.root, name), { recursive: true });
      }
      empty.dropCache();
      await expectSamePages();
    },
  );
});
