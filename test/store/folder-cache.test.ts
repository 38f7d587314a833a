import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readFileSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { startAgent } from '../support/agent.js';
import { openDashboard } from '../support/dashboard.js';
import { fixtureSite } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { folderTarget, useSite } from '../support/sites.js';

const sha1 = (text: string) => createHash('sha1').update(text).digest('hex');
const edit = { url: '/about', fields: { intro: 'New' } };
const hide = { url: '/about', private: true };
const SITEMAP = { 'sitemap.xml': '<urlset></urlset>' };

/** A cache as beta.73 keeps it. */
function cacheOf(root: string) {
  const folder = join(tmpdir(), `automad-${basename(root)}-${sha1(root)}`);
  mkdirSync(folder, { mode: 0o700 });
  writeFiles(folder, { site_mtime: 'i:1;', automad_public: 'old', 'pages/about/cached': 'old' });
  return folder;
}

describe("a folder's cache", () => {
  it('is dropped where beta.73 keeps it, with the edit lock taken and nothing to note', async () => {
    const root = fixtureSite(SITEMAP);
    const cache = cacheOf(root);
    const agent = await startAgent({ dir: root });
    expect((await agent.confirm('pages.update', hide)).cache).toBeUndefined();
    expect(['site_mtime', 'automad_public', 'pages'].filter((name) => existsSync(join(cache, name)))).toEqual(
      [],
    );
    expect(readFileSync(join(cache, `locks/${sha1('page-/about')}.lock`), 'utf8')).not.toBe('');
    expect(await agent.call('config.cache_clear')).toEqual({ ok: true });
  });

  it('is said to be out of reach when the site is served and none is here', async () => {
    const agent = await startAgent({ dir: fixtureSite(SITEMAP) });
    expect((await agent.call('pages.update', edit)).cache).toMatch(/old state for up to 120 s/);
    expect((await agent.call('pages.update', { ...hide, dry_run: true })).cache).toMatch(
      /Visitors may still get/,
    );
    expect((await agent.confirm('pages.update', hide)).cache).toMatch(/Visitors may still get/);
    const draft = await agent.call('pages.update', { url: '/blog', tags: ['a'], publish: false });
    expect(draft.cache).toMatch(/^[^V]*dashboard tab/);
    expect(await agent.call('config.cache_clear')).toMatchObject({
      ok: false,
      cache: expect.stringContaining('out of reach'),
    });
  });

  it('is not taken for the one in use when the site was served long after it', async () => {
    const root = fixtureSite(SITEMAP);
    utimesSync(join(cacheOf(root), 'site_mtime'), 1000, 1000);
    const agent = await startAgent({ dir: root });
    for (const args of [edit, hide])
      expect((await agent.confirm('pages.update', args)).cache).toContain('container');
  });

  it.skipIf([0, undefined].includes(process.getuid?.()))('is said to be closed to this user', async () => {
    const root = fixtureSite();
    const cache = cacheOf(root);
    const agent = await startAgent({ dir: root });
    chmodSync(cache, 0o000);
    const reply = await agent.confirm('pages.update', hide).finally(() => chmodSync(cache, 0o700));
    expect(reply.cache).toContain('may not write');
  });

  it('is mentioned only for hidden pages, and as a maybe, when nothing shows that the site is served', async () => {
    const agent = await startAgent({ dir: fixtureSite() });
    expect((await agent.call('pages.update', edit)).cache).toBeUndefined();
    for (const [action, args] of [
      ['pages.update', hide],
      ['pages.move', { url: '/contact', target_url: '/team' }],
      ['pages.delete', { url: '/blog' }],
      ['config.cache_clear', {}],
    ] as const)
      expect(await agent.confirm(action, args)).toMatchObject({
        ok: true,
        cache: expect.stringContaining('If Automad'),
      });
  });

  it('does not matter when it is switched off', async () => {
    const config = `<?php return <<< 'JSON'\n{"AM_CACHE_ENABLED": false}\nJSON;\n`;
    const agent = await startAgent({ dir: fixtureSite({ ...SITEMAP, 'config/config.php': config }) });
    expect((await agent.confirm('pages.update', hide)).cache).toBeUndefined();
  });
});

describe.skipIf(!folderTarget.install)('a folder that real Automad serves', () => {
  const t = useSite(folderTarget);

  it('hides a cached page at once, and notes nothing', async () => {
    for (const args of [edit, hide]) {
      expect((await t.site.visit('/about')).status).toBe(200);
      expect((await t.agent.confirm('pages.update', args)).cache).toBeUndefined();
    }
    expect((await t.site.visit('/about')).status).toBe(404);
  });

  it.each([
    ['page-/about', 'page/data', 'pages.update', edit],
    ['shared', 'shared/data', 'shared.set', { fields: { sitename: 'New' } }],
    ['components', 'component/data', 'shared.set_component', { name: 'Note', content: 'Text' }],
  ])('makes a tab that is open on %s reload', async (lockHandle, route, action, args) => {
    const tab = await openDashboard(t.site.automad!.url, Number(/\d+$/.exec(folderTarget.install!.version)));
    const open = () => tab.post('edit-lock/set', { setLockHandle: lockHandle, setInstanceId: 'tab' });
    const isLockedOut = async () =>
      'reloadDialog' in (await tab.post(route, { url: '/about', lockHandle, instanceId: 'tab' }));
    await open();
    expect(await isLockedOut()).toBe(false);
    await t.agent.confirm(action, args);
    expect(await isLockedOut()).toBe(true);
    await open();
    expect(await isLockedOut()).toBe(false);
  });
});
