import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ON_TERMINAL, sitewright } from '../cli/shell.js';
import { openExample } from '../krate/project.js';
import { png } from '../media/support.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';
import { block, item, wxr } from './exports.js';

async function importing(files: Record<string, string | Buffer>, path = '.') {
  const root = fixtureSite();
  const agent = await startAgent({ dir: root, env: { AUTOMAD_MEDIA_PATH: scratchFolder(files) } });
  const reply = await agent.call('site.import', { path });
  const stored = (url: string) => JSON.parse(readFileSync(join(root, 'pages', url, 'data'), 'utf8'));
  const text = async (url: string) => (await agent.call('pages.get', { url })).fields['+main'];
  return { agent, reply, stored, text, kinds: reply.losses?.map(({ kind }: any) => kind) };
}

it('adds the posts of a later run to a blog that has moved since', async () => {
  const post = (title: string) => `---\ntitle: ${title}\ndate: 2026-01-01\n---\nText`;
  const { agent, stored } = await importing({ 'a/one.md': post('One'), 'b/two.md': post('Two') }, 'a');
  await agent.confirm('site.add_language', { language: 'de' });
  expect(await agent.call('site.import', { path: 'b' })).toMatchObject({ target_url: '/en/blog' });
  expect(stored('en/blog/two').published.title).toBe('Two');
});

it("follows a link to a post's slug where no config names the generator", async () => {
  const { text, kinds } = await importing({
    'posts/rye.md': '---\ntitle: Rye\nslug: rye-bread\n---\nDark.',
    'posts/loaf/index.md': '---\ntitle: Loaf\nslug: white\n---\nLight.',
    'posts/shop.md': '[a](/posts/rye-bread/#top) [b](/posts/white/) [c](/shop/white/)',
  });
  expect(await text('/blog/shop')).toBe('[a](/blog/rye-bread#top) [b](/blog/white) [c](/shop/white/)');
  expect(kinds).toEqual(['dead_link']);
});

it('reads a Hugo site', async () => {
  const { reply, stored, text, kinds } = await importing({
    'hugo.toml': '[permalinks]\nposts = "/:year/:filename/"\n',
    'README.md': 'Not content',
    'static/img/logo.png': png(1),
    'content/posts/trip/index.md':
      '+++\ntitle = "Trip"\ndate = 2021-03-04T10:00:00+01:00\ntags = ["A"]\naliases = ["/old-trip/"]\n+++\n{{< figure src="View.png" caption="A view" >}}\n\n![Logo](/img/logo.png)\n\n[Next]({{< ref "next.md" >}}) {{< odd >}}\n\n{{< youtube abc >}}\n\n```\n{{< odd >}} [[x]]\n```\n',
    'content/posts/trip/view.png': png(),
    'content/posts/next.md': '---\ntitle: 007\ndraft: true\n---\nSoon',
    'content/docs/setup.md': '---\ntitle: Setup\n---\n![Lost](lost.png)',
  });
  expect(reply).toMatchObject({ source: 'Markdown', posts: 3, pages: 1, files: 2, not_public: 1 });
  expect(kinds).toEqual(['missing_file', 'shortcode', 'other_item']);
  expect(stored('blog/trip').published).toMatchObject({ date: '2021-03-04T10:00:00+01:00', tags: 'A' });
  expect(await text('/blog/trip')).toMatch(
    /view\.png.*A view[^]*!\[Logo\]\(logo\.png\)[^]*\[Next\]\(\/blog\/next\)[^]*::embed[^]*\{\{< odd >\}\} \[\[x\]\]/,
  );
  expect(stored('blog/next')).toMatchObject({ draft: { title: '007' } });
  expect(stored('blog/next').published).toBeUndefined();
  expect([stored('2021/trip').published.url, stored('old-trip').published.url]).toEqual([
    '/blog/trip',
    '/blog/trip',
  ]);
  expect(await text('/blog/docs/setup')).toBe('Lost');
});

it('reads a Jekyll site, as Windows saves it', async () => {
  const { reply, stored, text } = await importing({
    '_posts/2020-01-02-hello.md':
      '\uFEFF---\r\ntitle: "Héllo"\r\ntags: one two\r\n---\r\n[Bye]({{ site.baseurl }}{% post_url 2020-02-03-bye %})\r\n\r\n{% highlight js %}\r\nlet a;\r\n{% endhighlight %}\r\n',
    '_posts/2020-02-03-bye.MARKDOWN': '---\nPublished: false\n---\nBye',
    '_posts/2999-01-01-later.md': 'Later',
    '_drafts/idea.md': 'Idea',
    '_posts/2020-03-04-empty.md': '',
  });
  expect(reply).toMatchObject({ posts: 4, not_public: 3 });
  expect(stored('blog/hello').published).toMatchObject({
    title: 'Héllo',
    date: '2020-01-02',
    tags: 'one, two',
  });
  expect(await text('/blog/hello')).toBe('[Bye](/blog/bye)\n\n```js\nlet a;\n```');
});

it('reads Astro content', async () => {
  const { stored, text } = await importing(
    {
      'astro.config.mjs': '',
      'src/assets/hero.png': png(),
      'src/content/blog/one.mdx':
        "---\ntitle: One\npubDate: 'Jul 08 2022'\nheroImage: ../../assets/hero.png\n---\nimport hero from '../../assets/hero.png';\n\n<Image src={hero} alt=\"Hero\" />\n\n<Aside>Mind this</Aside>\n",
    },
    'src/content/blog',
  );
  expect(stored('blog/one').published).toMatchObject({ date: '2022-07-08', openGraphImage: 'hero.png' });
  expect(await text('/blog/one')).toBe('![Hero](hero.png)\n\nMind this');
});

it('reads an Obsidian vault, and keeps its comments to itself', async () => {
  const { agent, text } = await importing({
    '.obsidian/app.json': '{}',
    'Attachments/Pasted image 1.png': png(),
    'My Note.md':
      '# My Note\n\n[[Cafe\u0301#Opening hours|the café]] and [[Nowhere]]. %%private%%\n\n![[Pasted image 1.png|300]]',
    'Places/Café.md': '[Back](../My%20Note.md)',
  });
  expect(await text('/blog/my-note')).toBe(
    '[the café](/blog/places/cafe#opening-hours) and Nowhere.\n\n![](pasted-image-1.png)',
  );
  expect(await text('/blog/places/cafe')).toBe('[Back](/blog/my-note)');
  expect(await agent.call('site.import', { path: '.' })).toMatchObject({
    posts: 0,
    already_there: 3,
    changed: false,
  });
});

it.each([
  ['---\ntitle: A\ntags: [a\n---\n', /a\.md:[34]: /],
  ['+++\ntitle = "A"\ndraft = yes\n+++\n', /a\.md:3: /],
  ['---\ndraft: true\n\nText', /a\.md:1: no --- ends/],
])('names the line of the broken front matter %j', async (text, message) => {
  await expect(importing({ 'a.md': text })).rejects.toThrow(message);
});

it('imports from the command line, with a progress bar', async () => {
  const [root, folder] = [fixtureSite(), scratchFolder({ 'a.md': 'One', 'b.md': 'Two' })];
  const { stdout, stderr } = await sitewright(['import', folder, root, '--to', '/notes'], {
    env: ON_TERMINAL,
  });
  expect(stdout).toContain('posts: 2');
  expect(stderr).toMatch(/\[#+-*\] 3\/3 Converting/);
  expect(readFileSync(join(root, 'pages/notes/b/data'), 'utf8')).toContain('Two');
});

it("writes entries that fit a Krate collection's schema", async () => {
  const project = await openExample();
  const image = '<figure class="wp-block-image"><img src="/wp-content/uploads/a.png" alt="A"/></figure>';
  project.write({
    'old/uploads/a.png': png(),
    'old/site.xml': wxr([
      item({
        id: 1,
        slug: 'moon',
        title: 'Another: "moon"',
        content:
          block('paragraph', '<p>Use &lt;b&gt; for <a href="/?p=3">Mars</a>.</p>') + block('image', image),
      }),
      item({ id: 2, slug: 'locked', password: 'x' }),
      item({ id: 3, slug: 'mars' }),
    ]),
  });
  const args = { path: 'old/site.xml', media_path: 'old/uploads', collection: 'notes' };
  const reply = await project.apply('import_content', args);
  expect(reply).toMatchObject({ entries: 3, files: 1, redirects: 2 });
  const entry = await project.call('read_content', { collection: 'notes', slug: 'moon-1' });
  expect(entry.warnings).toBeUndefined();
  expect(entry.data).toMatchObject({
    title: 'Another: "moon"',
    date: '2020-05-17T10:00:00',
    description: expect.stringContaining('Mars'),
  });
  expect(entry.body.trim()).toBe('Use &lt;b> for [Mars](/notes/mars).\n\n![A](/media/notes/moon-1/a.png)');
  expect(project.read('src/content/notes/locked.md')).toContain('draft: true');
  expect(project.read('krate.config.ts')).toMatch(/\/2020\/05\/17\/mars\/.*\/notes\/mars/s);
  expect(await project.apply('import_content', args)).toMatchObject({ entries: 0, already_there: 3 });
  await project.apply('undo');
  expect(['src/content/notes/mars.md', 'public/media'].map(project.has)).toEqual([false, false]);
});
