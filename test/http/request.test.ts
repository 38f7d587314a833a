import { lookup } from 'node:dns';
import type { IncomingMessage, RequestListener } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { HttpClient } from '../../src/automad/backend/api/http-client.js';
import { UNATTENDED } from '../../src/common/call.js';
import { UncertainError, UnreachableError } from '../../src/common/errors.js';
import { Upload } from '../../src/common/http-body.js';
import { download, request } from '../../src/common/http.js';
import { listen } from '../support/loopback.js';

async function serve(handler: RequestListener) {
  const requests: IncomingMessage[] = [];
  const server = await listen((incoming, response) => (requests.push(incoming), handler(incoming, response)));
  onTestFinished(server.close);
  return {
    ...server,
    requests,
    at: (path = '/') => new URL(server.url + path),
    connections: () => new Set(requests.map(({ socket }) => socket)).size,
    client: (timeoutMs = 5000) => new HttpClient({ url: server.url, timeoutMs }),
  };
}

describe('a request', () => {
  it.each([
    ['gzip', gzipSync],
    ['br', brotliCompressSync],
  ])('unpacks %s only when it asked for it, and limits the unpacked size', async (encoding, pack) => {
    const text = 'Grün '.repeat(1000);
    const site = await serve((_request, response) =>
      response.writeHead(200, { 'content-encoding': encoding }).end(pack(text)),
    );
    expect((await request(site.at(), { compressed: true })).text).toBe(text);
    expect(site.requests[0]!.headers['accept-encoding']).toContain(encoding);
    expect((await request(site.at(), { compressed: true, method: 'HEAD' })).text).toBe('');
    expect((await download(site.at(), {})).bytes).toEqual(pack(text));
    await expect(request(site.at(), { compressed: true, largestBytes: 500 })).rejects.toMatchObject({
      reason: 'size',
    });
  });

  it('sends a file as multipart, with its length', async () => {
    const bytes = Buffer.from([0, 255, 13, 10]);
    const site = await serve(async (incoming, response) => {
      const headers = { 'content-type': incoming.headers['content-type']! };
      const form = await new Response(await buffer(incoming), { headers }).formData();
      response.end(Buffer.from(await (form.get('file') as File).arrayBuffer()));
    });
    const body = new Upload({}, 'a.bin', bytes).bodyWith({});
    expect((await request(site.at(), { body })).bytes).toEqual(bytes);
    expect(Number(site.requests[0]!.headers['content-length'])).toBeGreaterThan(bytes.length);
  });

  it('keeps its connection, but never gives it to a request with a lookup', async () => {
    const site = await serve((_request, response) => response.end());
    const url = new URL(`http://localhost:${site.port}`);
    for (let turn = 0; turn < 3; turn++) await request(url);
    expect(site.connections()).toBe(1);
    const watched = vi.fn(lookup);
    for (let turn = 0; turn < 2; turn++) await request(url, { lookup: watched });
    expect([site.connections(), watched.mock.calls.length]).toEqual([3, 2]);
  });

  it('gives up on a connection that does not come about', async () => {
    const site = await serve((_request, response) => response.end());
    const stalled = request(new URL(`http://localhost:${site.port}`), { lookup: () => {}, connectMs: 20 });
    await expect(stalled).rejects.toMatchObject({ reason: 'connection', connected: false });
  });

  it('ends on a cancel, with its reason', async () => {
    const cancel = new AbortController();
    const site = await serve((_request, response) => response.write('a', () => cancel.abort('enough')));
    await expect(request(site.at(), { signal: cancel.signal })).rejects.toBe('enough');
  });

  it('does not wait for the error page of a download', async () => {
    const site = await serve((_request, response) => response.writeHead(404).write(Buffer.alloc(100)));
    expect((await download(site.at(), { largestBytes: 10 })).status).toBe(404);
  });
});

describe("a site's client", () => {
  it('sends cookies to its own origin alone, and none as a visitor', async () => {
    const site = await serve((_request, response) => response.writeHead(200, { 'set-cookie': 'id=1' }).end());
    const other = await serve((_request, response) => response.end());
    const client = site.client();
    for (const url of [site.url, site.url, other.url]) await client.send({ url });
    await client.visit(site.at(), 'GET', UNATTENDED.signal);
    await client.download(site.at(), 10);
    const cookies = [...site.requests, ...other.requests].map(({ headers }) => headers.cookie);
    expect(cookies).toEqual([undefined, 'id=1', undefined, undefined, undefined]);
  });

  it('follows a visit only while it stays on the site', async () => {
    const other = await serve((_request, response) => response.end());
    const site = await serve(({ url }, response) =>
      response.writeHead(302, { location: url === '/' ? '/next' : other.url }).end(),
    );
    const { url, status } = await site.client().visit(site.at(), 'HEAD', UNATTENDED.signal);
    expect([url.pathname, status, other.requests]).toEqual(['/next', 302, []]);
  });

  it('repeats a read that was cut off, and never a write', async () => {
    const site = await serve((_request, response) =>
      site.requests.length < 3 ? response.destroy() : response.end('ok'),
    );
    const write = { url: site.url, body: new URLSearchParams({ a: '1' }), writes: true };
    await expect(site.client().send(write)).rejects.toBeInstanceOf(UncertainError);
    expect(site.requests).toHaveLength(1);
    expect((await site.client().send({ url: site.url })).text).toBe('ok');
  });

  it('knows that a write without a connection did not happen', async () => {
    const site = await serve((_request, response) => response.end());
    await site.close();
    await expect(site.client().send({ url: site.url, writes: true })).rejects.toBeInstanceOf(
      UnreachableError,
    );
  });

  it('counts the body into its timeout', async () => {
    const site = await serve((_request, response) => response.write('a'));
    await expect(site.client(50).send({ url: site.url })).rejects.toThrow('no full reply within 50 ms');
  });
});
