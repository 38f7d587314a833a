import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getMcpConfigForManifest, unpackExtension } from '@anthropic-ai/mcpb';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import sharp from 'sharp';
import { expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { bundleManifest, pluginManifest, registryEntry } from '../../scripts/manifests.js';
import { packagePath } from '../../src/common/package.js';
import { source } from '../media/support.js';
import { liveSite } from '../protocol/connect.js';
import { fixtureSite } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';

/** Starts the server as an installer does once its form is filled in. */
async function install(given: any, extensionPath: string, userConfig: Record<string, string>) {
  const systemDirs = { CLAUDE_PLUGIN_ROOT: extensionPath };
  const { args, env } = (await getMcpConfigForManifest({
    manifest: given,
    extensionPath,
    systemDirs,
    userConfig,
    pathSeparator: '/',
  }))!;
  const client = new Client({ name: 'test', version: '1' });
  const launch = { command: process.execPath, args, env: { ...env, SITEWRIGHT_STATE_DIR: scratchFolder() } };
  await client.connect(new StdioClientTransport({ ...launch, cwd: scratchFolder() }));
  onTestFinished(() => client.close());
  return async (name: string, args: Record<string, unknown>) =>
    JSON.parse(((await client.callTool({ name, arguments: args })) as any).content[0].text);
}

it('the plugin serves a running site from its form, with every other field left blank', async () => {
  const { env } = await liveSite();
  const asBundle = {
    server: { mcp_config: pluginManifest.mcpServers.sitewright },
    user_config: pluginManifest.userConfig,
  };
  const form = Object.entries(env).map(([name, value]) => [name.toLowerCase(), value]);
  const call = await install(asBundle, packagePath(), Object.fromEntries(form));

  expect(await call('automad_read', { action: 'site.info' })).toMatchObject({ sitename: 'Test Site' });
  const [, about] = readFileSync(packagePath('skills/sitewright/SKILL.md'), 'utf8').split('---');
  expect(parse(about!)).toEqual({ name: 'sitewright', description: expect.any(String) });
});

it('the installers pick folders, keep secrets in the keychain, and fit the registry', () => {
  const fields = Object.entries(bundleManifest.user_config);

  expect(bundleManifest.user_config.sitewright_dir!.type).toBe('directory');
  expect(fields.filter(([, field]) => field.sensitive).map(([name]) => name)).toEqual([
    'automad_pass',
    'automad_totp_secret',
    'automad_basic_auth',
  ]);
  expect(registryEntry).toMatchObject({ name: manifest.mcpName, version: manifest.version });
  expect(registryEntry.description.length).toBeLessThanOrEqual(100);
});

it.runIf(process.env.TEST_THOROUGH)(
  'the bundle, unpacked elsewhere, serves a site and turns a photo upright without a native binary',
  async () => {
    const [file, outputDir, dir] = [join(scratchFolder(), 'a.mcpb'), scratchFolder(), fixtureSite()];
    execFileSync(process.execPath, ['--import', 'tsx', 'scripts/bundle.ts', file]);
    await unpackExtension({ mcpbPath: file, outputDir, silent: true });
    const packed = JSON.parse(readFileSync(join(outputDir, 'manifest.json'), 'utf8'));
    const call = await install(packed, outputDir, { sitewright_dir: dir });
    const sideways = await sharp({ create: { width: 60, height: 20, channels: 3, background: 'red' } })
      .withMetadata({ orientation: 6 })
      .jpeg()
      .toBuffer();
    await call('automad_media', { action: 'upload', url: '/about', source: source('a.jpg', sideways) });

    expect(await sharp(join(dir, 'pages/about/a.jpg')).metadata()).toMatchObject({ width: 20, height: 60 });
    expect((await call('automad_read', { action: 'docs.get', slug: 'pipes' })).body).toContain('# ');
    expect(
      readdirSync(outputDir, { recursive: true }).filter((name) => String(name).endsWith('.node')),
    ).toEqual([]);
  },
);
