import { basename, dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { parse } from 'smol-toml';
import { describe, expect, it, onTestFinished } from 'vitest';
import { fixtureSite } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';
import { sitewright } from './shell.js';

const LIVE = { AUTOMAD_URL: 'https://example.com/dashboard/', AUTOMAD_USER: 'editor' };
const SECRETS = {
  AUTOMAD_PASS: 'Secret#1',
  AUTOMAD_TOTP_SECRET: 'JBSWY3DPEHPK3PXP',
  AUTOMAD_BASIC_AUTH: 'gate:Secret#2',
};

describe.each([
  ['claude-desktop', 'mcpServers', ''],
  ['claude-code', 'mcpServers', '${AUTOMAD_PASS}'],
  ['codex', 'mcp_servers', undefined],
  ['gemini', 'mcpServers', '$AUTOMAD_PASS'],
  ['cursor', 'mcpServers', '${env:AUTOMAD_PASS}'],
  ['vscode', 'servers', expect.stringMatching(/^\$\{input:sitewright-example-com-\w+-AUTOMAD_PASS\}$/)],
  ['cline', 'mcpServers', ''],
  ['zed', 'context_servers', ''],
  ['opencode', 'mcp', '{env:AUTOMAD_PASS}'],
])('setup %s', (editor, key, password) => {
  function launchIn({ stdout }: { stdout: string }) {
    const [entry] = Object.values<any>((editor === 'codex' ? parse : JSON.parse)(stdout)[key]);
    if (editor !== 'opencode') return { command: entry.command, args: entry.args, env: entry.env };
    return { command: entry.command[0], args: entry.command.slice(1), env: entry.environment };
  }

  it('prints a command that works from another folder and with no PATH', async () => {
    const dir = fixtureSite();
    const env = { AUTOMAD_WRITE_MODE: 'read-only', AUTOMAD_MEDIA_PATH: join(basename(dir), 'shared') };
    const launch = launchIn(await sitewright(['setup', editor, basename(dir)], { cwd: dirname(dir), env }));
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

    expect(launchIn(result).env).toMatchObject({
      AUTOMAD_URL: 'https://example.com',
      AUTOMAD_USER: 'editor',
    });
    expect(launchIn(result).env.AUTOMAD_PASS).toEqual(password);
    expect(result.stderr).toContain(Object.keys(SECRETS).join(' and '));
    for (const secret of Object.values(SECRETS)) expect(result.stdout + result.stderr).not.toContain(secret);
  });
});

it('needs no password, and lets VS Code ask for it', async () => {
  const { inputs, servers } = (await sitewright(['setup', 'VS Code'], { env: LIVE })).json();
  expect(inputs).toEqual([expect.objectContaining({ type: 'promptString', password: true })]);
  expect(Object.values<any>(servers)[0].env.AUTOMAD_PASS).toBe(`\${input:${inputs[0].id}}`);
});

it('lets Codex pass the secrets on, and keeps two sites apart in one file', async () => {
  const parent = scratchFolder({ 'a/Café "X"/krate.config.ts': '', 'b/Café "X"/krate.config.ts': '' });
  const printed = await Promise.all([
    sitewright(['setup', 'codex', join(parent, 'a/Café "X"')]),
    sitewright(['setup', 'codex'], { env: { SITEWRIGHT_DIR: join(parent, 'b/Café "X"') } }),
    sitewright(['setup', 'codex'], { env: LIVE }),
  ]);
  const entries = Object.entries<any>(
    parse(printed.map(({ stdout }) => stdout).join('')).mcp_servers as object,
  );

  expect(entries.map(([name, { args, env_vars }]) => [name.slice(0, -5), args[2], env_vars])).toEqual([
    ['sitewright-cafe-x', join(parent, 'a/Café "X"'), undefined],
    ['sitewright-cafe-x', join(parent, 'b/Café "X"'), undefined],
    ['sitewright-example-com', undefined, ['AUTOMAD_PASS']],
  ]);
});

it('lists the clients that it knows', async () => {
  expect(await sitewright(['setup', 'other'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('zed'),
  });
});
