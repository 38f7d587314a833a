import { readdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formattedContent } from '../../src/automad/features/review/formatted.js';
import { bandsFor, compare } from '../../src/automad/features/review/marks.js';
import { changedWords } from '../../src/automad/features/review/words.js';
import { png, source } from '../media/support.js';
import { startAgent } from '../support/agent.js';
import { addManyPages, fixtureSite, pageFile, paragraphs } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { standInTargets, type Target, useSite } from '../support/sites.js';
import { review, stage, stageAll } from './review-support.js';
import { serveFiles } from './support.js';

const withoutAutomad: Target[] = [{ name: 'a folder of content', store: 'folder' }, standInTargets[1]!];

describe.each(withoutAutomad)('a review without pictures, on $name', (target) => {
  const t = useSite(target);

  it('tells what a release does, shows the formatted content, and says why there are no pictures', async () => {
    serveFiles(t.site);
    const text = '## Early\n\nSow **now**.\n\n![Tray](tray.png)\n\n[More](/nowhere)';
    await stageAll(t.agent, [
      ['pages.create', { target_url: '/blog', title: 'Sowing', template: 'page', fields: { '+main': text } }],
      ['media.upload', { url: '/blog/sowing', source: source('tray.png', png(90)) }],
      ['pages.edit', { url: '/about', find: 'Text of About.', replace: 'Story of About.' }],
      ['pages.move', { url: '/blog/first', target_url: '/' }],
      ['pages.delete', { url: '/blog/second' }],
      ['pages.update', { url: '/contact', private: true }],
      ['pages.edit', { url: '/blog/custom', append: 'Not yet.', publish: false }],
      ['shared.set', { fields: { '+footer': 'Footer words' } }],
      ['config.set', { type: 'feed', payload: { feedEnabled: false } }],
    ]);
    const { reply, texts, section, values } = await review(t.agent);
    expect(reply).toMatchObject({
      stage,
      summary: expect.stringMatching(
        /^1 page becomes public, 2 pages disappear, 1 page changes, 1 page gets a new/,
      ),
      pictured: 0,
      findings_added: ['seo/broken-link in /blog/sowing: There is no page at "/nowhere".'],
    });
    expect(texts('.limits li')[0]).toMatch(/no pictures.*only an Automad on this machine/);
    expect(texts('.group.problem b')).toEqual(['A link leads nowhere']);
    expect(texts('.group.public li')).toEqual(['Sowing /blog/sowing']);
    expect(texts('.group.gone li')).toEqual([
      'Contact /contactKept, but no longer public',
      'Second /blog/secondDeleted',
    ]);
    expect(texts('.group.moved li')).toEqual(['First /firstWas /blog/first, which stops working']);
    expect(texts('.group.moved .aside')).toEqual(['Links to what has moved are updated on 1 page.']);
    expect(texts('.group.unseen li p')).toEqual(['Saved as a draft']);
    expect(texts('.group.site li').join()).toMatch(
      /Shared by all pages,Setting: feed enabledFrom on to off$/,
    );
    expect([section('About').texts('del'), section('About').texts('ins')]).toEqual([['Text'], ['Story']]);
    expect(section('Shared by all pages').texts('ins')).toEqual(['words']);
    expect(section('Sowing').texts('.sheet .h2, .sheet strong')).toEqual(['Early', 'now']);
    expect(section('Sowing').values('.sheet img', 'alt')).toEqual(['Tray']);
    expect(values('.files img', 'src')).toEqual([expect.stringMatching(/^data:image\/webp/)]);
    expect((await t.site.visit('/blog/sowing')).status).toBe(404);
  });

  it('tells what becomes of old addresses, and counts no redirect as a page', async () => {
    await stageAll(t.agent, [
      ['pages.move', { url: '/blog/first', target_url: '/', redirect: true }],
      ['pages.move', { url: '/blog/second', target_url: '/' }],
      ['pages.create', { target_url: '/blog', title: 'Second', template: 'page' }],
      ['pages.delete', { url: '/contact' }],
      ['pages.create', { target_url: '/', title: 'Contact', hidden: true, fields: { url: '/about' } }],
      [
        'pages.create',
        { target_url: '/', title: 'Shop', hidden: true, fields: { url: 'https://example.com/' } },
      ],
    ]);
    const { reply, texts } = await review(t.agent);
    expect(reply.summary).toBe(
      '1 page becomes public, 1 page disappears, 2 pages get new addresses, 1 redirect changes',
    );
    expect(texts('.group.moved li p')).toEqual([
      'Was /blog/first, which keeps leading here',
      'Was /blog/second, which will show another page',
    ]);
    expect(texts('.group.gone li p')).toEqual(['Deleted; its address will lead to /about']);
    expect(texts('.group.redirect li')).toEqual(['/shopThis address will lead to https://example.com/']);
    expect(texts('article h3')).toEqual(['Second']);
    expect(await t.agent.confirm('stage.release', { stage })).toMatchObject({
      becomes_public: ['/blog/second'],
      redirected: ['/blog/first to /first', '/contact to /about', '/shop to https://example.com/'],
    });

    await stageAll(t.agent, [['site.undo', { change_id: 'c1' }]]);
    const back = await review(t.agent);
    expect(back.texts('.group.gone .where')).toEqual(['/blog/second']);
    expect(back.texts('.group.redirect li')).toContain(
      '/shopThis address stops working. So far it leads to https://example.com/',
    );
  });

  it('lists a renamed or moved file once, and names a new order', async () => {
    serveFiles(t.site);
    for (const [name, width] of [
      ['a.png', 40],
      ['b.png', 50],
      ['c.png', 60],
    ] as const)
      await t.agent.call('media.upload', { url: '/about', source: source(name, png(width)) });
    await stageAll(t.agent, [
      ['media.rename', { url: '/about', filename: 'a.png', new_name: 'door.png' }],
      ['media.move', { url: '/about', filename: 'b.png', target_url: '/contact' }],
      ['media.delete', { url: '/about', filename: 'c.png' }],
      ['media.upload', { url: '/about', source: source('d.png', png(61)) }],
      ['pages.move', { url: '/blog', position: 1 }],
    ]);
    const { reply, texts } = await review(t.agent);
    expect(reply.summary).toMatch(/4 files change$/);
    expect(
      texts('.files li p')
        .map((text) => text.replace(/ · .* · /, ' in '))
        .sort(),
    ).toEqual([
      'Deleted in /about',
      'Moved from /about in /contact',
      'New in /about',
      'Renamed, was a.png in /about',
    ]);
    expect(texts('.group.site li p')).toEqual(['Blog, About']);
  });

  it("shows nothing of a colleague's draft", async () => {
    const secret = {
      title: 'Merger',
      '+main': paragraphs('Secret price is 5. <a href="/secret-link">Offer</a>'),
    };
    await stageAll(t.agent, [['pages.update', { url: '/contact', fields: { intro: 'Ours' } }]]);
    for (const url of ['/about', '/blog/first', '/contact']) t.site.editAsColleague(url, 'draft', secret);
    t.site.editAsColleague('shared', 'draft', { sitename: 'Secret Brand' });
    const agent = await t.site.startAgent({ env: { SITEWRIGHT_STATE_DIR: t.agent.stateDir } });
    await stageAll(agent, [
      ['pages.edit', { url: '/about', find: 'is 5', replace: 'is seven' }],
      ['pages.delete', { url: '/blog/first' }],
    ]);
    const { html, reply, section, texts } = await review(agent);
    expect(html.match(/.{0,80}(secret|merger|price).{0,80}/gi)?.join()).toBeUndefined();
    expect(section('About').texts('ins')).toEqual(['seven']);
    expect(texts('.group.gone li')).toEqual(['First /blog/firstDeleted']);
    expect(reply.conflicts).toEqual(['/contact']);
  });
});

describe('a review', () => {
  const t = useSite(withoutAutomad[0]!);

  it('names conflicts with both wordings, and the problems that are solved', async () => {
    await stageAll(t.agent, [
      ['pages.update', { url: '/about', fields: { intro: 'Ours' } }],
      ['pages.create', { target_url: '/', title: 'Shop', template: 'page' }],
      ['media.upload', { url: '/shop', source: source('spare.png') }],
    ]);
    t.site.editAsColleague('/about', 'published', {
      intro: 'Theirs',
      '+main': paragraphs('<a href="/shop">Shop</a>'),
    });
    const { reply, texts } = await review(t.agent);
    expect(reply).toMatchObject({ conflicts: ['/about, intro'], findings_removed: 1 });
    expect(texts('.group.conflict li')[0]).toMatch(/^About.*Prepared here: “Ours”On the site now: “Theirs”$/);
    expect(texts('.group.problem .where')).toEqual(['spare.png, /shop']);
    expect(texts('.group.solved b')).toEqual(['A link leads nowhere']);
  });

  it('is inert, whatever the content holds', async () => {
    const attack = '<script>alert(1)</script><img src="https://example.com/a.png" onerror="alert(1)">';
    const main = `${attack}\n\n[Go](javascript:alert(1)) ![x"y](https://example.com/b.png)\n\n\`\`\`\n</style>${attack}\n\`\`\``;
    await stageAll(t.agent, [
      [
        'pages.create',
        {
          target_url: '/',
          title: 'A "<b>" title',
          template: 'page',
          fields: { '+main': main, textTeaser: attack, customJSBodyEnd: attack },
        },
      ],
    ]);
    const { all, values } = await review(t.agent);
    expect(all('script, iframe, link, object, form, [onerror], img, body style')).toEqual([]);
    expect(values('[href]', 'href').filter((href) => !href.startsWith('#part-'))).toEqual([]);
    expect(values('meta[http-equiv]', 'content')[0]).toMatch(/^default-src 'none'; img-src data:; style-src/);
  });

  it('is one private file for each stage, and says so when nothing is left to change', async () => {
    expect(await t.agent.fail('automad_review', { stage })).toMatchObject({ code: 'NOT_FOUND' });
    await stageAll(t.agent, [['pages.edit', { url: '/about', append: 'More.' }]]);
    const { path } = await t.agent.call('automad_review');
    await stageAll(t.agent, [['site.undo', {}]]);
    const { reply, texts } = await review(t.agent);
    expect(reply).toMatchObject({ path, summary: 'Nothing changes' });
    expect(texts('.lead')[0]).toMatch(/stay as it is/);
    expect(readdirSync(dirname(path))).toEqual(['review-spring-launch.html']);
    expect(statSync(path).mode & 0o777).toBe(0o600);
  });

  it('stays small for many pages, and says what it leaves out', async () => {
    const root = fixtureSite();
    const count = process.env.TEST_THOROUGH ? 400 : 70;
    addManyPages(root, count, () => ({ intro: 'An old quince' }));
    writeFiles(root, { 'pages/about/data': pageFile('about', 'About') });
    const agent = await startAgent({ dir: root });
    await stageAll(agent, [['site.replace', { query: 'quince', replace: 'pear' }]]);
    const { html, reply, all } = await review(agent);
    expect(reply.summary).toBe(`${count} pages change`);
    expect(all('article')).toHaveLength(60);
    expect(reply.notes).toContain(`${count - 60} further pages are only counted above, and not shown.`);
    expect(html.length).toBeLessThan(150_000);
  });
});

describe('comparing', () => {
  const text = fc
    .array(fc.constantFrom('a', 'bb', 'é', '猫', '😀', ' ', '\n', ','))
    .map((parts) => parts.join(''));

  it('accounts for every character of both texts', () => {
    const property = fc.property(text, text, (before, after) => {
      const without = (kind: string) =>
        changedWords(before, after).flatMap((one) => (one.is === kind ? [] : one.text));
      expect([without('added').join(''), without('removed').join('')]).toEqual([before, after]);
    });
    fc.assert(property);
  });

  it('lets no tag or attribute of any Markdown through', async () => {
    const bits = [
      '<script>',
      '<img src=x ',
      'onerror=a>',
      '[a](',
      '![',
      '"',
      '](x)',
      '`',
      '\n\n',
      '&lt;b&gt;',
      '- ',
      '|a|\n|-|\n',
      '<!--',
    ];
    const property = fc.asyncProperty(fc.array(fc.constantFrom(...bits)), async (parts) => {
      const passage = { key: '', part: '', label: '', text: '', targets: [], markdown: () => parts.join('') };
      const { source: html } = await formattedContent(
        'after',
        { before: undefined, after: [passage] },
        async () => undefined,
      );
      expect(
        html.replace(/<\/?(div|p|span|u|ul|li|code|pre|table|tr|th|td|hr)( class="[\w ]*")?>/g, ''),
      ).not.toMatch(/[<>"]/);
    });
    await fc.assert(property);
  });

  const layout = (keys: string[], look = '') => ({
    width: 1000,
    height: keys.length * 200,
    pieces: keys.map((key, at) => ({
      kind: 'text' as const,
      key,
      look,
      x: 0,
      y: at * 200,
      width: 500,
      height: 100,
    })),
  });
  const lines = Array.from({ length: 40 }, (_, at) => `line ${at}`);

  it('marks an inserted piece alone, and pictures its surroundings however far down it is', () => {
    const after = layout(lines.toSpliced(30, 0, 'new'));
    const marks = compare(layout(lines), after);
    expect(marks.after).toEqual([{ x: 0, y: 6000, width: 500, height: 100, is: 'added' }]);
    expect(marks.before).toMatchObject([{ is: 'place', height: 0 }]);
    expect(bandsFor(marks.after, after, 2200)).toEqual([{ y: 5780, height: 540 }]);
  });

  it('does not mark everything when everything has a new look', () => {
    expect(compare(layout(lines), layout(lines, 'red'))).toEqual({ before: [], after: [], isRestyled: true });
  });
});
