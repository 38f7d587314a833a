import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { findAndReplace } from '../../src/common/find-replace.js';
import { encodeLike } from '../../src/workspace/text-file.js';
import { openProject, page, type Project } from '../krate/project.js';

const PNG = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0xff, 0x0d, 0x0a]);
let project: Project;
beforeAll(async () => void (project = await openProject()));

test('a dry run writes nothing, and its diff is the change that apply makes', async () => {
  const before = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\ntwo\n';
  project.write({ 'a.txt': before });
  const args = { route: 'a.txt', find: 'two', replace: '$& $1', replaceAll: true };
  const { diff, dry_run } = await project.call('edit_page', args);
  expect([dry_run, project.read('a.txt')]).toEqual([true, before]);
  expect((await project.apply('edit_page', args)).diff).toBe(diff);
  expect(project.read('a.txt')).toBe(applyPatch(before, diff));
  expect(project.read('a.txt')).toContain('\n$& $1\n');
});

test('edits keep CRLF, the byte order mark and the mode', async () => {
  project.write({ 'run.sh': '\uFEFFa\r\nb\r\nc\r\n' });
  chmodSync(join(project.root, 'run.sh'), 0o750);
  await project.apply('edit_page', { route: 'run.sh', find: 'a\nb', replace: 'é\nx\r\ny' });
  expect(project.read('run.sh')).toBe('\uFEFFé\r\nx\r\ny\r\nc\r\n');
  await project.apply('edit_page', { route: 'run.sh', content: 'new\n' });
  await project.apply('move_file', { from: 'run.sh', to: 'bin/run.sh' });
  expect(project.read('bin/run.sh')).toBe('\uFEFFnew\r\n');
  expect(statSync(join(project.root, 'bin/run.sh')).mode & 0o777).toBe(0o750);
});

test('a missing or ambiguous match is an error that helps', async () => {
  project.write({ 'b.txt': 'Welcome home. Welcome back.' });
  expect(
    (await project.refuse('edit_page', { route: 'b.txt', find: 'Welcome', replace: '' })).message,
  ).toMatch(/2 times.*replaceAll/);
  expect(
    (await project.refuse('edit_page', { route: 'b.txt', find: 'Welcom back', replace: '' })).message,
  ).toContain('Welcome back');
  expect((await project.refuse('edit_page', { route: 'b.txt', find: 'home' })).message).toContain(
    'needs replace',
  );
  expect(
    (await project.refuse('edit_page', { route: 'b.txt', find: 'home', replace: 'x', content: 'y' })).message,
  ).toContain('exactly one');
  await project.apply('edit_page', { route: 'b.txt', find: ' home', replace: '', content: '' });
  expect(project.read('b.txt')).toBe('Welcome. Welcome back.');
  await project.apply('edit_page', { route: 'b.txt', content: '' });
  expect(project.read('b.txt')).toBe('');
});

test.each([
  ['a.tsx', 'const a = 1;\nconst b = <p>;\n'],
  ['a.js', 'let a;\nlet b: number;\n'],
  ['a.json', '{\n  "a": 1,,\n}'],
  ['a.css', 'a {}\nb { color: red\n'],
  ['a.less', 'a {}\n.b { .c();\n'],
  ['a.php', '<?php\necho 1 +;\n'],
])('broken %s is never written, and the error shows where', async (path, content) => {
  for (const apply of [false, true]) {
    const { message, details } = await project.fail('create_file', { path, content, apply });
    expect(details.line).toBe(2);
    expect(message).toMatch(new RegExp(`${path}:2:\\d+: .*\\n[^]*\\^`));
  }
  expect(project.has(path)).toBe(false);
});

test('tier decorators pass the gate', async () => {
  const content = `@server export default function A() {}\n@runtime\nexport const B = () => <p />;\nexport @static function C() {}\n`;
  await project.apply('create_file', { path: 'tiers.tsx', content });
  expect(project.read('tiers.tsx')).toBe(content);
  expect(
    (await project.refuse('edit_page', { route: 'tiers.tsx', find: '<p />', replace: '<p>' })).code,
  ).toBe('VALIDATION');
});

test('a broken file, the config included, can be repaired step by step', async () => {
  const own = await openProject({ 'krate.config.ts': 'export default { a: 1,, b: 2,, };' });
  expect((await own.fail('list_routes')).message).toContain('krate.config.ts:1:');
  const { warnings } = await own.apply('edit_page', { route: 'krate.config.ts', find: '1,,', replace: '1,' });
  expect(warnings[0]).toContain('still does not parse');
  await own.apply('edit_page', { route: 'krate.config.ts', find: '2,,', replace: '2' });
  expect(await own.call('list_routes')).toEqual([]);
});

test('binary files are marked, and survive a move, a delete and an undo', async () => {
  project.write({ 'logo.png': PNG });
  expect(await project.call('read_file', { path: 'logo.png' })).toMatchObject({ binary: true, bytes: 8 });
  expect(
    (await project.refuse('edit_page', { route: 'logo.png', find: 'PNG', replace: 'x' })).message,
  ).toContain('not UTF-8');
  await project.apply('move_file', { from: 'logo.png', to: 'public/logo.png' });
  await project.apply('delete_file', { path: 'public/logo.png' });
  await project.apply('undo');
  await project.apply('undo');
  expect(readFileSync(join(project.root, 'logo.png'))).toEqual(PNG);
  expect(project.has('public')).toBe(false);
});

test('long files come in stretches, and oversize or over-deep ones are refused', async () => {
  const text = 'a😀'.repeat(15_000);
  project.write({ 'long.md': text, 'huge.txt': Buffer.alloc(17 * 1024 * 1024, 97) });
  let [read, offset] = ['', 0];
  do {
    const reply = await project.call('read_file', { path: 'long.md', offset });
    expect(reply.content.isWellFormed()).toBe(true);
    [read, offset] = [read + reply.content, reply.next];
  } while (offset);
  expect(read).toBe(text);
  expect((await project.fail('read_file', { path: 'huge.txt' })).message).toContain('limit');
  expect(
    (await project.refuse('create_file', { path: 'deep.ts', content: '['.repeat(50_000) })).message,
  ).toContain('too deeply');
});

test('nothing is overwritten, and a folder is no file', async () => {
  project.write({ 'x/one.txt': '1', 'x/two.txt': '2' });
  expect((await project.refuse('create_file', { path: 'x/one.txt', content: '' })).code).toBe('CONFLICT');
  expect((await project.refuse('move_file', { from: 'x/one.txt', to: 'x/two.txt' })).code).toBe('CONFLICT');
  expect((await project.fail('create_file', { path: 'x/one.txt/a', content: '' })).code).toBe('CONFLICT');
  expect((await project.refuse('delete_file', { path: 'x' })).code).toBe('VALIDATION');
  expect([project.read('x/one.txt'), project.read('x/two.txt')]).toEqual(['1', '2']);
});

test('undo is a dry run by default, and refuses a file that changed since', async () => {
  const { change_id } = await project.apply('create_file', { path: '/undone', content: page('A') });
  expect((await project.call('undo')).diff).toContain('-  return <h1>A</h1>;');
  project.write({ 'src/pages/undone.tsx': page('B') });
  expect((await project.refuse('undo', { change_id })).code).toBe('CONFLICT');
  expect(project.read('src/pages/undone.tsx')).toBe(page('B'));
  expect((await project.call('list_changes', { limit: 1 })).changes).toMatchObject([
    { change_id, action: 'create_file' },
  ]);
});

test('a replacement in a CRLF file equals the one in its LF twin', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '\n', '$&') });
  fc.assert(
    fc.property(text, text, text, text, (before, find, after, replace) => {
      fc.pre(find !== '');
      const lf = `top\n${before}${find}${after}`;
      const crlf = lf.replaceAll('\n', '\r\n');
      const edited = findAndReplace(crlf, { find, replace, all: true }, 'file', 'all').text;
      expect(encodeLike(Buffer.from(crlf), edited).toString()).toBe(
        lf.split(find).join(replace).replaceAll('\n', '\r\n'),
      );
    }),
    { numRuns: 500 },
  );
});
