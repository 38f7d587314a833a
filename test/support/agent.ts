import { Client, type ClientOptions } from '@modelcontextprotocol/client';
import { scratchFolder } from './scratch.js';
import { canShareProcess, serverInProcess } from './server-in-process.js';
import { serverProcess } from './server-process.js';

export { CLI } from './server-process.js';

export interface AgentOptions {
  dir?: string;
  /** The path for `--config`. */
  config?: string;
  cwd?: string;
  env?: Record<string, string>;
  client?: ClientOptions;
  /**
   * Runs the built bundle in a process of its own: for `pid`, `stderr`, a rival on the site's lock, or what
   * is redacted. A `cwd`, or a variable in `env` that acts on the whole process, implies it, and so
   * does TEST_BUNDLE=1 for a whole run.
   */
  ownProcess?: boolean;
}

export type Agent = Awaited<ReturnType<typeof startAgent>>;

const closers = new Set<() => Promise<void>>();

export async function closeOpenAgents() {
  await Promise.all([...closers].map((close) => close()));
}

/** A real MCP client on the shipped server, with a journal of its own unless `env` names one. */
export async function startAgent({
  dir,
  config,
  cwd,
  env = {},
  client: clientOptions,
  ownProcess,
}: AgentOptions = {}) {
  const stateDir = env.SITEWRIGHT_STATE_DIR ?? scratchFolder();
  const settings = { SITEWRIGHT_STATE_DIR: stateDir, ...env };
  const server =
    ownProcess || process.env.TEST_BUNDLE || cwd || !canShareProcess(env)
      ? serverProcess(settings, config ? `--config=${config}` : dir, cwd)
      : serverInProcess(settings, dir, config);
  const client = new Client({ name: 'test', version: '1' }, clientOptions);
  const close = async () => {
    if (!closers.delete(close)) return;
    await client.close();
    await server.close();
  };
  closers.add(close);
  await client.connect(server.transport);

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
    pid: server.pid()!,
    stderr: server.stderr,
    close,
  };
}
