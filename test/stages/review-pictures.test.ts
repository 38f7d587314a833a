import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { png, source } from '../media/support.js';
import { hasBrowser, showView } from '../support/app-host.js';
import { fixtureSite, pageFile, paragraphs, THEME_FILES } from '../support/fixture-site.js';
import { copyInstall, newestInstall } from '../support/real-automad.js';
import { scratchFolder } from '../support/scratch.js';
import { type Target, useSite } from '../support/sites.js';
import { review, stage, stageAll } from './review-support.js';

const LINES = Array.from({ length: 12 }, (_, at) => `Line ${at}`);
const THEMES = {
  ...THEME_FILES,
  'packages/test/plain/style.css': 'body { background: #fff } p { margin: 50px 0 }',
  'packages/test/plain/page.php': `<!DOCTYPE html><html lang="en"><head><title>@{ title }</title>
<meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/packages/test/plain/style.css"></head>
<body><main><h1>@{ title }</h1><@ with "*.png" { width: 100 } @><img src="@{ :fileResized }" alt=""><@ end @>@{ +main }</main>
<@ newPagelist { type: "children" } @><@ foreach in pagelist @><p>@{ title }</p><@ end @><footer>@{ +footer }</footer></body></html>`,
};
const content = () =>
  fixtureSite({
    ...THEMES,
    'pages/about/data': pageFile('about', 'About', { '+main': paragraphs(...LINES) }),
    'pages/about/grey.png': png(50, 200, 100),
    'pages/contact/grey.png': png(50, 200, 100),
  });
const targets: Target[] = [
  { name: 'a folder', store: 'folder', install: newestInstall, missing: !newestInstall || !hasBrowser },
  { name: 'a live site', store: 'api', install: newestInstall, missing: !newestInstall || !hasBrowser },
];
const decoded = (url: string) => sharp(Buffer.from(url.slice(url.indexOf(',') + 1), 'base64'));

describe.each(targets)('the pictures of a review, for $name', { timeout: 120_000 }, (target) => {
  const t = useSite(target, {}, content);
  const start = (env = {}) => {
    const local = target.store === 'api' && copyInstall(newestInstall!, scratchFolder(THEMES));
    return t.site.startAgent({
      env: { ...env, ...(local && { AUTOMAD_THEMES_PATH: join(local, 'packages') }) },
    });
  };

  it('marks what changes, and not what is pushed down', async () => {
    t.site.editAsColleague('/blog/first', 'draft', { title: 'Secret' });
    const agent = await start();
    await stageAll(agent, [
      [
        'pages.update',
        { url: '/about', fields: { '+main': LINES.toSpliced(2, 0, 'Inserted').join('\n\n') } },
      ],
      ['media.upload', { url: '/contact', source: source('grey.png', png(200, 200, 100)), overwrite: true }],
      ['pages.create', { target_url: '/blog', title: 'Third', template: 'page' }],
      ['pages.edit', { url: '/team/notes', append: 'For us alone.' }],
    ]);
    const { reply, section, texts } = await review(agent);
    expect(texts('article h3')).toEqual(['Third', 'About', 'Contact', 'Notes', 'Blog']);
    expect(reply.pictured).toBe(5);
    const marks = (title: string, where: string) => section(title).values(`${where} .mark`, 'class');
    for (const device of ['.desktop', '.mobile']) {
      expect(marks('About', `${device} .after`)).toEqual(['mark added']);
      expect(marks('About', `${device} .before`)).toEqual(['mark place']);
      expect(marks('Contact', `${device} .after`)).toEqual(['mark changed']);
      expect(marks('Notes', `${device} .after`)).toEqual(['mark added']);
      // The colleague's new title would be a second mark, or one on both sides.
      expect(marks('Blog', `${device} .after`)).toEqual(['mark added']);
    }
    expect(section('About').values('img', 'width')).toEqual(['1280', '1280', '390', '390']);
    const greys = section('Contact')
      .values('.mobile img', 'src')
      .map(async (url) => {
        const pixel = await decoded(url)
          .extract({ left: 50, top: 110, width: 1, height: 1 })
          .raw()
          .toBuffer();
        return Math.round(pixel[0]! / 10) * 10;
      });
    expect(await Promise.all(greys)).toEqual([50, 200]);
  });

  it('shows one page for each template after a shared change, and prefers one that has it', async () => {
    const agent = await start();
    await agent.call('shared.set_component', { name: 'Offer', content: 'Half price' });
    const [{ id }] = (await agent.call('shared.components')).components;
    await agent.call('pages.edit', { url: '/blog/custom', append: `::component {"id":"${id}"}` });
    await stageAll(agent, [['shared.set_component', { name: 'Offer', content: 'Full price' }]]);
    const { texts, section } = await review(agent);
    expect(texts('article h3')).toEqual(['Reused sections', 'Home', 'A Post With Its Own Slug']);
    expect(section('Home').texts('.aside')).toContain('This page looks the same afterwards.');
    expect(section('A Post With Its Own Slug').values('.desktop .after .mark', 'class')).toEqual([
      'mark changed',
    ]);
  });

  if (target.store === 'api') return;

  it('shows one page for each template after a change of the theme, and the error of one that breaks', async () => {
    const agent = await start({ AUTOMAD_WRITE_MODE: 'unrestricted' });
    await stageAll(agent, [
      [
        'theme.write',
        { theme: 'test/plain', path: 'style.css', content: 'body { background: #00f; color: #fff }' },
      ],
      ['theme.write', { theme: 'test/plain', path: 'post.php', content: '<?php missing(); ?>' }],
    ]);
    const { reply, section, texts } = await review(agent);
    expect(texts('article h3')).toEqual(['Home', 'Second']);
    expect(section('Home').texts('.desktop .aside')[0]).toMatch(/all over this page/);
    const [, after] = section('Home').values('.desktop img', 'src');
    expect((await decoded(after!).stats()).dominant).toMatchObject({ r: 8, b: 248 });
    expect(section('Second').texts('.desktop .instead')[0]).toMatch(/get an error.*missing\(\)/);
    expect(reply.findings_added.join()).toContain('site/server-error');
  });

  it('falls back on the content without a browser', async () => {
    const agent = await start({ SITEWRIGHT_BROWSER: '/no/such/browser' });
    await stageAll(agent, [['pages.edit', { url: '/about', append: 'More.' }]]);
    const { reply, section } = await review(agent);
    expect(reply.notes).toEqual([expect.stringMatching(/no pictures.*SITEWRIGHT_BROWSER/)]);
    expect(section('About').texts('.sheet .added')).toEqual(['More.']);
  });

  it('shows the same in a chat, with the file fetched in parts', async () => {
    const agent = await start();
    const noise = {
      width: 420,
      height: 280,
      channels: 3,
      background: '#888',
      noise: { type: 'gaussian', sigma: 60 },
    } as const;
    for (const name of ['a.jpg', 'b.jpg', 'c.jpg'])
      await stageAll(agent, [
        ['media.upload', { source: source(name, await sharp({ create: noise }).jpeg().toBuffer()) }],
      ]);
    await stageAll(agent, [['pages.edit', { url: '/about', append: 'More.' }]]);
    const { view, result, calls } = await showView(agent, 'automad_review', { stage });
    await view.locator('footer').waitFor();
    expect(JSON.stringify(result).length).toBeLessThan(150_000);
    expect(calls[0]).toMatchObject({ name: 'automad_review', arguments: { stage, part: 1 } });
    const drawn = await view
      .locator('img')
      .evaluateAll((images) => Promise.all(images.map((one: any) => one.decode())));
    expect(drawn).toHaveLength(7);
    await view.getByRole('link', { name: 'About' }).click();
    await view.getByText('Phone').click();
    expect(await view.locator('.mobile .after .mark').isVisible()).toBe(true);
    expect(await view.locator('.desktop .after .mark').isVisible()).toBe(false);
  });
});
