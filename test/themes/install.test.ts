import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { marked } from 'marked';
import { describe, expect, it } from 'vitest';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { listen } from '../support/loopback.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { inFolder, TINY_THEME, treeOf, useThemesFolder } from './support.js';

const hasGit = spawnSync('git', ['--version']).status === 0;

function commit(folder: string, files: Record<string, string>) {
  writeFiles(folder, files);
  const identity = [
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgsign=false',
  ];
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Change']])
    execFileSync('git', [...identity, ...args], { cwd: folder, stdio: 'ignore' });
  return folder;
}

describe('install and uninstall', () => {
  const t = useThemesFolder(() => ({ no_proxy: '127.0.0.1' }));

  it('copies a folder without its secrets and outside links, and only once confirmed', async () => {
    const source = scratchFolder({
      ...TINY_THEME,
      'bin/run.sh': '',
      '.env': 'KEY=1',
      '.git/config': '',
      'node_modules/x/index.js': '',
      '.sitewright.json': '{"allow": [".env"]}',
    });
    chmodSync(join(source, 'bin/run.sh'), 0o755);
    symlinkSync(scratchFolder({ 'a.txt': 'outside' }), join(source, 'out'));
    symlinkSync('.env', join(source, 'notes.txt'));
    symlinkSync('page.php', join(source, 'post.php'));
    symlinkSync('..', join(source, 'bin/up'));
    const args = { source, theme: 'new/copy' };
    const before = treeOf(t.root);
    await t.agent.call('theme.install', { ...args, dry_run: true });
    expect((await t.agent.call('theme.install', args)).skipped).toMatch(/\.env.*notes\.txt, out/);
    expect(treeOf(t.root)).toEqual(before);

    expect(await t.agent.confirm('theme.install', args)).toMatchObject({
      slug: 'new/copy',
      templates: ['page', 'post'],
    });
    const installed = treeOf(join(t.root, 'new/copy'));
    expect(installed).toEqual(['bin', 'bin/run.sh', 'page.php', 'post.php', 'theme.json']);
    expect(statSync(join(t.root, 'new/copy/bin/run.sh')).mode & 0o100).toBe(0o100);
    expect(readdirSync(t.root)).toEqual(['acme', 'new']);

    const undone = await t.agent.confirm('site.undo');
    expect(existsSync(join(t.root, 'new'))).toBe(false);
    await t.agent.confirm('site.undo', { change_id: undone.change_id });
    expect(treeOf(join(t.root, 'new/copy'))).toEqual(installed);
  });

  it('keeps a theme that was edited after its install from undo', async () => {
    await t.agent.confirm('theme.install', { source: scratchFolder(TINY_THEME), theme: 'copy' });
    t.put({ 'copy/page.php': 'work' });
    expect((await t.agent.fail('site.undo')).code).toBe('CONFLICT');
    expect(t.text('copy/page.php')).toBe('work');
  });

  it.each([
    ['a wrong type in theme.json', { ...TINY_THEME, 'theme.json': '{"name": null}' }, 'new', 'VALIDATION'],
    [
      'a wrong type in a translation',
      { ...TINY_THEME, 'i18n/de.json': '{"labels": 1}' },
      'new',
      'VALIDATION',
    ],
    ['a folder that is no theme', { 'a.txt': '' }, 'new', 'VALIDATION'],
    ['a taken key', TINY_THEME, 'acme/tiny', 'CONFLICT'],
    ['a key that leaves the folder', TINY_THEME, '../new', 'VALIDATION'],
    ['a key that Automad skips', TINY_THEME, '.new', 'VALIDATION'],
  ])('refuses %s', async (_name, files, theme, code) => {
    const before = treeOf(t.root);
    expect((await t.agent.fail('theme.install', { source: scratchFolder(files), theme })).code).toBe(code);
    expect(treeOf(t.root)).toEqual(before);
  });

  it('leaves nothing behind when the copy fails', async () => {
    t.put({ blocked: 'a file where the vendor folder should go' });
    const before = treeOf(t.root);
    const args = { source: scratchFolder(TINY_THEME), theme: 'blocked/new' };
    await expect(t.agent.confirm('theme.install', args)).rejects.toThrow('failed');
    expect(treeOf(t.root)).toEqual(before);
  });

  it.each(['--version', 'ext::true', 'ssh://-V/x', 'other://x'])('never hands %s to git', async (source) => {
    const error = await t.agent.fail('theme.install', { source, theme: 'new' });
    expect(error).toMatchObject({ code: 'VALIDATION', message: expect.stringContaining('source must be') });
  });

  it.skipIf(!hasGit)('clones a repository, and binds the token to what it held', async () => {
    const repository = commit(join(scratchFolder(), 'My Theme.git'), TINY_THEME);
    execFileSync('git', ['tag', 'v1'], { cwd: repository });
    const source = pathToFileURL(repository).href;
    const { confirmToken } = await t.agent.call('theme.install', { source });
    commit(repository, { 'page.php': 'second' });
    expect((await t.agent.fail('theme.install', { source, confirm_token: confirmToken })).code).toBe(
      'CONFLICT',
    );
    await t.agent.confirm('theme.install', { source });
    expect(treeOf(join(t.root, 'my-theme'))).toEqual(['page.php', 'theme.json']);
    expect(t.text('my-theme/page.php')).toBe('second');
    await t.agent.confirm('theme.install', { source: `${source}#v1`, theme: 'old' });
    expect(t.text('old/page.php')).toBe(TINY_THEME['page.php']);
    await t.agent.confirm('theme.install', { source: join(repository, '.git'), theme: 'bare' });
    expect(t.text('bare/page.php')).toBe('second');
    expect((await t.agent.fail('theme.install', { source: `${source}-missing` })).code).toBe('NOT_FOUND');
  });

  it.skipIf(!hasGit)('fails without a prompt where a password is wanted, and repeats no token', async () => {
    const server = await listen((_request, response) => {
      response.writeHead(401, { 'www-authenticate': 'Basic realm="test"' }).end();
    });
    const error = await t.agent.fail('theme.install', {
      source: `${server.url.replace('//', '//t0ken@')}/a.git`,
    });
    await server.close();
    expect(error.code).toBe('NETWORK');
    expect(error.message).not.toContain('t0ken');
  });

  it('uninstalls by a rename, and brings back everything', async () => {
    t.put(inFolder('acme/tiny', { '.env': 'KEY=1', 'node_modules/x/big.bin': Buffer.alloc(20_000_000) }));
    const before = treeOf(t.root);
    const inode = () => statSync(join(t.root, 'acme/tiny/node_modules/x/big.bin')).ino;
    const first = inode();
    expect((await t.agent.confirm('theme.uninstall', { theme: 'tiny' })).removed).toBe('acme/tiny');
    expect(readdirSync(t.root)).toEqual(['.trash']);
    expect(await t.agent.call('theme.list')).toEqual([]);
    await t.agent.confirm('site.undo');
    expect(treeOf(t.root)).toEqual(before);
    expect(inode()).toBe(first);
  });

  it('keeps the last ten removed themes, and says so first', async () => {
    const replies = [];
    for (let number = 0; number <= 10; number++) {
      t.put(inFolder(`theme-${number}`, TINY_THEME));
      replies.push(await t.agent.confirm('theme.uninstall', { theme: `theme-${number}` }));
    }
    expect(replies.map(({ irreversible }) => irreversible).slice(-2)).toEqual([
      undefined,
      expect.stringContaining('for good'),
    ]);
    expect(treeOf(t.root).filter((path) => /^\.trash.*theme\.json/.test(path))).toHaveLength(10);
    expect((await t.agent.fail('site.undo', { change_id: replies[0].change_id })).message).toContain(
      'no longer',
    );
    await t.agent.confirm('site.undo', { change_id: replies[1].change_id });
    expect(t.text('theme-1/theme.json')).toBe(TINY_THEME['theme.json']);
  });

  it('removes no vendor folder, extension, link or protected file', async () => {
    t.put({ 'other/extension/extension.php': '', '.sitewright.json': '{"readOnly": ["page.php"]}' });
    symlinkSync('acme/tiny', join(t.root, 'alias'));
    const codes = [];
    for (const theme of ['acme', 'other/extension', 'alias', 'acme/tiny'])
      codes.push((await t.agent.fail('theme.uninstall', { theme })).code);
    expect(codes).toEqual(['NOT_FOUND', 'NOT_FOUND', 'VALIDATION', 'FORBIDDEN']);
  });

  it('minds the site around the themes folder, even in docs mode', async () => {
    const packages = join(fixtureSite(), 'packages');
    const agent = await startAgent({ env: { AUTOMAD_MODE: 'docs', AUTOMAD_THEMES_PATH: packages } });
    expect((await agent.fail('theme.uninstall', { theme: 'test/plain' })).code).toBe('CONFLICT');
    expect((await agent.fail('theme.activate', { theme: 'test/other' })).code).toBe('UNSUPPORTED');
    await agent.close();
  });

  it('scaffolds a valid theme from the starter', async () => {
    const reply = await t.agent.confirm('theme.scaffold', { name: 'Café Blog', author: 'Acme' });
    expect(reply).toMatchObject({ path: join(t.root, 'cafe-blog'), name: 'Café Blog' });
    const { name, author, description } = JSON.parse(t.text('cafe-blog/theme.json'));
    expect([name, author, description]).toEqual(['Café Blog', 'Acme', undefined]);
    expect((await t.agent.call('theme.validate', { theme: 'cafe-blog' })).findings).toEqual([]);
    expect((await t.agent.fail('theme.scaffold', { name: 'Café Blog' })).code).toBe('CONFLICT');
  });
});

describe('scaffold from a starter kit', () => {
  const t = useThemesFolder(() => ({
    AUTOMAD_STARTER_KIT_PATH: scratchFolder({
      ...TINY_THEME,
      'README.md': '# Kit\r\n\r\nText\r\n',
      'package.json':
        '\uFEFF{\r\n\t"name": "kit",\r\n\t"license": "MIT",\r\n\t"scripts": {"build": "x"}\r\n}',
      'package-lock.json': '{"name": "kit", "packages": {"": {"name": "kit", "license": "MIT"}}}',
      'composer.json': '{"name": "vendor/kit", "type": "automad-package", "authors": [{"name": "Kit"}]}',
    }),
  }));
  const json = (path: string) => JSON.parse(t.text(path));

  it('rewrites every manifest', async () => {
    await t.agent.confirm('theme.scaffold', { name: 'Shop', theme: 'acme/shop', version: '2.0.0' });
    expect(json('acme/shop/package.json')).toEqual({
      name: 'shop',
      version: '2.0.0',
      license: 'MIT',
      scripts: { build: 'x' },
    });
    expect(t.text('acme/shop/package.json')).toContain('\r\n\t"name"');
    expect(json('acme/shop/package-lock.json').packages['']).toEqual({
      name: 'shop',
      version: '2.0.0',
      license: 'MIT',
    });
    expect(json('acme/shop/composer.json')).toEqual({ name: 'acme/shop', type: 'automad-package' });
    expect(t.text('acme/shop/README.md')).toBe('# Shop\r\n\r\nText\r\n');
  });

  it('keeps any name and description as text', async () => {
    const unit = fc.constantFrom(
      '"',
      '\\',
      '$&',
      '<b>',
      '<?php',
      '@{ a }',
      '*a*',
      '[a](b)',
      '\n# ',
      'é',
      '`',
    );
    let count = 0;
    await fc.assert(
      fc.asyncProperty(fc.string({ unit, maxLength: 6 }), async (text) => {
        const [theme, name] = [`theme-${count++}`, `A${text}z`];
        await t.agent.confirm('theme.scaffold', { theme, name, description: name });
        expect(json(`${theme}/theme.json`)).toMatchObject({ name, description: name });
        expect(json(`${theme}/composer.json`).description).toBe(name);
        expect(marked.parse(t.text(`${theme}/README.md`))).toMatch(/^<h1>[^<]+<\/h1>\s*<p>Text<\/p>\s*$/);
      }),
      { numRuns: 12 },
    );
  });
});
