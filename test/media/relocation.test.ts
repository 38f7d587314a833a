import { describe, expect, it } from 'vitest';
import { pageFile, paragraphs, publishedFile } from '../support/fixture-site.js';
import { allTargets } from '../support/sites.js';
import { imageBlock, png, useMediaSite } from './support.js';

const showing = (url: string) => ({ '+main': { blocks: [imageBlock(url)] } });

describe.each(allTargets)('renaming and moving files on $name', (target) => {
  const t = useMediaSite(target);
  const imageOf = (url: string, state = 'published') => t.site.stored(url)[state]['+main'].blocks[0].data.url;
  const rename = (filename: string, new_name: string, url?: string) =>
    t.agent.confirm('media.rename', { url, filename, new_name });

  it('moves a file with its caption and its references, and leaves namesakes alone', async () => {
    const namesake = pageFile('contact', 'Contact', showing('logo.png'));
    t.put({
      'pages/about/logo.png': png(1),
      'pages/about/logo.png.caption': 'Ours',
      'pages/about/data': pageFile('about', 'About', {
        ...showing('logo.png'),
        intro: 'We call it logo.png here',
      }),
      'pages/contact/logo.png': png(2),
      'pages/contact/data': namesake,
      'pages/blog/first/data': pageFile('first', 'First', { textTeaser: '![x](/pages/about/logo.png)' }),
    });
    const args = { url: '/about', filename: 'logo.png', target_url: '/shared' };
    const pending = await t.agent.call('media.move', args);
    expect(pending.references_updated_in).toEqual(['/about', '/blog/first']);
    expect(pending.diff).toContain('+textTeaser: ![x](/shared/logo.png)');
    expect(t.names('shared')).toEqual([]);

    await t.agent.call('media.move', { ...args, confirm_token: pending.confirmToken });
    expect(t.names('pages/about')).toEqual([]);
    expect(t.file('shared/logo.png')).toEqual(png(1));
    expect(String(t.file('shared/logo.png.caption'))).toBe('Ours');
    expect(imageOf('/about')).toBe('/shared/logo.png');
    expect(t.site.stored('/about')).toMatchObject({
      draft: [],
      published: { intro: 'We call it logo.png here' },
    });
    expect(t.site.stored('/blog/first').published.textTeaser).toBe('![x](/shared/logo.png)');
    expect(String(t.file('pages/contact/data'))).toBe(namesake);
    expect((await t.site.visit('/about')).html).toContain('/shared/logo.png');

    await t.agent.confirm('site.undo');
    expect(t.names('shared')).toEqual([]);
    expect(t.file('pages/about/logo.png')).toEqual(png(1));
    expect(String(t.file('pages/about/logo.png.caption'))).toBe('Ours');
    expect(imageOf('/about')).toBe('logo.png');
  });

  it('follows a rename in the shared data, the components and redirects', async () => {
    t.put({
      'shared/a.png': png(),
      'shared/components': publishedFile({
        components: [{ id: 'c', name: 'C', blocks: [imageBlock('/shared/a.png')] }],
      }),
    });
    t.site.editAsColleague('shared', 'published', { imageLogo: '/shared/a.png' });
    t.site.editAsColleague('/contact', 'published', { url: '/shared/a.png' });
    expect(await rename('a.png', 'New Logo')).toMatchObject({
      path: '/shared/new-logo.png',
      references_updated_in: ['/contact', 'shared', 'components'],
    });
    expect(t.site.stored('shared').published).toMatchObject({
      imageLogo: '/shared/new-logo.png',
      theme: 'test/plain',
    });
    expect(t.site.stored('components').published.components[0].blocks[0].data.url).toBe(
      '/shared/new-logo.png',
    );
    expect(t.site.stored('/contact').published.url).toBe('/shared/new-logo.png');
  });

  it('leaves no version of a page with a draft without its file, and publishes no draft', async () => {
    t.put({
      'shared/a.png': png(),
      'pages/about/data': pageFile('about', 'About', showing('/shared/a.png')),
      'pages/blog/data': pageFile('blog', 'Blog', showing('/shared/a.png')),
      'pages/new/data': JSON.stringify({
        draft: { title: 'New', slug: 'new', template: 'page', ...showing('/shared/a.png') },
      }),
    });
    t.site.editAsColleague('/about', 'draft', { intro: 'Secret plan' });
    t.site.editAsColleague('/blog', 'draft', { '+main': paragraphs('Secret plan, without the image') });
    t.site.editAsColleague('/contact', 'draft', { intro: 'Unrelated' });
    // A live site reaches a published version only by taking the draft away, so there the old file stays.
    const isLive = target.store === 'api';
    const expectEverywhere = async (path: string) => {
      expect([imageOf('/about', 'draft'), imageOf('/new', 'draft')]).toEqual([path, path]);
      for (const url of ['/about', '/blog']) {
        expect(imageOf(url)).toBe(isLive ? '/shared/a.png' : path);
        expect(t.file(imageOf(url))).toEqual(png());
      }
      for (const url of ['/about', '/blog']) {
        expect((await t.site.visit(url)).html).not.toContain('Secret plan');
        expect(JSON.stringify(t.site.stored(url).draft)).toContain('Secret plan');
      }
      expect((await t.site.visit('/new')).status).toBe(404);
      expect(t.site.stored('/contact').draft.intro).toBe('Unrelated');
    };

    expect(await rename('a.png', 'b.png')).toMatchObject(
      isLive
        ? {
            references_updated_in: ['/about', '/new'],
            old_file_kept: '/shared/a.png',
            links_behind_drafts: expect.stringContaining('/about, /blog'),
          }
        : { references_updated_in: ['/about', '/blog', '/new'] },
    );
    await expectEverywhere('/shared/b.png');
    expect((await t.agent.call('pages.publish', { url: '/about' })).allowed).toBe('pending');
    await t.agent.confirm('site.undo');
    await expectEverywhere('/shared/a.png');
    expect(t.names('shared')).toEqual(['a.png']);
  });

  it('keeps a shared draft that has nothing to do with the file, also when it changes before the undo', async () => {
    t.put({ 'shared/a.png': png() });
    t.site.editAsColleague('shared', 'draft', { sitename: 'Secret' });
    expect((await rename('a.png', 'b.png')).references_updated_in).toBeUndefined();
    expect(t.site.stored('shared')).toMatchObject({
      draft: { sitename: 'Secret' },
      published: { sitename: 'Test Site' },
    });
    t.site.editAsColleague('shared', 'draft', { sitename: 'Secret 2' });
    await t.agent.confirm('site.undo');
    expect(t.names('shared')).toEqual(['a.png']);
    expect(t.site.stored('shared').draft.sitename).toBe('Secret 2');
  });

  it('changes nothing when the name is taken or the type would change', async () => {
    const page = pageFile('about', 'About', showing('a.png'));
    t.put({
      'pages/about/a.png': png(1),
      'pages/about/data': page,
      'shared/a.png': png(2),
      'pages/about/b.png': png(3),
    });
    const file = { url: '/about', filename: 'a.png' };
    expect((await t.agent.fail('media.move', { ...file, target_url: '/shared' })).code).toBe('CONFLICT');
    expect((await t.agent.fail('media.rename', { ...file, new_name: 'B.png' })).code).toBe('CONFLICT');
    expect((await t.agent.fail('media.rename', { ...file, new_name: 'x.jpg' })).message).toContain('.png');
    expect(String(t.file('pages/about/data'))).toBe(page);
    expect(t.names('pages/about')).toEqual(['a.png', 'b.png']);
  });

  it.each([
    ['My Föto.PNG', 'my-foeto.png'],
    ['LOGO.PNG', 'logo.png'],
  ])('repairs the name %s', async (name, repaired) => {
    t.put({ [`pages/about/${name}`]: png(), 'pages/about/data': pageFile('about', 'About', showing(name)) });
    const { irreversible } = await rename(name, name, '/about');
    expect(t.names('pages/about')).toEqual([repaired]);
    expect(imageOf('/about')).toBe(repaired);
    expect((await t.site.visit('/about')).status).toBe(200);

    const undone = await t.agent.confirm('site.undo').then(
      () => true,
      () => false,
    );
    expect(undone).toBe(target.store === 'folder');
    expect(irreversible === undefined).toBe(undone);
    expect([imageOf('/about'), ...t.names('pages/about')]).toEqual(
      undone ? [name, name] : [repaired, repaired],
    );
  });
});
