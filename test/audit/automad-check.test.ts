import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { copyExampleSite } from '../../scripts/example-site.js';
import { has } from '../../src/automad/model/releases.js';
import { startAgent } from '../support/agent.js';
import { addManyPages, publishedFile } from '../support/fixture-site.js';
import { copyInstall, installsOrMissing, newestInstall, serveAutomad } from '../support/real-automad.js';
import { scratchFolder } from '../support/scratch.js';
import { block, faultySite, page, PHOTO, PLANTED, soundSite, template, text } from './faulty-site.js';

const ALL = { limit: 100, browser: false };

async function agentOn(dir: string, options = {}) {
  const agent = await startAgent({ dir, ...options });
  onTestFinished(() => agent.close());
  return agent;
}

async function liveAgentOn(root: string, options = {}, env = {}) {
  const automad = await serveAutomad(root, options);
  const agent = await startAgent({ env: { ...automad.env, ...env } });
  onTestFinished(async () => {
    await agent.close();
    await automad.close();
  });
  return agent;
}

function expectExactly(findings: object[], planted: [string, { finding: object }][]) {
  for (const [name, { finding }] of planted)
    expect.soft(findings, name).toContainEqual(expect.objectContaining(finding));
  expect(findings, JSON.stringify(findings, null, 1)).toHaveLength(planted.length);
}

describe('without Automad', () => {
  test('finds what stored data shows, and says what did not run', async () => {
    const report = await (await agentOn(faultySite())).call('site.check');
    expectExactly(
      report.findings,
      Object.entries(PLANTED).filter(([, { stored }]) => stored),
    );
    expect(report).toMatchObject({ failOn: 'error', failing: true, checked: { rendered: 0 } });
    expect(report.skipped[0]).toMatch(/a11y\/\*.*did not run.*no Automad/);
    const severities = report.findings.map((finding: any) => finding.severity);
    expect(severities).toEqual([
      ...Array(report.errors).fill('error'),
      ...Array(report.warnings).fill('warning'),
    ]);
  });

  test('finds nothing in the example site', async () => {
    const report = await (await agentOn(copyExampleSite(scratchFolder()))).call('site.check');
    expect(report).toMatchObject({ failing: false, findings: [] });
  });

  test('accepts links and files however people write them', async () => {
    const links = [
      '/a/',
      '/a?x=1',
      'b',
      './b/',
      '../a',
      '/feed',
      '/dashboard/home',
      '#',
      'mailto:a@example.com',
      'tel:1',
    ]
      .concat(
        'https://example.com/x',
        '//example.com/x',
        'Men%C3%BC%201.pdf',
        '/shared/Menü 2.pdf',
        '/shared/Cafe%CC%81.pdf',
        '/index.php/a',
      )
      .map((href) => `<a href="${href}">x</a>`);
    const root = soundSite({
      ...page('a', [text('b', links.join(' '))], { imageCover: 'cover.jpg?200x100' }),
      ...page('a/b', [block('b', 'filelist', { glob: '*.pdf' })], {
        slug: 'b',
        textNote: '![](../note.jpg)',
      }),
      ...page('c', [text('b', '<a href="/c/d">x</a>')], { private: true, images: 'gallery-*.jpg' }),
      ...page('c/d'),
      'pages/a/Menü 1.pdf': 'x',
      'pages/a/cover.jpg': PHOTO,
      'pages/a/note.jpg': PHOTO,
      'pages/a/b/listed.pdf': 'x',
      'pages/a/b/unlisted.zip': 'x',
      'pages/c/gallery-1.jpg': PHOTO,
      'shared/Menü 2.pdf': 'x',
      'shared/Cafe\u0301.pdf': 'x',
      'shared/favicon.ico': 'x',
      'shared/ground.png': 'x',
      'packages/test/plain/style.css': 'body { background: url(../../../shared/ground.png) }',
    });
    const { findings } = await (await agentOn(root)).call('site.check');
    expect(findings).toMatchObject([{ rule: 'site/unused-media', url: '/a/b', file: 'unlisted.zip' }]);
  });

  test('judges the published version, or on request the draft', async () => {
    const agent = await agentOn(soundSite(page('a')));
    await agent.call('pages.update', { url: '/a', fields: { '+main': '[x](/nowhere)' }, publish: false });
    const rules = async (args: object) =>
      (await agent.call('site.check', args)).findings.map(({ rule }: any) => rule);
    expect(await rules({})).toEqual(['site/waiting-draft']);
    expect(await rules({ version: 'draft' })).toEqual(['site/waiting-draft', 'seo/broken-link']);
    expect(await rules({ url: 'a/' })).toEqual(['site/waiting-draft', 'seo/broken-link']);
    expect(await rules({ url: '/' })).toEqual([]);
    expect((await agent.fail('site.check', { url: '/b' })).code).toBe('NOT_FOUND');
  });

  test('names the data and order files that Automad cannot read', async () => {
    const root = soundSite({
      ...page('a'),
      'pages/b/data': '{"published": {"title": "B",}}',
      'pages/c/data': `\uFEFF${publishedFile({ title: 'C', template: 'page' })}`,
      'pages/assets/data/notes.txt': 'a folder that is no page',
      'pages/index': '["b", "a",]',
    });
    const { findings } = await (await agentOn(root)).call('site.check');
    expect(findings.filter(({ rule }: any) => rule === 'site/unreadable-file')).toMatchObject([
      { file: 'pages/index', message: expect.stringContaining('the order') },
      { file: 'pages/b/data', message: expect.stringContaining('not valid JSON') },
      { file: 'pages/c/data', message: expect.stringContaining('byte-order mark') },
    ]);
  });

  test('does not advise discarding a page that was never published', async () => {
    const agent = await agentOn(soundSite(page('a')));
    await agent.call('pages.create', { target_url: '/', title: 'New', publish: false });
    const { findings } = await agent.call('site.check');
    expect(findings).toMatchObject([{ url: '/new', hint: 'Publish the page, or delete it.' }]);
  });

  test('says which setting leaves a page list empty', async () => {
    const lists = {
      context: { type: 'children' },
      filter: { filter: 'none' },
      template: { template: 'page.twig' },
      matchUrl: { matchUrl: '^post' },
      type: { type: 'related' },
      offset: { offset: '9' },
      sound: { type: 'siblings', template: 'PAGE|post', matchUrl: '(?i)a++' },
    };
    const blocks = Object.entries(lists).map(([id, data]) => block(id, 'pagelist', data));
    const { findings } = await (await agentOn(soundSite(page('a', blocks)))).call('site.check');
    expect(findings.map(({ fix }: any) => [fix[0].block_id, ...Object.keys(fix[0].set)])).toEqual(
      Object.keys(lists)
        .slice(0, -1)
        .map((key) => [key, key]),
    );
  });

  test('a missing theme is one finding', async () => {
    const root = soundSite({
      'shared/data': publishedFile({ sitename: 'Test', theme: 'test/plane' }),
      ...page('a'),
    });
    expect((await (await agentOn(root)).call('site.check')).findings).toMatchObject([
      {
        rule: 'site/missing-template',
        document: 'shared',
        field: 'theme',
        count: 2,
        message: expect.stringContaining('test/plain?'),
      },
    ]);
  });

  test('keeps a reply short, shows every rule in it, and pages through the rest', async () => {
    const root = soundSite({
      'shared/old.jpg': PHOTO,
      ...page('z', [text('b', '<a href="/secret">x</a>')]),
      ...page('secret', [], { private: true }),
    });
    addManyPages(root, 400, (index) => ({
      '+main': { blocks: [text('b', `<a href="/no-${index}">x</a>`)] },
    }));
    const agent = await agentOn(root);
    const first = await agent.call('site.check');
    expect(JSON.stringify(first).length).toBeLessThan(25_000);
    expect(first.byRule).toEqual({
      'seo/broken-link': 400,
      'site/unpublished-link': 1,
      'site/unused-media': 1,
    });
    expect(new Set(first.findings.map(({ rule }: any) => rule)).size).toBe(3);
    const rest = await agent.call('site.check', { offset: first.next, limit: 1000 });
    expect(
      new Set([...first.findings, ...rest.findings].map((finding) => JSON.stringify(finding))).size,
    ).toBe(402);
  });
});

describe.skipIf(!newestInstall).each(installsOrMissing)('on Automad $version', (install) => {
  test('finds every planted fault of a folder, once, where it is fixed', async () => {
    const report = await (await agentOn(copyInstall(install, faultySite()))).call('site.check', ALL);
    expectExactly(report.findings, Object.entries(PLANTED));
    expect(report.skipped).toBeUndefined();
  });

  test('finds the same on the running site, in a subfolder', async () => {
    const documentRoot = scratchFolder();
    const root = copyInstall(install, faultySite(), join(documentRoot, 'sub'));
    const agent = await liveAgentOn(root, { documentRoot }, { AUTOMAD_THEMES_PATH: join(root, 'packages') });
    expectExactly((await agent.call('site.check', ALL)).findings, Object.entries(PLANTED));
  });

  test('names the block that takes down its page and the list above it, on a folder as on the site', async () => {
    const list = template(
      "<@ newPagelist { type: 'children' } @><@ foreach in pagelist @>@{ +main }<@ end @>",
    );
    const content = soundSite({
      'packages/test/plain/list.php': list,
      ...page('blog', [], { template: 'list' }),
      ...page('blog/post', [block('b', 'image', { url: 'https://images.invalid/badge', alt: 'A' })], {
        slug: 'post',
      }),
      // What Automad keeps of a download that is an SVG.
      [`cache/downloads/badge.${execFileSync('php', ['-r', "echo hash('crc32', 'https://images.invalid/badge');"]).toString()}`]:
        '<svg></svg>',
    });
    const root = copyInstall(install, content);
    const agents = [
      await agentOn(root),
      await liveAgentOn(root, {}, { AUTOMAD_THEMES_PATH: join(root, 'packages') }),
    ];
    const [folder, live] = [
      await agents[0]!.call('site.check', ALL),
      await agents[1]!.call('site.check', ALL),
    ];
    expect(live.findings).toEqual(folder.findings);
    const place = { url: '/blog/post', block_id: 'b' };
    expect(live.findings).toContainEqual(expect.objectContaining({ ...place, rule: 'site/remote-image' }));
    if (has(install.version, 'literalImageNames')) return;
    expect(live.findings[0]).toMatchObject({ ...place, severity: 'error', pages: ['/blog', '/blog/post'] });
    for (const agent of agents)
      expect((await agent.fail('pages.get', { url: '/blog', format: 'html' })).details).toMatchObject(place);
    const [{ action, ...args }] = live.findings[0].fix;
    await agents[1]!.confirm(action, args);
    expect((await agents[1]!.call('site.check', ALL)).errors).toBe(0);
  });

  test('finds nothing in the example site', async () => {
    const root = copyInstall(install, copyExampleSite(scratchFolder()));
    for (const agent of [await agentOn(root), await liveAgentOn(root)]) {
      const report = await agent.call('site.check');
      expect(report.findings).toEqual([]);
      expect(report.checked.rendered).toBeGreaterThan(10);
    }
  });
});

describe.skipIf(!newestInstall)('with rendering', () => {
  function largeSite() {
    const end = '<div>\n<a href="@{ url }/print">Print</a>\n<img src="/shared/a.jpg" alt="@{ title }"></div>';
    const root = soundSite({
      'packages/test/plain/parts/end.php': end,
      'shared/a.jpg': PHOTO,
      ...page('', [], { template: 'home' }),
      'packages/test/plain/home.php': template().replace('<@ parts/end.php @>', ''),
    });
    addManyPages(root, 120, (index) => ({ metaDescription: `Number ${index}` }));
    return copyInstall(newestInstall!, root);
  }

  test("a theme's fault is one finding with a count, and progress grows", async () => {
    const progress: number[] = [];
    const agent = await agentOn(largeSite());
    const report = await agent.call('site.check', ALL, {
      onprogress: (step: any) => progress.push(step.progress),
    });
    expect(report.findings).toMatchObject([
      { rule: 'seo/broken-link', file: 'parts/end.php', line: 2, count: 120 },
      { rule: 'perf/image-dims', file: 'parts/end.php', line: 3, count: 120 },
    ]);
    expect(progress.length).toBeGreaterThan(1);
    expect(progress).toEqual([...new Set(progress)].sort((a, b) => a - b));
  });

  test('pages that share a description are one finding, and a page full of faults is cut short', async () => {
    const same = { metaDescription: 'The same' };
    const buttons = block('b', 'raw', { code: `<div>${'<button></button>'.repeat(5000)}</div>` });
    const root = soundSite({ ...page('a', [], same), ...page('b', [], same), ...page('c', [buttons], same) });
    expect(await (await agentOn(copyInstall(newestInstall!, root))).call('site.check', ALL)).toMatchObject({
      findings: [
        { rule: 'a11y/accessible-name', url: '/c', block_id: 'b' },
        { rule: 'seo/duplicate-meta', field: 'metaDescription', pages: ['/b', '/c'] },
      ],
      skipped: ['a11y/accessible-name stopped at 100 faults on /c.'],
    });
  });

  test('can be cancelled, and runs again afterwards', async () => {
    const agent = await agentOn(largeSite(), { ownProcess: true });
    const cancel = new AbortController();
    const onprogress = ({ message }: any) => message === 'Rendering pages' && cancel.abort();
    await expect(agent.call('site.check', {}, { signal: cancel.signal, onprogress })).rejects.toThrow();
    expect((await agent.call('site.check', { url: '/', ...ALL })).checked.rendered).toBe(1);
    expect(agent.stderr()).toBe('');
  });

  test('one page is checked against the anchors of the pages it links to', async () => {
    const agent = await agentOn(copyInstall(newestInstall!, faultySite()));
    const { findings } = await agent.call('site.check', { url: '/anchor', ...ALL });
    expect(findings.map(({ rule }: any) => rule)).toEqual(['a11y/broken-anchor', 'seo/broken-link']);
  });
});
