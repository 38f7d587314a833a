import { randomBytes } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { allTargets } from '../support/sites.js';
import { png, source, useMediaSite } from './support.js';

describe.each(allTargets)('files on $name', (target) => {
  const mediaPath = scratchFolder();
  const t = useMediaSite(target, { env: { AUTOMAD_MEDIA_PATH: mediaPath } });

  it("lists a page's files and the shared ones, and nothing else in their folders", async () => {
    t.put({
      'pages/about/a.png': png(),
      'pages/about/a.png.caption': 'Grüße',
      'pages/about/notes.txt': 'Not an allowed type',
      'shared/b.pdf': Buffer.alloc(1536),
    });
    expect(await t.agent.call('media.list', { url: '/about' })).toEqual({
      folder: '/pages/about/',
      total: 1,
      files: [{ basename: 'a.png', size: `${png().length} B`, width: 8, height: 4, caption: 'Grüße' }],
    });
    expect((await t.agent.call('media.list')).files).toEqual([{ basename: 'b.pdf', size: '1.5 KB' }]);
    expect((await t.agent.call('media.list', { url: '/' })).files).toEqual([]);
  });

  it('uploads an image under a name that an image block can show, and undoes that', async () => {
    const args = { url: '/about', source: source('My Föto (1).PNG') };
    expect((await t.agent.call('media.upload', { ...args, dry_run: true })).diff).toContain(
      'add my-foeto-1.png',
    );
    expect(t.names('pages/about')).toEqual([]);

    const reply = await t.agent.call('media.upload', args);
    expect(reply).toMatchObject({
      filename: 'my-foeto-1.png',
      path: '/pages/about/my-foeto-1.png',
      width: 8,
    });
    expect(t.file(reply.path)).toEqual(png());
    await t.agent.call('pages.update', { url: '/blog', fields: { '+main': reply.markdown } });
    const { status, html } = await t.site.visit('/blog');
    expect(status).toBe(200);
    expect(html).toContain(t.site.automad ? '/cache/images/my-foeto-1.' : reply.path);

    await t.agent.confirm('site.undo', { change_id: reply.change_id });
    expect(t.names('pages/about')).toEqual([]);
  });

  it('says how to show an animated WebP, which Automad cannot resize', async () => {
    const base64 =
      'UklGRlIAAABXRUJQVlA4WAoAAAASAAAAAAAAAAAAQU5JTQYAAAD/////AABBTk1GJgAAAAAAAAAAAAAAAAAAAGQAAABWUDhMDQAAAC8AAAAQBxAREYiI/gcA';
    const { markdown } = await t.agent.call('media.upload', { source: { base64, filename: 'a.webp' } });
    await t.agent.call('pages.update', { url: '/about', fields: { '+main': markdown } });
    expect((await t.site.visit('/about')).html).toContain('<img src="/shared/a.webp');
  });

  it('stores names that Automad would lose', async () => {
    for (const name of ['写真.png', `${'long'.repeat(40)}.png`, 'a_b.png', '../data.php.png', '.png']) {
      const { filename } = await t.agent.call('media.upload', { source: source(name) });
      expect(filename).toMatch(/^[a-z0-9-]+\.png$/);
      expect(t.file(`shared/${filename}`)).toEqual(png());
    }
    expect((await t.agent.call('media.list')).total).toBe(5);
  });

  it('never takes an unknown page for the shared folder', async () => {
    t.put({ 'shared/logo.png': png(1), 'pages/about/a.png': png() });
    const calls = {
      list: { url: '/abuot' },
      upload: { url: '/abuot', source: source('logo.png'), overwrite: true },
      delete: { url: '/abuot', filename: 'logo.png' },
      caption: { url: '/abuot', filename: 'logo.png', caption: 'x' },
      move: { url: '/about', filename: 'a.png', target_url: '/abuot' },
    };
    for (const [action, args] of Object.entries(calls)) {
      expect(await t.agent.fail(`media.${action}`, args)).toEqual({
        code: 'NOT_FOUND',
        message: 'No page at /abuot. Did you mean /about?',
      });
    }
    expect(t.names('shared')).toEqual(['logo.png']);
    expect(t.file('shared/logo.png')).toEqual(png(1));
  });

  it('does not undo into the shared folder once the page is gone', async () => {
    t.put({ 'shared/a.png': png() });
    const { change_id } = await t.agent.call('media.upload', { url: '/about', source: source('a.png') });
    await t.agent.confirm('pages.delete', { url: '/about' });
    expect((await t.agent.fail('site.undo', { change_id })).code).toBe('CONFLICT');
    expect(t.file('shared/a.png')).toEqual(png());
  });

  it('overwrites only when told to, keeps the caption, and restores the old bytes', async () => {
    t.put({ 'shared/logo.png': png(1), 'shared/logo.png.caption': 'Ours' });
    expect(await t.agent.call('media.upload', { source: source('logo.png', png(1)) })).toMatchObject({
      changed: false,
    });
    const args = { source: source('Logo.png', png(2)) };
    expect((await t.agent.fail('media.upload', args)).message).toContain('overwrite:true');
    expect(t.file('shared/logo.png')).toEqual(png(1));

    await t.agent.call('media.upload', { ...args, overwrite: true });
    expect(t.file('shared/logo.png')).toEqual(png(2));
    expect(String(t.file('shared/logo.png.caption'))).toBe('Ours');
    await t.agent.confirm('site.undo');
    expect(t.file('shared/logo.png')).toEqual(png(1));
  });

  it('refuses to undo an upload that someone has replaced since', async () => {
    await t.agent.call('media.upload', { source: source('logo.png', png(1)) });
    t.put({ 'shared/logo.png': png(2) });
    expect((await t.agent.fail('site.undo')).code).toBe('CONFLICT');
    expect(t.file('shared/logo.png')).toEqual(png(2));
  });

  it('uploads 50 MB intact', async () => {
    const bytes = randomBytes(50 * 1024 * 1024);
    writeFiles(mediaPath, { 'films/Tour.mp4': bytes });
    const reply = await t.agent.call('media.upload', { url: '/about', source: { path: 'films/Tour.mp4' } });
    expect(reply).toMatchObject({ filename: 'tour.mp4', size: '50 MB' });
    expect(t.file(reply.path)?.equals(bytes)).toBe(true);
  }, 120_000);

  it('deletes after a confirmation that names its users, and restores bytes and caption', async () => {
    t.put({ 'shared/logo.png': png(1), 'shared/logo.png.caption': 'Ours' });
    await t.agent.call('pages.update', { url: '/about', fields: { '+main': '![Logo](/shared/logo.png)' } });
    const pending = await t.agent.call('media.delete', { filename: 'logo.png' });
    expect(pending).toMatchObject({ allowed: 'pending', used_by: ['/about'] });
    expect(pending.irreversible).toBeUndefined();
    expect(t.file('shared/logo.png')).toBeDefined();

    await t.agent.call('media.delete', { filename: 'logo.png', confirm_token: pending.confirmToken });
    expect(t.names('shared')).toEqual([]);
    await t.agent.confirm('site.undo');
    expect(t.file('shared/logo.png')).toEqual(png(1));
    expect(String(t.file('shared/logo.png.caption'))).toBe('Ours');
  });

  it('restores a deleted file with an awkward name, and says beforehand under which name', async () => {
    t.put({ 'shared/Old Logo.png': png(1) });
    const { irreversible } = await t.agent.confirm('media.delete', { filename: 'Old Logo.png' });
    await t.agent.confirm('site.undo');
    expect(t.file(`shared/${target.store === 'api' ? 'old-logo.png' : 'Old Logo.png'}`)).toEqual(png(1));
    expect(irreversible).toEqual(
      target.store === 'api' ? expect.stringContaining('as old-logo.png') : undefined,
    );
  });

  it("never deletes a page's own files", async () => {
    for (const filename of ['data', '../data', 'index'])
      expect((await t.agent.fail('media.delete', { url: '/blog', filename })).code).toBe('NOT_FOUND');
    expect((await t.site.visit('/blog')).status).toBe(200);
  });

  it('sets, clears and restores a caption', async () => {
    t.put({ 'pages/about/a.png': png() });
    const caption = () => String(t.file('pages/about/a.png.caption') ?? '');
    const args = { url: '/about', filename: 'a.png' };
    await t.agent.call('media.caption', { ...args, caption: 'Café "am" <See> $1' });
    expect(caption()).toBe('Café "am" <See> $1');
    await t.agent.call('media.caption', { ...args, caption: '' });
    expect(caption()).toBe('');
    await t.agent.confirm('site.undo');
    expect(caption()).toBe('Café "am" <See> $1');
  });

  it('reports no caption that Automad would ignore, and renames nothing by captioning', async () => {
    t.put({ 'shared/a.pdf': 'PDF', 'shared/My_Photo.png': png() });
    expect((await t.agent.fail('media.caption', { filename: 'a.pdf', caption: 'x' })).code).toBe(
      'VALIDATION',
    );
    expect((await t.agent.fail('media.caption', { filename: 'b.png', caption: 'x' })).code).toBe('NOT_FOUND');
    const { isError } = await t.agent.raw('media.caption', { filename: 'My_Photo.png', caption: 'x' });
    expect(Boolean(isError)).toBe(target.store === 'api');
    expect(t.file('shared/My_Photo.png')).toEqual(png());
  });

  it('says that the files of a private page are public', async () => {
    const { note } = await t.agent.call('media.upload', { url: '/team/notes', source: source('a.png') });
    expect(note).toContain('can download');
  });
});
