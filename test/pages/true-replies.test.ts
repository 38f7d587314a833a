import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { startAgent } from '../support/agent.js';
import { fixtureSite, pageFile, paragraphs } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { folderTarget, realTargets, standInTargets, useSite } from '../support/sites.js';

const BROKEN_THEME = {
  'packages/test/broken/theme.json': '{"name": "Broken"}',
  'packages/test/broken/page.php': '<?php require "./missing.php"; ?>@{ +main }',
  'packages/test/broken/post.php': '@{ +main }',
};

describe.each([folderTarget, standInTargets[0]!])('get on $name', (target) => {
  const t = useSite(target);

  it('gives the published text behind a draft, or says why not', async () => {
    const get = { url: '/about', version: 'published' };
    await t.agent.call('pages.update', { url: '/about', fields: { intro: 'Mine' }, publish: false });
    expect((await t.agent.call('pages.get', get)).fields.intro).toBe('Who we are');
    t.site.editAsColleague('/about', 'draft', { intro: 'Theirs' });
    if (target.store === 'api') expect((await t.agent.fail('pages.get', get)).message).toContain('"html"');
    else expect((await t.agent.call('pages.get', get)).fields.intro).toBe('Who we are');
    await t.agent.call('pages.create', { target_url: '/', title: 'New', publish: false });
    expect((await t.agent.fail('pages.get', { ...get, url: '/new' })).message).toContain(
      'never been published',
    );
  });
});

describe('a folder with content alone', () => {
  it('says that a future date schedules nothing', async () => {
    const agent = await startAgent({ dir: fixtureSite() });
    const update = async (date: string) =>
      JSON.stringify(await agent.call('pages.update', { url: '/blog/first', date }));
    expect(await update('2999-01-01')).toContain('does not schedule');
    expect(await update('2020-01-01')).not.toContain('does not schedule');
  });

  it.each(['blocks', 'markdown'])('removes no blocks that share an id, rewritten as %s', async (format) => {
    const blocks = paragraphs('Red apples', 'Red pears', 'Red plums').blocks.map((block) => ({
      ...block,
      id: 'same',
    }));
    const root = fixtureSite({ 'pages/about/data': pageFile('about', 'About', { '+main': { blocks } }) });
    const agent = await startAgent({ dir: root });
    const { fields } = await agent.call('pages.get', { url: '/about', format });
    const rewritten = JSON.parse(JSON.stringify(fields).replaceAll('Red', 'Ripe'));
    const reply = await agent.call('pages.update', { url: '/about', fields: rewritten });
    expect(JSON.stringify(reply)).not.toContain('Removes');
    expect(readFileSync(join(root, 'pages/about/data'), 'utf8').match(/Ripe/g)).toHaveLength(3);
  });

  it('says that a theme was not tried', async () => {
    const agent = await startAgent({ dir: fixtureSite(BROKEN_THEME) });
    expect((await agent.confirm('theme.activate', { theme: 'test/broken' })).not_tried).toContain(
      'needs PHP',
    );
  });
});

describe.skipIf(!folderTarget.install).each([folderTarget, ...realTargets])('a 500 on $name', (target) => {
  const t = useSite(target, { env: { AUTOMAD_WRITE_MODE: 'unrestricted' } }, () => fixtureSite(BROKEN_THEME));

  it('takes back the theme that causes it', async () => {
    expect((await t.agent.fail('theme.activate', { theme: 'test/broken' })).message).toMatch(
      /missing\.php.*taken back/,
    );
    expect((await t.site.visit('/about')).status).toBe(200);
  });

  it('is reported by health when the theme causes it', async () => {
    writeFiles(t.site.root, {
      'packages/test/plain/page.php': BROKEN_THEME['packages/test/broken/page.php'],
    });
    expect(await t.agent.call('site.health')).toMatchObject({
      ok: false,
      status: 500,
      error: expect.stringContaining('missing.php'),
    });
  });

  it.skipIf(target.store === 'folder').each([
    ['config/config.broken.php', '<?php define("AM_REQUEST", []); return "{}";', 'array given'],
    ['pages/blog/index', '"text"', 'Return value'],
  ])('is reported by health when %s stops the API too', async (file, content, message) => {
    writeFiles(t.site.root, { [file]: content });
    const health = await t.agent.call('site.health').finally(() => rmSync(join(t.site.root, file)));
    expect(health).toMatchObject({
      ok: false,
      reachable: true,
      status: 500,
      error: expect.stringContaining(message),
    });
  });
});
