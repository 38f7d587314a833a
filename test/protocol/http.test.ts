import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { sitewright } from '../cli/shell.js';
import {
  folderSite,
  httpClient,
  LEGACY,
  liveSite,
  MODERN,
  movableClock,
  pages,
  speaking,
  startHttp,
  TOKENS,
} from './connect.js';

const INITIALIZE = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: LEGACY, capabilities: {}, clientInfo: { name: 'raw', version: '1' } },
});
const PING = '{"jsonrpc":"2.0","id":2,"method":"ping"}';

/** `fetch` would not send a Host header of our choice. */
async function send(url: string, changed: object = {}, body = INITIALIZE, method = 'POST') {
  const headers = {
    authorization: `Bearer ${TOKENS[0]}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
    ...changed,
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    request(url, { method, headers, agent: false }, resolve).on('error', reject).end(body),
  );
  await text(response);
  return { status: response.statusCode, session: { 'mcp-session-id': response.headers['mcp-session-id'] } };
}

it('answers only a known token, from an allowed host and origin', async () => {
  const { url } = await startHttp({}, ['--allowed-hosts', 'https://MCP.example.com:8443']);
  const cases: [object, number][] = [
    [{}, 200],
    [{ authorization: `bearer ${TOKENS[1]}` }, 200],
    [{ authorization: '' }, 401],
    [{ authorization: `Bearer ${TOKENS[0]}x` }, 401],
    [{ authorization: `Bearer ${TOKENS.join(', ')}` }, 401],
    [{ host: 'other.example.com' }, 403],
    [{ origin: 'https://other.example.com' }, 403],
    [{ origin: 'null' }, 403],
    [{ host: 'mcp.example.com', origin: 'https://mcp.example.com' }, 200],
    [{ 'content-length': 81 * 1024 * 1024 }, 413],
    [{ 'content-type': 'text/plain' }, 415],
  ];

  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  for (const [headers, status] of cases)
    expect([headers, (await send(url, headers)).status]).toEqual([headers, status]);
  expect((await send(url, {}, '{')).status).toBe(400);
  expect((await send(url, {}, PING)).status).toBe(400);
  expect((await send(url, {}, '', 'GET')).status).toBe(405);
  expect((await send(`${url}/other`)).status).toBe(404);
});

it('says that its port is taken', async () => {
  const { port } = new URL((await startHttp()).url);
  const second = await sitewright(['--http', port], { env: { SITEWRIGHT_HTTP_TOKEN: TOKENS[0]! } });
  expect(second).toMatchObject({ code: 1, stderr: expect.stringMatching(/EADDRINUSE.*--http/) });
});

it.each([LEGACY, MODERN])('takes a call larger than the 4 MiB of the SDK on %s', async (version) => {
  const client = await httpClient((await startHttp(folderSite())).url, speaking(version));
  const reply = await pages(client, { action: 'get', url: '/about', padding: 'x'.repeat(5_000_000) });
  expect(reply.message).toContain('no argument "padding"');
});

it('lets several clients share one login and lose no update', async () => {
  const site = await liveSite();
  const { url } = await startHttp(site);
  const clients = await Promise.all(
    TOKENS.flatMap((token) => [LEGACY, MODERN].map((version) => httpClient(url, speaking(version), token))),
  );
  const updates = Array.from({ length: 20 }, (_item, index) => ({ [`text${index}`]: `Value ${index}` }));
  await Promise.all(
    updates.map((fields, index) => pages(clients[index % 4]!, { action: 'update', url: '/about', fields })),
  );

  expect(site.stored('/about').published).toMatchObject(Object.assign({}, ...updates));
  expect(site.proxy.routes.filter((route) => route === 'session/login')).toHaveLength(1);
});

it.each([
  { other: 'another session with the same token', version: LEGACY, token: TOKENS[0], name: 'test' },
  { other: 'another token', version: MODERN, token: TOKENS[1], name: 'test' },
  { other: 'another client name with the same token', version: MODERN, token: TOKENS[0], name: 'other' },
])('on $version, a confirmation does not work for $other', async ({ version, token, name }) => {
  const { dir, has } = folderSite();
  const { url } = await startHttp({ dir });
  const owner = await httpClient(url, speaking(version));
  const other = await httpClient(url, speaking(version), token, name);
  const { confirmToken } = await pages(owner, { action: 'delete', url: '/about' });
  const confirmed = { action: 'delete', url: '/about', confirm_token: confirmToken };

  expect((await pages(other, confirmed)).code).toBe('FORBIDDEN');
  expect(has('/about')).toBe(true);
  await pages(owner, confirmed);
  expect(has('/about')).toBe(false);
});

describe('a session', () => {
  const SECOND_PERSON = { authorization: `Bearer ${TOKENS[1]}` };

  it('belongs to its token, and ends on DELETE', async () => {
    const { url } = await startHttp();
    const { session } = await send(url);

    expect((await send(url, { ...session, ...SECOND_PERSON }, PING)).status).toBe(404);
    expect((await send(url, session, PING)).status).toBe(200);
    await send(url, session, '', 'DELETE');
    expect((await send(url, session, PING)).status).toBe(404);
  });

  it('ends after twelve idle hours', async () => {
    const clock = movableClock();
    const { url } = await startHttp(clock);
    const [used, idle] = [await send(url), await send(url)];
    clock.setMinutes(11 * 60);
    await send(url, used.session, PING);
    clock.setMinutes(12 * 60 + 1);

    expect((await send(url, idle.session, PING)).status).toBe(404);
    expect((await send(url, used.session, PING)).status).toBe(200);
  });

  it("makes room for the same person's 51st, and for nobody else's", async () => {
    const { url } = await startHttp();
    const other = await send(url, SECOND_PERSON);
    const own = [];
    for (let count = 0; count < 51; count++) own.push(await send(url));

    expect((await send(url, own[0]!.session, PING)).status).toBe(404);
    expect((await send(url, own[1]!.session, PING)).status).toBe(200);
    expect((await send(url, { ...other.session, ...SECOND_PERSON }, PING)).status).toBe(200);
  });
});
