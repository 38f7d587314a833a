import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { DomUtils, parseDocument } from 'htmlparser2';
import { describe, expect, it } from 'vitest';
import { walkBlocks } from '../../src/automad/content/blocks.js';
import { fieldFromInput } from '../../src/automad/content/markdown-field.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite, paragraphs, publishedFile } from '../support/fixture-site.js';
import { newestInstall } from '../support/real-automad.js';
import { scratchFolder } from '../support/scratch.js';
import { folderTarget, realTargets, useSite } from '../support/sites.js';
import { EVERY_TYPE, PNG } from './fixtures.js';

const content = () =>
  fixtureSite({
    'pages/about/photo.png': PNG,
    'pages/about/grüne wiese.png': PNG,
    'pages/about/logo.svg': '<svg xmlns="http://www.w3.org/2000/svg"/>',
    'shared/components': publishedFile({
      components: [{ id: 'promo', name: 'Promo', ...paragraphs('Promoted') }],
    }),
  });
const textOf = (html: string) => DomUtils.textContent(parseDocument(html));

describe.skipIf(!newestInstall).each([folderTarget, ...realTargets])('Markdown on $name', (target) => {
  const t = useSite(target, {}, content);

  it('renders all 24 types, with code as text and every image in reach', async () => {
    await t.agent.call('pages.update', { url: '/about', fields: { '+main': EVERY_TYPE } });
    const types = walkBlocks(t.site.stored('/about').published['+main']).map(({ block }: any) => block.type);
    expect(new Set(types).size).toBe(24);
    const { status, html } = await t.site.visit('/about');
    expect(status).toBe(200);
    for (const text of [
      'Using <div> & friends',
      'a bare <span> and a &amp; <b>.',
      'Item with <li>',
      '<td>',
      'Quoted <q>',
      'Noted <aside>',
      '<section>code</section>',
      'Inside raw',
      'Title: About',
      'Promoted',
      'Deep text',
    ]) {
      expect(textOf(html)).toContain(text);
    }
    const sources = [
      ...html.matchAll(/<img src="([^"]+)" alt="(?:Logo|Odd)"|<am-img-loader[^>]+\simage="([^"]+)"/g),
    ];
    expect(sources.length).toBeGreaterThanOrEqual(3);
    for (const [, plain, resized] of sources)
      expect((await t.site.visit((plain ?? resized)!)).status).toBe(200);

    const { fields } = await t.agent.call('pages.get', { url: '/about', field: '+main' });
    expect(await t.agent.call('pages.update', { url: '/about', fields })).toMatchObject({ changed: false });
    expect(await t.agent.call('site.search', { query: '<div> & friends' })).toMatchObject({ matches: 1 });
  });

  it('shows code as text when it was written without knowing the version', async () => {
    const { field } = fieldFromInput('+main', 'Use `<div>` and `&lt;`', undefined, {});
    t.site.editAsColleague('/about', 'published', { '+main': field });
    expect(textOf((await t.site.visit('/about')).html)).toContain('Use <div> and &lt;');
  });
});

it.skipIf(!newestInstall)("reads Automad's sample pages cheaply, and edits them without loss", async () => {
  const dir = scratchFolder();
  for (const name of ['pages', 'shared'])
    cpSync(join(newestInstall!.root, name), join(dir, name), { recursive: true });
  const agent = await startAgent({ dir });
  const tokens: number[] = [];
  for (const { url } of (await agent.call('pages.list')).pages) {
    const page = await agent.call('pages.get', { url });
    tokens.push(encode(JSON.stringify(page)).length);
    expect(await agent.call('pages.update', { url, fields: page.fields })).toMatchObject({ changed: false });

    const markdown: string = page.fields['+main'] ?? '';
    const main = () =>
      JSON.stringify(JSON.parse(readFileSync(join(dir, 'pages', url, 'data'), 'utf8')).published['+main']);
    const before = main();
    const reworded = markdown.replaceAll(' the ', ' ZEBRA ');
    if (reworded === markdown) continue;
    await agent.call('pages.update', { url, fields: { '+main': reworded } });
    expect(main()).toContain('ZEBRA');
    expect(main().replaceAll('ZEBRA', 'the')).toBe(before);
  }
  await agent.close();
  expect(tokens.toSorted((a, b) => a - b)[Math.floor(tokens.length / 2)]).toBeLessThanOrEqual(500);
});
