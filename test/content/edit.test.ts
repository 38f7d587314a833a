import { describe, expect, it } from 'vitest';
import { paragraphs } from '../support/fixture-site.js';
import { folderTarget, realTargets, standInTargets, useSite } from '../support/sites.js';

const block = (id: string, type: string, data: object) => ({ id, type, data, tunes: [] });
const MAIN = {
  blocks: [
    block('head', 'header', { text: 'Opening hours', level: 2 }),
    block('box', 'layoutSection', {
      content: paragraphs(
        'We opne at&nbsp;<strong>nine</strong> sharp.',
        'See the <a href="/blog">blog</a>.',
      ),
    }),
    block('call', 'buttons', { primaryText: 'Read the blog', primaryLink: '/blog', gap: '3rem' }),
  ],
};

describe.each([folderTarget, standInTargets[1]!, ...realTargets.slice(-1)])('edit on $name', (target) => {
  const t = useSite(target);
  const start = (changes: object = {}) =>
    t.site.editAsColleague('/about', 'published', { '+main': MAIN, ...changes });
  const edit = (args: object) => t.agent.call('pages.edit', { url: '/about', ...args });
  const refusal = async (args: object) =>
    (await t.agent.fail('pages.edit', { url: '/about', ...args })).message;
  const stored = () => t.site.stored('/about').published;
  const shown = async () => (await t.agent.call('pages.get', { url: '/about' })).fields['+main'];

  it('fixes a typo in few characters, changes nothing else, and can be undone', async () => {
    start();
    const args = { action: 'edit', url: '/about', find: 'opne', replace: 'open' };
    const reply = await edit(args);
    expect(JSON.stringify([args, reply]).length).toBeLessThan(600);
    expect(JSON.stringify(stored()['+main'])).toBe(JSON.stringify(MAIN).replace('opne', 'open'));
    expect((await t.site.visit('/about')).html).toContain('We open at');
    await t.agent.confirm('site.undo');
    expect(stored()['+main']).toEqual(MAIN);
  });

  it('finds text as a visitor sees it and as get shows it', async () => {
    start();
    await edit({ find: 'at nine sharp', replace: 'at ten sharp' });
    await edit({ find: '[blog](/blog)', replace: '[news](/blog/first)' });
    await edit({ find: 'sharp', replace: '*sharp*' });
    expect(stored()['+main'].blocks[1].data.content).toEqual(
      paragraphs(
        'We opne at&nbsp;<strong>ten</strong> <i>sharp</i>.',
        'See the <a href="/blog/first">news</a>.',
      ),
    );
  });

  it('puts Markdown on the words of a page, and never into its addresses or plain fields', async () => {
    const picture = block('pic', 'image', { url: 'blog.jpg', alt: 'A desk' });
    const plain = { urlMore: '/blog', summary: 'Our blog' };
    start({ ...plain, textTeaser: 'A [blog](/blog)', '+main': { blocks: [...MAIN.blocks, picture] } });
    expect(await edit({ find: 'blog', replace: '*news*', replace_all: true })).toMatchObject({ replaced: 3 });
    expect(stored()).toMatchObject({ ...plain, textTeaser: 'A [*news*](/blog)' });
    const [, box, call, image] = stored()['+main'].blocks;
    expect(box.data.content.blocks[1].data.text).toBe('See the <a href="/blog"><i>news</i></a>.');
    expect(call.data).toMatchObject({ primaryText: 'Read the <i>news</i>', primaryLink: '/blog' });
    expect(image).toEqual(picture);
    await edit({ find: '/blog', replace: '/contact', replace_all: true });
    expect(stored().urlMore).toBe('/contact');
  });

  it('says when a block that was broken before still keeps the page from visitors', async () => {
    start({ '+main': { blocks: [{ id: 'old', type: 'paragraph', data: { text: 'Hello' } }] } });
    const notes = [expect.stringMatching(/old of \+main can make the page answer 500.*tunes/)];
    expect(await edit({ find: 'Hello', replace: 'Hi' })).toMatchObject({ notes });
    const update = { url: '/about', fields: { '+main': 'Hi\n\nMore' } };
    expect(await t.agent.call('pages.update', update)).toMatchObject({ notes });
  });

  it('wants one match, and shows the nearest text for none', async () => {
    start();
    expect(await refusal({ find: 'blog', replace: 'news' })).toContain('occurs 2 times');
    expect(await refusal({ find: 'Opening huors', replace: 'x' })).toContain('Opening hours');
    expect(stored()['+main']).toEqual(MAIN);
    expect(await edit({ find: 'blog', replace: '$& news', replace_all: true })).toMatchObject({
      replaced: 2,
      notes: [expect.stringContaining('Link targets')],
    });
    expect(await shown()).toContain('[$& news](/blog)');
    expect(stored()['+main'].blocks[2].data.primaryLink).toBe('/blog');
  });

  it('edits plain fields, and confirms a title change that keeps the URL', async () => {
    await edit({ find: 'we are', replace: 'we were' });
    await edit({ field: 'metaDescription', append: 'and more' });
    const args = { url: '/about', field: 'title', find: 'About', replace: 'Us' };
    expect(await edit(args)).toMatchObject({ allowed: 'pending' });
    await t.agent.confirm('pages.edit', args);
    expect(stored()).toMatchObject({
      intro: 'Who we were',
      metaDescription: 'About us and more',
      title: 'Us',
      slug: 'about',
    });
    expect(await refusal({ field: 'slug', find: 'about', replace: 'x' })).toContain('Use update');
  });

  it('inserts, replaces, moves and deletes blocks by id or text', async () => {
    start();
    await edit({ append: 'Last' });
    await edit({ block_id: 'p2', prepend: '- a\n- b' });
    await edit({ block_id: 'Opening hours', replace: '### Times' });
    await edit({ block_id: 'call', move_after: 'See the blog' });
    await edit({ block_id: 'Last', move_before: 'head' });
    expect((await edit({ block_id: 'p1', replace: '' })).notes[0]).toContain('Removes 1 of 7 blocks');
    expect(await shown()).toBe(
      'Last\n\n### Times\n\n:::layoutSection box\n- a\n- b\n\nSee the [blog](/blog).\n\n::buttons call {"primaryText":"Read the blog","primaryLink":"/blog","primaryOpenInNewTab":true,"gap":"3rem"}\n:::',
    );
    expect((await t.site.visit('/about')).status).toBe(200);
    expect(await refusal({ block_id: 'box', move_after: 'p2' })).toContain('into itself');
    expect(await refusal({ block_id: 'nope', replace: '' })).toContain('+main head header Times');
    expect(await refusal({ append: 'a', prepend: 'b' })).toContain('exactly one');
  });

  it("joins someone else's draft without publishing it", async () => {
    t.site.editAsColleague('/about', 'draft', { intro: 'Secret' });
    expect(await edit({ find: 'Text of', replace: 'Words on' })).toMatchObject({ published: false });
    expect((await t.site.visit('/about')).html).not.toMatch(/Secret|Words on/);
    expect(JSON.stringify(t.site.stored('/about').draft)).toMatch(/Words on/);
  });
});
