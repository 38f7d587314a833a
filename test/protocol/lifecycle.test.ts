import { describe, expect, it, vi } from 'vitest';
import { snapshot, startCommand } from '../cli/shell.js';
import { isSave } from '../support/proxy.js';
import { PASSWORD } from '../support/real-automad.js';
import { scratchFolder } from '../support/scratch.js';
import {
  connect,
  httpClient,
  LEGACY,
  liveSite,
  pages,
  PATIENTLY,
  ROUTES,
  speaking,
  startHttp,
  TOKENS,
} from './connect.js';

const URLS = ['/about', '/blog', '/contact'];
const BATCH = { action: 'batch_update', items: URLS.map((url) => ({ url, fields: { intro: 'New' } })) };
const HELLO = { protocolVersion: LEGACY, capabilities: {}, clientInfo: { name: 'raw', version: '1' } };

/** Keeps the site's next save waiting until `release`. */
function holdNextSave(site: Awaited<ReturnType<typeof liveSite>>) {
  const hold = { arrived: false, release: () => {} };
  site.proxy.inject(isSave, async ({ forward, response }) => {
    await new Promise<void>((release) => Object.assign(hold, { arrived: true, release }));
    const { reply, bytes } = await forward();
    response.writeHead(reply.statusCode!, reply.headers).end(bytes);
  });
  return { arrival: () => vi.waitUntil(() => hold.arrived, PATIENTLY), release: () => hold.release() };
}

/** The server on stdio, with no client library between it and the test. */
async function startRaw(env: Record<string, string>) {
  const command = startCommand([], { env });
  const send = (message: object) =>
    command.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const messages = () =>
    command.output.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const replyTo = (id: number) =>
    vi.waitUntil(() => messages().find((message) => message.id === id), PATIENTLY);
  send({ id: 0, method: 'initialize', params: HELLO });
  await replyTo(0);
  send({ method: 'notifications/initialized' });
  const callPages = (id: number, args: object) =>
    send({ id, method: 'tools/call', params: { name: 'automad_pages', arguments: args } });
  return { ...command, send, messages, replyTo, callPages };
}

describe.each(ROUTES)('on $transport, $version', (route) => {
  it('reports growing progress up to the total', async () => {
    const client = await connect(route, await liveSite());
    const reports: any[] = [];
    await pages(client, BATCH, { onprogress: (report: any) => reports.push(report) });

    const counts = reports.map(({ progress }) => progress);
    expect(counts).toEqual([...new Set(counts)].sort((a, b) => a - b));
    expect(reports).toContainEqual(expect.objectContaining({ message: '/about' }));
    expect(reports.every(({ progress, total }) => progress <= total)).toBe(true);
  });

  it('stops a cancelled batch after the page at hand', async () => {
    const site = await liveSite();
    const client = await connect(route, site);
    const hold = holdNextSave(site);
    const cancel = new AbortController();
    const batch = pages(client, BATCH, { signal: cancel.signal });
    await hold.arrival();
    cancel.abort();
    await expect(batch).rejects.toThrow();
    // Two round trips later, the server has seen the cancel.
    for (const _trip of [1, 2])
      await client.callTool({ name: 'automad_site', arguments: { action: 'history' } });
    hold.release();
    await pages(client, { action: 'update', url: '/team', fields: { intro: 'Waits for the batch' } });

    expect(URLS.filter((url) => site.stored(url).published.intro === 'New')).toEqual(['/about']);
  });
});

describe('stdio', () => {
  it('carries only protocol, survives a malformed line and does not answer a cancelled call', async () => {
    const site = await liveSite();
    const server = await startRaw({ ...site.env, LOG_LEVEL: 'trace' });
    const hold = holdNextSave(site);
    server.child.stdin.write('not json\n');
    server.callPages(1, BATCH);
    await hold.arrival();
    server.send({ method: 'notifications/cancelled', params: { requestId: 1 } });
    server.send({ id: 2, method: 'ping' });
    await server.replyTo(2);
    hold.release();
    server.callPages(3, { action: 'update', url: '/team', fields: { intro: 'After' } });
    await server.replyTo(3);
    server.child.stdin.end();

    expect((await server.ended).code).toBe(0);
    expect(server.messages().map(({ jsonrpc, id }) => [jsonrpc, id])).toEqual(
      [0, 2, 3].map((id) => ['2.0', id]),
    );
  });

  it.each(['the end of stdin', 'SIGTERM', 'SIGINT'])('finishes the change at hand on %s', async (cause) => {
    const site = await liveSite();
    const server = await startRaw(site.env);
    const hold = holdNextSave(site);
    server.callPages(1, { action: 'update', ...BATCH.items[0] });
    await hold.arrival();
    if (cause.startsWith('SIG')) server.child.kill(cause as NodeJS.Signals);
    else server.child.stdin.end();
    hold.release();

    expect((await server.ended).code).toBe(0);
    expect(site.stored('/about')).toMatchObject({ draft: [], published: { intro: 'New' } });
  });
});

it('HTTP finishes the change at hand on SIGTERM', async () => {
  const site = await liveSite();
  const server = await startHttp(site);
  const hold = holdNextSave(site);
  const client = await httpClient(server.url, speaking(LEGACY));
  pages(client, { action: 'update', ...BATCH.items[0] }).catch(() => {});
  await hold.arrival();
  server.child.kill('SIGTERM');
  hold.release();

  expect(await server.ended).toMatchObject({ code: 0, stdout: '' });
  expect(site.stored('/about')).toMatchObject({ draft: [], published: { intro: 'New' } });
});

it('keeps secrets out of the trace log, the replies and the journal', async () => {
  const site = await liveSite();
  const stateDir = scratchFolder();
  const server = await startHttp({
    env: { ...site.env, LOG_LEVEL: 'trace', SITEWRIGHT_STATE_DIR: stateDir },
  });
  const client = await httpClient(server.url, speaking(LEGACY));
  const secrets = [PASSWORD, ...TOKENS];
  const { confirmToken } = await pages(client, { action: 'delete', url: '/about' });
  await pages(client, { action: 'delete', url: '/about', confirm_token: confirmToken });
  // A site that repeats the request in its error.
  site.proxy.inject(
    'page/data',
    ({ response }) => {
      const { cookie } = response.req.headers;
      secrets.push(cookie!.split('=')[1]!);
      response.end(JSON.stringify({ code: 500, exception: { message: `${PASSWORD} ${cookie}` } }));
    },
    10,
  );
  const { message } = await pages(client, { action: 'get', url: '/blog' });
  server.child.kill();
  const { stderr } = await server.ended;

  expect(stderr).toContain('session/login');
  expect(message).toContain('[redacted]');
  const everything = stderr + message + JSON.stringify(snapshot(stateDir));
  expect([...secrets, confirmToken].filter((secret) => everything.includes(secret))).toEqual([]);
});
