import { fileURLToPath } from 'node:url';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { scratchFolder } from './scratch.js';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** The built bundle, started as an editor starts it. It ends when its client closes. */
export function serverProcess(env: Record<string, string>, dir?: string, cwd = scratchFolder()) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: dir ? [CLI, dir] : [CLI],
    cwd,
    env: { TMPDIR: process.env.TMPDIR ?? '', ...env },
    stderr: 'pipe',
  });
  let stderr = '';
  transport.stderr?.on('data', (chunk) => (stderr += chunk));
  return { transport, pid: () => transport.pid, stderr: () => stderr, close: () => transport.close() };
}
