import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { type Agent, startAgent } from '../support/agent.js';
import { publishedFile } from '../support/fixture-site.js';
import { copyInstall, newestInstall, serveAutomad } from '../support/real-automad.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { block, faultySite, page, PHOTO, soundSite, template, text } from './faulty-site.js';

const media = scratchFolder({ 'a.jpg': PHOTO });
const TODO = /TODO\((?:[^()]|\([^()]*\))*\)/g;

/** What a reader would write for each placeholder. */
function answer(todo: string) {
  if (/right|public page/.test(todo)) return '/';
  if (/local file|JPEG export/.test(todo)) return 'a.jpg';
  if (/pixels/.test(todo)) return '10';
  if (/of a component/.test(todo)) return 'note';
  if (/repaired/.test(todo)) return 'Repaired';
  return `Words for ${/ for (\S+) alone/.exec(todo)?.[1] ?? 'it'}`;
}

/** Makes the calls of a fix as they are given. A test cannot import, so it uploads under the same name. */
async function follow(agent: Agent, { fix, rule }: any) {
  expect(fix, rule).toBeDefined();
  for (const { action, ...args } of JSON.parse(JSON.stringify(fix).replace(TODO, answer))) {
    if (action !== 'media.import') await agent.confirm(action, args);
    else await agent.confirm('media.upload', { source: { path: 'a.jpg', filename: args.filename } });
  }
}

async function agentOn(dir: string | undefined, env = {}) {
  const agent = await startAgent({ dir, env: { AUTOMAD_MEDIA_PATH: media, ...env } });
  onTestFinished(() => agent.close());
  return agent;
}

/** Follows every fix of one check, and returns what the next one finds. */
async function round(agent: Agent, args: object = { browser: false }) {
  for (const finding of (await agent.call('site.check', { ...args, limit: 100 })).findings)
    await follow(agent, finding);
  return (await agent.call('site.check', args)).findings;
}

test('the fixes of one block, a footer and a component do not undo each other, or a draft', async () => {
  const links = [text('b', '<a href="/abot#x">One</a>, <u>and</u> <a href="/contct" rel="me">two</a>')];
  const root = soundSite({
    ...page('about', links),
    ...page('contact', [block('c', 'component', { id: 'note' })], {
      textNote: '[One](/abot) *and* [two](/contct)',
      brand: '<a href="/abot"><b>A &amp; B</b></a>',
    }),
    'shared/data': publishedFile({
      theme: 'test/plain',
      '+footer': { blocks: [text('a', 'Kept'), ...links] },
    }),
    'shared/components': publishedFile({ components: [{ id: 'note', name: 'Note', blocks: links }] }),
  });
  const agent = await agentOn(root);
  await agent.call('pages.edit', { url: '/about', find: 'One', replace: 'Newer', publish: false });
  expect(await round(agent)).toEqual([]);
  const repaired = JSON.stringify(links[0]!.data).replace('abot', 'about').replace('contct', 'contact');
  const stored = async (action: string, args = {}) =>
    JSON.stringify(await agent.call(action, { ...args, format: 'blocks' }));
  expect(await stored('pages.get', { url: '/about' })).toContain(
    repaired.replace('One', 'Newer').slice(0, -1),
  );
  expect(await stored('pages.get', { url: '/contact' })).toContain('[One](/about) *and* [two](/contact)');
  expect(JSON.parse(readFileSync(`${root}/pages/contact/data`, 'utf8')).published.brand).toBe(
    '<a href="/about"><b>A &amp; B</b></a>',
  );
  expect(await stored('shared.get')).toMatch(/Kept.*\/about#x/);
  expect(await stored('shared.components')).toContain(repaired.slice(0, -1));
});

test("an upload's alt text is found, and a fix is not published with its placeholder", async () => {
  const agent = await agentOn(soundSite(page('about', [text('a', 'Note: TODO(ann)')])));
  const { markdown } = await agent.call('media.upload', { url: '/about', source: { path: 'a.jpg' } });
  await agent.call('pages.edit', { url: '/about', append: markdown });
  const { findings } = await agent.call('site.check', { browser: false });
  expect(findings).toMatchObject([{ rule: 'a11y/img-alt' }]);
  const { action, ...args } = findings[0].fix[0];
  await expect(agent.call(action, args)).rejects.toThrow('TODO(what the image shows) is a placeholder');
  await agent.call('pages.edit', { url: '/about', block_id: 'a.jpg', set: { alt: 'A hall, TODO(bob)' } });
  expect(await round(agent)).toEqual([]);
});

describe.skipIf(!newestInstall)('on Automad', () => {
  test.each(['folder', 'site'])(
    'a faulty %s is made clean by its fixes, and loses nothing',
    async (kind) => {
      const root = copyInstall(newestInstall!, faultySite());
      writeFiles(root, {
        'shared/components': publishedFile({ components: [{ id: 'note', name: 'Note', blocks: [] }] }),
      });
      const automad = await serveAutomad(root);
      onTestFinished(() => automad.close());
      const agent = await (kind === 'folder'
        ? agentOn(root)
        : agentOn(undefined, { ...automad.env, AUTOMAD_THEMES_PATH: `${root}/packages` }));
      // The figures that replace blocks have no size yet.
      const left = await round(agent);
      expect(left, JSON.stringify(left)).toMatchObject(
        ['/rule', '/vector'].map((url) => ({ rule: 'perf/image-dims', url })),
      );
      expect(await round(agent)).toEqual([]);
      for (const url of ['/mute', '/vector', '/trip'])
        expect((await automad.visit(url)).html).toMatch(/framed.*<a href="\/">.*<figcaption>By <i>Kim<\/i>/s);
      expect((await automad.visit('/titled')).status).toBe(200);
      expect((await automad.visit('/items')).html).toMatch(/One.*Two/s);
    },
    120_000,
  );

  test('contrast is judged with the stylesheets, in both schemes, and repaired where it is declared', async ({
    skip,
  }) => {
    const css = `/* color: #999 */ :root { --ink: #222; --soft: #999; --paper: #fff }
      @media (prefers-color-scheme: dark) { :root { --ink: #eee; --soft: hsl(0 0% 30%); --paper: #111 } }
      body { color: var(--ink); background: var(--paper) }
      small { color: red; transition: color 9s }
      main small, time { color: var(--soft) }`;
    const line =
      '<small>Fine print</small> <time>Today</time><b>Bold</b><style>b { color: gold; background: #fff }</style>\n<ul><div>A</div></ul>';
    const content = soundSite({
      'packages/test/plain/style.css': css,
      'packages/test/plain/page.php': template(line).replace(
        '</head>',
        '<link rel="stylesheet" href="/packages/@{ theme }/style.css"></head>',
      ),
    });
    const agent = await agentOn(copyInstall(newestInstall!, content));
    const { findings, skipped } = await agent.call('site.check');
    if (/Chrome or Chromium|playwright/.test(skipped)) skip();
    expect(findings).toMatchObject([
      {
        rule: 'a11y/color-contrast',
        file: 'style.css',
        line: 1,
        message: expect.stringContaining('#999999 on #ffffff'),
      },
      { rule: 'a11y/color-contrast', file: 'page.php', line: 5 },
      { rule: 'a11y/color-contrast', file: 'style.css', line: 2, message: expect.stringContaining('dark') },
      { rule: 'a11y/axe', file: 'page.php', line: 6 },
    ]);
    for (const finding of findings) await follow(agent, finding);
    expect((await agent.call('site.check')).findings).toEqual([]);
  });
});
