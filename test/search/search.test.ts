import { describe, expect, it } from 'vitest';
import { source } from '../media/support.js';
import { writeFiles } from '../support/scratch.js';
import { addManyPages, paragraphs, publishedFile } from '../support/fixture-site.js';
import { folderTarget, realTargets, standInTargets, useSite } from '../support/sites.js';

describe.each([folderTarget, standInTargets[1]!, ...realTargets.slice(-1)])('search on $name', (target) => {
  const t = useSite(target);
  const publish = (url: string, changes: object) => t.site.editAsColleague(url, 'published', changes);
  const search = (args: object) => t.agent.call('site.search', args);
  const urls = async (args: object) => (await search(args)).results.map((result: any) => result.url);
  const texts = (url: string) =>
    t.site.stored(url).published['+main'].blocks.map((block: any) => block.data.text);

  it('finds visible text across marks, entities, accents and case, and nothing in markup', async () => {
    publish('/about', { '+main': paragraphs('Our <strong>Caf&eacute;</strong>&nbsp;Rosa') });
    publish('/blog', { intro: 'CAFE\u0301 ROSA' });
    const found = await search({ query: 'café rosa' });
    expect(found).toMatchObject({ total: 2, matches: 2 });
    expect(found.results[0]).toEqual({
      url: '/about',
      count: 1,
      hits: [{ field: '+main', block_id: 'p1', context: 'Our Café Rosa' }],
    });
    expect(await urls({ query: 'Café', is_case_sensitive: true })).toEqual(['/about']);
    expect(await urls({ query: '\\bcaf\\w\\b', is_regex: true })).toEqual(['/about', '/blog']);
    for (const query of ['strong', 'nbsp', 'paragraph', 'blog/first', 'cafe'])
      expect(await urls({ query })).toEqual([]);
  });

  it('finds and replaces in the captions of a gallery, but not for a draft', async () => {
    await t.agent.call('media.upload', { url: '/about', source: source('hall.png') });
    await t.agent.call('media.caption', {
      url: '/about',
      filename: 'hall.png',
      caption: 'By ann@old.example',
    });
    await t.agent.call('pages.edit', { url: '/about', append: '::gallery {"files":["hall.png"]}' });
    const captions = async (query: string) => (await search({ query })).captions;
    const found = [{ url: '/about', filename: 'hall.png', caption: 'By ann@old.example' }];
    expect(await captions('old.example')).toEqual(found);

    const args = { query: 'old.example', replace: 'new.example' };
    expect((await t.agent.call('site.replace', { ...args, publish: false })).notes.join()).toContain(
      'no drafts',
    );
    expect(await t.agent.confirm('site.replace', args)).toMatchObject({ replaced: 1, published: true });
    expect(await captions('new.example')).toMatchObject([{ caption: 'By ann@new.example' }]);
    await t.agent.confirm('site.undo', {});
    expect(await captions('old.example')).toEqual(found);
  });

  it('replaces in pages, shared data and components after a preview, and undoes it all', async () => {
    publish('/about', {
      title: 'About Widgets',
      tags: 'widgets',
      imageTeaser: 'widgets.png',
      textTeaser: '[Widgets](/widgets)\n\n> widgets & co',
      '+main': paragraphs('Buy <a href="/widgets" class="widgets">Widgets</a>'),
    });
    writeFiles(t.site.root, {
      'shared/components': publishedFile({
        components: [{ id: 'widgets', name: 'Widgets', ...paragraphs('More widgets') }],
      }),
    });
    publish('shared', { '+footer': paragraphs('Widgets Ltd') });
    const args = { query: 'widgets', replace: '$1.00 <deals>' };
    const pending = await search(args);
    expect(pending).toMatchObject({ allowed: 'pending', replaced: 6, in: 'shared, components, /about' });
    expect(pending.diff).toContain('+title: About $1.00');
    expect(pending.notes.join(' ')).toMatch(/link targets .* \/about.*tags .* \/about/);
    expect(texts('/about')[0]).toContain('Widgets');

    expect(await search({ ...args, confirm_token: pending.confirmToken })).toMatchObject({
      ok: true,
      published: true,
    });
    expect(t.site.stored('/about').published).toMatchObject({
      slug: 'about',
      tags: 'widgets',
      imageTeaser: 'widgets.png',
      textTeaser: '[$1.00 &lt;deals>](/widgets)\n\n> $1.00 &lt;deals> & co',
    });
    expect(t.site.stored('components').published.components[0]).toMatchObject({
      id: 'widgets',
      name: 'Widgets',
    });
    const { html } = await t.site.visit('/about');
    expect(html).toMatch(/class="widgets">\$1\.00 &(lt|LT);deals/);
    expect(html).not.toMatch(/<deals|Widgets/);
    await t.agent.confirm('site.undo');
    expect((await t.site.visit('/about')).html).toContain('Widgets Ltd');
    expect(await search({ query: 'widgets' })).toMatchObject({ matches: 6 });
  });

  const addresses = (host: string) => ({
    urlMore: `https://${host}/more`,
    customJSHead: `track("${host}")`,
    textTeaser: `See https://${host}/a, not bold.example`,
    '+main': {
      blocks: [
        ['paragraph', { text: `<a href="https://www.${host}/?a=1&amp;b=%2F">${host}</a>` }],
        ['paragraph', { text: `<a href="mailto:a%40${host}?subject=x">Write</a>` }],
        ['buttons', { primaryText: 'Go', primaryLink: `https://${host}`, justify: 'start' }],
        ['mail', { to: `a@${host}` }],
        ['raw', { code: `<form action="//${host}/f"><input name="to" value="https://${host}"></form>` }],
      ].map(([type, data], at) => ({ id: `b${at}`, type, data, tunes: [] })),
    },
  });

  it('replaces an address in labels, targets and settings, but not inside a longer one', async () => {
    publish('/about', addresses('old.example'));
    const reply = await t.agent.confirm('site.replace', { query: 'old.example', replace: 'new.old.example' });
    expect(reply).toMatchObject({ replaced: 10, published: true });
    expect(t.site.stored('/about').published).toMatchObject(addresses('new.old.example'));
    expect(await search({ query: 'a@new.old.example' })).toMatchObject({ matches: 2 });
  });

  it('keeps to the place that is named, and counts what it leaves in links', async () => {
    publish('/about', { '+main': addresses('old.example')['+main'] });
    const args = { query: 'old.example', replace: 'new.example' };
    expect(await t.agent.confirm('site.replace', { ...args, in: 'text' })).toMatchObject({
      replaced: 1,
      left_in_links: 5,
    });
    expect((await search({ query: 'old.example', in: 'links' })).results[0].hits[0]).toEqual({
      field: '+main',
      block_id: 'b0',
      context: 'https://www.old.example/?a=1&b=/',
      unseen: true,
    });
    expect(await t.agent.confirm('site.replace', { ...args, in: 'links' })).toMatchObject({ replaced: 5 });
    expect(await search({ query: 'old.example' })).toMatchObject({ matches: 1 });
    expect(await search({ query: 'start', in: 'all' })).toMatchObject({ matches: 0 });
  });

  it('replaces a telephone number in its link too', async () => {
    publish('/about', { '+main': paragraphs('<a href="tel:+49301234567">+49 30 1234567</a>') });
    await t.agent.confirm('site.replace', { query: '+49 30 1234567', replace: '+49 40 765 4321' });
    expect(texts('/about')).toEqual(['<a href="tel:+49407654321">+49 40 765 4321</a>']);
  });

  it('takes straight and curly quotes for the same', async () => {
    publish('/about', { '+main': paragraphs('Joe’s “best” pie…'), intro: "Ann's" });
    for (const query of ["Joe's", '"best" pie...', 'Ann’s'])
      expect(await urls({ query })).toEqual(['/about']);
    await t.agent.confirm('site.replace', { query: '“', replace: '«' });
    expect(texts('/about')).toEqual(['Joe’s «best” pie…']);
  });

  it('never publishes a waiting draft', async () => {
    t.site.editAsColleague('/about', 'draft', { intro: 'Secret' });
    await t.agent.call('pages.update', { url: '/blog', fields: { intro: 'Secret' }, publish: false });
    const reply = await t.agent.confirm('site.search', {
      query: 'Text of (\\w+)',
      replace: '$1 text',
      is_regex: true,
      publish: true,
    });
    expect(reply.published).toBe(false);
    expect(reply.not_published.join(' ')).toMatch(/\/about: A draft.*\/blog: A draft/);
    for (const url of ['/about', '/blog']) expect((await t.site.visit(url)).html).not.toContain('Secret');
    expect(JSON.stringify(t.site.stored('/about').draft)).toContain('About text');
    expect(texts('/contact')).toEqual(['Contact text.']);
  });

  it('tells addresses and settings from text in plain fields', async () => {
    const settings = {
      imageCover: 'acme.jpg?400x300',
      imageSlides: 'acme*',
      urlMore: 'acme',
      downloads: 'acme.pdf, acme-2.pdf',
      sortPages: 'acme desc',
    };
    publish('/about', { ...settings, imageAlt: 'acme', textHelp: 'The acme logo is logo.png' });
    await t.agent.confirm('site.search', { query: 'acme', replace: 'Bolt' });
    expect(t.site.stored('/about').published).toMatchObject({
      ...settings,
      imageAlt: 'Bolt',
      textHelp: 'The Bolt logo is logo.png',
    });
  });

  it.skipIf(target.store === 'api')('names a match that visitors get and the draft has lost', async () => {
    publish('/about', { intro: 'Old price' });
    t.site.editAsColleague('/about', 'draft', { intro: 'Ask us' });
    const note = expect.stringContaining('published version of /about');
    expect(await search({ query: 'old price' })).toMatchObject({ total: 0, note });
    expect(await search({ query: 'old price', replace: 'x' })).toMatchObject({ replaced: 0, notes: [note] });
  });

  it('refuses a blank query, a bad or runaway pattern, and a blank title', async () => {
    publish('/about', { intro: `${'a'.repeat(60)}!` });
    const refusal = async (args: object) => (await t.agent.fail('site.search', args)).message;
    expect(await refusal({ query: ' ' })).toContain('blank');
    expect(await refusal({ query: '(', is_regex: true })).toContain('not a JavaScript regular expression');
    expect(await refusal({ query: '(a+)+$', is_regex: true })).toContain('was stopped');
    const blankTitle = await t.agent.fail('site.replace', { query: 'About', replace: '' });
    expect(blankTitle.message).toContain('without a title');
  });

  it('reaches every match in bounded replies', async () => {
    const added = addManyPages(t.site.root, 45, () => ({ intro: 'needle '.repeat(500) }));
    t.site.dropCache();
    const seen: string[] = [];
    for (let offset: number | undefined = 0; offset !== undefined;) {
      const reply: any = await search({ query: 'needle', offset });
      expect(JSON.stringify(reply).length).toBeLessThan(10_000);
      seen.push(...reply.results.map((result: any) => result.url));
      offset = reply.next;
    }
    expect(seen.toSorted()).toEqual(added.toSorted());
  });
});
