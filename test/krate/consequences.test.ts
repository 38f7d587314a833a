import { expect, test } from 'vitest';
import { openProject, page } from './project.js';

const CONFIG = `export default { entry: 'src/main.tsx', redirects: [{ source: '/old', destination: '/a' }], content: { blog: { schema: { title: 'string' } } } };`;
const FILES = {
  'krate.config.ts': CONFIG,
  'tsconfig.json': '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
  'src/main.tsx': '',
  'src/ui/card.tsx': 'export const Card = () => <p />;\nexport default Card;\n',
  'src/ui/index.ts': "export * from './card';\n",
  'src/ui/clock.server.tsx': page('Now'),
  'src/pages/_layout.tsx': 'export default ({ children }) => <main>{children}</main>;\n',
  'src/pages/a.tsx': `import { Card } from '@/ui';\nimport './gone';\n${page('<a href="/nowhere" />')}`,
  'src/pages/b.mdx': "import Card from '../ui/card';\n\n[A](/a)\n",
  'src/pages/u/[id].tsx': page('{props.params.id}'),
  'src/content/blog/post.md': '---\ntitle: Post\n---\n',
};
const edit = (path: string, find: string, replace: string) => ['edit_file', { path, find, replace }] as const;
const create = (path: string, content: string) => ['create_file', { path, content }] as const;
const move = (from: string, to: string) => ['move_file', { from, to }] as const;

test.each([
  [create('src/x.ts', "import './ui/crad';"), '"./ui/crad" in src/x.ts leads to no file'],
  [['delete_file', { path: 'src/ui/index.ts' }], '"@/ui" in src/pages/a.tsx leads to no file'],
  [edit('tsconfig.json', '"@/*"', '"~/*"'), '"@/ui" in src/pages/a.tsx leads to no file'],
  [edit('src/pages/_layout.tsx', '{children}', ''), 'does not render its children'],
  [edit('tsconfig.json', './src/*', './lib/*'), '"@/ui" in src/pages/a.tsx leads to no file'],
  [
    edit('src/ui/card.tsx', 'export const', 'const'),
    'src/ui/index.ts has no export "Card", which is imported by src/pages/a.tsx',
  ],
  [
    edit('src/ui/card.tsx', 'export default Card;', ''),
    'no default export, which is imported by src/pages/b.mdx',
  ],
  [edit('/a', '{ Card }', '{ Crad }'), 'no export "Crad"'],
  [create('src/pages/c.tsx', `import C from '../ui/clock.server';\n${page('')}`), 'is a server component'],
  [
    edit('src/ui/card.tsx', 'export const', '// @runtime\nexport const'),
    'runtime component, so the build fails on its import in src/pages/b.mdx, src/ui/index.ts',
  ],
  [move('src/ui/card.tsx', 'src/ui/card.server.tsx'), 'is a server component'],
  [edit('krate.config.ts', 'entry:', "serverDirs: ['src/ui'], entry:"), 'is a server component'],
  [['delete_file', { path: 'src/pages/_layout.tsx' }], '_layout.tsx no longer wraps /a, /b, /u/[id]'],
  [
    edit('src/pages/_layout.tsx', '({ children }) => <main>{children}', '() => <main>'),
    'does not render its children',
  ],
  [move('src/content/blog/post.md', 'post.md'), 'The collection blog loses'],
  [move('/u/[id]', '/u/[name]'), 'no param "id"'],
  [['delete_file', { path: 'src/main.tsx' }], 'krate.config.ts names src/main.tsx, where there is no file'],
  [edit('krate.config.ts', 'entry:', "pagesdir: 'x', entry:"), 'Did you mean pagesDir'],
  [edit('krate.config.ts', "'/a' }", "'/a', permanant: true }"), 'Did you mean permanent'],
  [
    edit('krate.config.ts', "'string'", "{ type: 'strnig' }"),
    'type "strnig", for which Krate checks nothing. Did you mean string',
  ],
  [
    edit('krate.config.ts', "'string'", "'number'"),
    'The build fails on src/content/blog/post.md: "title" must be of type number',
  ],
  [edit('krate.config.ts', 'entry:', 'plugins: [docs()], entry:'), 'calls docs() without importing it'],
  [edit('krate.config.ts', 'entry:', "extends: './none', entry:"), 'extends cannot be found'],
  [create('src/pages/old.md', 'Old'), 'The config redirects /old'],
  [create('src/pages/api/x.ts', 'export const GET = 1;'), 'Move it to src/api'],
  [create('src/pages/c.md', '[B](/bb)'), 'The link to /bb in src/pages/c.md leads nowhere. Did you mean /b'],
  [edit('/a', '/nowhere', '/now'), 'The link to /now in src/pages/a.tsx'],
  [['delete_file', { path: '/a' }], 'The link to /a in krate.config.ts, src/pages/b.mdx leads nowhere'],
  [edit('/b', '[A](/a)', '<Card>\n\nText'), 'MDX may not build. src/pages/b.mdx:3:1'],
  [create('src/content/blog/x.mdx', '---\ntitle: "{"\n---\n\nA {1 +} B\n'), 'x.mdx:5:'],
] as const)('%j warns', async ([tool, args], words) => {
  const project = await openProject(FILES);
  expect((await project.call(tool, args)).warnings).toContainEqual(expect.stringContaining(words));
});

test('what was wrong before, and what is right, gets no warning', async () => {
  const project = await openProject(FILES);
  for (const [tool, args] of [
    edit('/a', '<h1>', '<h1 id="a">'),
    edit('src/pages/_layout.tsx', '({ children }) => <main>{children}', '(props) => <main>{props.children}'),
    edit('src/pages/_layout.tsx', '({ children }) => <main>{children}', '({ children: c }) => <main>{c}'),
    move('/a', 'src/pages/a/index.tsx'),
    move('src/ui/card.tsx', 'src/card.tsx'),
    create(
      'src/pages/c.tsx',
      `// @server\nimport C from '@/ui/clock.server';\nimport x from 'pkg';\n${page('{"/no/link"}')}`,
    ),
    create('src/api/x.ts', "import C from '../ui/clock.server';"),
    create('src/pages/save.ts', '"use server";\nexport async function save() {}'),
    create(
      'src/pages/c.md',
      '[a](/a/#x) [b](../b) [c](/c) [u](/u/7) [o](/old) [s](/sitemap.xml) [m](mailto:a@b.c) [h](#h) `[n](/no)`',
    ),
    create('src/pages/c.mdx', '# T {#t}\n\n$$\\frac{a}{\\b}$$\n\n:::note{title="x"}\n`<a {`\n:::\n'),
    edit('krate.config.ts', 'entry:', 'site: { url: String(process.env.URL) }, tailwind: { any: 1 }, entry:'),
  ])
    expect((await project.call(tool, args)).warnings, JSON.stringify(args)).toBeUndefined();
});

test('a dry run refuses a batch that makes one name a file and a folder', async () => {
  const project = await openProject(FILES);
  const edits = ['a/b', 'a/b/c'].map((path) => ({ op: 'create', path, content: 'x' }));
  await expect(project.call('batch_edit', { edits })).rejects.toThrow(
    'a/b cannot be both a file and the folder',
  );
});
