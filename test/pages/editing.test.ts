import { describe, expect, it } from 'vitest';
import { paragraphs } from '../support/fixture-site.js';
import { allTargets, useSite } from '../support/sites.js';

describe.each(allTargets)('creating and updating pages on $name', (target) => {
  const t = useSite(target);

  it('creates a page with its fields and tags, like its siblings', async () => {
    const fields = { '+main': paragraphs('Fresh bread'), textTeaser: 'A teaser' };
    const reply = await t.agent.call('pages.create', {
      target_url: '/blog',
      title: 'Über Brot & Butter',
      tags: ['food'],
      date: '3 March 2027',
      fields,
    });
    expect(reply).toMatchObject({ ok: true, url: '/blog/ueber-brot-and-butter', published: true });
    expect(t.site.stored(reply.url).published).toMatchObject({
      title: 'Über Brot & Butter',
      template: 'post',
      tags: 'food',
      date: '2027-03-03',
    });
    expect(t.site.stored(reply.url).published.theme).toBeUndefined();
    expect((await t.site.visit(reply.url)).html).toContain('Fresh bread');
    expect((await t.agent.call('pages.get', { url: reply.url })).revision).toBe(reply.revision);
  });

  it.each([
    ['About', '/about-1'],
    ['Feed', '/feed-1'],
    ['Data', '/data-1'],
    ['日本語のページタイトル', expect.stringMatching(/^\/[0-9a-f]{16}$/)],
    ['word '.repeat(20).trim(), `/${'word-'.repeat(12).slice(0, -1)}`],
  ])('gives the title "%s" a URL that works and stays', async (title, url) => {
    const reply = await t.agent.call('pages.create', { target_url: '/', title });
    expect(reply.url).toEqual(url);
    expect((await t.agent.call('pages.update', { url: reply.url, fields: { intro: 'Hello' } })).url).toBe(
      reply.url,
    );
    expect(await t.site.visit(reply.url)).toMatchObject({
      status: 200,
      html: expect.stringContaining(title),
    });
  });

  it('changes only what was sent', async () => {
    for (const url of ['/about', '/team', '/blog/custom', '/contact', '/']) {
      const {
        ':lastModified': _modified,
        ':lastPublished': _published,
        ...before
      } = t.site.stored(url).published;
      expect((await t.agent.call('pages.update', { url, fields: { metaTitle: 'New' } })).url).toBe(url);
      expect(t.site.stored(url).published).toMatchObject({ ...before, metaTitle: 'New' });
      expect(t.site.stored(url).published.theme).toBeUndefined();
      expect(t.site.stored(url).draft).toEqual([]);
    }
    expect((await t.site.visit('/team')).status).toBe(404);
  });

  it('clears a field with "" and reports a change of nothing', async () => {
    await t.agent.call('pages.update', { url: '/about', fields: { intro: '', leftover: null } });
    expect(t.site.stored('/about').published).toMatchObject({ leftover: 'kept' });
    expect(t.site.stored('/about').published.intro).toBeUndefined();
    const again = await t.agent.call('pages.update', { url: '/about', fields: { intro: '' } });
    expect(again.changed).toBe(false);
    expect(again.change_id).toBeUndefined();
  });

  it.each([{ title: 'Opening' }, { fields: { title: 'Opening' } }])(
    'confirms a new title sent as %o and follows it',
    async (change) => {
      const args = { url: '/blog/first', ...change };
      const pending = await t.agent.call('pages.update', args);
      expect(pending).toMatchObject({
        allowed: 'pending',
        links_updated_in: ['/'],
        diff: expect.stringContaining('+title: Opening'),
      });
      expect((await t.site.visit('/blog/first')).status).toBe(200);
      expect(
        await t.agent.call('pages.update', { ...args, confirm_token: pending.confirmToken }),
      ).toMatchObject({ url: '/blog/opening', published: true });
      expect((await t.site.visit('/blog/opening')).status).toBe(200);
      expect((await t.site.visit('/')).html).toContain('href="/blog/opening"');
      const { pages } = await t.agent.call('pages.list', { context: '/blog' });
      expect(pages.map((page) => page.url)).toEqual(['/blog/second', '/blog/opening', '/blog/custom']);
    },
  );

  it('keeps the URL for a slug that was chosen or is sent', async () => {
    expect((await t.agent.confirm('pages.update', { url: '/blog/custom', title: 'Other' })).url).toBe(
      '/blog/custom',
    );
    expect(
      (await t.agent.confirm('pages.update', { url: '/about', title: 'Our Story', slug: 'about' })).url,
    ).toBe('/about');
    expect((await t.site.visit('/about')).html).toContain('Our Story');
    expect((await t.agent.fail('pages.update', { url: '/about', slug: 'blog' })).code).toBe('CONFLICT');
  });

  it.each([
    [{ fields: { url: ['/a'] } }, /url takes text/],
    [{ fields: { tags: { a: 1 } } }, /tags must be a list/],
    [{ fields: { private: 'maybe' } }, /true or false/],
    [{ fields: { '+main': { nope: 1 } } }, /blocks/],
    [{ fields: { ':created': 'x' } }, /not a field/],
    [{ fields: { intro: '\ud83d' } }, /half of a character/],
    [{ date: 'next week' }, /not a date/],
    [{ date: '01/02/2027' }, /2027-02-01 or 2027-01-02/],
    [{ template: 'psot' }, /Did you mean post/],
    [{ template: 'test/nope/page' }, /not installed/],
    [{ title: ' ' }, /blank/],
  ])('refuses %o before it reaches the site', async (change, message) => {
    const before = t.site.stored('/about');
    expect(await t.agent.fail('pages.update', { url: '/about', ...change })).toMatchObject({
      code: 'VALIDATION',
      message: expect.stringMatching(message),
    });
    expect(t.site.stored('/about')).toEqual(before);
  });

  it('reads "false" as false, and pins a theme only when asked', async () => {
    await t.agent.call('pages.update', {
      url: '/about',
      template: 'test/other/page',
      fields: { private: 'false' },
    });
    expect(t.site.stored('/about').published).toMatchObject({
      theme: 'test/other',
      template: 'page',
      private: false,
    });
    await t.agent.call('pages.update', { url: '/about', fields: { theme: '' } });
    expect(t.site.stored('/about').published.theme).toBeUndefined();
    expect((await t.site.visit('/about')).status).toBe(200);
  });

  it('offers near matches for a wrong URL', async () => {
    expect(await t.agent.fail('pages.get', { url: '/blgo' })).toMatchObject({
      code: 'NOT_FOUND',
      message: expect.stringContaining('Did you mean /blog'),
    });
    expect((await t.agent.fail('pages.get', { url: '/../shared' })).code).toBe('VALIDATION');
  });

  it('says when visitors do not get a published change', async () => {
    const underPrivate = await t.agent.call('pages.update', { url: '/team/notes', fields: { intro: 'x' } });
    expect(underPrivate).toMatchObject({
      published: false,
      why: expect.stringContaining('/team is private'),
    });
    await t.agent.call('pages.create', { target_url: '/', title: 'Later', publish: false });
    const underDraft = await t.agent.call('pages.create', { target_url: '/later', title: 'Child' });
    expect(underDraft).toMatchObject({
      published: false,
      why: expect.stringContaining('/later is not published'),
    });
    expect((await t.site.visit('/later/child')).status).toBe(404);
    await t.agent.call('pages.publish', { url: '/later' });
    expect(
      (await t.agent.call('pages.update', { url: '/later/child', fields: { intro: 'x' } })).published,
    ).toBe(true);
  });

  it('keeps all of 20 parallel updates to one page', async () => {
    const names = Array.from({ length: 20 }, (_unused, index) => `field${index}`);
    await Promise.all(
      names.map((name) => t.agent.call('pages.update', { url: '/about', fields: { [name]: name } })),
    );
    expect(t.site.stored('/about').published).toMatchObject(
      Object.fromEntries(names.map((name) => [name, name])),
    );
  });

  it('refuses a stale revision', async () => {
    const { revision } = await t.agent.call('pages.get', { url: '/about' });
    t.site.editAsColleague('/about', 'published', { intro: 'Theirs' });
    const args = { url: '/about', fields: { intro: 'Ours' }, expected_revision: revision };
    expect((await t.agent.fail('pages.update', args)).code).toBe('CONFLICT');
    expect(t.site.stored('/about').published.intro).toBe('Theirs');
  });

  it('plans a batch whole, asks once and reports each item', async () => {
    t.site.editAsColleague('/blog/second', 'published', {
      '+main': paragraphs('<a href="/blog/first">Before</a>'),
    });
    const items = [
      { url: '/blog', title: 'Journal' },
      { url: '/blog/first', title: 'One' },
      { url: '/blog/second', title: 'Two' },
      { url: '/blog/custom', tags: ['kept'] },
      { url: '/missing', tags: ['x'] },
    ];
    const reply = await t.agent.confirm('pages.batch_update', { items });
    expect(reply.results.map((item) => item.resultingUrl ?? item.code)).toEqual([
      '/journal',
      '/journal/one',
      '/journal/two',
      '/journal/custom',
      'NOT_FOUND',
    ]);
    expect(reply.ok).toBe(false);
    expect((await t.site.visit('/journal/two')).html).toContain('href="/journal/one"');
    await t.agent.confirm('site.undo');
    expect((await t.site.visit('/blog/second')).html).toContain('href="/blog/first"');
    expect(t.site.stored('/blog/custom').published.tags).toBeUndefined();
  });
});
