import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { selectAll } from 'css-select';
import { textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';
import { globSync } from 'tinyglobby';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { copyExampleSite } from '../../scripts/example-site.js';
import { packagePath } from '../../src/common/package.js';
import { startAgent } from '../support/agent.js';
import {
  copyInstall,
  installsOrMissing,
  newestInstall,
  type RunningAutomad,
  serveAutomad,
} from '../support/real-automad.js';
import { writeFiles } from '../support/scratch.js';

const STARTER = packagePath('starter');
const EXAMPLE = packagePath('examples/automad-site');

const filesIn = (cwd: string) =>
  Object.fromEntries(globSync('**', { cwd }).map((path) => [path, readFileSync(join(cwd, path), 'utf8')]));
const dataFile = (published: object) => JSON.stringify({ draft: [], published });
const config = (settings: object) =>
  `<?php return '${JSON.stringify({ AM_CACHE_ENABLED: false, ...settings })}';`;

it('is the theme of the example site (after a change, copy starter/ there)', () => {
  expect(filesIn(join(EXAMPLE, 'packages/sitewright/starter'))).toEqual(filesIn(STARTER));
});

it('passes validation without a finding', async () => {
  const agent = await startAgent({ dir: EXAMPLE });
  const reply = await agent.call('theme.validate', { theme: 'sitewright/starter' });
  await agent.close();
  expect(reply.findings).toEqual([]);
});

describe.skipIf(!newestInstall).each(installsOrMissing)('on Automad $version', (install) => {
  let site: RunningAutomad;
  beforeAll(async () => {
    site = await serveAutomad(copyInstall(install));
  });
  beforeEach(() => {
    for (const name of ['pages', 'shared']) rmSync(join(site.root, name), { recursive: true });
    copyExampleSite(site.root);
    writeFiles(site.root, { 'config/config.php': config({}) });
  });
  afterAll(() => site.close());

  async function open(url: string, expectedStatus = 200) {
    const { status, html } = await site.visit(url);
    expect(status, url).toBe(expectedStatus);
    expect(html, url).not.toMatch(/<@|@\{|<#/);
    const document = parseDocument(html);
    return {
      texts: (selector: string) => selectAll(selector, document).map((node) => textContent(node).trim()),
      values: (selector: string, name: string): string[] =>
        selectAll(selector, document).map((node: any) => node.attribs[name]),
    };
  }

  it('gives every page of the example one headline, its own description and working files', async () => {
    const urls = globSync('**/data', { cwd: join(EXAMPLE, 'pages'), ignore: 'staff-notes/**' }).map(
      (path) => `/${path.replace(/\/?data$/, '')}`,
    );
    expect(urls).toHaveLength(13);
    const targets = new Set<string>();
    for (const url of urls) {
      const { texts, values } = await open(url);
      for (const once of [
        'h1',
        'title',
        'main',
        'html[lang=en]',
        '[rel=canonical]',
        '[property="og:image"]',
      ]) {
        expect(texts(once), `${once} on ${url}`).toHaveLength(1);
      }
      expect(values('[name=description]', 'content')).toEqual(texts('p.lead, .landing am-stretched p'));
      expect(texts('img:not([alt][width][height])')).toEqual([]);
      for (const target of [...values('[href^="/"]', 'href'), ...values('img', 'src')]) targets.add(target);
    }
    // Automad's own scripts and styles are not part of every install.
    for (const target of [...targets].filter((url) => !url.startsWith('/automad/'))) {
      expect((await site.visit(target)).status, target).toBe(200);
    }
  });

  it('marks the way to the current page, and keeps hidden and private pages out of the menu', async () => {
    const { texts } = await open('/blog/new-plants-from-cuttings');
    expect(texts('.menu a')).toEqual(['Plants', 'Workshops', 'Blog', 'About', 'Contact']);
    expect(texts('.menu [aria-current]')).toEqual(['Blog']);
    expect(texts('.breadcrumbs a')).toEqual(['Home', 'Blog']);
    expect(texts('.neighbours a')).toEqual(['Newer Watering in Winter', 'Older When to Repot']);
    expect((await open('/staff-notes', 404)).texts('h1')).toEqual(['Page not found']);
  });

  it('filters and pages the blog, whatever the query holds', async () => {
    for (let day = 10; day < 22; day++) {
      const post = { title: `Note ${day}`, template: 'post', date: `2025-01-${day}`, tags: 'R&D notes' };
      writeFiles(site.root, { [`pages/blog/note-${day}/data`]: dataFile(post) });
    }
    const titles = async (query: string) => (await open(`/blog${query}`)).texts('.card-title');
    expect(await titles('?tag=care')).toEqual(['Watering in Winter', 'When to Repot']);
    expect(await titles('?page=2')).toEqual(['Note 12', 'Note 11', 'Note 10']);
    for (const odd of ['?page=abc', '?page=-1', `?page=${'9'.repeat(30)}`, '?page[]=1', '?tag=R%26D+notes']) {
      expect(await titles(odd), odd).toHaveLength(12);
    }
    for (const unknown of ['?tag=none', '?tag=%22%27%5C', '?page=9'])
      expect(await titles(unknown)).toEqual([]);
  });

  it('finds a post by each of its tag links, whatever signs the tag has', async () => {
    const tags = "Q&A, kids' corner, 12&quot; pots, Größe";
    const post = { title: 'Odd', template: 'post', date: '2027-01-02', tags };
    writeFiles(site.root, { 'pages/blog/odd/data': dataFile(post) });
    const html = await (await fetch(`${site.url}/blog/odd`)).text();
    const links = [...html.matchAll(/href="(\/blog\?tag=[^"]*)"/g)];
    expect(links).toHaveLength(4);
    for (const [, link] of links) expect((await open(link!)).texts('.card-title'), link).toEqual(['Odd']);
  });

  it('works under another key, on a site with nothing but a title', async () => {
    cpSync(STARTER, join(site.root, 'packages/my-theme'), { recursive: true });
    rmSync(join(site.root, 'pages'), { recursive: true });
    writeFiles(site.root, { 'shared/data': dataFile({ sitename: 'Bare', theme: 'my-theme' }) });
    for (const template of ['home', 'landing', 'page', 'blog', 'post']) {
      writeFiles(site.root, { 'pages/data': dataFile({ title: 'Hello', template }) });
      const { texts, values } = await open('/');
      expect(texts('h1')).toEqual(['Hello']);
      expect(values('[rel=stylesheet]', 'href')[0]).toMatch(/^\/packages\/my-theme\/css\/base\.css/);
    }
  });

  it('follows language routing', async () => {
    rmSync(join(site.root, 'pages'), { recursive: true });
    writeFiles(site.root, {
      'config/config.php': config({ AM_I18N_ENABLED: true }),
      'pages/data': dataFile({ title: 'Root', template: 'home' }),
      'pages/en/data': dataFile({ title: 'Home', template: 'home' }),
      'pages/en/news/data': dataFile({ title: 'News', template: 'blog' }),
      'pages/de/data': dataFile({ title: 'Start', template: 'home' }),
      'pages/de/neues/data': dataFile({ title: 'Neues', template: 'blog' }),
      'pages/de/neues/eins/data': dataFile({ title: 'Eins', template: 'post', date: '2026-03-01' }),
    });
    const { texts, values } = await open('/de/neues/eins');
    expect(values('html', 'lang')).toEqual(['de']);
    expect(values('.site-name', 'href')).toEqual(['/de']);
    expect(texts('.menu a')).toEqual(['Neues']);
    expect(texts('.breadcrumbs a')).toEqual(['Start', 'Neues']);
    expect(texts('[aria-label=Sprachen] a')).toEqual(['DE', 'EN']);
    expect(texts('time')).toEqual(['1. März 2026']);
    expect((await open('/de/fehlt', 404)).texts('h1')).toEqual(['Seite nicht gefunden']);
  });
});
