import { basename, dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, it, onTestFinished } from 'vitest';
import { fixtureSite } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';
import { sitewright } from './shell.js';

const LIVE = { AUTOMAD_URL: 'https://example.com/dashboard/', AUTOMAD_USER: 'editor' };
const SECRETS = { AUTOMAD_PASS: 'Secret#1', AUTOMAD_TOTP_SECRET: 'JBSWY3DPEHPK3PXP' };

describe.each([
  ['claude-desktop', 'mcpServers', ''],
  ['claude-code', 'mcpServers', '${AUTOMAD_PASS}'],
  ['cursor', 'mcpServers', '${env:AUTOMAD_PASS}'],
  ['vscode', 'servers', '${input:AUTOMAD_PASS}'],
  ['cline', 'mcpServers', ''],
  ['zed', 'context_servers', ''],
  ['opencode', 'mcp', '{env:AUTOMAD_PASS}'],
])('setup %s', (editor, key, password) => {
  function launchIn(configuration: any) {
    const entry = configuration[key].sitewright;
    if (editor !== 'opencode') return { command: entry.command, args: entry.args, env: entry.env };
    return { command: entry.command[0], args: entry.command.slice(1), env: entry.environment };
  }

  it('prints a command that works from another folder and with no PATH', async () => {
    const dir = fixtureSite();
    const env = { AUTOMAD_WRITE_MODE: 'read-only', AUTOMAD_MEDIA_PATH: join(basename(dir), 'shared') };
    const launch = launchIn(
      (await sitewright(['setup', editor, basename(dir)], { cwd: dirname(dir), env })).json(),
    );
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(
      new StdioClientTransport({ ...launch, env: { ...launch.env, PATH: '' }, cwd: scratchFolder() }),
    );
    onTestFinished(() => client.close());

    const info: any = await client.callTool({ name: 'automad_site', arguments: { action: 'info' } });
    expect(JSON.parse(info.content[0].text)).toMatchObject({
      sitename: 'Test Site',
      write_mode: 'read-only',
    });
  });

  it('refers to the secrets of a live site without printing them', async () => {
    const result = await sitewright(['setup', editor], { env: { ...LIVE, ...SECRETS } });

    expect(launchIn(result.json()).env).toMatchObject({
      AUTOMAD_URL: 'https://example.com',
      AUTOMAD_USER: 'editor',
      AUTOMAD_PASS: password,
    });
    expect(result.stderr).toContain('AUTOMAD_PASS and AUTOMAD_TOTP_SECRET');
    for (const secret of Object.values(SECRETS)) expect(result.stdout + result.stderr).not.toContain(secret);
  });
});

it('needs no password, and lets VS Code ask for it', async () => {
  const { inputs } = (await sitewright(['setup', 'VS Code'], { env: LIVE })).json();
  expect(inputs).toEqual([
    expect.objectContaining({ type: 'promptString', id: 'AUTOMAD_PASS', password: true }),
  ]);
});

it('lists the clients that it knows', async () => {
  expect(await sitewright(['setup', 'other'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('zed'),
  });
});
