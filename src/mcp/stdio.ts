import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { log } from '../common/log.js';
import { createServer, type ServedSite } from './server.js';

/** Room for the largest base64 upload; the SDK's default is smaller. */
export const LARGEST_MESSAGE_BYTES = 80 * 1024 * 1024;

/** Serves until the client closes stdin or `stop` is aborted. */
export async function serveOnStdio(site: ServedSite, stop: AbortSignal): Promise<void> {
  const transport = new StdioServerTransport(process.stdin, process.stdout, {
    maxBufferSize: LARGEST_MESSAGE_BYTES,
  });
  const handle = serveStdio(() => createServer(site, 'stdio'), {
    transport,
    onerror: (error) => log('warn', error.message),
  });
  await new Promise((resolve) => {
    process.stdin.once('end', resolve).once('close', resolve);
    process.stdout.on('error', resolve);
    stop.addEventListener('abort', resolve);
  });
  await handle.close();
}
