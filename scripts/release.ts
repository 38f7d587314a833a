import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../src/common/errors.js';
import { run } from './run.js';

const CHANGELOG = 'CHANGELOG.md';
const UNRELEASED = /^## \[?Unreleased\]?[ \t]*(\r?\n)(.*?)(?=^## |$(?![^]))/ims;

/** The `version` script carries the number into the manifests, which a copy does not have. */
function bump(level: string, copy?: string): string {
  const options = ['--no-git-tag-version', `--ignore-scripts=${Boolean(copy)}`];
  return run('npm', ['version', level, ...options], copy)
    .split('\n')
    .at(-1)!
    .replace(/^v/, '');
}

/** `npm version` has no dry run, so it is tried on a copy. */
function nextVersion(level: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'sitewright-release-'));
  try {
    copyFileSync('package.json', join(folder, 'package.json'));
    return bump(level, folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function release(level: string, dryRun: boolean): string {
  const changelog = readFileSync(CHANGELOG, 'utf8');
  const [, newline = '\n', notes = ''] = UNRELEASED.exec(changelog) ?? [];
  if (!notes.trim()) throw new Error(`${CHANGELOG} has no entries under "## Unreleased". Add them first.`);
  const version = nextVersion(level);
  const tag = `v${version}`;
  if (run('git', ['tag', '--list', tag])) throw new Error(`The tag ${tag} exists already.`);
  if (dryRun) return `Would commit and tag ${tag}, with these entries:\n\n${notes.trim()}`;
  if (run('git', ['status', '--porcelain'])) throw new Error('Commit or stash your changes first.');

  const heading = `## ${version} - ${new Date().toISOString().slice(0, 10)}`;
  const headings = ['## Unreleased', '', heading, ''].join(newline);
  writeFileSync(
    CHANGELOG,
    changelog.replace(UNRELEASED, () => headings + notes),
  );
  bump(version);
  run('git', ['commit', '--all', '--message', `Release ${version}`]);
  run('git', ['tag', '--annotate', tag, '--message', `Release ${version}`]);
  return `Committed and tagged ${tag}. To share it: git push --follow-tags`;
}

try {
  const { values, positionals } = parseArgs({
    options: { 'dry-run': { type: 'boolean' } },
    allowPositionals: true,
  });
  // npm takes a --dry-run that does not follow "--" for itself, and passes it on as a variable.
  const dryRun = values['dry-run'] === true || process.env['npm_config_dry_run'] === 'true';
  console.log(release(positionals[0] ?? 'patch', dryRun));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
