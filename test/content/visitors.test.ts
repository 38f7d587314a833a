import { DomUtils, parseDocument } from 'htmlparser2';
import { describe, expect, it } from 'vitest';
import { fixtureSite } from '../support/fixture-site.js';
import { folderTarget, realTargets, standInTargets, useSite } from '../support/sites.js';
import { PNG } from './fixtures.js';
import { FORM, SCRIPT, WEB_PAGE, WORD } from './pasted.js';

const content = () =>
  fixtureSite({
    'pages/about/photo.png': PNG,
    'pages/about/img-1.jpg': PNG,
    'pages/about/logo@2x.png': PNG,
    'shared/team.png': PNG,
  });

describe.each([folderTarget, standInTargets[1]!, ...realTargets])('what visitors get on $name', (target) => {
  const t = useSite(target, {}, content);
  const url = '/about';
  const write = (markdown: unknown, more = {}) =>
    t.agent.confirm('pages.update', { url, fields: { '+main': markdown }, ...more });
  const shown = async () => (await t.agent.call('pages.get', { url })).fields['+main'];
  /** Undefined where there is no Automad to render the page. */
  const visit = async () => {
    const { status, html } = await t.site.visit(url);
    expect(status).toBe(200);
    const dom = parseDocument(html);
    const values = (name: string) =>
      DomUtils.findAll(({ attribs }) => name in attribs, dom).map(({ attribs }) => attribs[name]!);
    return t.site.automad && { html, values };
  };

  it('shows remote images without Automad fetching them', async () => {
    const image = {
      type: 'image',
      data: { url: 'https://dead.example/b.png', alt: 'B', caption: '<i>c</i>' },
    };
    expect((await write({ blocks: [image] })).notes.join()).toContain('media.import');
    await t.agent.call('pages.edit', { url, append: '![A](https://dead.example/badge)' });
    expect(await shown()).toBe('![B](https://dead.example/b.png "*c*")\n\n![A](https://dead.example/badge)');
    const page = await visit();
    if (page) expect(page.html).toContain('<img src="https://dead.example/badge" alt="A">');
  });

  it('finds an image by its name before the upload, and refuses one that is not there', async () => {
    expect((await write('![A](IMG_1.JPEG)\n\n![B](./team.png)')).notes.join()).toContain(
      'stored as img-1.jpg',
    );
    expect(await shown()).toBe('![A](img-1.jpg)\n\n![B](/shared/team.png)');
    await write('![A](IMG 1.jpg)');
    expect(t.site.stored(url).published['+main'].blocks).toMatchObject([
      { type: 'image', data: { url: 'img-1.jpg', alt: 'A' } },
    ]);
    await expect(write('![A](phot.png)')).rejects.toThrow('Did you mean photo.png?');
    await expect(t.agent.call('shared.set', { fields: { imageLogo: '/shared/no.png' } })).rejects.toThrow(
      'no image',
    );
    const made = await t.agent.call('pages.create', {
      target_url: '/',
      title: 'New',
      fields: { '+main': '![A](a.png)' },
    });
    for (const { notes } of [made, await write('![A](a.png)', { publish: false })])
      expect(notes.join()).toMatch(/Not among the site's files.*a\.png/);
  });

  it('says which new links and components lead nowhere', async () => {
    const notesOf = async (markdown: string) => ((await write(markdown)).notes ?? []).join(' ');
    expect(await notesOf('[a](/Blog)')).toContain('no page yet at /Blog. Did you mean /blog');
    expect(await notesOf('[a](www.example.com)')).toContain('starts with https://');
    expect(await notesOf('::pagelist {"type":"children","context":"/no"}')).toContain('no page yet at /no.');
    expect(await notesOf('[a](/dashboard) and [b](/feed)')).not.toContain('no page yet');
    expect(await notesOf('::component {"id":"no"}')).toContain('No component has the id no');
    await t.agent.call('pages.create', { target_url: '/', title: 'Soon', publish: false });
    expect(await notesOf('[a](/soon#x)')).toContain('cannot open /soon');
    const working = '[a](/blog/?x=1) [b](../blog) [c](/feed) [d](/sitemap.xml) [e](https://example.com/a)';
    expect(await notesOf(working)).not.toMatch(/no page|cannot open/);
  });

  it("finds an image by its page's URL, and a component by its name", async () => {
    await t.agent.call('shared.set_component', { name: 'Opening hours', content: 'Open daily.' });
    const markdown = `![A](${url}/photo.png)\n\n::component {"id":"opening hours"}`;
    await t.agent.confirm('pages.update', { url: '/contact', fields: { '+main': markdown } });
    const [image, embed] = t.site.stored('/contact').published['+main'].blocks;
    expect(image.data.url).toBe(`/pages${url}/photo.png`);
    expect(embed.data.id).toBe(t.site.stored('components').published.components[0].id);
    if (t.site.automad) expect((await t.site.visit('/contact')).html).toContain('Open daily.');
  });

  it('refuses a snippet that does not parse', async () => {
    const snippet = (code: string) => write(`::snippet ${JSON.stringify({ snippet: code })}`);
    await expect(snippet('<@ foreach in pagelist @>x')).rejects.toThrow('does not parse');
    expect(await snippet('<@ foreach in pagelist @>x<@ end @>')).toMatchObject({ ok: true });
  });

  it('drops the head of a pasted page in capitals', async () => {
    await write('<HTML><HEAD><STYLE>p{color:red}</STYLE></HEAD><BODY><P>One</P></BODY></HTML>');
    expect(await shown()).toBe('One');
  });

  it("gets addresses past Automad's masking", async () => {
    await write(
      '[Mail](mailto:a@example.com?subject=x) [Logo](logo@2x.png) [Plain](mailto:a@example.com)\n\n![By a@example.com](photo.png)\n\n<form><input placeholder="you@example.com"></form>\n<script>to = "a@example.com"</script>',
    );
    expect(await shown()).toContain(
      '(mailto:a%40example.com?subject=x) [Logo](logo%402x.png) [Plain](mailto:a@example.com)',
    );
    const page = await visit();
    if (!page) return;
    expect(page.values('href')).toEqual(
      expect.arrayContaining(['mailto:a%40example.com?subject=x', '/pages/about/logo%402x.png']),
    );
    expect((await t.site.visit('/pages/about/logo%402x.png')).status).toBe(200);
    expect([page.values('alt'), page.values('placeholder')]).toEqual([
      ['By a@example.com'],
      ['you@example.com'],
    ]);
  });

  it('shows code that looks like a mail address as it is', async () => {
    const markdown = 'Run `ssh me@host.example`\n\n```sh\ngit clone git@host.example:a/b\n```';
    await write(markdown);
    expect(await shown()).toBe(markdown);
    await write(markdown.replace('a/b', 'a/c'));
    const page = await visit();
    if (page)
      expect(DomUtils.textContent(parseDocument(page.html))).toMatch(
        /me@host\.example[^]*git@host\.example:a\/c/,
      );
  });

  it('keeps an address with a hyphen in its scheme', async () => {
    await write('[Open](ms-word:ofe)');
    const page = await visit();
    if (page) expect(page.values('href')).toContain('ms-word:ofe');
    expect(await write(await shown())).toMatchObject({ changed: false });
  });

  it('leads anchors and footnotes to their targets, and counts steps on', async () => {
    await write(
      "## Q & A\n\n[Go](#whats-new) now[^why]\n\n## What's new?\n\n1. One\n\n![A](photo.png)\n\n2. Two\n\n   More\n\n[^why]: Because\n    of this.",
    );
    const { notes } = await t.agent.call('pages.edit', { url, append: '[Ask](#q--a) [Lost](#nowhere)' });
    expect(notes).toEqual(['No heading or id in this content answers to #nowhere.']);
    expect(await t.agent.call('shared.set', { fields: { colorAccent: '#aa3366' } })).not.toHaveProperty(
      'notes',
    );
    const markdown = await shown();
    expect(markdown).toMatch(/¹[^]*2\. Two\n\n {3}More[^]*1\.<\/a> Because of this\./);
    expect(await write(markdown)).toMatchObject({ changed: false });
    const page = await visit();
    if (!page) return;
    const anchors = page.values('href').filter((href) => /^#(?!nowhere)/.test(href));
    expect(anchors).toHaveLength(4);
    expect(page.values('id')).toEqual(expect.arrayContaining(anchors.map((href) => href.slice(1))));
    expect(page.html).toMatch(/<ol start="2">\s*<li><p>Two<\/p>\s*<p>More<\/p>/);
  });

  it('gets the content of pasted HTML, and its forms and scripts as they were', async () => {
    await write([WORD, WEB_PAGE, SCRIPT].join('\n\n'));
    expect(await write(await shown())).toMatchObject({ changed: false });
    const page = await visit();
    if (!page) return;
    expect(page.html).not.toMatch(/Mso|Minutes draft|color:red/);
    expect(page.html).toContain(FORM);
    expect(page.html).toContain('<div id="map"></div>');
  });
});
