import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Agent, startAgent } from '../support/agent.js';
import { installsOrMissing, newestInstall, type RunningAutomad } from '../support/real-automad.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { type Files, htmlPage, serveSite, themeFiles } from './support.js';

const KINDS = ['nav', 'pagelist', 'breadcrumbs', 'component', 'block', 'i18n', 'snippet'];
const MANIFEST = {
  labels: { textCallout: 'Callout', headingCallout: 'Heading' },
  options: { selectA: { a: 'One' }, selectB: 'selectA' },
};

const root = scratchFolder(
  themeFiles('site', {
    'theme.json': JSON.stringify(MANIFEST),
    'i18n/de.json': '{ "labels": { "headingCallout": "Titel" } }',
  }),
);
let agent: Agent;
let files: Files;

/** Each part with a page template of the same name, which uses it as its notes say. */
beforeAll(async () => {
  agent = await startAgent({ env: { AUTOMAD_MODE: 'docs', AUTOMAD_THEMES_PATH: root } });
  const parts: Files = {
    'theme.json': JSON.stringify(MANIFEST),
    'page.php': htmlPage('@{ selectA }@{ selectB }'),
  };
  for (const kind of KINDS) {
    const { path, content, notes } = await agent.call('theme.generate', { kind, theme: 'site' });
    const usage = notes.match(/<@.*?@>/g)?.join('') ?? '@{ +main }';
    parts[path] = content;
    // A page list of the caller's own, which a part must neither depend on nor, if it navigates, disturb.
    parts[`${kind}.php`] = htmlPage(
      `<@ newPagelist { type: 'children', context: '/' } @>[[${usage}]]<i>@{ :pagelistCount }</i>`,
    );
  }
  parts['i18n.php'] = String.raw`<?php
    exit(json_encode((new \Automad\System\Theme(__DIR__ . '/theme.json', []))->labels));`;
  files = themeFiles('site', parts);
  writeFiles(root, files);
});
afterAll(() => agent.close());

describe('generate', () => {
  it('makes seven parts in which validate finds nothing', async () => {
    const { findings, files: listed } = await agent.call('theme.validate', { theme: 'site' });
    expect(findings).toEqual([]);
    expect([listed.snippets, listed.components, listed.blocks, listed.i18n].flat()).toHaveLength(7);
  });

  it("starts a translation from the theme's texts and keeps those already translated", () => {
    expect(JSON.parse(String(files['site/i18n/de.json']))).toEqual({
      labels: { textCallout: 'Callout', headingCallout: 'Titel' },
      options: { selectA: { a: 'One' } },
      tooltips: {},
    });
  });

  it.each([
    ['nav', 'mainNav', 'snippets/mainNav.php'],
    ['nav', 'Über uns', 'snippets/UberUns.php'],
    ['pagelist', 'pagelist', 'snippets/myPagelist.php'],
    ['snippet', 'end', 'snippets/myEnd.php'],
    ['component', 'promo-box.php', 'components/promo-box.php'],
    ['block', 'grid', 'blocks/pagelist/grid.php'],
    ['i18n', 'pt_BR', 'i18n/pt_BR.json'],
  ])('puts the %s named %s in %s', async (kind, name, path) => {
    expect((await agent.call('theme.generate', { kind, name })).path).toBe(path);
  });

  it.each([
    { kind: 'menu' },
    { name: 'a @><?php' },
    { name: '../up' },
    { path: '../up.php' },
    { path: 'a b.php' },
  ])('refuses %j', async (args) => {
    expect((await agent.fail('theme.generate', { kind: 'nav', ...args })).code).toBe('VALIDATION');
  });
});

describe.skipIf(!newestInstall).each(installsOrMissing)('generated parts on Automad $version', (install) => {
  let site: RunningAutomad;
  const posts = Array.from({ length: 12 }, (_, index) => [
    `/blog/post-${index + 1}`,
    {
      title: `Post ${index + 1}`,
      date: `2026-${String(index + 1).padStart(2, '0')}-05`,
      hidden: index === 0,
    },
  ]);
  const data = { file: '/site/blocks/pagelist/cards.php', type: 'children', context: '/docs' };
  beforeAll(async () => {
    site = await serveSite(install, files, {
      '/': { title: 'Home', template: 'breadcrumbs' },
      '/blog': { title: 'Blog', template: 'pagelist' },
      ...Object.fromEntries(posts),
      '/docs': { title: 'Docs', template: 'nav' },
      '/docs/guide': { title: 'Guide', template: 'breadcrumbs', metaDescription: 'How to' },
      '/filled': { template: 'component', hidden: true, headingCallout: 'News', textCallout: '**Bold**' },
      '/empty': { template: 'component', hidden: true },
      '/cards': {
        template: 'block',
        hidden: true,
        '+main': { blocks: [{ id: 'a', type: 'pagelist', data, tunes: {} }] },
      },
      '/snippet': { title: 'Mine', template: 'snippet', hidden: true },
      '/i18n': { template: 'i18n', hidden: true },
    });
  });
  afterAll(() => site.close());

  async function visit(path: string) {
    const { status, html } = await site.visit(path);
    expect(status).toBe(200);
    expect(html).not.toMatch(/<@|@\{|<#/);
    const part = /\[\[(.*)\]\]/s
      .exec(html.slice(html.indexOf('<body')))![1]!
      .replace(/>\s+</g, '><')
      .trim();
    const links = Array.from(
      part.matchAll(/<a href="(.*?)"( aria-current="page")?>(.*?)<\/a>/g),
      ([, url, current, text]) => [url, text, current && 'current'].filter(Boolean).join(' '),
    );
    return { html, part, links };
  }

  it('nav shows the tree without hidden pages, and marks the current one', async () => {
    const { html, part, links } = await visit('/docs');
    expect(links).toEqual(expect.arrayContaining(['/blog Blog', '/docs Docs current', '/docs/guide Guide']));
    expect(links).toHaveLength(3 + 11);
    expect(part).toMatch(/Docs<\/a><ul><li><a href="\/docs\/guide"/);
    expect(html).toContain('<i>2</i>');
  });

  it('pagelist shows the newest first, page by page, whatever the query holds', async () => {
    const first = await visit('/blog');
    expect(first.links.slice(0, 2)).toEqual(['/blog/post-12 Post 12', '/blog/post-11 Post 11']);
    expect(first.links.slice(10)).toEqual(['?page=1 1 current', '?page=2 2']);
    expect(first.part).toContain('<time datetime="2026-12-05">5 December 2026</time>');
    expect((await visit('/blog?page=2')).links).toEqual([
      '/blog/post-2 Post 2',
      '?page=1 1',
      '?page=2 2 current',
    ]);
    for (const page of ['abc', '-1', '1e99'])
      expect((await visit(`/blog?page=${page}`)).links).toEqual(first.links);
  });

  it('breadcrumbs lead from the home page', async () => {
    const { html, links } = await visit('/docs/guide');
    expect(links).toEqual(['/ Home', '/docs Docs', '/docs/guide Guide current']);
    expect(html).toContain('<i>2</i>');
    expect((await visit('/')).part).toBe('');
  });

  it('component shows its fields, and nothing without them', async () => {
    expect((await visit('/filled')).part).toBe(
      '<section class="callout"><h2>News</h2><p><strong>Bold</strong></p></section>',
    );
    expect((await visit('/empty')).part).toBe('');
  });

  it('block lays out a pagelist block', async () => {
    expect((await visit('/cards')).part).toContain(
      '<ul class="cards"><li><h3><a href="/docs/guide">Guide</a></h3><p>How to</p></li></ul>',
    );
  });

  it('snippet prints where it is called', async () => {
    expect((await visit('/snippet')).part).toBe('<div class="pageTitle">Mine</div>');
  });

  it("i18n replaces the labels in the dashboard's language", async () => {
    expect(JSON.parse((await site.visit('/i18n')).html)).toEqual({
      textCallout: 'Callout',
      headingCallout: 'Titel',
    });
  });
});
