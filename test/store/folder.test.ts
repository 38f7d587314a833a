import { chmodSync, chownSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { FolderBackend } from '../../src/automad/backend/folder/folder-backend.js';
import { fixtureSite, pageFile } from '../support/fixture-site.js';
import { folderTarget, useSite } from '../support/sites.js';

describe('the folder store', () => {
  const t = useSite(folderTarget);
  const file = (path: string) => join(t.site.root, path);

  it.skipIf(process.platform === 'win32')("keeps a file's mode", async () => {
    chmodSync(file('pages/about/data'), 0o660);
    await t.agent.call('pages.update', { url: '/about', fields: { intro: 'x' } });
    expect(statSync(file('pages/about/data')).mode & 0o777).toBe(0o660);
  });

  it.skipIf(process.getuid?.() !== 0)('leaves what it writes as root to the owner of the site', async () => {
    for (const path of ['pages/blog', 'pages/blog/index', 'pages/blog/first/data'])
      chownSync(file(path), 33, 33);
    await t.agent.call('pages.update', { url: '/blog/first', fields: { intro: 'x' } });
    await t.agent.call('pages.create', { target_url: '/blog', title: 'New' });
    for (const path of ['first/data', 'index', 'new', 'new/data'])
      expect(statSync(file(`pages/blog/${path}`)).uid).toBe(33);
  });

  it('sees an edit made outside on the next call', async () => {
    await t.agent.call('pages.list');
    writeFileSync(
      file('pages/about/data'),
      readFileSync(file('pages/about/data'), 'utf8').replace('"About"', '"Abxut"'),
    );
    expect((await t.agent.call('pages.list', { depth: 1 })).pages[1].title).toBe('Abxut');
  });

  it('reads a file saved with CRLF', async () => {
    writeFileSync(file('pages/about/data'), pageFile('about', 'Café').replaceAll('\n', '\r\n'));
    await t.agent.call('pages.update', { url: '/about', fields: { intro: 'x' } });
    expect((await t.site.visit('/about')).html).toContain('Café');
  });

  it('does not write over a broken order file', async () => {
    writeFileSync(file('pages/blog/index'), '["custom", "first",]');
    expect((await t.agent.fail('pages.create', { target_url: '/blog', title: 'New' })).message).toContain(
      'not valid JSON',
    );
    expect(readFileSync(file('pages/blog/index'), 'utf8')).toBe('["custom", "first",]');
  });

  it('says that a private home page hides everything', async () => {
    t.site.editAsColleague('/', 'published', { private: true });
    expect((await t.agent.call('pages.update', { url: '/about?x=1#top', tags: ['a'] })).why).toContain(
      '/ is private',
    );
  });

  it('names a broken file, leaves it alone and lists the rest', async () => {
    writeFileSync(file('pages/about/data'), '{"published": {');
    expect((await t.agent.fail('pages.update', { url: '/about', title: 'x' })).message).toMatch(
      /about.data is not valid JSON/,
    );
    expect(readFileSync(file('pages/about/data'), 'utf8')).toBe('{"published": {');
    expect((await t.agent.call('pages.list')).total).toBe(8);
  });

  it.skipIf(!folderTarget.install)("shows a change through Automad's page cache at once", async () => {
    for (let round = 0; round < 5; round++) {
      await t.agent.call('pages.update', { url: '/about', fields: { intro: `Round ${round}` } });
      for (let visit = 0; visit < 2; visit++)
        expect((await t.site.visit('/about')).html).toContain(`Round ${round}`);
    }
  });

  it('refuses to write over a file that changed since it was read', async () => {
    const root = fixtureSite();
    const store = new FolderBackend(root, '.sitewright.json');
    const read = (await store.read('/about'))!;
    writeFileSync(join(root, 'pages/about/data'), pageFile('about', 'Theirs'));
    await expect(
      store.write('/about', read, { published: { ...read.fields, intro: 'Ours' } }),
    ).rejects.toMatchObject({ code: 'CONFLICT' });
    expect((await store.read('/about'))!.fields.title).toBe('Theirs');
  });
});
