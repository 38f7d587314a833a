import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI } from '../test/support/agent.js';
import { scratchFolder } from '../test/support/scratch.js';

const PATIENCE = { timeout: 20 * 60 * 1000 };

export const SITEWRIGHT = [process.execPath, CLI];
/** Such as "node /path/to/automad-mcp-server/dist/index.js". */
export const PEER = process.env['PEER_COMMAND']?.split(' ');

export interface Server {
  client: Client;
  pid: number;
  /** The text of a reply. `name` is a tool, or "pages.get" for an action of an Automad tool. Errors throw. */
  call(name: string, args?: object): Promise<string>;
  residentMegabytes(): number;
  /** The most that it has held so far, which only Linux tells. */
  peakMegabytes(): number;
  close(): Promise<void>;
}

export function toolRequest(
  name: string,
  args: object = {},
): { name: string; arguments: Record<string, unknown> } {
  const [tool, action] = name.split('.');
  return action
    ? { name: `automad_${tool}`, arguments: { action, ...args } }
    : { name, arguments: { ...args } };
}

export async function callText(client: Client, name: string, args?: object): Promise<string> {
  const { content, isError } = await client.callTool(toolRequest(name, args), PATIENCE);
  const text = content[0]?.type === 'text' ? content[0].text : '';
  if (isError) throw new Error(`${name} failed: ${text.slice(0, 300)}`);
  return text;
}

/** Neither server asks for confirmations here, so that one call is one job. */
export function serverEnvironment(env: Record<string, string> = {}): Record<string, string> {
  return {
    AUTOMAD_WRITE_MODE: 'unrestricted',
    LOG_LEVEL: 'silent',
    // A "running" reply would pass for the end.
    SITEWRIGHT_REPLY_WITHIN_MS: '900000',
    SITEWRIGHT_STATE_DIR: scratchFolder(),
    ...env,
  };
}

export async function startServer(
  [command = '', ...args]: string[],
  env?: Record<string, string>,
): Promise<Server> {
  const transport = new StdioClientTransport({
    command,
    args,
    env: serverEnvironment(env),
    cwd: scratchFolder(),
    maxBufferSize: 2 ** 27,
  });
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(transport);
  return {
    client,
    pid: transport.pid!,
    call: (name, callArgs) => callText(client, name, callArgs),
    residentMegabytes: () => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(transport.pid)])) / 1024,
    peakMegabytes: () =>
      Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${transport.pid}/status`, 'utf8'))?.[1]) / 1024,
    close: () => client.close(),
  };
}
