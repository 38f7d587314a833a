import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { type AgentOptions, startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';
import { png, source } from './support.js';

async function start(options: AgentOptions = {}) {
  const root = fixtureSite();
  const agent = await startAgent({ dir: root, ...options });
  onTestFinished(() => agent.close());
  return { agent, root, shared: () => readdirSync(join(root, 'shared')).filter((name) => name !== 'data') };
}

describe('uploads by path', () => {
  it('reads from the working directory, by a relative or an absolute path', async () => {
    const cwd = scratchFolder({ 'pics/a.png': png() });
    const { agent, shared } = await start({ cwd });
    await agent.call('media.upload', { source: { path: './pics/a.png' } });
    await agent.call('media.upload', { source: { path: join(cwd, 'pics/a.png'), filename: 'b.png' } });
    expect(shared()).toEqual(['a.png', 'b.png']);
    expect((await agent.fail('media.upload', { source: { path: 'pics/aa.png' } })).message).toContain(
      'pics/a.png?',
    );
  });

  it('refuses secrets and whatever lies outside the media folder, under any filename', async () => {
    const outside = scratchFolder({ 'private.pdf': 'Private' });
    const folder = scratchFolder({
      '.env': 'KEY=1',
      'site.key': 'KEY',
      'credentials.json': '{}',
      'config/accounts.php': '<?php',
      'drafts/a.pdf': 'Denied',
      '.sitewright.json': '{"deny": ["drafts"]}',
    });
    symlinkSync(join(outside, 'private.pdf'), join(folder, 'out.pdf'));
    symlinkSync(join(folder, 'config/accounts.php'), join(folder, 'in.pdf'));
    const { agent, shared } = await start({ env: { AUTOMAD_MEDIA_PATH: folder } });
    const codeFor = async (path: string) =>
      (await agent.fail('media.upload', { source: { path, filename: 'a.md' } })).code;
    for (const path of [
      '.env',
      'site.key',
      'credentials.json',
      'drafts/a.pdf',
      'out.pdf',
      '../x.pdf',
      join(outside, 'private.pdf'),
    ])
      expect([path, await codeFor(path)]).toEqual([path, 'FORBIDDEN']);
    for (const path of ['config/accounts.php', 'in.pdf', 'config'])
      expect([path, await codeFor(path)]).toEqual([path, 'VALIDATION']);
    expect(shared()).toEqual([]);
  });

  it('reads nothing from the home folder unless that is asked for', async () => {
    const home = scratchFolder({ 'a.png': png() });
    const { agent } = await start({ cwd: home, env: { HOME: home, USERPROFILE: home } });
    expect((await agent.fail('media.upload', { source: { path: 'a.png' } })).message).toContain(
      'AUTOMAD_MEDIA_PATH',
    );
  });
});

describe('uploads as base64', () => {
  it('takes a data URL and wrapped lines, and finds the extension in the media type', async () => {
    const { agent, root } = await start();
    const base64 = `data:image/png;base64,${png().toString('base64').replace(/.{20}/g, '$&\r\n')}`;
    await agent.call('media.upload', { source: { base64, filename: 'Chart v1.2' } });
    expect(readFileSync(join(root, 'shared/chart-v1-2.png'))).toEqual(png());
  });

  it('refuses what would not work on the site', async () => {
    const { agent, shared } = await start();
    const refusals: [object, string][] = [
      [source('a.png', png().subarray(0, 60)), 'cut short'],
      [source('a.png', Buffer.from('<svg width="1" height="1"></svg>')), 'SVG data'],
      [source('a.jpg', Buffer.from('Hello')), 'no image'],
      [source('a.php'), 'not of a type'],
      [{ filename: 'a.pdf', base64: 'JVBERi0...' }, 'not base64'],
      [{ filename: 'a.pdf', base64: ' ' }, 'empty'],
      [{ base64: 'AAAA' }, 'base64 and filename'],
    ];
    for (const [given, message] of refusals)
      expect((await agent.fail('media.upload', { source: given })).message).toContain(message);
    expect(shared()).toEqual([]);
  });
});

it("neither copies nor writes through a link among a site's files", async () => {
  const outside = scratchFolder({ 'private.pdf': 'Private' });
  const { agent, root } = await start({ env: { AUTOMAD_WRITE_MODE: 'unrestricted' } });
  symlinkSync(join(outside, 'private.pdf'), join(root, 'shared/a.pdf'));
  expect((await agent.fail('media.rename', { filename: 'a.pdf', new_name: 'b' })).code).toBe('UNSUPPORTED');
  await agent.fail('media.upload', { source: source('a.pdf', Buffer.from('New')), overwrite: true });
  expect(readFileSync(join(outside, 'private.pdf'), 'utf8')).toBe('Private');
});
