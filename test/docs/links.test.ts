import { existsSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import Slugger from 'github-slugger';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/common/package.js';
import { PAGES, tokensOf } from './manual.js';

function anchorsOf(path: string) {
  const slugger = new Slugger();
  return tokensOf(path).flatMap((token) => (token.type === 'heading' ? [slugger.slug(token.text)] : []));
}

/** `target` starts at the root of the repository. */
function resolves(target: string) {
  const [path, anchor] = target.split('#');
  return existsSync(packagePath(path!)) && (anchor === undefined || anchorsOf(path!).includes(anchor));
}

function targetsOf(page: string) {
  const written = tokensOf(page).flatMap((token): string[] => {
    if (token.type === 'html') return token.raw.match(/(?<=(?:src|href)=")[^"]+/g) ?? [];
    return token.type === 'link' || token.type === 'image' ? [token.href] : [];
  });
  return written
    .filter((href) => !/^[a-z]+:/.test(href))
    .map((href) => (href.startsWith('#') ? page + href : posix.join(posix.dirname(page), href)));
}

test.each(PAGES)('every link and anchor of %s resolves', (page) => {
  expect(targetsOf(page).filter((target) => !resolves(target))).toEqual([]);
});

test('the README links to every page', () => {
  expect(['README.md', ...targetsOf('README.md')]).toEqual(expect.arrayContaining(PAGES));
});

test('every page that the code, the skill or the offline manual names exists', () => {
  const files = globSync('{src,scripts,bench,skills,knowledge,starter}/**/*.{ts,md}', { cwd: packagePath() });
  const named = files.flatMap(
    (file) => readFileSync(packagePath(file), 'utf8').match(/(?<![\w/])docs\/[\w-]+\.md(#[\w-]+)?/g) ?? [],
  );
  expect(named).toContain('docs/reference.md');
  expect(named.filter((target) => !resolves(target))).toEqual([]);
});
