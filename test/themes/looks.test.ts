import { describe, expect, it } from 'vitest';
import { copyExampleSite } from '../../scripts/example-site.js';
import { launchBrowser } from '../../src/audit/browser.js';
import { hasBrowser } from '../support/app-host.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { folderTarget, useSite } from '../support/sites.js';

const theme = 'sitewright/starter';

describe("a theme's look", () => {
  const t = useSite(folderTarget, {}, () => copyExampleSite(scratchFolder()));

  it('has its colours and fonts named by schema', async () => {
    expect((await t.agent.call('theme.schema', { theme })).variables).toMatchObject({
      colors: { ':root': { '--brand': '#1f6247' } },
      fonts: { ':root': { '--font-heading': expect.stringContaining('serif') } },
      fields: { '--brand': 'colorAccent' },
    });
    writeFiles(`${t.site.root}/packages/tiny`, {
      'theme.json': '{}',
      'page.php': '',
      'broken.css': ':root { --a: #fff',
      'a.css':
        '\uFEFF:root{--bg:#fff;--gap:1px;--same:var(--bg)}.card{--bg:#eee}@media (prefers-color-scheme:dark){html{--bg:black}}',
    });
    expect((await t.agent.call('theme.schema', { theme: 'tiny' })).variables.colors).toEqual({
      ':root': { '--bg': '#fff' },
      '@media (prefers-color-scheme:dark) > html': { '--bg': 'black' },
    });
  });

  it('can start blank, and be seen on the whole site in a stage', async () => {
    const stage = 'redesign';
    expect(await t.agent.confirm('theme.scaffold', { name: 'Bare', blank: true })).toMatchObject({
      templates: ['page'],
    });
    expect((await t.agent.call('theme.validate', { theme: 'bare' })).findings).toEqual([]);
    if (!folderTarget.install) return;
    await t.agent.call('theme.activate', { theme: 'bare', template: 'page', stage });
    for (const url of ['/', '/blog/when-to-repot', '/open-day']) {
      expect((await t.agent.call('pages.get', { url, format: 'html', stage })).html).toContain(
        '/packages/bare/style.css',
      );
      expect((await t.site.visit(url)).html).toContain(`/packages/${theme}/`);
    }
  });

  it.skipIf(!folderTarget.install || !hasBrowser)(
    'in the starter suits a landing page, and takes overrides',
    async () => {
      const main = [
        ':::hero\n## Hi\n::buttons {"primaryText":"A","secondaryText":"B"}\n:::',
        ':::columns {"card":true,"stretched":true,"align":"start","gap":"4rem"}\nShort\n\nLong<br>er<br>text\n:::',
        '::pagelist {"stretched":true}',
        ':::columns {"card":true}\n### A\n::buttons {"primaryText":"A"}\n### B\n> Said\n\n::buttons {"primaryText":"B"}\n:::',
        '::gallery {"files":["/pages/about/glasshouse.jpg","/pages/about/glasshouse.jpg"],"layout":"grid"}',
      ].join('\n');
      await t.agent.call('pages.create', {
        target_url: '/',
        title: 'Fair',
        template: 'page',
        fields: { '+main': main },
      });
      await t.agent.call('shared.set', { fields: { customCSS: ':root { --paper: rgb(1, 2, 3); }' } });
      const browser = await launchBrowser(undefined);
      try {
        const page = await browser.newPage();
        // This browser has no network, so the test hands it the site.
        await page.route(`${t.site.automad!.url}/**`, async (route) => {
          const reply = await fetch(route.request().url());
          const contentType = reply.headers.get('content-type')!;
          await route.fulfill({ contentType, body: Buffer.from(await reply.arrayBuffer()) });
        });
        await page.goto(`${t.site.automad!.url}/fair`);
        const boxes = (selector: string): Promise<DOMRect[]> =>
          page.evaluate(
            `[...document.querySelectorAll('${selector}')].map((one) => one.getBoundingClientRect().toJSON())`,
          );
        const style = (selector: string, name: string) =>
          page.evaluate(`getComputedStyle(document.querySelector('${selector}')).${name}`);
        const [hero, columns, list] = await boxes('.site-header ~ main am-stretched > *');
        const [header] = await boxes('.site-header');
        expect([hero, columns, list].map((box) => box!.width)).toEqual(Array(3).fill(header!.width));
        expect(list!.top - columns!.bottom).toBeGreaterThan(20);
        expect(new Set((await boxes('am-stretched .am-card')).map(({ height }) => height)).size).toBe(1);
        // The colour of a button fades in.
        await expect.poll(() => style('.am-button + .am-button', 'color')).toBe('rgb(255, 255, 255)');
        expect(await style('body', 'backgroundColor')).toBe('rgb(1, 2, 3)');
        const [first, second] = await boxes('.am-card .am-button');
        expect(first!.top).toBe(second!.top);
        expect(await style('am-quote figcaption', 'display')).toBe('none');
        await page.setViewportSize({ width: 360, height: 700 });
        expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
        await page.waitForSelector('.am-gallery-grid-item');
        const [left, right] = await boxes('.am-gallery-grid-item');
        expect(left!.top).toBe(right!.top);
      } finally {
        await browser.close();
      }
    },
  );
});
