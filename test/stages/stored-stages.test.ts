import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { png, source } from '../media/support.js';
import { readSettings } from '../../src/cli/settings.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { wholeSite } from './support.js';

const stage = 'launch';

describe('stages', () => {
  const edit = { url: '/about', fields: { intro: 'New' } };

  it('survive a restart, under any letter case, until they are discarded', async () => {
    const dir = fixtureSite();
    const first = await startAgent({ dir });
    await first.call('media.upload', { url: '/about', source: source('a.png'), stage: 'Frühling' });
    await first.call('pages.update', { ...edit, stage: 'other' });
    await first.close();
    const agent = await startAgent({ dir, env: { SITEWRIGHT_STATE_DIR: first.stateDir } });
    expect((await agent.fail('stage.release')).message).toContain('Frühling, other');
    expect((await agent.call('pages.get', { url: '/about', stage: 'othr' })).stage).toMatch(/empty.*other/);
    await agent.call('stage.discard', { stage: 'other' });
    await agent.confirm('stage.release', { stage: 'FRÜHLING'.normalize('NFD') });
    expect(wholeSite(dir).files['pages/about/a.png']).toBe(png().toString('latin1'));
    expect(JSON.stringify(wholeSite(dir).documents)).not.toContain('New');
    for (const name of ['../x', 'site', 'a'.repeat(65)])
      expect((await agent.fail('pages.update', { ...edit, stage: name })).code).toBe('VALIDATION');
  });

  it('of a later format are left alone', async () => {
    const agent = await startAgent({ dir: fixtureSite() });
    await agent.call('pages.update', { ...edit, stage });
    const file = readdirSync(agent.stateDir, { recursive: true, encoding: 'utf8' }).find((path) =>
      path.endsWith('stage.json'),
    )!;
    expect(JSON.parse(readFileSync(join(agent.stateDir, file), 'utf8'))).toEqual({ format: 1, name: stage });
    writeFileSync(join(agent.stateDir, file), JSON.stringify({ format: 2, name: stage }));
    expect(await agent.fail('stage.release', { stage })).toMatchObject({
      code: 'UNSUPPORTED',
      message: /Upgrade/,
    });
  });

  it('hold theme files, a new theme and its activation', async () => {
    const dir = fixtureSite();
    const start = wholeSite(dir);
    const agent = await startAgent({ dir });
    const staged = (name: string, args: object) => agent.call(name, { ...args, stage });
    await staged('theme.scaffold', { name: 'Fresh', theme: 'test/fresh' });
    await staged('theme.write', { theme: 'test/fresh', path: 'css/extra.css', content: 'a { color: red }' });
    await staged('theme.edit', { theme: 'test/fresh', path: 'css/extra.css', find: 'red', replace: 'blue' });
    await staged('theme.activate', { theme: 'test/fresh' });
    await staged('theme.uninstall', { theme: 'test/other' });
    await staged('theme.move_file', { theme: 'test/plain', path: 'post.php', to: 'article.php' });
    expect((await staged('theme.read', { theme: 'test/fresh', path: 'css/extra.css' })).content).toContain(
      'blue',
    );
    expect((await staged('theme.list', {})).map(({ slug }: any) => slug)).toEqual([
      'test/fresh',
      'test/plain',
    ]);
    expect(wholeSite(dir)).toEqual(start);
    await agent.confirm('stage.release', { stage });
    const { files, documents } = wholeSite(dir);
    expect(files['packages/test/fresh/css/extra.css']).toContain('blue');
    expect(Object.keys(files).filter((path) => /other|plain\/(post|article)/.test(path))).toEqual([
      'packages/test/plain/article.php',
    ]);
    expect(documents.at(-2)!.published!.theme).toBe('test/fresh');
    await agent.confirm('site.undo');
    expect(wholeSite(dir)).toEqual(start);
  });

  it('take every write in the staged mode, where only the release asks', async () => {
    const dir = fixtureSite();
    const start = wholeSite(dir);
    const agent = await startAgent({ dir, env: { AUTOMAD_WRITE_MODE: 'staged' } });
    const { tools } = await agent.client.listTools();
    expect(tools.filter(({ annotations }) => annotations!.destructiveHint).map(({ name }) => name)).toEqual([
      'automad_stage',
    ]);
    expect(await agent.call('pages.delete', { url: '/blog' })).toMatchObject({
      stage: 'default',
      trashed: 4,
    });
    await agent.call('site.batch', {
      calls: [
        { action: 'pages.update', ...edit },
        { action: 'pages.delete', url: '/team' },
      ],
    });
    expect((await agent.fail('config.cache_clear')).code).toBe('UNSUPPORTED');
    expect((await agent.call('pages.list')).total).toBe(3);
    expect((await agent.call('pages.list', { stage: 'site' })).total).toBe(9);
    expect((await agent.call('stage.release')).allowed).toBe('pending');
    expect(wholeSite(dir)).toEqual(start);
    await agent.confirm('stage.release');
    const released = wholeSite(dir);
    expect(released.documents.map(({ url }) => url)).toEqual([
      '/',
      '/about',
      '/contact',
      'shared',
      'components',
    ]);
    await agent.call('site.undo');
    expect(wholeSite(dir)).toEqual(released);
    await agent.confirm('stage.release');
    expect(wholeSite(dir)).toEqual(start);
  });

  it('are no mode for a Krate project, whose writes would go straight through', () => {
    expect(() => readSettings({ AUTOMAD_WRITE_MODE: 'staged' }, 'examples/krate-site')).toThrow(/no stages/);
  });

  it('say which empty values of a call in a batch were taken for fillers', async () => {
    const agent = await startAgent({ dir: fixtureSite() });
    const calls = [{ action: 'pages.update', ...edit, url: '/blog/first', tags: [], slug: '' }];
    expect((await agent.call('site.batch', { calls })).results[0].ignored).toContain('tags');
    expect(JSON.stringify(await agent.call('pages.get', { url: '/blog/first' }))).toContain('news');
  });

  it('take no write in the read-only mode', async () => {
    const agent = await startAgent({ dir: fixtureSite(), env: { AUTOMAD_WRITE_MODE: 'read-only' } });
    expect((await agent.fail('pages.update', { ...edit, stage })).code).toBe('FORBIDDEN');
  });

  it.each([
    [{ action: 'pages.get', url: '/' }, /Unknown write action "pages.get"/],
    [{ action: 'stage.release' }, /Call it by itself/],
    [{ action: 'pages.update', ...edit, stage }, /belongs on the whole call/],
    [{ action: 'pages.update', ...edit, titel: 'X' }, /titel/],
    [{ action: 'pages.batch_update', items: [{ url: '/nope', title: 'X' }] }, /\/nope/],
  ])('refuse %j in a batch', async (call, message) => {
    const dir = fixtureSite();
    const start = wholeSite(dir);
    const agent = await startAgent({ dir });
    expect(
      (await agent.fail('site.batch', { calls: [{ action: 'pages.update', ...edit }, call] })).message,
    ).toMatch(message);
    expect(wholeSite(dir)).toEqual(start);
  });
});
