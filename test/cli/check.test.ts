import { dirname } from 'node:path';
import { expect, it } from 'vitest';
import { STAND_IN } from '../krate/project.js';
import { addManyPages, fixtureSite, pageFile, paragraphs } from '../support/fixture-site.js';
import { krateProject, ON_TERMINAL, sitewright } from './shell.js';

const brokenLink = { '+main': paragraphs('<a href="/abuot">About</a>') };

it('passes a sound site, and says what it could not check', async () => {
  const { code, stdout } = await sitewright(['check', fixtureSite()], {
    env: { ...ON_TERMINAL, NO_COLOR: '1' },
  });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/skipped .*did not run.*Passed\. Pages: 9/s)]);
});

it('fails a site with a warning under --strict, and says where to fix it', async () => {
  const cwd = fixtureSite({ 'pages/news/data': pageFile('news', 'News', brokenLink) });
  const { code, stdout } = await sitewright(['check', '--strict'], {
    cwd,
    env: { ...ON_TERMINAL, NO_COLOR: '1' },
  });
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/warning .*\/abuot.*\n {2}\/news {2}\+main {2}block p1/),
  ]);
});

it('prints and pipes every finding, however many there are, and what was skipped', async () => {
  const dir = fixtureSite();
  addManyPages(dir, 500, () => brokenLink);
  const result = await sitewright(['check', dir]);

  expect(result.code).toBe(0);
  expect(result.json().findings.filter(({ message }: any) => message.includes('/abuot'))).toHaveLength(500);
  expect(result.json().skipped).toContainEqual(expect.stringContaining('did not run'));

  const { stdout } = await sitewright(['check', dir], { env: { ...ON_TERMINAL, NO_COLOR: '1' } });
  expect(stdout.match(/^warning .*\/abuot/gm)).toHaveLength(500);
  expect(stdout).toMatch(/^skipped .*did not run.*\nPassed\. Pages: 509, .*\n$/m);
});

it('fails a site or a project that has an error', async () => {
  const automad = fixtureSite({ 'pages/news/data': pageFile('news', 'News', { template: 'missing' }) });
  const krate = krateProject({
    'src/pages/photo.tsx': 'export default function Photo() {\n  return <img src="/a.png" />;\n}\n',
  });
  const env = { KRATE_BINARY: STAND_IN, PATH: dirname(process.execPath) };

  for (const dir of [automad, krate]) {
    const result = await sitewright(['check', dir], { env });
    expect([result.code, result.json().failing]).toEqual([1, true]);
  }
});

it('fails when the check cannot run', async () => {
  const noSite = await sitewright(['check']);
  const noCompiler = await sitewright(['check', krateProject()]);

  expect([noSite.code, noSite.json().message]).toEqual([1, expect.stringContaining('No site')]);
  expect([noCompiler.code, noCompiler.json().message]).toEqual([1, expect.stringContaining('@krate/core')]);
});
