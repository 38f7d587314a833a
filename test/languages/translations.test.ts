import { describe, expect, it } from 'vitest';
import { fixtureSite, pageFile, paragraphs } from '../support/fixture-site.js';
import { folderTarget, standInTargets, useSite } from '../support/sites.js';
import { translateAll, translationsOf } from './support.js';

const language = 'de';
const block = (id: string, type: string, data: object) => ({ id, type, data, tunes: [] });
const content = () =>
  fixtureSite({
    'pages/about/team.png': 'x',
    'pages/about/data': pageFile('about', 'About', {
      '+main': {
        blocks: [
          block('h', 'header', { text: 'Our history', level: 2 }),
          ...paragraphs(
            'See <a href="/blog">our <b>blog</b></a>, or run <code>ls</code>.',
            'Back <a href="/#top">home</a>, or <a href="#our-history">up</a>.',
          ).blocks,
          block('b', 'buttons', { primaryText: 'Write', primaryLink: '/contact' }),
          block('l', 'pagelist', { type: 'children', context: '/', matchUrl: '^(\\/blog|\\/contact)$' }),
          block('f', 'filelist', { glob: '*.png' }),
          block('c', 'code', { code: 'echo hello' }),
          block('n', 'nestedList', { items: ['One', 'Two'].map((text) => ({ content: text, items: [] })) }),
        ],
      },
    }),
  });

describe.each([folderTarget, ...(process.env.TEST_THOROUGH ? [standInTargets[1]!] : [])])(
  'a language on $name',
  (target) => {
    const context = useSite(target, {}, content);
    const confirm = (name: string, args: object = {}) => context.agent.confirm(name, args);
    const due = (more = {}) => context.agent.call('site.translations', { language, joined: false, ...more });
    const texts = async (more = {}) => (await due(more)).passages.map(({ text }: any) => text);
    const blocksOf = (url: string) => context.site.stored(url).published['+main'].blocks;
    const dataOf = (url: string) => Object.fromEntries(blocksOf(url).map(({ id, data }: any) => [id, data]));
    const editBlocks = (url: string, change: (blocks: any[]) => unknown) => {
      const blocks = blocksOf(url);
      change(blocks);
      context.site.editAsColleague(url, 'published', { '+main': { blocks } });
    };
    async function translated() {
      await confirm('site.add_language', { language });
      await translateAll(context.agent);
    }

    it('says that a published page is out of reach below a draft', async () => {
      await confirm('site.add_language', { language });
      const { passages } = await due({ url: '/en/contact' });
      const reply = await confirm('site.translate', {
        language,
        passages: translationsOf(passages),
        publish: true,
      });
      expect(reply).toMatchObject({
        pages_published: 1,
        out_of_reach: expect.stringContaining('below /de '),
      });
      expect((await context.site.visit('/de/contact')).status).toBe(404);
      expect((await translateAll(context.agent)).out_of_reach).toBeUndefined();
      expect((await context.site.visit('/de/contact')).status).toBe(200);
    });

    it('gets tags of its own, which a later translation keeps', async () => {
      const { site } = context;
      await translated();
      await confirm('site.rename_tag', { tag: 'news', new_name: 'Neues', url: '/de' });
      await confirm('pages.edit', { url: '/en/blog/second', append: 'More words.' });
      await translateAll(context.agent);
      expect(JSON.stringify(blocksOf('/de/blog/second'))).toContain('MORE WORDS');
      expect(site.stored('/de/blog/second').published.tags).toBe('Neues');
      expect(site.stored('/en/blog/second').published.tags).toBe('news');
    });

    it('is added as drafts, translated by passages, and undone', async () => {
      const { site, agent } = context;
      const original = site.stored('/about').published['+main'];
      await confirm('pages.update', { url: '/blog/first', slug: 'one', redirect: true });
      expect(await confirm('site.add_language', { language: 'DE' })).toMatchObject({
        url: '/de',
        from: '/en',
        pages: 9,
      });
      expect(site.stored('/blog/first').published.url).toBe('/en/blog/one');
      expect(site.stored('/team')).toBeUndefined();
      expect(dataOf('/en/about').l.context).toBe('/en');
      expect(dataOf('/en/about').l.matchUrl).toBe('^\\/en(\\/blog|\\/contact)$');
      expect((await site.visit('/de/about')).status).toBe(404);

      const { passages } = await due({ url: '/de/about' });
      expect(passages.map(({ text }: any) => text)).toEqual([
        'About',
        'Our history',
        'See <a1>our <b>blog</b></a1>, or run <code2/>.',
        'Back <a1>home</a1>, or <a2>up</a2>.',
        'Write',
        'One',
        'Two',
        'Footer text',
      ]);
      const [title, , linked] = passages;
      const broken = { [linked.id]: 'Siehe <b>Blog</b> <code2/>' };
      expect((await agent.fail('site.translate', { language, passages: broken })).message).toContain(
        'lacks <a1> </a1>',
      );
      const partly = await agent.call('site.translate', {
        language,
        publish: true,
        passages: { ...broken, [title.id]: 'Über "uns"' },
      });
      expect(partly).toMatchObject({ ok: false, translated: 1, refused: [{ id: linked.id }] });
      expect((await site.visit('/de/about')).status).toBe(404);

      expect(await translateAll(agent)).toMatchObject({ ok: true, remaining: 0 });
      expect(dataOf('/de/about')).toMatchObject({
        p1: { text: 'SEE <a href="/de/blog">OUR <b>BLOG</b></a>, OR RUN <code>ls</code>.' },
        p2: { text: 'BACK <a href="/de#top">HOME</a>, OR <a href="#our-history">UP</a>.' },
        b: { primaryText: 'WRITE', primaryLink: '/de/contact' },
        l: { context: '/de' },
        f: { glob: '/pages/en/about/*.png' },
        c: { code: 'echo hello' },
      });
      expect(blocksOf('/de/about')[0].tunes.id).toBe('our-history');
      expect(dataOf('/de/about').l.matchUrl).toBe('^\\/de(\\/blog|\\/contact)$');
      expect((await site.visit('/de/about')).html).toContain('Über &quot;uns&quot;');
      expect((await site.visit('/de/team/notes')).status).toBe(404);
      expect((await agent.call('site.translate', { language })).changed).toBe(false);

      for (const _change of ['the rest', 'the title', 'the language']) await confirm('site.undo');
      expect(site.stored('/about').published['+main']).toEqual(original);
      expect(site.stored('/blog/first').published.url).toBe('/blog/one');
      expect((await agent.call('site.info')).languages).toBeUndefined();
    });

    it('follows its source through moves and edits, and keeps what a person did', async () => {
      const { agent, site } = context;
      await translated();
      await confirm('pages.update', { url: '/de/contact', slug: 'kontakt' });
      await confirm('pages.move', { url: '/en/blog/custom', target_url: '/en' });
      expect(await due()).toEqual({ total: 0, passages: [] });

      editBlocks('/de/about', (blocks) => {
        blocks[0].data.text = 'Geschichte';
        blocks[7].data.items[1].content = 'Zwei';
        Object.assign(blocks[3].data, { gap: '1rem', justify: 'start', secondaryText: '', primaryStyle: [] });
        blocks.splice(6, 1, block('own', 'paragraph', { text: 'Nur hier' }));
      });
      editBlocks('/en/about', (blocks) => {
        blocks[0].data.text = 'Our story';
        blocks[1].data.text = blocks[1].data.text.replace('/en/blog', '/en/contact');
        blocks[2].data.text = 'Changed.';
        blocks[3].data.primaryLink = '/en/blog';
        blocks[7].data.items.unshift({ content: 'Zero', items: [] });
        blocks.splice(4, 1, block('new', 'paragraph', { text: 'Added.' }));
      });
      await confirm('pages.create', { target_url: '/en', title: 'Shop', fields: { '+main': 'Buy.' } });
      expect((await texts()).join(' ')).toBe('Changed. Added. Zero Shop Buy.');
      const findings = JSON.stringify(await agent.call('site.check', { url: '/de/about', browser: false }));
      expect(findings).toMatch(/stale-translation.*4 passages/);

      await translateAll(agent);
      expect(blocksOf('/de/about').map(({ id }: any) => id)).toEqual([
        'h',
        'p1',
        'p2',
        'b',
        'new',
        'f',
        'own',
        'n',
      ]);
      expect(dataOf('/de/about')).toMatchObject({
        h: { text: 'Geschichte' },
        p1: { text: expect.stringContaining('SEE <a href="/de/kontakt">') },
        p2: { text: 'CHANGED.' },
        b: { primaryText: 'WRITE', primaryLink: '/de/blog' },
        n: { items: [{ content: 'ZERO' }, { content: 'ONE' }, { content: 'Zwei' }] },
      });
      expect((await site.visit('/de/shop')).html).toContain('BUY.');

      const { passages, corrected } = await due();
      expect([passages, corrected]).toMatchObject([[], [{ text: 'Our story', translation: 'Geschichte' }]]);
      await confirm('site.translate', { language, passages: { [corrected[0].id]: 'Unsere Geschichte' } });
      expect(dataOf('/de/about').h.text).toBe('Unsere Geschichte');

      editBlocks(
        '/de/about',
        (blocks) => (blocks[2].data.text = '<a href="/en/blog">Blog</a> <a href="/en/about">English</a>'),
      );
      const report = await agent.call('site.check', { url: '/de/about', browser: false });
      const crossing = report.findings.filter(({ rule }: any) => rule === 'site/cross-language-link');
      expect(crossing).toHaveLength(1);
      expect(JSON.stringify(crossing[0].fix)).toContain('/de/blog');
    });

    it.runIf(process.env.TEST_THOROUGH)('is prepared in a stage, and released as one change', async () => {
      const { agent, site } = context;
      const stage = 'german';
      await agent.call('site.add_language', { language, stage });
      const { passages } = await due({ stage, joined: true });
      const [home] = passages;
      expect(home).toMatchObject({ url: '/en', text: 'Home\nRead <a1>the first post</a1>.' });
      const short = await agent.fail('site.translate', { language, stage, passages: { [home.id]: 'Start' } });
      expect(short.message).toContain('1 lines, and its source 2');
      await agent.call('site.translate', {
        language,
        stage,
        passages: translationsOf(passages),
        publish: true,
      });
      expect(site.stored('/de')).toBeUndefined();
      await confirm('stage.release', { stage });
      expect((await site.visit('/de/blog/first')).html).toContain('TEXT OF FIRST');
      expect(site.stored('/blog/first').published.url).toBe('/en/blog/first');
      expect(await due()).toEqual({ total: 0, passages: [] });
      await confirm('site.undo');
      expect((await site.visit('/blog/first')).html).toContain('Text of First');
    });

    it('keeps the links to a translation whose source is deleted', async () => {
      await translated();
      const { used_by } = await confirm('pages.delete', { url: '/en/contact' });
      expect(used_by).toContain('/en/about');
      expect(used_by).not.toContain('/de/contact');
      await confirm('site.translate', { language, publish: true });
      expect(dataOf('/de/about').b.primaryLink).toBe('/de/contact');
      const { findings } = await context.agent.call('site.check', { url: '/de/contact', browser: false });
      expect(findings).toContainEqual(
        expect.objectContaining({ message: 'Its source /en/contact is gone.' }),
      );
      expect(findings.map(({ field }: any) => field)).not.toContain('urlTranslationOf');
    });

    it('names the repair for a language that cannot be', async () => {
      const message = async (name: string, args: object) => (await context.agent.fail(name, args)).message;
      expect(await message('site.add_language', { language: 'German' })).toContain('such as de');
      expect(await message('site.add_language', { language: 'en' })).toContain('as from');
      expect(await message('site.add_language', { language: 'en-gb' })).toContain('would mix');
      expect(await message('site.translations', { language })).toContain('site.add_language');
    });
  },
);

describe('components of a translation', () => {
  const context = useSite(folderTarget);

  it.runIf(process.env.TEST_THOROUGH)('are translated once, and no page shows one before it is', async () => {
    const { agent, site } = context;
    await agent.confirm('site.add_language', { language });
    await translateAll(agent);
    const { embed } = await agent.call('shared.set_component', { name: 'Hours', content: 'Open daily.' });
    await agent.confirm('pages.update', {
      url: '/en/about',
      fields: { '+main': `Text of About.\n\n${embed}` },
    });
    await agent.confirm('shared.set', { fields: { '+footer': 'New footer' } });

    const early = await agent.confirm('site.translate', { language });
    expect(early).toMatchObject({ remaining: 2, drafts: [{ pages: ['/de/about'] }] });
    expect(await translateAll(agent)).toMatchObject({ remaining: 0 });
    expect(site.stored('/de/about').draft).toEqual([]);
    expect(JSON.stringify(site.stored('components').published)).toMatch(/NEW FOOTER.*OPEN DAILY/);
    if (site.automad) expect((await site.visit('/de/about')).html).toMatch(/OPEN DAILY[^]*NEW FOOTER/);
  });
});
