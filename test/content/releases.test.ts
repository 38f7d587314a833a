import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { has, lacks, takesJsonBodies } from '../../src/automad/model/releases.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite, pageFile } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { everyRelease, realTargets, useSite } from '../support/sites.js';

const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
const block = (type: string, data: object) => ({ id: type, type, data, tunes: [] });

describe('a version', () => {
  it.each([
    ['2.0.0-alpha.99', false, true],
    ['2.0.0-beta.59', false, true],
    ['2.0.0-beta.60', true, false],
    ['2.0.0-beta.100', true, false],
    ['2.0.0-rc.1', true, false],
    ['2.1.0', true, false],
    [undefined, false, false],
  ])('%s has a trait of beta.60: %s, lacks it: %s', (version, ...expected) => {
    expect([has(version, 'mcpServer'), lacks(version, 'mcpServer')]).toEqual(expected);
  });

  it('that lags behind an upgrade does not decide the encoding', () => {
    expect([44, 57, 58].map((beta) => takesJsonBodies(`2.0.0-beta.${beta}`, true))).toEqual([
      true,
      false,
      true,
    ]);
  });
});

describe('stored blocks', () => {
  const blocks = [
    block('mail', { to: 'desk@example.com' }),
    block('paragraph', []),
    block('raw', []),
    block('embed', { service: 'vimeo', embed: 'https://player.vimeo.com/video/1' }),
    block('image', { url: 'my photo.png', alt: 'A' }),
    block('gallery', { files: ['a.png?300x200'] }),
  ];

  it.each([
    [44, ['image', 'mail', 'paragraph', 'raw']],
    [59, ['gallery', 'raw']],
    [73, ['embed', 'gallery']],
  ])('are judged as beta.%i shows them', async (beta, faulty) => {
    const dir = fixtureSite({
      'automad/src/server/App.php': `<?php const VERSION = '2.0.0-beta.${beta}';`,
      'pages/about/data': pageFile('about', 'About', { '+main': { blocks } }),
    });
    const { findings } = await (await startAgent({ dir })).call('site.check', { url: '/about' });
    const invalid = findings.filter(({ rule }: any) => rule === 'site/invalid-block');
    expect(invalid.map(({ block_id }: any) => block_id).sort()).toEqual(faulty);
  });
});

describe.each(everyRelease)('what differs between releases, on $name', (target) => {
  const t = useSite(target);
  const version = target.standInBeta ? `2.0.0-beta.${target.standInBeta}` : target.install?.version;
  const hasMcp = !lacks(version, 'mcpServer');
  const mcpUrl = hasMcp ? '/mcp-1' : '/mcp';

  it('gives a page titled MCP a URL that serves it', async () => {
    expect(
      (await t.agent.call('pages.create', { target_url: '/', title: 'MCP', template: 'page' })).url,
    ).toBe(mcpUrl);
    expect(await t.site.visit(mcpUrl)).toMatchObject({ status: 200, html: expect.stringContaining('MCP') });
  });

  it('edits a page in the folder mcp where it is served, and leaves it in that folder', async () => {
    writeFiles(t.site.root, { 'pages/mcp/data': pageFile('mcp', 'Our protocol') });
    t.site.dropCache();
    expect((await t.agent.call('pages.update', { url: mcpUrl, fields: { intro: 'Edited' } })).url).toBe(
      mcpUrl,
    );
    expect(t.site.stored('/mcp').published.intro).toBe('Edited');
    expect(existsSync(join(t.site.root, 'pages/mcp-1'))).toBe(false);
  });

  it('offers the AI and MCP settings that the release has', async () => {
    const { settings } = await t.agent.call('config.get');
    expect(['aiEnabled' in settings, 'mcp' in settings]).toEqual([!lacks(version, 'aiAssistance'), hasMcp]);
    const args = { type: 'mcp', payload: { mcpEnabled: false } };
    if (hasMcp) await t.agent.confirm('config.set', args);
    else expect((await t.agent.fail('config.set', args)).code).toBe('UNSUPPORTED');
    writeFiles(t.site.root, { 'pages/mcp/data': pageFile('mcp', 'Our protocol') });
    t.site.dropCache();
    expect((await t.agent.call('pages.get', { url: '/mcp' })).title).toBe('Our protocol');
  });

  it('calls openGraphTitle unused only where it is', async () => {
    const { notes = [] } = await t.agent.call('pages.update', {
      url: '/about',
      fields: { openGraphTitle: 'Card' },
    });
    expect(t.site.stored('/about').published.openGraphTitle).toBe('Card');
    expect(notes.length > 0).toBe(lacks(version, 'openGraphTitle'));
  });

  it('shows an image with a space in its name', async () => {
    writeFiles(t.site.root, { 'pages/about/my photo.png': PIXEL });
    await t.agent.call('pages.update', { url: '/about', fields: { '+main': '![Fern](<my photo.png>)' } });
    const [{ type }] = t.site.stored('/about').published['+main'].blocks;
    expect(type).toBe(has(version, 'literalImageNames') ? 'image' : 'raw');
    if (!target.install) return;
    const [, path] = /(?:\simage|<img src)="([^"]+)"/.exec((await t.site.visit('/about')).html)!;
    expect((await t.site.visit(path!)).status).toBe(200);
  });
});

describe.each(realTargets)('a page that fails for visitors on $name', (target) => {
  const t = useSite(target);

  it('is traced to its line', async () => {
    writeFiles(t.site.root, {
      'packages/test/plain/post.php': "\n<?php throw new Exception('Out of <tea>'); ?>",
    });
    for (const agent of [t.agent, await startAgent({ dir: t.site.root })]) {
      const { message } = await agent.fail('pages.get', { url: '/blog/first', format: 'html' });
      expect(message).toContain('(test/plain/post.php, line 2)');
    }
  });
});
