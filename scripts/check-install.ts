import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { packagePath, VERSION } from '../src/common/package.js';
import { run } from './run.js';

/** Most of it is sharp's binaries and playwright-core. */
const LARGEST_INSTALL_MB = 50;

type CallTool = (name: string, args: Record<string, unknown>) => Promise<string>;

const scratch = mkdtempSync(join(tmpdir(), 'sitewright-install-'));

function megabytesIn(folder: string): number {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  return files.reduce((sum, file) => sum + statSync(join(file.parentPath, file.name)).size, 0) / 1e6;
}

/** Serves a copy of an example site with the installed command. */
async function withExample(
  command: string,
  example: string,
  work: (call: CallTool, site: string) => Promise<void>,
): Promise<void> {
  const site = mkdtempSync(join(scratch, 'site-'));
  cpSync(packagePath('examples', example), site, { recursive: true });
  const env = { SITEWRIGHT_STATE_DIR: join(scratch, 'state'), AUTOMAD_WRITE_MODE: 'unrestricted' };
  const client = new Client({ name: 'check-install', version: VERSION });
  await client.connect(new StdioClientTransport({ command, args: [site], env, cwd: scratch }));
  const call: CallTool = async (name, args) => {
    const { isError, content } = await client.callTool({ name, arguments: args });
    assert(!isError, `${name} failed: ${JSON.stringify(content)}`);
    return JSON.stringify(content);
  };
  await work(call, site).finally(() => client.close());
}

async function checkInstall(name: string, source: string): Promise<void> {
  const folder = join(scratch, name);
  mkdirSync(folder);
  run('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', source], folder);
  const command = join(folder, 'node_modules/.bin/sitewright');
  assert.equal(run(command, ['--version'], scratch), VERSION);
  for (const file of ['dist/THIRD-PARTY-NOTICES.txt', 'dist/views/picker.html', '.claude-plugin/plugin.json'])
    assert(existsSync(join(folder, 'node_modules/sitewright', file)), `${file} is missing.`);

  await withExample(command, 'automad-site', async (call, site) => {
    await call('automad_pages', {
      action: 'update',
      url: '/about',
      fields: { '+main': 'Just **installed**' },
    });
    assert.match(await call('automad_read', { action: 'pages.get', url: '/about' }), /\*\*installed\*\*/);
    assert.match(
      await call('automad_read', { action: 'docs.search', query: 'foreach pagelist' }),
      /pagelists/,
    );
    await call('automad_theme', { action: 'scaffold', name: 'Fresh' });
    const files = readdirSync(join(site, 'packages'), { recursive: true, encoding: 'utf8' });
    assert(files.some((file) => /fresh[\\/]page\.php$/.test(file)));
  });
  await withExample(command, 'krate-site', async (call, site) => {
    await call('create_page', { route: '/installed', apply: true });
    assert(existsSync(join(site, 'src/pages/installed.tsx')));
    assert.match(await call('search_docs', { query: 'layouts' }), /krate:\/\/docs\//);
  });

  const megabytes = megabytesIn(folder);
  assert(megabytes < LARGEST_INSTALL_MB, `The install takes ${megabytes} MB.`);
  console.log(`ok  ${name}: serves both kinds of site, ${megabytes.toFixed(1)} MB`);
}

/** A repository of the files as they are now, so that this checks uncommitted work and needs no history. */
function repositoryOfCheckout(): string {
  const repository = join(scratch, 'repository');
  run('git', ['init', '--quiet', repository]);
  const git = [
    '--git-dir',
    join(repository, '.git'),
    '-c',
    'user.name=check',
    '-c',
    'user.email=check@localhost',
  ];
  run('git', [...git, '--work-tree', packagePath(), 'add', '--all'], packagePath());
  run('git', [...git, 'commit', '--quiet', '--no-gpg-sign', '--message', 'Check the install'], repository);
  return `git+${pathToFileURL(repository).href}`;
}

try {
  run('npm', ['pack', '--pack-destination', scratch], packagePath());
  await checkInstall('tarball', join(scratch, `sitewright-${VERSION}.tgz`));
  await checkInstall('git', repositoryOfCheckout());
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
