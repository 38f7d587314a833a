import { describe, expect, it } from 'vitest';
import { copyExampleSite } from '../../scripts/example-site.js';
import { openDashboard } from '../support/dashboard.js';
import { scratchFolder } from '../support/scratch.js';
import { folderTarget, realTargets, useSite } from '../support/sites.js';
import { translateAll } from './support.js';

const targets = [folderTarget, realTargets[0]!];

describe.runIf(process.env.TEST_THOROUGH).each(targets)(
  'the example site in two languages on $name',
  (target) => {
    const context = useSite(target, {}, () => copyExampleSite(scratchFolder()));

    it.skipIf(!target.install)('gives visitors both, and is undone', { timeout: 240_000 }, async () => {
      const { agent, site } = context;
      const automad = site.automad!;
      const urls = (await agent.call('pages.list', { state: 'published' })).pages
        .filter((page: any) => !page.private)
        .map((page: any) => page.url.replace(/^\/$/, ''));
      const body = async (url: string) => {
        const { status, html } = await site.visit(url || '/');
        expect([url, status]).toEqual([url, 200]);
        return /<body[^]*<\/body>/.exec(html)![0].replace(/<(script|style)[^]*?<\/\1>/g, '');
      };
      const words = (html: string) => html.replace(/<[^>]*>/g, ' ').replace(/\s+/g, ' ');
      const before = await Promise.all(urls.map(body));

      await agent.confirm('site.add_language', { language: 'de' });
      expect((await site.visit('/de')).status).toBe(404);
      expect(await automad.locationOf('/')).toBe('/en');
      expect(await translateAll(agent)).toMatchObject({ ok: true, remaining: 0 });

      for (const [at, url] of urls.entries()) {
        if (url) expect(await automad.locationOf(url)).toBe(`/en${url}`);
        const [english, german] = [await body(`/en${url}`), await body(`/de${url}`)];
        const withoutMail = (html: string) => words(html.replace(/<a [^>]*data-eml[^]*?<\/a>/g, ''));
        expect(withoutMail(english).replace(' EN DE', '')).toBe(withoutMail(before[at]));
        const links = [...german.matchAll(/<a [^>]*?href="(\/[^"]*)"/g)].map(([, href]) => href);
        expect(links.filter((href) => !/^\/(de\b|en$|pages\/|cache\/)/.test(href!))).toEqual([]);
        expect(german.match(/<img|<am-img/g)?.length).toBe(english.match(/<img|<am-img/g)?.length);
        expect(german).toMatch(/FIND US[^]*TUESDAY TO FRIDAY/);
      }
      expect(await body('/de/blog')).toContain('WHEN TO REPOT');
      const report = await agent.call('site.check', { browser: false });
      expect(report.findings?.filter(({ rule }: any) => /^site\/(?!waiting)|link/.test(rule)) ?? []).toEqual(
        [],
      );

      if (target.store === 'folder') {
        const dashboard = await openDashboard(automad.url, Number(target.install!.version.split('.').at(-1)));
        await dashboard.post('page/move', { url: '/en/privacy', targetPage: '/en/about' });
        const { fields, unused } = (await dashboard.post('page/data', { url: '/de/about' })).data;
        const data = { ...fields, ...unused, summary: 'Von Hand' };
        await dashboard.post('page/data', { url: '/de/about', data, theme_template: fields.template });
        await dashboard.post('page/publish', { url: '/de/about' });
        expect(await body('/de/about')).toContain('Von Hand');
        expect(await agent.call('site.translations', { language: 'de' })).toEqual({ total: 0, passages: [] });
        return;
      }
      await agent.confirm('site.undo');
      await agent.confirm('site.undo');
      for (const [at, url] of urls.entries())
        expect(words(await body(url)).length).toBe(words(before[at]).length);
      expect((await site.visit('/en')).status).toBe(404);
    });
  },
);
