import { posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/common/hash.js';
import { ModuleResolver } from '../../src/krate/source/module-resolver.js';
import { openExample, openProject, page } from './project.js';

const FILES = {
  'tsconfig.json': '{\n  // aliases\n  "compilerOptions": { "paths": { "@/*": ["./src/*"] } },\n}',
  'src/ui/card/index.tsx': `import styles from './card.module.css';\r\nimport { x } from "@/lib/x";\r\nimport 'react';\r\nexport type Props = {};\r\n`,
  'src/ui/card/card.module.css': `@import "../base.css";\na { background: url(./dot.png?v=1); }\n`,
  'src/ui/card/dot.png': Buffer.from([0]),
  'src/ui/base.css': '',
  'src/lib/x.ts': `export * from '../ui/card/index.js';\nexport const x = () => import('../ui/card');\n`,
  'src/pages/a.tsx': `import type { Props } from '@/ui/card';\n// import old from '../ui/card';\nconst text = "from '../ui/card'";\n`,
  'src/pages/b.mdx':
    "import {\n  Card\n} from '../ui/card/index.tsx';\n\n```js\nimport Card from '../ui/card';\n```\n",
  'src/pages/c.tsx': `// import old from '../ui/card';\n`,
};

test('move_file rewrites the imports of the file and in it, and one undo takes it all back', async () => {
  const project = await openProject(FILES);
  const { updatedImports } = await project.apply('move_file', {
    from: 'src/ui/card/index.tsx',
    to: 'src/parts/tile.tsx',
  });
  expect(updatedImports).toEqual(['src/lib/x.ts', 'src/pages/a.tsx', 'src/pages/b.mdx']);
  expect(project.read('src/parts/tile.tsx')).toBe(
    FILES['src/ui/card/index.tsx'].replace('./card', '../ui/card/card'),
  );
  expect(project.read('src/lib/x.ts')).toBe(
    `export * from '../parts/tile.js';\nexport const x = () => import('../parts/tile');\n`,
  );
  expect(project.read('src/pages/a.tsx')).toBe(FILES['src/pages/a.tsx'].replace('@/ui/card', '@/parts/tile'));
  expect(project.read('src/pages/b.mdx')).toBe(
    FILES['src/pages/b.mdx'].replace('../ui/card/index', '../parts/tile'),
  );
  await project.apply('undo');
  for (const [path, content] of Object.entries(FILES)) expect(project.read(path)).toBe(content.toString());
  expect(project.has('src/parts')).toBe(false);

  await project.apply('move_file', { from: 'src/ui/card/card.module.css', to: 'src/card.module.css' });
  expect(project.read('src/card.module.css')).toBe(
    `@import "./ui/base.css";\na { background: url(./ui/card/dot.png?v=1); }\n`,
  );
});

test('a move changes nothing when an importer is read-only, or the code would not parse there', async () => {
  const project = await openProject({ ...FILES, '.krate/mcp.json': '{"readOnly": ["*.mdx"]}' });
  expect(
    (await project.refuse('move_file', { from: 'src/ui/card/index.tsx', to: 'src/tile.tsx' })).message,
  ).toContain('src/pages/b.mdx');
  expect((await project.refuse('move_file', { from: '/a', to: 'src/pages/a.js' })).message).toContain(
    'would not parse',
  );
  expect((await project.refuse('move_file', { from: '/a', to: '/b' })).code).toBe('CONFLICT');
  expect([project.has('src/tile.tsx'), project.read('src/lib/x.ts')]).toEqual([false, FILES['src/lib/x.ts']]);
  expect((await project.refuse('move_file', { from: '/c', to: 'src/deep/' })).message).toContain(
    'names a folder',
  );
  expect((await project.refuse('move_file', { from: 'c', to: '/d' })).message).toContain('write /c');
  await project.apply('move_file', { from: '/c', to: '/deep/c' });
  expect(project.read('src/pages/deep/c.tsx')).toBe(FILES['src/pages/c.tsx']);
});

test('delete_file names the real importers, before and after', async () => {
  const project = await openProject(FILES);
  const importers = ['src/lib/x.ts', 'src/pages/a.tsx', 'src/pages/b.mdx'];
  expect(await project.call('delete_file', { path: 'src/ui/card/index.tsx' })).toMatchObject({
    importers,
    dry_run: true,
  });
  expect(await project.apply('delete_file', { path: 'src/ui/card/index.tsx' })).toMatchObject({ importers });
  expect(project.has('src/ui/card/index.tsx')).toBe(false);
});

test('list_files filters by folder and glob, and read_file names the language', async () => {
  const project = await openProject({ ...FILES, 'node_modules/a/b.tsx': '', 'src/pages/(x)/[id].tsx': '' });
  const list = async (args: object) => (await project.call('list_files', args)).files;
  expect(await list({ dir: 'src/ui/', recursive: false })).toEqual(['src/ui/base.css']);
  expect(await list({ glob: 'src/ui/**/*.{tsx,png}' })).toEqual([
    'src/ui/card/dot.png',
    'src/ui/card/index.tsx',
  ]);
  expect(await list({ glob: 'src/pages/(x)/*' })).toEqual(['src/pages/(x)/[id].tsx']);
  expect(await list({ glob: 'b.*' })).toEqual(['src/pages/b.mdx']);
  expect((await project.fail('list_files', { dir: 'src/page' })).message).toContain('Did you mean src/pages');
  expect(await project.call('read_file', { path: 'src/lib/x.ts' })).toEqual({
    path: 'src/lib/x.ts',
    language: 'typescript',
    bytes: 82,
    sha256: sha256(FILES['src/lib/x.ts']),
    truncated: false,
    content: FILES['src/lib/x.ts'],
  });
});

test('a respelled import always leads to the moved file', () => {
  const path = fc
    .tuple(
      fc.array(fc.constantFrom('src', 'a'), { maxLength: 3 }),
      fc.constantFrom('a', 'index', 'b.server'),
      fc.constantFrom('.ts', '.tsx', '.css'),
    )
    .map(([folders, name, extension]) => [...folders, name + extension].join('/'));
  fc.assert(
    fc.property(
      fc.uniqueArray(path, { minLength: 3 }),
      fc.constantFrom(/$/, /\.tsx?$/, /(\/index)?\.tsx?$/),
      ([importer, from, to, ...others], dropped) => {
        const [before, after] = [from, to].map(
          (target) => new ModuleResolver((name) => [importer, target, ...others].includes(name)),
        );
        const specifier = `./${posix.relative(posix.dirname(importer!), from!)}`.replace(dropped, '');
        fc.pre(before!.resolve(importer!, specifier) === from);
        expect(after!.resolve(importer!, before!.respell(importer!, specifier, importer!, to!, after!))).toBe(
          to,
        );
      },
    ),
    { numRuns: 500 },
  );
});

test('a move or deletion names the links that it breaks', async () => {
  const project = await openExample();
  project.write({
    'src/content/notes/links.md':
      '[Moon](/notes/moon/#where) and [us](/about-us), [them](https://example.org/about)\n',
  });
  const broken = async (tool: string, args: object) => (await project.call(tool, args)).brokenLinksIn;
  expect(await broken('move_file', { from: '/about', to: '/team' })).toEqual(['src/pages/_layout.tsx']);
  expect(await broken('move_file', { from: '/about', to: 'src/pages/about/index.tsx' })).toBeUndefined();
  expect(await broken('delete_file', { path: 'public/og.png' })).toEqual(['krate.config.ts']);
  expect(await broken('delete_file', { path: 'src/content/notes/moon.md' })).toContain(
    'src/content/notes/links.md',
  );
});

test('no tool makes a second page for a route, whatever way the file is named', async () => {
  const project = await openProject({ 'src/pages/about.tsx': page('About'), 'notes.md': 'Notes' });
  for (const [tool, args] of [
    ['create_file', { path: 'src/pages/about.md', content: 'x' }],
    ['edit_page', { route: 'src/pages/about/index.md', content: 'x' }],
    ['move_file', { from: 'notes.md', to: 'src/pages/about.md' }],
  ] as const)
    expect((await project.refuse(tool, args)).message).toContain('src/pages/about.tsx serves /about');
  expect((await project.call('list_routes')).length).toBe(1);
});

test('a near miss finds its files, or says where they are', async () => {
  const project = await openExample();
  for (const args of [{ dir: 'src/pages', glob: 'notes/i*.tsx' }, { glob: '/src/pages/notes/i*.tsx' }])
    expect((await project.call('list_files', args)).files).toEqual(['src/pages/notes/index.tsx']);
  expect((await project.fail('read_file', { path: 'site.css' })).message).toContain('src/styles/site.css');
  expect((await project.fail('read_page', { route: '/notes/moon' })).message).toContain(
    '/notes/[slug] may make it',
  );
});

test('text that only happens to parse does not replace a page unnoticed', async () => {
  const project = await openProject({ 'src/pages/about.tsx': page('About') });
  const fenced = `\n\`\`\`tsx\n${page('New')}\`\`\`\n`;
  expect((await project.refuse('edit_page', { route: '/about', content: fenced })).message).toContain(
    'about.tsx:2:1: Remove the Markdown fence',
  );
  expect(project.read('src/pages/about.tsx')).toBe(page('About'));
  for (const [tool, route] of [
    ['edit_page', '/about'],
    ['create_page', '/new'],
  ] as const)
    expect((await project.call(tool, { route, content: '<h1>New</h1>' })).warnings).toEqual([
      expect.stringContaining('no "export default"'),
    ]);
  for (const [path, content] of [
    ['src/pages/b.tsx', "export { default } from './about';"],
    ['src/lib.ts', ''],
    ['a.md', fenced],
  ])
    expect((await project.call('create_file', { path, content })).warnings).toBeUndefined();
});

test('an entry is found by its path, is not shown by its generated copy, and can go while the pages are denied', async () => {
  const project = await openExample();
  const path = 'src/content/notes/moon.md';
  project.write({ '.krate/mcp.json': '{"deny": ["src/pages"]}', '.krate/gen/content.ts': 'All entries' });
  expect((await project.call('read_content', { collection: 'notes', slug: path })).slug).toBe('moon');
  expect((await project.fail('read_file', { path: '.krate/gen/content.ts' })).code).toBe('FORBIDDEN');
  await project.apply('delete_file', { path });
  expect(project.has(path)).toBe(false);
});
