import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packagePath } from '../../src/common/package.js';
import { scratchFolder } from '../support/scratch.js';

const hasGit = spawnSync('git', ['--version']).status === 0;

function repository() {
  const cwd = scratchFolder({
    'package.json': '{"name":"sample","version":"1.2.3"}\n',
    'CHANGELOG.md': '# Changelog\n\n## Unreleased\n\n- Costs $1.\n\n## 1.2.3\n\n- First.\n',
  });
  const git = (...args: string[]) => execFileSync('git', args, { cwd, encoding: 'utf8' }).trim();
  git('init', '--quiet');
  git('config', 'user.name', 'test');
  git('config', 'user.email', 'test@example.com');
  git('add', '.');
  git('commit', '--quiet', '--message', 'Start');
  const script = [packagePath('node_modules/tsx/dist/cli.mjs'), packagePath('scripts/release.ts')];
  const release = (args: string[], env = {}) =>
    spawnSync(process.execPath, [...script, ...args], {
      cwd,
      encoding: 'utf8',
      env: { ...process.env, ...env },
    });
  return { cwd, git, release };
}

it.skipIf(!hasGit)('a release bumps, dates the changelog, commits and tags', () => {
  const { cwd, git, release } = repository();
  release(['minor']);

  expect(JSON.parse(git('show', 'v1.3.0:package.json')).version).toBe('1.3.0');
  expect(readFileSync(join(cwd, 'CHANGELOG.md'), 'utf8')).toMatch(
    /## Unreleased\n\n## 1\.3\.0 - [\d-]{10}\n\n- Costs \$1\.\n\n## 1\.2\.3/,
  );
  expect(git('status', '--porcelain')).toBe('');
  expect(release(['patch'])).toMatchObject({ status: 1, stderr: expect.stringContaining('no entries') });
});

it.skipIf(!hasGit)('a dry run, or a checkout with changes, releases nothing', () => {
  const { cwd, git, release } = repository();

  expect(release(['major', '--dry-run']).stdout).toContain('v2.0.0');
  expect(release(['patch'], { npm_config_dry_run: 'true' }).stdout).toContain('Would commit and tag v1.2.4');
  writeFileSync(join(cwd, 'notes'), '');
  expect(release(['patch']).status).toBe(1);
  expect([git('tag'), git('status', '--porcelain')]).toEqual(['', '?? notes']);
});
