import { DomUtils, parseDocument } from 'htmlparser2';
import { describe, expect, it } from 'vitest';
import { fixtureSite } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { folderTarget, realTargets, standInTargets, useSite } from '../support/sites.js';

const probe =
  '<html><body><h1 title="@{ title }">@{ title }</h1><p title="@{ intro }">@{ intro }</p></body></html>';
const content = () => fixtureSite({ 'packages/test/plain/probe.php': probe });

describe.each([folderTarget, standInTargets[1]!, ...realTargets])(
  'what a writer sends on $name',
  (target) => {
    const t = useSite(target, {}, content);
    const url = '/about';
    const get = (args: object = {}) => t.agent.call('pages.get', { url, ...args });
    const update = (args: object) => t.agent.confirm('pages.update', { url, ...args });
    const stored = () => t.site.stored(url).published;

    it('keeps titles and plain fields as text, in elements and attributes, and reads them back', async () => {
      const title = 'The <script> tag & "friends" &amp; <b>co</b>';
      const intro = 'List<String> <3 "x" &copy';
      const fields = { intro, textTeaser: 'A `Map<K>`, a List<T> and <b>bold</b>' };
      const made = await t.agent.call('pages.create', { target_url: '/', title, fields, tags: ['C<T>'] });
      expect(made.url).toMatch(/^\/the-script-tag/);
      const page = await get({ url: made.url });
      expect(page).toMatchObject({ title, fields: { ...fields, tags: 'C<T>' } });
      expect(t.site.stored(made.url).published.textTeaser).toBe('A `Map<K>`, a List&lt;T> and <b>bold</b>');
      expect((await t.agent.call('pages.list', { tag: 'C<T>' })).pages).toMatchObject([
        { title, tags: ['C<T>'] },
      ]);
      expect(await t.agent.call('pages.update', page)).toMatchObject({ changed: false });

      await t.agent.call('pages.edit', { url: made.url, field: 'intro', find: '<String>', replace: '<"T">' });
      await t.agent.call('pages.edit', { url: made.url, field: 'intro', append: '<i>' });
      await t.agent.confirm('site.replace', { query: '<3', replace: '"<4"' });
      const edited = 'List<"T"> "<4" "x" &copy <i>';
      expect((await get({ url: made.url })).fields.intro).toBe(edited);
      if (!t.site.automad) return;
      t.site.editAsColleague(made.url, 'published', { template: 'probe' });
      const dom = parseDocument((await t.site.visit(made.url)).html);
      for (const [tag, text] of Object.entries({ h1: title, p: edited })) {
        const [element] = DomUtils.getElementsByTagName(tag, dom);
        expect([DomUtils.textContent(element!), element!.attribs.title]).toEqual([text, text]);
      }
    });

    it('keeps code fields and explicit HTML exact, also through an edit', async () => {
      const fields = { intro: { html: 'A <b class="x">bold</b> one' }, customHTMLHead: '<meta name="a">' };
      await update({ fields });
      expect((await get()).fields).toMatchObject(fields);
      await t.agent.call('pages.edit', { url, field: 'intro', append: 'too' });
      expect(stored()).toMatchObject({ ...fields, intro: 'A <b class="x">bold</b> one too' });
      expect((await update({ fields: { intro: '<u>x</u>' } })).notes[0]).toContain('{"html"');
    });

    it('clears a date, and publishes a batch item that says nothing else', async () => {
      await update({ date: '2020-01-02' });
      await update({ date: '', publish: false });
      await t.agent.confirm('pages.batch_update', { items: [{ url, publish: true }] });
      expect(stored().date).toBeUndefined();
      expect(t.site.stored(url).draft).toEqual([]);
    });

    it("takes the site's own addresses in any form, and refuses another host's", async () => {
      writeFiles(t.site.root, { 'sitemap.xml': '<loc>https://own.example/</loc>' });
      const base = t.site.proxy?.url ?? 'https://www.own.example';
      for (const own of [
        `${base}/about/?a=1#b`,
        `${base}/index.php/ab%6Fut`,
        `${base}/dashboard/page?url=%2Fabout&section=text`,
        `${base.replace(/^.*\/\//, '')}/about`,
        '/index.php/about',
      ])
        expect((await get({ url: own })).url).toBe(url);
      for (const foreign of ['https://other.example/about', '//other.example/about'])
        await expect(update({ url: foreign, title: 'Taken' })).rejects.toThrow('not on this site');
      expect(stored().title).toBe('About');
    });

    it('gives a long field in parts, none of which can replace the whole', async () => {
      const text = Array.from({ length: 60 }, (_, at) => `${at} ${'word '.repeat(150)}end ${at}`).join(
        '\n\n',
      );
      await update({ fields: { '+main': text } });
      const parts = [await get()];
      while (parts.at(-1).next) parts.push(await get({ offset: parts.at(-1).next }));
      expect(parts.map(({ fields }) => fields['+main']).join('')).toBe(text);
      expect(parts).toHaveLength(3);
      for (const part of [parts[0], await get({ format: 'blocks', offset: 1 })])
        expect(await update(part)).toMatchObject({ changed: false });
      const edited = parts[1].fields['+main'].replace('end 30', 'END');
      await expect(update({ fields: { '+main': edited } })).rejects.toThrow('one of the 3 parts');
      await expect(update({ fields: { intro: 'a'.repeat(1_000_001) } })).rejects.toThrow('The limit is');
    });
  },
);
