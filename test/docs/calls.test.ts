import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../src/common/package.js';
import { sitewright } from '../cli/shell.js';
import { PASSWORD } from '../support/account.js';
import { startAgent } from '../support/agent.js';
import { copyInstall, newestInstall, serveAutomad } from '../support/real-automad.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { serveStandIn } from '../support/stand-in/server.js';
import { asExpected, callsOf, fencesOf, PAGES } from './manual.js';

const LIVE_URL = 'https://shop.example.com';

/** What a page's calls leave behind. Paths start at the reader's copy of the examples. */
interface Outcome {
  files: Record<string, string | RegExp>;
  absent?: string[];
  /** For each URL of the example site, a text on the page or the status. */
  visits?: Record<string, string | number>;
}

const OUTCOMES: Record<string, Outcome> = {
  'docs/first-task.md': {
    files: {
      'automad-site/pages/about/data': 'team of seven',
      'automad-site/pages/contact/data': '/workshops',
    },
    absent: ['automad-site/pages/classes'],
    visits: { '/about': 'team of seven', '/workshops': '<title>Workshops', '/classes': 404 },
  },
  'docs/stages.md': {
    files: { 'automad-site/pages/shop/data': 'Our shelves', 'automad-site/pages/shop/seeds/data': 'Seeds' },
    visits: { '/shop': 'alt="Our shelves"', '/shop/plants/herbs': 200, '/shop/seeds': 200, '/plants': 301 },
  },
  'docs/import.md': {
    files: {
      'automad-site/pages/blog/growing-basil/data': 'basil.jpg',
      'automad-site/pages/blog/drying-mint/data': '/blog/growing-basil',
    },
    visits: { '/blog/growing-basil': 'warmth', '/2020/05/growing-basil': 301, '/blog/drying-mint': 404 },
  },
  'docs/languages.md': {
    files: { 'automad-site/pages/de/data': 'Hier gezogen', 'automad-site/pages/en/about/data': 'five' },
    visits: { '/de': 'Anfahrt', '/en': 'Find us', '/de/about': 404, '/about': 301 },
  },
  'docs/sites.md': {
    files: {
      'backup/pages/about/data': 'gate in 2014',
      'automad-site/pages/about/data': 'gate in 2014',
      'shop/pages/about/data': 'gate in 2015',
      'live/pages/about/data': 'gate in 2015',
    },
    visits: { '/about': 'gate in 2014' },
  },
  'docs/content.md': {
    files: { 'automad-site/pages/about/data': /Our glasshouse.*How we grow.*by hand.*Visit us/s },
    visits: { '/about': 'Visit us' },
  },
  'docs/links.md': {
    files: { 'automad-site/pages/contact/data': /href=\\"\/about\\">workshop/ },
    visits: { '/workshops': 301, '/contact': 'href="/about">workshop' },
  },
  'docs/media-and-settings.md': { files: { 'automad-site/config/config.php': /AM_CACHE_LIFETIME": ?3600/ } },
  'docs/themes.md': {
    files: { 'automad-site/shared/data': '"meadow"', 'automad-site/packages/meadow/theme.json': 'Meadow' },
    visits: { '/': '/packages/meadow/' },
  },
  'docs/checks.md': {
    files: { 'automad-site/pages/about/data': /Write to us/ },
    visits: { '/about': 'href="/contact">Write to us' },
  },
  'docs/krate.md': {
    files: {
      'krate-site/src/pages/story.tsx': '<h1>Our story</h1>',
      'krate-site/src/pages/_layout.tsx': 'href="/story"',
      'krate-site/krate.config.ts': /redirects.*\/about.*\/story/s,
    },
    absent: ['krate-site/src/pages/about.tsx'],
  },
};

/** Writes the files that a page shows in fences such as "json sites.json". A stand-in plays their live site. */
async function writeShownFiles(page: string, folder: string) {
  for (const { info, text } of fencesOf(page)) {
    const name = info.split(' ')[1];
    if (!name) continue;
    cpSync(join(folder, 'automad-site'), join(folder, 'live'), { recursive: true });
    const live = await serveStandIn(join(folder, 'live'));
    onTestFinished(() => live.close());
    writeFiles(folder, { [name]: text.replace(LIVE_URL, live.url) });
  }
}

/** Does what a reader of the page does, in a new copy of the examples, and returns that folder. */
async function follow(page: string) {
  const folder = scratchFolder();
  cpSync(packagePath('examples'), folder, { recursive: true });
  await writeShownFiles(page, folder);
  const dir = join(folder, page === 'docs/krate.md' ? 'krate-site' : 'automad-site');
  const agent = await startAgent({ dir, env: { AUTOMAD_MEDIA_PATH: folder } });
  const offered = (await agent.client.listTools()).tools;
  let token: string | undefined;

  async function call(line: string, showsPending: boolean) {
    const [, tool, json] = /^(\S+) (.*)$/s.exec(line)!;
    const args = JSON.parse(json!);
    // The server also answers to older names, which the manual must not teach.
    const listed: any = offered.find(({ name }) => name === tool)?.inputSchema.properties;
    expect(Object.keys(listed), line).toEqual(expect.arrayContaining(Object.keys(args)));
    if (args.action) expect(listed.action.enum).toContain(args.action);
    if (args.confirm_token) args.confirm_token = token;
    const reply = await (showsPending ? agent.call(tool!, args) : agent.confirm(tool!, args));
    token = reply.confirmToken;
    return reply;
  }

  async function command(line: string) {
    const [program, ...args] = line.match(/'[^']*'|\S+/g)!.map((word) => word.replaceAll("'", ''));
    const env = { SITEWRIGHT_STATE_DIR: agent.stateDir, SHOP_PASS: PASSWORD };
    const result = await sitewright(args, { cwd: folder, env });
    expect([program, result.code], result.stdout + result.stderr).toEqual(['sitewright', 0]);
    return result.json();
  }

  for (const { isCommand, line, shown = {} } of callsOf(page)) {
    const reply = await (isCommand ? command(line) : call(line, 'allowed' in shown));
    expect(reply, `${line}\n${JSON.stringify(reply)}`).toMatchObject(asExpected(shown));
  }
  return folder;
}

test('every page with calls has its outcome checked', () => {
  expect(PAGES.filter((page) => callsOf(page).length > 0)).toEqual(Object.keys(OUTCOMES).sort());
});

describe.each(Object.entries(OUTCOMES))('the calls of %s', (page, { files, absent = [], visits }) => {
  let folder: string;

  test('give the replies shown, and change the files', async () => {
    folder = await follow(page);
    for (const [path, text] of Object.entries(files))
      expect(readFileSync(join(folder, path), 'utf8').replaceAll('\\/', '/'), path).toMatch(text);
    expect(absent.filter((path) => existsSync(join(folder, path)))).toEqual([]);
  });

  if (!visits) return;
  test.skipIf(!newestInstall)('reach a visitor of real Automad', async () => {
    const automad = await serveAutomad(copyInstall(newestInstall!, join(folder, 'automad-site')));
    onTestFinished(() => automad.close());
    for (const [url, expected] of Object.entries(visits)) {
      const { status, html } = await automad.visit(url);
      expect(status, url).toBe(typeof expected === 'number' ? expected : 200);
      if (typeof expected === 'string') expect(html, url).toContain(expected);
    }
  });
});
