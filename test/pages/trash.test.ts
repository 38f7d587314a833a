import { existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { pageFile, paragraphs } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { allTargets, useSite } from '../support/sites.js';

const linking = (slug: string, ...targets: string[]) =>
  pageFile(slug, slug, { '+main': paragraphs(...targets.map((url) => `<a href="${url}">Link</a>`)) });

describe.each(allTargets)('the trash on $name', (target) => {
  const t = useSite(target);
  const isLive = target.store === 'api';
  const put = (files: Record<string, string>) => (writeFiles(t.site.root, files), t.site.dropCache());
  const status = async (url: string) => (await t.site.visit(url)).status;
  const links = async (url: string) =>
    [...(await t.site.visit(url)).html.matchAll(/<a href="([^"]*)"/g)].map((found) => found[1]);
  const moveFolder = (from: string, to: string) => {
    renameSync(join(t.site.root, 'pages', from), join(t.site.root, 'pages', to));
    t.site.dropCache();
  };
  /** Returns a list that gets each of these URLs that a visitor finds after some request. */
  const watch = (...urls: string[]) => {
    const seen: string[] = [];
    t.site.proxy?.inject(
      () => true,
      async ({ forward, response, route }) => {
        const { reply, bytes } = await forward();
        for (const url of urls)
          if (t.site.stored(url) && (await status(url)) !== 404) seen.push(`${url} after ${route}`);
        response.writeHead(reply.statusCode!, reply.headers).end(bytes);
      },
      Infinity,
    );
    return seen;
  };

  it('never shows what a private parent hid, through delete, undo, redo and restore', async () => {
    put({ 'pages/team/notes/pay/data': pageFile('pay', 'Pay') });
    const seen = watch('/notes', '/notes/pay');
    const { diff } = await t.agent.call('pages.delete', { url: '/team/notes', dry_run: true });
    expect(diff.includes('+private: true')).toBe(isLive);
    const deleted = await t.agent.confirm('pages.delete', { url: '/team/notes' });
    const undone = await t.agent.call('site.undo');
    expect([undone.ok, t.site.stored('/team/notes').published.private]).toEqual([true, false]);
    await t.agent.confirm('site.undo', { change_id: undone.change_id });
    expect((await t.agent.call('pages.trash_restore', { url: '/team/notes' })).ok).toBe(true);
    await t.agent.confirm('site.undo');
    await t.agent.confirm('site.undo', { change_id: deleted.change_id });
    expect(t.site.stored('/team/notes').published.private).toBe(false);
    expect(seen).toEqual([]);
  });

  it('keeps a new page with a draft of our own hidden when its creation is undone and redone', async () => {
    const seen = watch('/plan');
    await t.agent.call('pages.create', { target_url: '/team', title: 'Plan' });
    const { change_id } = await t.agent.confirm('site.undo');
    expect((await t.agent.call('site.undo', { change_id })).ok).toBe(true);
    await t.agent.call('pages.update', { url: '/team/plan', fields: { intro: 'Ours' }, publish: false });
    await t.agent.confirm('pages.delete', { url: '/team/plan' });
    expect((await t.agent.call('site.undo')).ok).toBe(true);
    const { draft, published } = t.site.stored('/team/plan');
    expect([draft.intro, published.intro, Boolean(published.private), seen]).toEqual([
      'Ours',
      undefined,
      false,
      [],
    ]);
  });

  it('asks before such a page is restored where visitors get it', async () => {
    await t.agent.confirm('pages.delete', { url: '/team/notes' });
    const args = { url: '/team/notes', target_url: '/blog' };
    expect((await t.agent.call('pages.trash_restore', args)).reason).toContain('Visitors get /blog/notes');
    expect((await t.agent.confirm('pages.trash_restore', args)).published).toBe(true);
    expect(await status('/blog/notes')).toBe(200);
  });

  it('restores a hidden page whose folder has an odd name', async () => {
    put({ 'pages/team/v1.2/data': pageFile('v1.2', 'Old') });
    const seen = watch('/v1-2');
    await t.agent.confirm('pages.delete', { url: '/team/v1.2' });
    await t.agent.confirm('site.undo');
    expect([t.site.stored(isLive ? '/team/v1-2' : '/team/v1.2').published.private, seen]).toEqual([
      false,
      [],
    ]);
  });

  it("says when someone's draft, or a deletion elsewhere, leaves a page public for a moment", async () => {
    t.site.editAsColleague('/team/notes', 'draft', { intro: 'Theirs' });
    const before = t.site.stored('/team/notes');
    const warns = async (name: string, args: object = {}) =>
      /public.* for a moment/.test((await t.agent.call(name, { ...args, dry_run: true })).reason ?? '');
    expect(await warns('pages.delete', { url: '/team/notes' })).toBe(isLive);
    await t.agent.confirm('pages.delete', { url: '/team/notes' });
    expect(t.site.stored('/.trash/notes')).toEqual(before);
    expect(await warns('site.undo')).toBe(isLive);
    put({ 'pages/.trash/other/data': pageFile('other', 'Other') });
    expect(await warns('pages.trash_restore', { url: '/.trash/other', target_url: '/team' })).toBe(isLive);
  });

  it('does not take a page with other children for the one that was deleted', async () => {
    put({ 'pages/about/old/data': pageFile('old', 'Old') });
    await t.agent.confirm('pages.delete', { url: '/about' });
    moveFolder('.trash/about/old', '.trash/about/new');
    await expect(t.agent.confirm('site.undo')).rejects.toThrow('CONFLICT');
    expect([await status('/about'), readdirSync(join(t.site.root, 'pages/.trash'))]).toEqual([
      404,
      ['about'],
    ]);
    await t.agent.confirm('pages.trash_restore', { url: '/.trash/about' });
    expect(await status('/about/new')).toBe(200);
  });

  it('does not write an old copy over a child that was edited meanwhile', async () => {
    put({ 'pages/about/kid/data': linking('kid', '/about') });
    await t.agent.confirm('pages.delete', { url: '/about' });
    put({ 'pages/.trash/about/kid/data': linking('kid', '/contact') });
    const restore = () =>
      t.agent.confirm('pages.trash_restore', { url: '/.trash/about', target_url: '/blog' });
    expect((await restore().catch(restore)).trash_notes[0]).toContain('no links follow');
    expect(await links('/blog/about/kid')).toEqual(['/contact']);
  });

  it('lets links follow a page that is restored elsewhere, and back', async () => {
    put({
      'pages/blog/first/data': linking('first', '/blog/first/kid'),
      'pages/blog/first/kid/data': linking('kid', '/blog/first', '/about'),
    });
    await t.agent.confirm('pages.delete', { url: '/blog/first' });
    const reply = await t.agent.confirm('pages.trash_restore', { url: '/blog/first', target_url: '/about' });
    expect(reply.links_updated_in).toEqual(['/about/first', '/about/first/kid', '/']);
    expect([await links('/'), await links('/about/first/kid')]).toEqual([
      ['/about/first'],
      ['/about/first', '/about'],
    ]);
    await t.agent.confirm('site.undo');
    expect(await links('/')).toEqual(['/blog/first']);
    await t.agent.confirm('site.undo');
    expect([await links('/'), await links('/blog/first')]).toEqual([['/blog/first'], ['/blog/first/kid']]);
  });

  it.each(['pages.trash_restore', 'site.undo'])('%s follows the moves since the deletion', async (name) => {
    put({ 'pages/blog/first/data': linking('first', '/contact', '/blog/second', '/about') });
    const { change_id } = await t.agent.confirm('pages.delete', { url: '/blog/first' });
    await t.agent.confirm('pages.update', { url: '/blog', title: 'News' });
    await t.agent.confirm('pages.move', { url: '/contact', target_url: '/news' });
    await t.agent.confirm(name, name === 'site.undo' ? { change_id } : { url: '/blog/first' });
    expect(await links('/news/first')).toEqual(['/news/contact', '/news/second', '/about']);
    expect(await links('/')).toEqual(['/news/first']);
  });

  it('leaves links with the page that has taken the address, and says so', async () => {
    put({ 'pages/blog/first/kid/data': linking('kid', '/blog/first') });
    await t.agent.confirm('pages.delete', { url: '/blog/first' });
    await t.agent.call('pages.create', { target_url: '/blog', title: 'First' });
    const reply = await t.agent.confirm('pages.trash_restore', { url: '/blog/first' });
    expect(reply.trash_notes).toEqual([expect.stringContaining('links to it in / stay')]);
    expect([await links('/'), await links('/blog/first-1/kid')]).toEqual([
      ['/blog/first'],
      ['/blog/first-1'],
    ]);
  });

  it("leaves a page its free name rather than touch someone's draft, and links follow", async () => {
    put({ 'pages/first/data': pageFile('first', 'Top') });
    t.site.editAsColleague('/blog/first', 'draft', { intro: 'Theirs' });
    const url = isLive ? '/blog/first-1' : '/blog/first';
    const notes = isLive ? [expect.stringContaining(`comes back as ${url}`)] : undefined;
    expect((await t.agent.confirm('pages.delete', { url: '/blog/first' })).trash_notes).toEqual(notes);
    expect((await t.agent.confirm('site.undo')).trash_notes).toEqual(notes);
    expect([await links('/'), t.site.stored(url).draft.intro]).toEqual([[url], 'Theirs']);
    expect(t.site.proxy?.routes.slice(t.site.proxy.routes.lastIndexOf('page/delete')) ?? []).not.toContain(
      'page/discard-draft',
    );
  });

  it('says where a page with a draft is that was deleted elsewhere and got another name', async () => {
    put({ 'pages/.trash/about/data': pageFile('about', 'Older') });
    t.site.editAsColleague('/.trash/about', 'draft', { intro: 'Theirs' });
    const { url, note } = await t.agent.confirm('pages.trash_restore', {
      url: '/.trash/about',
      target_url: '/blog',
    });
    expect([url, note]).toEqual(
      isLive ? ['/blog/about-1', expect.stringContaining('not as /blog/about')] : ['/blog/about', undefined],
    );
    expect(t.site.stored(url).draft.intro).toBe('Theirs');
  });

  it('names the documents that link into what is deleted', async () => {
    put({ 'pages/about/data': linking('about', '/pages/blog/first/a.pdf') });
    const preview = await t.agent.call('pages.delete', { url: '/blog' });
    const reply = await t.agent.confirm('pages.delete', { url: '/blog' });
    expect([preview.used_by, reply.used_by]).toEqual([
      ['/', '/about'],
      ['/', '/about'],
    ]);
    expect(existsSync(join(t.site.root, 'pages/blog'))).toBe(false);
  });
});
