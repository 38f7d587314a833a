import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readConfig } from '../../src/cli/config-file.js';
import { ON_TERMINAL, sitewright, snapshot } from '../cli/shell.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite, pageFile } from '../support/fixture-site.js';
import { listen } from '../support/loopback.js';
import { scratchFolder } from '../support/scratch.js';
import { configFile, thoroughTest } from '../sync/support.js';

const hasAbout = (root: string) => existsSync(join(root, 'pages/about/data'));

async function siteThatIsDown() {
  const server = await listen((_request, response) => response.destroy());
  return {
    server,
    settings: { AUTOMAD_URL: server.url, AUTOMAD_USER: 'editor', AUTOMAD_PASS: '${DOWN_PASS}' },
  };
}

describe('a server with --config', () => {
  test('gives each site its own write mode, journal and tokens, and a write must name its site', async () => {
    const [one, two, locked, staged] = [fixtureSite(), fixtureSite(), fixtureSite(), fixtureSite()];
    const { server, settings } = await siteThatIsDown();
    const config = configFile({
      one: { dir: one },
      down: { ...settings, AUTOMAD_PASS: 'not-this-one' },
      two: { dir: `../${basename(two)}` },
      locked: { dir: locked, AUTOMAD_WRITE_MODE: 'read-only' },
      staged: { dir: staged, AUTOMAD_WRITE_MODE: 'staged' },
    });
    const agent = await startAgent({ config, env: { AUTOMAD_MEDIA_PATH: scratchFolder() } });
    for (const { inputSchema, name } of (await agent.client.listTools()).tools) {
      expect(inputSchema.properties!.site).toMatchObject({
        enum: ['one', 'down', 'two', 'locked', 'staged'],
      });
      if (name === 'automad_pages') expect(inputSchema.required).toContain('site');
    }
    expect(await agent.fail('site.info', { site: 'down' })).toMatchObject({ code: 'NETWORK' });
    await server.close();
    expect(await agent.call('pages.get', { url: '/about', site: '' })).toMatchObject({ site: 'one' });
    expect((await agent.fail('site.info', { site: 'twoo' })).message).toContain('Did you mean two?');
    for (const [name, args] of [
      ['pages.delete', { url: '/about' }],
      ['site.search', { query: 'Text', replace: 'x' }],
      ['site.wait', { change_id: 'c1' }],
    ] as const)
      expect((await agent.fail(name, args)).message).toContain('must name its site');

    const { confirmToken } = await agent.call('pages.delete', { url: '/about', site: 'one' });
    const confirmed = { url: '/about', confirm_token: confirmToken };
    expect(await agent.fail('pages.delete', { ...confirmed, site: 'two' })).toMatchObject({
      code: 'FORBIDDEN',
    });
    await agent.call('pages.delete', { ...confirmed, site: 'one' });
    expect(await agent.fail('site.undo', { site: 'two' })).toMatchObject({ code: 'NOT_FOUND' });
    expect(await agent.fail('pages.delete', { url: '/about', site: 'locked' })).toMatchObject({
      code: 'FORBIDDEN',
    });
    expect(await agent.call('pages.delete', { url: '/about', site: 'staged' })).toMatchObject({
      stage: 'default',
    });
    expect(await agent.call('site.backup', { path: 'copy', site: 'staged' })).toMatchObject({ pages: 9 });
    expect([one, two, locked, staged].map(hasAbout)).toEqual([false, true, true, true]);
  });

  test('one site alone lists no site argument', async () => {
    const { tools } = await (await startAgent({ dir: fixtureSite() })).client.listTools();
    expect(tools.filter(({ inputSchema }) => inputSchema.properties!.site)).toEqual([]);
  });

  test.each([
    [{ dir: '/no/such/folder' }, 'not a folder'],
    [{ AUTOMAD_URL: 'https://example.com', AUTOMAD_USER: 'a' }, 'AUTOMAD_PASS is missing'],
    [{ AUTOMAD_URL: 'https://example.com', AUTOMAD_PASS: '${UNSET}' }, 'the variable UNSET'],
    [{ AUTOMAD_ULR: 'x' }, 'Did you mean AUTOMAD_URL'],
    [{}, 'needs "dir" or "AUTOMAD_URL"'],
    ['folder', 'must be an object'],
  ])('a settings error names the site: %j', (entry, message) => {
    const { sites } = readConfig({ AUTOMAD_PASS: 'of another site' }, configFile({ shop: entry }));
    expect(sites.get('shop')).toThrow(/^The site "shop" in /);
    expect(sites.get('shop')).toThrow(message);
  });

  test('the file may have a byte-order mark, and a fault in it quotes no password', () => {
    const folder = scratchFolder({
      'good.json': `\uFEFF{"sites": {"café": {"dir": ${JSON.stringify(fixtureSite())}}}}\r\n`,
      'bad.json': '{"sites": {"a": {"AUTOMAD_PASS": hunter2}}}',
    });
    expect(readConfig({}, join(folder, 'good.json')).sites.get('café')!().source.type).toBe('folder');
    expect(() => readConfig({}, join(folder, 'bad.json'))).toThrow(/bad.json is not JSON[ a-z\d]*\.$/);
  });
});

describe.skipIf(!process.env.TEST_THOROUGH)('the commands with --config', () => {
  test('doctor checks every site, and setup passes the file and its variables on', async () => {
    const { server, settings } = await siteThatIsDown();
    const config = configFile({
      one: { dir: fixtureSite() },
      down: settings,
      wrong: { dir: '/no/such/${FOLDER}' },
    });
    const doctor = await sitewright(['doctor', '--config', config], { env: { DOWN_PASS: 'not-this-one' } });
    await server.close();
    const errors = doctor.json().checks.filter(({ status }: any) => status === 'error');
    expect([doctor.code, ...errors.map(({ site, name }: any) => `${site} ${name}`)]).toEqual([
      1,
      'down site',
      'wrong settings',
    ]);
    const [entry] = Object.values<any>(
      (await sitewright(['setup', 'cursor', '--config', config])).json().mcpServers,
    );
    expect(entry.args.slice(1)).toEqual(['mcp', '--config', config]);
    expect(entry.env).toMatchObject({ DOWN_PASS: '${env:DOWN_PASS}' });
    expect(await sitewright(['--config', config])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('"down"'),
    });
    expect((await sitewright(['call', 'site.info', '--config', config])).stderr).toContain('--site');
    expect((await sitewright(['call', 'site.info', '{"site":"one"}', '--config', config])).code).toBe(0);
  });

  test('sync takes a name, asks before it deletes, and has a dry run', async () => {
    const [local, served] = [fixtureSite(), fixtureSite()];
    const config = configFile({ local: { dir: local }, served: { dir: served } });
    const env = { SITEWRIGHT_STATE_DIR: scratchFolder() };
    const sync = (...flags: string[]) =>
      sitewright(['sync', 'local', '--config', config, '--site', 'served', ...flags], { env });
    await sync();
    await sitewright(['call', 'pages.delete', '{"url":"/about"}', '--dir', local, '-y'], { env });
    expect((await sync('--dry-run')).json()).toMatchObject({ dry_run: true, deleted: ['/about'] });
    expect([(await sync()).code, hasAbout(served)]).toEqual([3, true]);
    expect([(await sync('--yes')).code, hasAbout(served)]).toEqual([0, false]);
  });
});

thoroughTest(
  'on the command line, backup works in read-only mode, and both commands take any path',
  async () => {
    const [site, other] = [fixtureSite({ 'pages/new/data': pageFile('new', 'New') }), fixtureSite()];
    const path = join(scratchFolder(), 'nightly/site');
    const before = snapshot(site);
    const backup = await sitewright(['backup', path, site], { env: { AUTOMAD_WRITE_MODE: 'read-only' } });
    expect(backup.json()).toMatchObject({ ok: true, path, pages: 10 });
    expect(snapshot(site)).toEqual(before);
    expect((await sitewright(['sync', path, other, '--yes'])).code).toBe(0);
    expect(readFileSync(join(other, 'pages/new/data'), 'utf8')).toContain('Text of New.');
  },
);

test('a terminal shows both sides of a conflict, as their text', async () => {
  const [source, target] = ['Ours', 'Theirs'].map((text) => {
    const blocks = [{ id: text, type: 'paragraph', data: { text, large: text === 'Ours' } }];
    return fixtureSite({ 'pages/new/data': pageFile('new', 'New', { '+main': { blocks } }) });
  });
  const { code, stderr } = await sitewright(['sync', source!, target!], { env: ON_TERMINAL });
  expect(code).toBe(1);
  expect(stderr).toMatch(/source: Ours \[large\]\n +target: Theirs\n/);
});

test('a job that is no command is pointed to', async () => {
  expect(await sitewright(['undo'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('call site.undo'),
  });
});
