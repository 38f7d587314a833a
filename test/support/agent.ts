import { fileURLToPath } from 'node:url';
import { Client, type ClientOptions } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { scratchFolder } from './scratch.js';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

export interface AgentOptions {
  dir?: string;
  cwd?: string;
  env?: Record<string, string>;
  client?: ClientOptions;
}

export type Agent = Awaited<ReturnType<typeof startAgent>>;

/** A real MCP client on the built server, with a journal of its own unless `env` names one. */
export async function startAgent({ dir, cwd, env = {}, client: clientOptions }: AgentOptions = {}) {
  const stateDir = env.SITEWRIGHT_STATE_DIR ?? scratchFolder();
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: dir ? [CLI, dir] : [CLI],
    cwd: cwd ?? scratchFolder(),
    env: { TMPDIR: process.env.TMPDIR ?? '', SITEWRIGHT_STATE_DIR: stateDir, ...env },
    stderr: 'pipe',
  });
  let stderr = '';
  transport.stderr?.on('data', (chunk) => (stderr += chunk));
  const client = new Client({ name: 'test', version: '1' }, clientOptions);
  await client.connect(transport);

  /** `name` is a tool, or "pages.get" for an action of an Automad tool. */
  const raw = (name: string, args: object = {}, options?: any): Promise<any> => {
    const [tool, action] = name.split('.');
    const params = action
      ? { name: `automad_${tool}`, arguments: { action, ...args } }
      : { name, arguments: { ...args } };
    return client.callTool(params, options);
  };
  /** The reply of a call that must succeed. */
  const call = async (name: string, args: object = {}, options?: any): Promise<any> => {
    const result = await raw(name, args, options);
    if (result.isError) throw new Error(`${name} failed: ${result.content[0].text}`);
    return JSON.parse(result.content[0].text);
  };
  /** The `{code, message}` of a call that must fail. */
  const fail = async (name: string, args: object = {}): Promise<any> => {
    const result = await raw(name, args);
    if (!result.isError) throw new Error(`${name} succeeded: ${result.content[0].text}`);
    return JSON.parse(result.content[0].text);
  };
  /** Makes a call, and agrees if it asks for a confirmation. */
  const confirm = async (name: string, args: object = {}): Promise<any> => {
    const reply = await call(name, args);
    return reply.allowed === 'pending' ? call(name, { ...args, confirm_token: reply.confirmToken }) : reply;
  };
  return {
    client,
    raw,
    call,
    fail,
    confirm,
    stateDir,
    pid: transport.pid!,
    stderr: () => stderr,
    close: () => client.close(),
  };
}
