import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { log } from '../common/log.js';
import { createServer, LARGEST_MESSAGE_BYTES, type ServedSite } from './server.js';

/** Serves until the client closes stdin or `stop` is aborted. */
export async function serveOnStdio(site: ServedSite, stop: AbortSignal): Promise<void> {
  const transport = new StdioServerTransport(process.stdin, process.stdout, {
    maxBufferSize: LARGEST_MESSAGE_BYTES,
  });
  const handle = serveStdio(() => createServer(site), {
    transport,
    onerror: (error) => log('warn', error.message),
  });
  if (process.stdin.isTTY) log('info', 'Waiting for an MCP client on stdin. For the commands, see --help.');
  await new Promise((resolve) => {
    process.stdin.once('end', resolve).once('close', resolve);
    process.stdout.on('error', resolve);
    stop.addEventListener('abort', resolve);
  });
  await handle.close();
}
