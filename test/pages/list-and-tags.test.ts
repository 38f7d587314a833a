import { describe, expect, it } from 'vitest';
import { fixtureSite, pageFile, paragraphs } from '../support/fixture-site.js';
import { folderTarget, realTargets, standInTargets, useSite } from '../support/sites.js';

const list = (filter: string) => ({ id: filter, type: 'pagelist', data: { type: 'all', filter }, tunes: [] });
const content = () =>
  fixtureSite({
    'pages/about/data': pageFile('about', 'About', {
      ':lastModified': '2026-06-01T01:00:00+02:00',
      intro: 'Who we are',
      numberPrice: '9.5',
      filter: 'news',
      '+main': {
        blocks: [
          {
            id: 's',
            type: 'layoutSection',
            data: { content: { blocks: [list('news'), list('newsletter')] } },
            tunes: [],
          },
        ],
      },
    }),
    'pages/contact/data': pageFile('contact', 'Contact', {
      ':lastPublished': '2026-05-31T23:30:00+00:00',
      numberPrice: '9.25',
      tags: 'News, newsletter',
      '+main': paragraphs(
        '<a href="/blog?page=1&amp;tag=news">Ours</a> <a href="https://other.example/?tag=news">Theirs</a>',
      ),
    }),
  });

describe.each([folderTarget, standInTargets[1]!, ...realTargets.slice(-1)])('on $name', (target) => {
  const t = useSite(target, {}, content);
  const rows = async (args: object) => (await t.agent.call('pages.list', args)).pages;
  const urls = async (args: object) => (await rows(args)).map(({ url }: any) => url);

  it('lists pages by their time of change, also in a stage', async () => {
    expect(await rows({ sort: 'modified', limit: 2, fields_csv: 'title' })).toEqual([
      { url: '/contact', title: 'Contact', modified: '2026-05-31T23:30:00+00:00' },
      { url: '/about', title: 'About', modified: '2026-05-31T23:00:00+00:00' },
    ]);
    expect(await urls({ modified_since: '2026-05-01', modified_before: '2026-05-31T23:15Z' })).toEqual([
      '/about',
    ]);
    expect(await urls({ modified_since: '2026-05-01' })).toEqual(['/contact', '/about']);
    await t.agent.call('pages.update', { url: '/blog', fields: { intro: 'New' }, publish: false });
    await t.agent.call('pages.move', { url: '/about', target_url: '/blog', stage: 's' });
    await t.agent.call('pages.update', { url: '/contact', fields: { intro: 'Staged' }, stage: 's' });
    expect(await urls({ modified_since: 'yesterday' })).toEqual(['/blog']);
    expect(
      await rows({ modified_since: '2026-05-01', fields_csv: 'intro', sort: 'url', stage: 's' }),
    ).toMatchObject([
      { url: '/blog', intro: 'New' },
      { url: '/blog/about', intro: 'Who we are' },
      { url: '/contact', intro: 'Staged' },
    ]);
    const unstamped = { ':lastModified': undefined, ':lastPublished': undefined };
    t.site.editAsColleague('/team', 'published', unstamped);
    await t.agent.call('shared.set', { fields: { sitename: 'Renamed' } });
    expect(await urls({ modified_since: '1h' })).toEqual(['/blog']);
    expect((await t.agent.fail('pages.list', { modified_since: 'lately' })).message).toMatch(
      /not a date.*7d/,
    );
  });

  it("shows and sorts by any field, and only by a page's own value", async () => {
    expect(await urls({ sort: 'numberPrice', limit: 3 })).toEqual(['/contact', '/about', '/']);
    expect(await urls({ sort: 'date desc', context: '/blog', offset: 1 })).toEqual([
      '/blog/second',
      '/blog/first',
    ]);
    expect(await t.agent.call('pages.list', { fields_csv: '+main, sitename', limit: 1 })).toMatchObject({
      pages: [{ url: '/', '+main': 'Read [the first post](/blog/first).' }],
      note: 'None of these pages has sitename.',
      next: 1,
    });
  });

  it('renames a tag in pages, lists and links as one change', async () => {
    const before = t.site.stored('/about').published['+main'];
    await t.agent.call('shared.set_component', { name: 'Latest', content: '::pagelist {"filter":"news"}' });
    const reply = await t.agent.confirm('site.rename_tag', { tag: 'news', new_name: 'R&D notes' });
    expect(reply).toMatchObject({
      pages: 2,
      published: true,
      filters_updated_in: ['/about', '/contact', 'components'],
    });
    expect(reply.notes[0]).toContain('"News" is another tag');
    expect(t.site.stored('/blog/first').published.tags).toBe('R&D notes, Café');
    const about = t.site.stored('/about').published;
    expect(about.filter).toBe('R&amp;D notes');
    expect(about['+main'].blocks[0].data.content.blocks.map(({ data }: any) => data.filter)).toEqual([
      'R&amp;D notes',
      'newsletter',
    ]);
    expect(t.site.stored('/contact').published['+main'].blocks[0].data.text).toMatch(
      /&amp;tag=R%26D\+notes".*\?tag=news"/,
    );
    if (target.install) expect((await t.site.visit('/about')).html).toContain('/blog/second');
    await t.agent.confirm('site.undo');
    expect(t.site.stored('/about').published['+main']).toEqual(before);
  });

  it('merges tags in a stage, leaves a waiting draft unpublished, and refuses what is no tag', async () => {
    t.site.editAsColleague('/blog/second', 'draft', { intro: 'Half done' });
    const reply = await t.agent.call('site.rename_tag', { tag: 'news', new_name: 'Café', stage: 's' });
    expect(reply).toMatchObject({ merged: true, drafts_in: ['/blog/second'] });
    await t.agent.confirm('stage.release', { stage: 's' });
    expect(t.site.stored('/blog/first').published.tags).toBe('Café');
    expect(t.site.stored('/blog/second')).toMatchObject({
      draft: { tags: 'Café' },
      published: { tags: 'news' },
    });
    expect((await t.agent.fail('site.rename_tag', { tag: 'newsleter', new_name: 'x' })).message).toContain(
      'newsletter',
    );
    expect((await t.agent.fail('site.rename_tag', { tag: 'café', new_name: 'a, b' })).message).toContain(
      'comma',
    );
  });
});

describe.each([folderTarget, standInTargets[1]!])(
  'a tag that is renamed in one branch on $name',
  (target) => {
    const t = useSite(target);
    const rename = (url: string) => t.agent.confirm('site.rename_tag', { tag: 'news', new_name: 'Neu', url });

    it('changes in the filters that pick from that branch, wherever they are', async () => {
      const links = '[Blog](/blog?filter=news) [Us](/about?filter=news)';
      const list = '::pagelist {"type":"children","context":"/blog","filter":"news"}';
      await t.agent.confirm('pages.update', { url: '/about', tags: ['news'], fields: { '+main': list } });
      await t.agent.confirm('pages.update', { url: '/blog', fields: { '+main': links } });
      await t.agent.confirm('shared.set', { fields: { '+footer': links } });
      expect(await rename('/blog')).toMatchObject({
        pages: 2,
        filters_updated_in: ['/about', '/blog', 'shared'],
        notes: ['Outside /blog, it stays on 1 page.'],
      });
      expect((await t.site.visit('/blog')).html.match(/\/\w+\?filter=\w+/g)).toEqual(
        Array(2).fill(['/blog?filter=Neu', '/about?filter=news']).flat(),
      );
      expect(t.site.stored('/about').published).toMatchObject({
        tags: 'news',
        '+main': { blocks: [{ data: { filter: 'Neu' } }] },
      });
      if (t.site.automad) expect((await t.site.visit('/about')).html).toContain('href="/blog/second"');
    });

    it('tells of a branch without the tag, and of one that visitors cannot reach', async () => {
      await expect(rename('/team')).rejects.toThrow('No page in /team has the tag');
      await t.agent.confirm('pages.update', { url: '/team/notes', tags: ['news'] });
      expect(await rename('/team')).toMatchObject({ pages: 1, published: false });
      expect(t.site.stored('/team/notes').published.tags).toBe('Neu');
    });
  },
);
