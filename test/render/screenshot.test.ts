import { execFileSync } from 'node:child_process';
import { imageSize } from 'image-size';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/workspace/find-program.js';
import { page, soundSite, template } from '../audit/faulty-site.js';
import { type Agent, startAgent } from '../support/agent.js';
import { listen } from '../support/loopback.js';
import { copyInstall, newestInstall, serveAutomad } from '../support/real-automad.js';
import { scratchFolder } from '../support/scratch.js';

const hasBrowser = Boolean(findProgram('chromium', 'chromium-browser', 'google-chrome'));
const CSS = `html { background: #f00 } body { height: 2000px; margin: 0 }
@media (prefers-color-scheme: dark) { html { background: #00f } }
@media (max-width: 500px) { html { background: #0f0 } }`;
const HEAD =
  '<meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/packages/test/plain/style.css">';

async function start(options: Parameters<typeof startAgent>[0]) {
  const agent = await startAgent(options);
  onTestFinished(() => agent.close());
  return agent;
}

async function shoot(agent: Agent, tool: string, args: object) {
  const { content, isError } = await agent.raw(tool, args);
  expect(isError, content[0].text).toBeFalsy();
  const bytes = Buffer.from(content[1].data, 'base64');
  return { about: JSON.parse(content[0].text), bytes, size: imageSize(bytes) };
}

/** The strongest channel of a pixel near the bottom. */
function colourOf(bytes: Buffer) {
  const code =
    '$i = imagecreatefromstring(file_get_contents("php://stdin")); echo imagecolorat($i, 200, imagesy($i) - 9);';
  const pixel = Number(execFileSync('php', ['-r', code], { input: bytes }));
  const channels = [pixel >> 16, (pixel >> 8) & 255, pixel & 255];
  return Math.min(...channels) > 200
    ? 'white'
    : ['red', 'green', 'blue'][channels.indexOf(Math.max(...channels))];
}

function styledSite(line: string) {
  const files = {
    'packages/test/plain/style.css': CSS,
    'packages/test/plain/page.php': template(line).replace('<head>', `<head>${HEAD}`),
  };
  return copyInstall(
    newestInstall!,
    soundSite({ ...files, ...page('away', [], { url: 'https://example.com/' }) }),
  );
}

describe.skipIf(!hasBrowser || !newestInstall)('Automad', () => {
  test('draws a folder for desktop and mobile, light and dark', async () => {
    const agent = await start({ dir: styledSite('') });
    const desktop = await shoot(agent, 'pages.screenshot', { url: '/' });
    expect([desktop.size.width, desktop.size.height, colourOf(desktop.bytes)]).toEqual([1280, 1600, 'red']);
    const rest = await shoot(agent, 'pages.screenshot', {
      url: '/',
      scheme: 'dark',
      offset: desktop.about.next,
    });
    expect([rest.size.height < 500, rest.about.next, colourOf(rest.bytes)]).toEqual([
      true,
      undefined,
      'blue',
    ]);
    const mobile = await shoot(agent, 'pages.screenshot', { url: '/', device: 'mobile' });
    expect([mobile.size.width, colourOf(mobile.bytes)]).toEqual([390, 'green']);
    expect((await agent.fail('pages.screenshot', { url: '/away' })).message).toContain('outside the site');
  });

  test.each(['folder', 'running site'])('requests nothing outside the %s', async (kind) => {
    let connections = 0;
    const other = await listen((_request, response) => response.end());
    other.server.on('connection', () => connections++);
    onTestFinished(other.close);
    const root = styledSite(
      `<img src="${other.url}/a.png"><iframe src="${other.url}/frame"></iframe><link rel="preconnect" href="${other.url}"><img src="/shared/no.png">
      <script>new WebSocket('${other.url.replace('http', 'ws')}'); navigator.sendBeacon('${other.url}'); nope();</script>`,
    );
    const automad = kind === 'folder' ? undefined : await serveAutomad(root);
    if (automad) onTestFinished(() => automad.close());
    const agent = await start(automad ? { env: automad.env } : { dir: root });
    const { about, bytes } = await shoot(agent, 'pages.screenshot', { url: '/', version: 'draft' });
    expect(colourOf(bytes)).toBe('red');
    expect(about).toMatchObject({
      blockedHosts: [`127.0.0.1:${other.port}`],
      scriptErrors: ['nope is not defined'],
    });
    expect(about.missing).toContain('/shared/no.png');
    expect(connections).toBe(0);
  });

  test("a folder's pages can load the public page list, and no data file", async () => {
    const paths = [
      '/_api/public/pagelist?fields=title',
      '/pages/data',
      '/packages/test/plain/theme.json',
      '/_api/shared/data',
    ];
    const script = `const statuses = ${JSON.stringify(paths)}.map((path) => {
      const request = new XMLHttpRequest(); request.open('GET', path, false); request.send(); return request.status;
    }); throw new Error(statuses.join());`;
    const agent = await start({ dir: styledSite(`<script>${script}</script>`) });
    expect(
      (await shoot(agent, 'pages.screenshot', { url: '/', version: 'draft' })).about.scriptErrors,
    ).toEqual(['200,404,404,404']);
  });
});

describe('Krate', () => {
  const builtProject = () =>
    scratchFolder({
      'krate.config.ts': "export default { basePath: '/base' };",
      'src/pages/a.tsx': 'export default () => <h1>A</h1>;',
      'src/pages/b.tsx': 'export default () => <h1>B</h1>;',
      'dist/a/index.html': '<!DOCTYPE html><link rel="stylesheet" href="/base/style.css"><h1>A</h1>',
      'dist/style.css': 'body { margin: 0; height: 1234px } h1 { margin: 0 }',
      'dist/.krate/manifest.json': '{"pages": [{"route": "/a", "source": "src/pages/a.tsx", "mode": 0}]}',
    });

  test.skipIf(!hasBrowser)('draws the built output', async () => {
    const { size, about } = await shoot(await start({ dir: builtProject() }), 'screenshot', { route: '/a' });
    expect(size).toMatchObject({ width: 1280, height: 1234 });
    expect(about).toEqual({ route: '/a', width: 1280, height: 1234 });
  });

  test('says what is missing', async () => {
    const agent = await start({ dir: builtProject(), env: { SITEWRIGHT_BROWSER: 'no-such-browser' } });
    expect((await agent.fail('screenshot', { route: '/b' })).message).toContain('Run build first');
    expect(await agent.fail('screenshot', { route: '/a' })).toMatchObject({
      code: 'UNSUPPORTED',
      message: expect.stringContaining('SITEWRIGHT_BROWSER'),
    });
  });
});
