import { InMemoryTransport } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { readConfig } from '../../src/cli/config-file.js';
import { servedSite, servedSites } from '../../src/cli/serve.js';
import { readSettings } from '../../src/cli/settings.js';
import { createServer } from '../../src/mcp/server.js';

/** Only `readSettings` reads these. Any other variable acts through the process or its children. */
const SETTING = /^(AUTOMAD_|SITEWRIGHT_|KRATE_BINARY$)/;

export const canShareProcess = (env: object) => Object.keys(env).every((name) => SETTING.test(name));

/** As on a wire, the two sides share no object, and `undefined` does not arrive. */
function sendingJson(transport: InMemoryTransport) {
  const send = transport.send.bind(transport);
  transport.send = (message, options) => send(JSON.parse(JSON.stringify(message)), options);
  return transport;
}

/** The handler that the command serves, from source and without a process to start. */
export function serverInProcess(env: Record<string, string>, dir?: string, config?: string) {
  const all = { LOG_LEVEL: process.env.LOG_LEVEL ?? 'silent', ...env };
  const site = config ? servedSites(readConfig(all, config)) : servedSite(readSettings(all, dir));
  const [clientSide, serverSide] = InMemoryTransport.createLinkedPair();
  const serving = serveStdio(() => createServer(site), { transport: sendingJson(serverSide) });
  return {
    transport: sendingJson(clientSide),
    pid: () => undefined,
    stderr(): string {
      throw new Error('Only an agent with ownProcess has a stderr of its own.');
    },
    async close() {
      await serving.close();
      await site.close();
    },
  };
}
