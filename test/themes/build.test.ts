import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scratchFolder } from '../support/scratch.js';
import { inFolder, useThemesFolder } from './support.js';

const theme = 'acme/tiny';
const hasComposer = spawnSync('composer', ['--version', '--no-interaction']).status === 0;

describe('build', () => {
  const t = useThemesFolder(() => ({
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
    COMPOSER_DISABLE_NETWORK: '1',
    COMPOSER_HOME: scratchFolder(),
  }));
  const has = (path: string) => existsSync(join(t.root, theme, path));
  const project = (scripts: object, files: Record<string, string> = {}) =>
    t.put(
      inFolder(theme, {
        'package.json': JSON.stringify({ name: 'tiny', scripts }),
        'make.js': "require('fs').writeFileSync(process.argv[2], String(process.env.AUTOMAD_THEMES_PATH))",
        ...files,
      }),
    );

  it('shows the scripts first, then runs them without our settings', async () => {
    project({
      postinstall: 'node make.js installed',
      build: 'npm run css',
      css: 'node make.js built',
      dev: 'watch',
    });
    const pending = await t.agent.call('theme.build', { theme });
    expect(pending.diff).toMatch(
      /\$ npm install.*\n {2}postinstall: .*\n\$ npm run build\n {2}build: .*\n {2}css: .*\n$/,
    );
    expect(pending.irreversible).toContain('Undo cannot');
    expect(has('installed')).toBe(false);
    const reply = await t.agent.call('theme.build', { theme, confirm_token: pending.confirmToken });
    expect(reply).toMatchObject({ ok: true, install: { exitCode: 0 }, build: { command: 'npm run build' } });
    expect([has('installed'), t.text(`${theme}/built`)]).toEqual([true, 'undefined']);
  });

  it('skips the installs on request, and stops at one that fails', async () => {
    project({ postinstall: 'node missing.js', build: 'node make.js built' });
    const failed = await t.agent.confirm('theme.build', { theme });
    expect(failed).toMatchObject({
      ok: false,
      install: { ok: false, stderr: expect.stringContaining('missing.js') },
    });
    expect(has('built')).toBe(false);
    expect((await t.agent.confirm('theme.build', { theme, install: false })).ok).toBe(true);
    expect(has('built')).toBe(true);
  });

  it('runs nothing that changed after the preview', async () => {
    project({ build: 'node make.js built' });
    const { confirmToken } = await t.agent.call('theme.build', { theme });
    t.put({ [`${theme}/make.js`]: '// other code' });
    expect((await t.agent.fail('theme.build', { theme, confirm_token: confirmToken })).code).toBe('CONFLICT');
    expect(has('package-lock.json')).toBe(false);
  });

  it('says when there is nothing to build, or the manifest is broken', async () => {
    expect(await t.agent.call('theme.build', { theme })).toMatchObject({ ok: true, changed: false });
    t.put({ [`${theme}/package.json`]: '{,}' });
    expect((await t.agent.fail('theme.build', { theme })).message).toContain('package.json');
  });

  it.skipIf(!hasComposer)('runs Composer before npm', async () => {
    const composer = {
      repositories: [{ packagist: false }],
      scripts: { 'post-autoload-dump': 'node make.js dumped' },
    };
    project({ build: 'node make.js built' }, { 'composer.json': JSON.stringify(composer) });
    expect((await t.agent.call('theme.build', { theme, dry_run: true })).diff).toMatch(
      /composer install.*\n {2}post-autoload-dump/,
    );
    const reply = await t.agent.confirm('theme.build', { theme });
    expect(Object.keys(reply)).toEqual(['ok', 'composer', 'install', 'build']);
    expect(['vendor/autoload.php', 'dumped', 'built'].map(has)).toEqual([true, true, true]);
  });
});
