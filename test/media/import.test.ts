import type { RequestListener } from 'node:http';
import { describe, expect, it, onTestFinished } from 'vitest';
import { planImport } from '../../src/automad/features/media/add-file.js';
import { type DownloadRules, downloadPublic, isPublicAddress } from '../../src/common/public-download.js';
import { openSite } from '../../src/automad/tools/service.js';
import { UNATTENDED } from '../../src/common/call.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { listen } from '../support/loopback.js';
import { PASSWORD, USER } from '../support/real-automad.js';
import { scratchFolder } from '../support/scratch.js';
import { allTargets } from '../support/sites.js';
import { png, useMediaSite } from './support.js';

/** Our own servers stand for the public internet. */
const RULES: DownloadRules = {
  permits: (address) => address === '127.0.0.1',
  largestBytes: 1000,
  idleMs: 5000,
  totalMs: 10_000,
};

async function serve(handler: RequestListener) {
  const requests: string[] = [];
  const server = await listen(
    (request, response) => (requests.push(request.url!), handler(request, response)),
  );
  onTestFinished(server.close);
  return { ...server, requests };
}

const get = (url: string, rules: Partial<DownloadRules> = {}) =>
  downloadPublic(url, UNATTENDED.signal, { ...RULES, ...rules });

it("sends the password of the site's gate to the site alone", async () => {
  const other = await serve(({ headers }, response) => response.end(headers.authorization ?? 'none'));
  const own = await serve(({ headers }, response) =>
    response.writeHead(headers.authorization ? 302 : 401, { location: other.url }).end(),
  );
  const site = { url: `${own.url}/site`, authorization: 'Basic YTpi' };
  expect(String((await downloadPublic(own.url, UNATTENDED.signal, RULES, site)).bytes)).toBe('none');
});

describe('the address check', () => {
  it.each(
    `0.0.0.0 127.0.0.1 127.255.0.9 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 192.0.0.8 198.18.0.1 224.0.0.1
    240.0.0.1 255.255.255.255 :: ::1 fe80::1 fc00::1 fd12::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::ffff:a00:1 ::7f00:1
    64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1`.split(/\s+/),
  )('refuses %s', (address) => expect(isPublicAddress(address)).toBe(false));

  it.each(['93.184.215.14', '172.32.0.1', '2a00:1450::1', '::ffff:93.184.215.14', '64:ff9b::5db8:d70e'])(
    'permits %s',
    (address) => expect(isPublicAddress(address)).toBe(true),
  );

  it('keeps the tool from a loopback server, however its address is spelled', async () => {
    const server = await serve((_request, response) => response.end(png()));
    const agent = await startAgent({ dir: fixtureSite() });
    onTestFinished(() => agent.close());
    for (const host of ['127.0.0.1', 'localhost', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]']) {
      const { code } = await agent.fail('media.import', {
        import_url: `http://${host}:${server.port}/a.png`,
      });
      expect([host, code]).toEqual([host, 'FORBIDDEN']);
    }
    for (const import_url of [
      `file://${scratchFolder({ 'a.png': png() })}/a.png`,
      '/shared/a.png',
      `http://a:b@127.0.0.1:${server.port}/`,
    ])
      expect((await agent.fail('media.import', { import_url })).code).toBe('VALIDATION');
    expect(server.requests).toEqual([]);
  });

  it.each(['127.0.0.1', 'localhost'])('applies to a redirect to %s', async (host) => {
    const inner = await serve((_request, response) => response.end(png()));
    const outer = await serve((_request, response) =>
      response.writeHead(302, { location: `http://${host}:${inner.port}/` }).end(),
    );
    await expect(get(outer.url, { permits: () => outer.requests.length === 0 })).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });
    expect([outer.requests, inner.requests]).toEqual([['/'], []]);
  });
});

describe('a download', () => {
  it('connects to a name whose addresses are permitted', async () => {
    const { port } = await serve((_request, response) => response.end('Hello'));
    expect(String((await get(`http://localhost:${port}/`, { permits: () => true })).bytes)).toBe('Hello');
  });

  it.each<[string, RequestListener, Partial<DownloadRules>, string]>([
    [
      'an announced excess',
      (_request, response) => response.writeHead(200, { 'content-length': 1001 }).flushHeaders(),
      {},
      'limit',
    ],
    ['an unannounced excess', (_request, response) => response.write(Buffer.alloc(1001)), {}, 'limit'],
    ['silence', (_request, response) => response.write('a'), { idleMs: 50 }, 'silent'],
    ['the deadline', (_request, response) => response.write('a'), { totalMs: 50 }, 'too long'],
    [
      'a cut body',
      (_request, response) =>
        response.writeHead(200, { 'content-length': 9 }).write('a', () => response.destroy()),
      {},
      'failed',
    ],
    [
      'a redirect loop',
      (_request, response) => response.writeHead(302, { location: '/' }).end(),
      {},
      'more than 5',
    ],
    [
      'a redirect out of http',
      (_request, response) => response.writeHead(302, { location: 'data:,a' }).end(),
      {},
      'http or https',
    ],
    ['an error status', (_request, response) => response.writeHead(404).end('a'), {}, 'HTTP 404'],
  ])('stops at %s', async (_name, handler, rules, message) => {
    await expect(get((await serve(handler)).url, rules)).rejects.toThrow(message);
  });
});

describe.each(allTargets)('import on $name', (target) => {
  const t = useMediaSite(target);

  /** The server has no way to loosen the check, so the plan is made and run in this process. */
  function importing(args: Parameters<typeof planImport>[0]) {
    const site = openSite({
      source: t.site.proxy
        ? { type: 'live', url: t.site.proxy.url, user: USER, password: PASSWORD, timeoutMs: 30_000 }
        : { type: 'folder', root: t.site.root },
      stateFolder: scratchFolder(),
      writeMode: 'unrestricted',
    });
    const request = {
      action: 'import',
      args,
      caller: 'test',
      dryRun: false,
      confirmation: 'given',
      echoDiff: false,
    } as const;
    return site.writes.submit(
      { ...request, plan: (planning) => planImport(args, site, planning, RULES) },
      UNATTENDED,
    );
  }

  it('stores what it downloaded, under a safe name, and never overwrites unasked', async () => {
    const server = await serve(({ url }, response) => {
      if (url!.startsWith('/Gr')) return response.writeHead(301, { location: '/cdn/8f3a' }).end();
      if (url === '/login.pdf') return response.writeHead(200, { 'content-type': 'text/html' }).end('<html>');
      return response.writeHead(200, { 'content-type': 'image/png' }).end(png(url!.length));
    });
    await importing({ url: '/about', import_url: `${server.url}/Gr%C3%BCn%20Foto.png?w=1` });
    await importing({ url: '/about', import_url: `${server.url}/photo-123?w=1` });
    await expect(importing({ url: '/about', import_url: `${server.url}/gruen-foto.png` })).rejects.toThrow(
      'overwrite',
    );
    await expect(importing({ url: '/about', import_url: `${server.url}/login.pdf` })).rejects.toThrow(
      'web page',
    );
    expect(t.names('pages/about')).toEqual(['gruen-foto.png', 'photo-123.png']);
    expect(t.file('pages/about/gruen-foto.png')).toEqual(png('/cdn/8f3a'.length));
    expect(t.site.proxy?.routes ?? []).not.toContain('file/import');
  });
});
