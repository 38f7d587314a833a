import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, type ClientOptions, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { onTestFinished, vi } from 'vitest';
import { preload, startCommand } from '../cli/shell.js';
import { type AgentOptions, startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';
import { standInTargets, startSite } from '../support/sites.js';

export const MODERN = '2026-07-28';
export const LEGACY = '2025-11-25';
export const TOKENS = ['first-token-0123456789', 'second-token-0123456789'];
export const ROUTES = (['stdio', 'http'] as const).flatMap((transport) =>
  [LEGACY, MODERN].map((version) => ({ transport, version })),
);
export const PATIENTLY = { timeout: 60_000, interval: 20 };

export function speaking(version: string, options: ClientOptions = {}): ClientOptions {
  return version === MODERN
    ? { versionNegotiation: { mode: { pin: version } }, ...options }
    : { supportedProtocolVersions: [version], ...options };
}

export async function startHttp({ dir, env }: AgentOptions = {}, args: string[] = []) {
  const command = startCommand([...(dir ? [dir] : []), '--http', '0', ...args], {
    env: { SITEWRIGHT_HTTP_TOKEN: TOKENS.join(', '), ...env },
  });
  const url = await vi.waitFor(() => /Serving MCP at (\S+)/.exec(command.output.stderr)![1]!, PATIENTLY);
  return { ...command, url };
}

export async function httpClient(url: string, options: ClientOptions, token = TOKENS[0], name = 'test') {
  const client = new Client({ name, version: '1' }, options);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  onTestFinished(() => client.close());
  return client;
}

/** An agent that ends with the test. */
export async function agentFor(options: AgentOptions) {
  const agent = await startAgent(options);
  onTestFinished(() => agent.close());
  return agent;
}

export async function connect(route: { transport: string; version: string }, options: AgentOptions = {}) {
  const client = speaking(route.version, options.client);
  return route.transport === 'stdio'
    ? (await agentFor({ ...options, client, ownProcess: true })).client
    : httpClient((await startHttp(options)).url, client);
}

/** The reply or the error of a call to automad_pages. */
export async function pages(client: Client, args: object, options?: any) {
  const result: any = await client.callTool({ name: 'automad_pages', arguments: { ...args } }, options);
  return JSON.parse(result.content[0].text);
}

export function folderSite() {
  const dir = fixtureSite();
  return { dir, has: (url: string) => existsSync(join(dir, 'pages', url, 'data')) };
}

/** A stand-in behind a proxy, and the settings that connect to it. */
export async function liveSite() {
  const site = await startSite(standInTargets[0]!);
  onTestFinished(() => site.close());
  return { ...site, env: { ...site.standIn!.env, AUTOMAD_URL: site.proxy.url } };
}

/** Moves the clock of a server that was started with `env`. */
export function movableClock() {
  const file = join(scratchFolder({ minutes: '0' }), 'minutes');
  return {
    env: preload(`
      import { readFileSync } from 'node:fs';
      const { now } = Date;
      Date.now = () => now() + readFileSync(${JSON.stringify(file)}, 'utf8') * 60000;`),
    setMinutes: (minutes: number) => writeFileSync(file, String(minutes)),
  };
}
