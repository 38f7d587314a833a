import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { log } from '../common/log.js';
import { LARGEST_MESSAGE_BYTES, limitLines } from './message-limit.js';
import type { ServedSite } from './served-site.js';
import { createServer } from './server.js';

/** Serves until the client closes stdin or `stop` is aborted. */
export async function serveOnStdio(site: ServedSite, stop: AbortSignal): Promise<void> {
  const onerror = (error: Error): void => log('warn', error.message);
  const lines = limitLines((refusal) => void transport.send(refusal as JSONRPCMessage).catch(onerror));
  const transport = new StdioServerTransport(process.stdin.on('error', onerror).pipe(lines), process.stdout, {
    maxBufferSize: LARGEST_MESSAGE_BYTES,
  });
  const handle = serveStdio(() => createServer(site), { transport, onerror });
  if (process.stdin.isTTY) log('info', 'Waiting for an MCP client on stdin. For the commands, see --help.');
  await new Promise((resolve) => {
    lines.once('end', resolve);
    process.stdin.once('close', () => lines.end());
    process.stdout.on('error', resolve);
    stop.addEventListener('abort', resolve);
  });
  process.stdin.unpipe(lines);
  await handle.close();
}
