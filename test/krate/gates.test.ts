import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openProject, page, type Project } from './project.js';

const CONFIG = `export default { content: { blog: { schema: { title: { type: 'string', required: true } } } } };`;
const NO_EXPORT = expect.stringContaining('no "export default"');
const UNTITLED = '---\ndraft: true\n---\nText\n';

const open = (files: Record<string, string> = {}) => openProject({ 'krate.config.ts': CONFIG, ...files });

/** Previews and then applies a write, and returns the warnings, which both must share. */
async function warningsOf(project: Project, tool: string, args: object = {}) {
  const { warnings } = await project.call(tool, args);
  expect((await project.apply(tool, args)).warnings).toEqual(warnings);
  return warnings;
}

test('edit_ast warns when it removes the default export', async () => {
  const project = await open({ 'src/pages/index.tsx': `const a = 1;\n${page('Home')}` });
  const { ast } = await project.call('read_page', { route: '/', format: 'ast' });
  const args = { route: '/', ast: { ...ast, body: ast.body.slice(0, 1) } };
  expect(await warningsOf(project, 'edit_ast', args)).toEqual([NO_EXPORT]);
  expect(project.read('src/pages/index.tsx')).not.toContain('export');
});

test('only a real default export counts', async () => {
  const project = await open({ 'src/pages/b.tsx': page('B') });
  const warns = async (content: string) =>
    (await project.call('create_file', { path: 'src/pages/a.tsx', content })).warnings;
  for (const content of [
    '// export default Page\nexport const a = 1;',
    'export const a = "export default";',
    'import { default as A } from "./b";',
    'export { default as A } from "./b";',
    'export default interface A {}',
    'type A = 1; export type { A as default };',
    'type A = 1; export { type A as default };',
  ])
    expect(await warns(content), content).toEqual([NO_EXPORT]);
  for (const content of [
    'export /* the page */ default () => <p />;',
    'const A = () => <p />; export { A as "default" };',
    'export { default } from "./b";',
    '@server export default function A() {}',
  ])
    expect(await warns(content), content).toBeUndefined();
});

test('a moved file is judged by its new place', async () => {
  const project = await open({
    'src/lib/helper.ts': 'import "./other";\nexport const a = 1;\n',
    'src/lib/other.ts': '',
    'notes/untitled.md': UNTITLED,
    'src/content/blog/old.md': UNTITLED,
  });
  const move = (from: string, to: string) => warningsOf(project, 'move_file', { from, to });
  expect(await move('src/lib/helper.ts', 'src/pages/helper.ts')).toEqual([NO_EXPORT]);
  expect(await move('src/pages/helper.ts', 'src/lib/helper.ts')).toEqual([
    'Nothing is served any more at /helper.',
  ]);

  const intoBlog = { from: 'notes/untitled.md', to: 'src/content/blog/new.md' };
  expect((await project.refuse('move_file', intoBlog)).message).toContain('valid entry of blog');
  expect(project.has(intoBlog.to)).toBe(false);
  expect(await move('src/content/blog/old.md', 'src/content/blog/renamed.md')).toEqual([
    expect.stringContaining('title'),
  ]);
});

test('a collection that is a link is still held to its schema', async () => {
  const project = await open({ 'posts/a.md': '---\ntitle: A\n---\n', 'src/content/.keep': '' });
  symlinkSync(join(project.root, 'posts'), join(project.root, 'src/content/blog'), 'junction');
  expect((await project.refuse('create_content', { collection: 'blog', slug: 'b' })).message).toContain(
    'title',
  );
  expect((await project.refuse('create_file', { path: 'posts/b.md', content: UNTITLED })).message).toContain(
    'title',
  );
});

test.each([
  ['src/pages/a.tsx', 'export const a = 1;\n', page('A'), 'no "export default"'],
  ['src/lib/a.ts', 'let (\n', 'let a;\n', 'does not parse. src/lib/a.ts:'],
  ['src/content/blog/a.md', UNTITLED, '---\ntitle: A\n---\n', 'src/content/blog/a.md: '],
])('undo brings back a faulty %s, and warns', async (path, faulty, repaired, words) => {
  const project = await open({ [path]: faulty });
  expect(await warningsOf(project, 'edit_page', { route: path, content: repaired })).toBeUndefined();
  expect(await warningsOf(project, 'undo')).toEqual([expect.stringContaining(words)]);
  expect(project.read(path)).toBe(faulty);
  expect((await project.call('list_changes')).changes[1].status).toBe('undone');
});

test('a collection outside the project claims none of its files', async () => {
  const project = await open({ 'krate.config.ts': CONFIG.replace('schema:', "dir: '..', schema:") });
  expect(await warningsOf(project, 'create_file', { path: 'notes.md', content: UNTITLED })).toBeUndefined();
});
