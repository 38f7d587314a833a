import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { CLI } from '../test/support/agent.js';
import { generateAutomadSite, generatedUrl, RARE_WORD } from './automad-site.js';
import { medianMs, printTable } from './figures.js';
import { callText, serverEnvironment, SITEWRIGHT, startServer, toolRequest } from './servers.js';

const RUNS = 11;
let marks = 0;
const CALLS: Record<string, () => object> = {
  'pages.get': () => ({ url: generatedUrl(7) }),
  'pages.update': () => ({ url: generatedUrl(7), fields: { summary: `Mark ${(marks += 1)}` } }),
  'site.search': () => ({ query: RARE_WORD }),
};

async function startHttp(root: string): Promise<{ client: Client; close(): Promise<void> }> {
  const token = randomUUID();
  const env = serverEnvironment({ SITEWRIGHT_HTTP_TOKEN: token, LOG_LEVEL: 'info' });
  const server = spawn(process.execPath, [CLI, root, '--http', '0'], { env });
  const url = /http:\S+/.exec(String(await once(server.stderr, 'data')))?.[0] ?? '';
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  );
  return { client, close: () => client.close().finally(() => server.kill()) };
}

/** The same calls on a folder through stdio, HTTP and the command line, which starts anew each time. */
export async function benchInterfaces(): Promise<void> {
  const rows = [];
  for (const pages of [20, 2000]) {
    const root = generateAutomadSite(pages);
    const [stdio, http, env] = [
      await startServer([...SITEWRIGHT, root]),
      await startHttp(root),
      serverEnvironment(),
    ];
    for (const [name, args] of Object.entries(CALLS)) {
      const fromShell = async (): Promise<unknown> => {
        const request = toolRequest(name, args());
        return execFileSync(
          process.execPath,
          [CLI, 'call', request.name, JSON.stringify(request.arguments), '--dir', root],
          { env },
        );
      };
      const overMcp = (client: Client): Promise<number> =>
        medianMs(RUNS, () => callText(client, name, args()));
      rows.push([
        name,
        pages,
        await overMcp(stdio.client),
        await overMcp(http.client),
        await medianMs(RUNS, fromShell),
      ]);
    }
    await Promise.all([stdio.close(), http.close()]);
  }
  printTable('Each interface (ms)', ['Call', 'Pages', 'stdio', 'HTTP', 'Command line'], rows);
}
