import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { snapshot } from '../cli/shell.js';
import { png } from '../media/support.js';
import { startAgent } from '../support/agent.js';
import { pageFile, paragraphs } from '../support/fixture-site.js';
import { isSave } from '../support/proxy.js';
import { writeFiles } from '../support/scratch.js';
import {
  configFile,
  expectEqual,
  isThorough,
  live,
  plainFolder,
  say,
  settingsOf,
  urlsOf,
  useTwoSites,
} from './support.js';

describe.skipIf(!isThorough)(`a sync with ${live.name}`, () => {
  const t = useTwoSites(plainFolder, live);

  test('reads each page once, and writes only what differs', async () => {
    await t.b.sync();
    let saves = 0;
    t.b.proxy.inject(
      (exchange) => (void (saves += Number(isSave(exchange))), false),
      () => {},
    );
    t.b.proxy.routes.length = 0;
    expect(await t.b.sync()).toMatchObject({ changed: false });
    expect(t.b.proxy.routes.filter((route) => route === 'page/data')).toHaveLength(urlsOf(t.b).length);
    expect(t.b.proxy.routes).not.toContain('cache/clear');
    await say(t.a, '/about', 'Pushed');
    await t.b.sync();
    expect(saves).toBe(1);
    expect((await t.b.visit('/about')).html).toContain('Pushed');
    await t.b.confirm('site.undo');
    expect((await t.b.visit('/about')).html).toContain('Text of About.');
  });

  test.skipIf(process.platform === 'win32')('is finished after kill -9, state and all', async () => {
    const config = configFile({ a: settingsOf(t.a), b: settingsOf(t.b) });
    const env = { SITEWRIGHT_STATE_DIR: t.agent.stateDir };
    await t.b.sync();
    for (const url of ['/about', '/contact']) await say(t.a, url, 'One');
    const doomed = await startAgent({ config, env, ownProcess: true });
    t.b.proxy.inject(
      'page/publish',
      async ({ forward }) => (await forward(), process.kill(doomed.pid, 'SIGKILL')),
    );
    await expect(doomed.call('site.sync', { site: 'b', from: 'a' })).rejects.toThrow();
    expect(await t.b.sync()).toHaveProperty('repeated');
    await say(t.a, '/about', 'Two');
    expect(await t.b.sync()).toMatchObject({ changed_for_visitors: ['/about'] });
    expectEqual(t.a, t.b);
  });

  test('a draft that hides its published version arrives as a draft, and the rest follows later', async () => {
    await t.a.sync();
    await say(t.b, '/about', 'Public');
    t.b.editAsColleague('/about', 'draft', { intro: 'Secret' });
    expect(await t.a.sync()).toMatchObject({ published_hidden: ['/about'] });
    expect(t.a.text('/about')).toMatch(/Text of About.*Who we are/);
    expect(t.a.text('/about', 'draft')).toMatch(/Secret/);
    expect(await t.b.sync()).toMatchObject({ changed: false });
    await t.b.confirm('pages.discard_draft', { url: '/about' });
    await t.a.sync();
    expectEqual(t.a, t.b);
  });

  test('a new draft on the live site is kept when the page is published elsewhere', async () => {
    await t.a.sync();
    t.b.editAsColleague('/about', 'draft', { intro: 'Secret' });
    await say(t.a, '/about', 'Public');
    expect((await t.b.syncFails()).message).toContain('/about, published version');
    await t.b.sync({ prefer: 'source' });
    expect(t.b.text('/about')).toContain('Public');
    expect(t.b.text('/about')).not.toContain('Secret');
    expect(t.b.stored('/about').draft.intro).toBe('Secret');
  });

  test('what a live site cannot store is named, and does not come back as a deletion or a rename', async () => {
    writeFiles(t.a.root, {
      'pages/v1.2/data': pageFile('v1.2', 'Release'),
      'pages/v1.2/My Photo.png': png(),
      'pages/v1.2/list.pdf': '%PDF-1',
      'pages/v1.2/list.pdf.caption': 'Prices',
      'pages/about/old/data': pageFile('old', 'Old', { '+main': paragraphs('<a href="/v1.2">Release</a>') }),
    });
    const { warnings } = await t.b.sync();
    expect(warnings.join()).toMatch(/My Photo.png was left out.*caption of .*list.pdf/);
    expect(t.b.text('/about/old')).toContain('/v1-2');
    const before = snapshot(t.a.root);
    expect(await t.a.sync()).not.toHaveProperty('change_id');
    expect(snapshot(t.a.root)).toEqual(before);
    rmSync(join(t.a.root, 'pages/v1.2/list.pdf'));
    expect(await t.b.sync()).toMatchObject({ files: ['delete list.pdf (/v1-2)'] });
  });
});
