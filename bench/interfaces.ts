import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import { CLI } from '../test/support/agent.js';
import { scratchFolder } from '../test/support/scratch.js';
import { callText, type Server, serverEnvironment, SITEWRIGHT, startServer } from './servers.js';

/** A site as Sitewright is told of it: by its folder, or by settings alone. */
export interface Site {
  dir?: string;
  env: Record<string, string>;
}

export type Connection = Pick<Server, 'call' | 'close'>;

function processOptions(env: Record<string, string>): { env: Record<string, string>; cwd: string } {
  return { env: { ...getDefaultEnvironment(), ...serverEnvironment(env) }, cwd: scratchFolder() };
}

export function overStdio({ dir, env }: Site): Promise<Server> {
  return startServer(dir ? [...SITEWRIGHT, dir] : SITEWRIGHT, env);
}

async function overHttp({ dir, env }: Site): Promise<Connection> {
  const token = randomUUID();
  const options = processOptions({ ...env, SITEWRIGHT_HTTP_TOKEN: token, LOG_LEVEL: 'info' });
  const server = spawn(process.execPath, [CLI, ...(dir ? [dir] : []), '--http', '0'], options);
  const url = /http:\S+/.exec(String(await once(server.stderr, 'data')))?.[0] ?? '';
  const client = new Client({ name: 'bench', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  return {
    call: (name, args) => callText(client, name, args),
    async close() {
      await client.close();
      if (server.kill()) await once(server, 'exit');
    },
  };
}

/** Each call is a process of its own. */
async function fromCommandLine({ dir, env }: Site): Promise<Connection> {
  const options = { ...processOptions(env), maxBuffer: 2 ** 27 };
  const flags = [...(dir ? ['--dir', dir] : []), '--image', join(options.cwd, 'image')];
  return {
    call: (name, args = {}) =>
      new Promise((resolve, reject) => {
        execFile(process.execPath, [CLI, 'call', name, '-', ...flags], options, (error, reply, problem) => {
          // A check that has findings exits with 1 too, but its reply is no error.
          if (!error || (reply && !('code' in JSON.parse(reply)))) resolve(reply);
          else reject(new Error(`${name} failed: ${(reply + problem).slice(0, 300)}`));
        }).stdin!.end(JSON.stringify(args));
      }),
    close: async () => {},
  };
}

export const INTERFACES = { stdio: overStdio, HTTP: overHttp, 'Command line': fromCommandLine };
export type Interface = keyof typeof INTERFACES;
