import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CLI } from '../support/agent.js';
import { scratchFolder } from '../support/scratch.js';
import { connect, folderSite, LEGACY, MODERN, pages, startHttp, TOKENS } from './connect.js';

describe.each(['stdio', 'http'])('on %s', (transport) => {
  it.each(['2024-11-05', '2025-03-26', '2025-06-18', LEGACY, MODERN])('serves %s', async (version) => {
    const { dir, has } = folderSite();
    const client = await connect({ transport, version }, { dir });

    expect(client.getNegotiatedProtocolVersion()).toBe(version);
    expect(client.getInstructions()).toContain('automad_site');
    expect((await client.listTools()).tools[0]!.name).toBe('automad_read');
    const { confirmToken } = await pages(client, { action: 'delete', url: '/about' });
    expect(has('/about')).toBe(true);
    await pages(client, { action: 'delete', url: '/about', confirm_token: confirmToken });
    expect(has('/about')).toBe(false);
    expect(await pages(client, { action: 'get', url: '/about' })).toMatchObject({ code: 'NOT_FOUND' });
  });

  it('serves a client on SDK v1, and asks its person', async () => {
    const { dir, has } = folderSite();
    const client = new ClientV1({ name: 'v1', version: '1' }, { capabilities: { elicitation: {} } });
    client.setRequestHandler(ElicitRequestSchema, () => ({ action: 'accept', content: { confirm: true } }));
    await client.connect(
      transport === 'stdio'
        ? new StdioClientTransport({
            command: process.execPath,
            args: [CLI, 'mcp', dir],
            env: { SITEWRIGHT_STATE_DIR: scratchFolder() },
          })
        : new StreamableHTTPClientTransport(new URL((await startHttp({ dir })).url), {
            requestInit: { headers: { authorization: `Bearer ${TOKENS[0]}` } },
          }),
    );
    onTestFinished(() => client.close());

    expect((await client.listTools()).tools[0]!.name).toBe('automad_read');
    await client.callTool({ name: 'automad_pages', arguments: { action: 'delete', url: '/about' } });
    expect(has('/about')).toBe(false);
  });
});
