import { describe, expect, it } from 'vitest';
import { pageFile, paragraphs, publishedFile } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { folderTarget, realTargets, useSite } from '../support/sites.js';

describe.each([folderTarget, ...realTargets.slice(-1)])('sites as people keep them, on $name', (target) => {
  const t = useSite(target);
  const add = (files: Record<string, string>) => {
    writeFiles(t.site.root, files);
    t.site.dropCache();
  };
  const urls = async () => (await t.agent.call('pages.list')).pages.map((page) => page.url);

  it.each([
    ['Our_Team', '/our-team'],
    ['über-uns', '/ueber-uns'],
    ['feed', '/feed-1'],
  ])('moves and deletes the folder %s, and undoes both', async (folder, url) => {
    add({
      [`pages/${folder}/data`]: pageFile(folder, 'Odd'),
      'pages/index': JSON.stringify(['about', folder, 'blog', 'team', 'contact']),
      'pages/about/data': pageFile('about', 'About', { '+main': paragraphs(`<a href="${url}">Odd</a>`) }),
    });
    const before = await urls();
    const moved = await t.agent.confirm('pages.move', { url, target_url: '/blog' });
    expect((await t.site.visit(moved.url)).status).toBe(200);
    expect((await t.site.visit('/about')).html).toContain(`href="${moved.url}"`);
    await t.agent.confirm('site.undo');
    expect((await t.site.visit('/about')).html).toContain(`href="${url}"`);
    await t.agent.confirm('pages.delete', { url });
    await t.agent.confirm('site.undo');
    expect(await urls()).toEqual(before);
  });

  it('restores a page with its draft, under a free name if a live site has its own at the top level', async () => {
    add({ 'pages/blog/about/data': pageFile('about', 'About the blog') });
    t.site.editAsColleague('/blog/about', 'draft', { intro: 'Theirs' });
    await t.agent.confirm('pages.delete', { url: '/blog/about' });
    const url = target.store === 'folder' ? '/blog/about' : '/blog/about-1';
    expect((await t.agent.confirm('site.undo')).affected).toEqual([url]);
    expect(t.site.stored(url).draft).toMatchObject({ intro: 'Theirs' });
    expect(await t.site.visit(url)).toMatchObject({
      status: 200,
      html: expect.not.stringContaining('Theirs'),
    });
  });

  it('keeps an unpublished page hidden when a component that it embeds links to a renamed page', async () => {
    const { embed } = await t.agent.call('shared.set_component', {
      name: 'Link',
      content: 'See [us](/about).',
    });
    await t.agent.call('shared.set_component', { name: 'Other', content: 'Soon', publish: false });
    await t.agent.call('pages.create', {
      target_url: '/',
      title: 'Later',
      fields: { '+main': embed },
      publish: false,
    });
    const batch = await t.agent.confirm('pages.batch_update', { items: [{ url: '/about', title: 'Story' }] });
    expect(batch.links_updated_in).toEqual(['components']);
    expect((await t.site.visit('/later')).status).toBe(404);
  });

  it('edits a page that was written without a title', async () => {
    add({ 'pages/bare-page/data': publishedFile({ template: 'page' }) });
    await t.agent.call('pages.update', { url: '/bare-page', fields: { intro: 'Hello' } });
    expect((await t.site.visit('/bare-page')).html).toContain('Hello');
  });

  it('says that visitors never see the content of a redirect', async () => {
    expect(
      (await t.agent.call('pages.update', { url: '/about', fields: { url: '/contact' } })).published,
    ).toBe(true);
    expect(await t.agent.call('pages.edit', { url: '/about', append: 'More' })).toMatchObject({
      published: false,
      why: expect.stringContaining('redirects'),
    });
  });

  it('says that a page stays public while "private" waits in a draft', async () => {
    t.site.editAsColleague('/about', 'draft', { intro: 'Theirs' });
    expect((await t.agent.call('pages.update', { url: '/about', private: true })).why).toContain(
      'still public',
    );
    expect((await t.agent.call('pages.list', { depth: 1 })).pages[1].private).toBe('in the draft only');
  });

  it('asks before it shows visitors what a private parent hid', async () => {
    expect((await t.agent.call('pages.update', { url: '/team', private: false })).reason).toContain(
      '/team/notes',
    );
    await t.agent.confirm('pages.delete', { url: '/team/notes' });
    expect((await t.agent.call('pages.trash_restore', { url: '/team/notes', target_url: '/' })).allowed).toBe(
      'pending',
    );
    expect((await t.agent.call('pages.update', { url: '/blog', private: true })).notes[0]).toContain(
      'also lose',
    );
  });

  it('says when a cleared field shows the shared value', async () => {
    t.site.editAsColleague('shared', 'published', { intro: 'For all' });
    expect((await t.agent.call('pages.update', { url: '/about', fields: { intro: '' } })).notes).toEqual([
      'intro now shows the shared value.',
    ]);
  });

  it('judges a template by the theme that visitors get', async () => {
    t.site.editAsColleague('shared', 'published', { theme: 'test/other' });
    t.site.editAsColleague('shared', 'draft', { theme: 'test/plain' });
    expect(
      (await t.agent.fail('pages.create', { target_url: '/', title: 'New', template: 'post' })).message,
    ).toContain('test/other has no');
  });

  it("takes only a select field's options", async () => {
    add({
      'packages/test/plain/theme.json':
        '{"options": {"selectTone": {"warm": "Warm", "cold": "Cold"}, "selectMood": "selectTone"}}',
    });
    expect(
      (await t.agent.fail('pages.update', { url: '/about', fields: { selectMood: 'yes' } })).message,
    ).toContain('"warm", "cold"');
    expect((await t.agent.fail('shared.set', { fields: { selectTone: 'yes' } })).code).toBe('VALIDATION');
    expect((await t.agent.call('shared.set', { fields: { selectTone: 'warm' } })).published).toBe(true);
  });

  it("shows every part of someone's draft before publishing it", async () => {
    t.site.editAsColleague('/', 'published', { intro: 'Home has its own' });
    t.site.editAsColleague('shared', 'published', { intro: 'Old', customHTMLHead: '<meta name="verify">' });
    t.site.editAsColleague('shared', 'draft', { intro: 'Hidden change', customHTMLHead: undefined });
    expect((await t.agent.call('shared.publish')).diff).toMatch(
      /^-customHTMLHead[^]*^\+intro: Hidden change/m,
    );
    t.site.editAsColleague('/about', 'published', { url: '/contact' });
    t.site.editAsColleague('/about', 'draft', { url: undefined });
    expect((await t.agent.call('pages.publish', { url: '/about' })).diff).toMatch(/^-url: \/contact/m);
  });
});
