import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { encode } from 'gpt-tokenizer';
import { describe, expect, test } from 'vitest';
import { generateKrateProject } from '../../bench/krate-project.js';
import { StaticModule } from '../../src/krate/source/static-value.js';
import { parseScript } from '../../src/workspace/parse-script.js';
import { scratchFolder } from '../support/scratch.js';
import { openProject, page, serve } from './project.js';

const pages = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [`src/pages/${name}`, page(name)]));
const routesOf = (list: any[]) => list.map(({ route }) => route);

describe('routes', () => {
  const files = pages(
    'home.tsx',
    'a/index.jsx',
    'a/home.md',
    'a/[id].tsx',
    '404.tsx',
    '_layout.tsx',
    '_lib/x.ts',
    'a.css',
    '(shop)/cart.tsx',
    '@modal/default.tsx',
    'loading.tsx',
    'b/[[...rest]].tsx',
  );

  test('follow the conventions of Krate 0.5', async () => {
    const project = await openProject(files);
    const list = await project.call('list_routes');
    expect(routesOf(list)).toEqual(['/', '/_lib/x', '/a', '/a/[id]', '/a/home', '/b/[[...rest]]', '/cart']);
    expect(list[3]).toEqual({
      route: '/a/[id]',
      source: 'src/pages/a/[id].tsx',
      mode: 'ssg',
      params: ['id'],
      built: false,
    });
    for (const [route, name] of [
      ['/', 'home.tsx'],
      ['cart/', '(shop)/cart.tsx'],
      ['/404', '404.tsx'],
    ])
      expect((await project.call('read_page', { route })).content).toBe(page(name!));
    expect((await project.fail('read_page', { route: '/Crat' })).message).toContain('Did you mean /cart');
  });

  test('follow those of 0.4 when the project depends on it', async () => {
    const project = await openProject({
      ...files,
      'package.json': '{"devDependencies": {"@krate/core": "^0.4.2"}}',
    });
    expect(routesOf(await project.call('list_routes'))).toEqual(
      expect.arrayContaining(['/(shop)/cart', '/@modal/default', '/loading']),
    );
  });

  test('leave out what is no page, and take in translations, API routes and the middleware', async () => {
    const project = await openProject({
      'krate.config.ts': `import { docs } from '@krate/core';
        export default { i18n: { defaultLocale: 'en', locales: ['en', 'fr'] }, plugins: [docs()] };`,
      ...pages('sitemap.ts', 'feed.xml.ts', 'a/opengraph-image.tsx', 'api/old.ts', 'sitemap.tsx', 'über.tsx'),
      'src/pages/actions.tsx': '// Saves.\r\n"use server";\nexport async function save() {}',
      'src/content/docs/x.md': '',
      'src/content/docs/fr/x.md': '',
      'src/content/docs/fr/index.md': '',
      'src/api/users/[id].ts': 'export async function GET() {}\nexport const DELETE = GET;',
      'src/api/fast.go': 'package api\nfunc Handler(w, r) {}',
      'src/api/lib/util.go': 'package lib\nfunc Message() {}',
      'src/api/_db.ts': '',
      'src/middleware.ts': 'export const config = { matcher: ["/admin/:path*"] };',
    });
    const list = await project.call('list_routes');
    expect(routesOf(list)).toEqual([
      '/api/fast',
      '/api/users/[id]',
      '/docs/x',
      '/fr/docs',
      '/fr/docs/x',
      '/sitemap',
      '/über',
      '/*',
    ]);
    expect([list[0].methods, list[1], list.at(-1)]).toEqual([
      ['*'],
      {
        route: '/api/users/[id]',
        source: 'src/api/users/[id].ts',
        kind: 'api',
        methods: ['GET', 'DELETE'],
        params: ['id'],
      },
      { route: '/*', source: 'src/middleware.ts', kind: 'middleware', matcher: ['/admin/:path*'] },
    ]);
    for (const [route, path] of [
      ['/api/ping', 'src/api/ping.ts'],
      ['/caf%C3%A9', 'src/pages/café.tsx'],
    ])
      expect((await project.call('create_page', { route })).path).toBe(path);
    expect((await project.call('create_file', { path: '/fr/docs/y', content: 'Y' })).path).toBe(
      'src/content/docs/fr/y.md',
    );
    for (const route of ['/%C3%BCber', '/u\u0308ber', '/docs/x', '/api/users/[name]'])
      expect((await project.fail('create_page', { route })).code, route).toBe('CONFLICT');
    expect((await project.fail('create_page', { route: '/%2e%2e/x' })).code).toBe('VALIDATION');
  });

  test('have the mode that their source asks for', async () => {
    const project = await openProject({
      'src/pages/a.tsx': 'export const config = { ssr: true, isr: true } as const;',
      'src/pages/b.tsx': 'export const revalidate = 0;',
      'src/pages/c.tsx': 'export default () => <Suspense />;',
      'src/pages/d/[id].tsx': 'export const dynamicParams = false;',
    });
    expect(await project.call('list_routes')).toMatchObject([
      { mode: 'isr' },
      { mode: 'ssr' },
      { mode: 'streaming' },
      { mode: 'ssg', staticOnly: true },
    ]);
  });

  test.each(['dist/manifest.json', 'dist/.krate/manifest.json'])(
    'take generated pages from %s, and see edits made elsewhere',
    async (manifest) => {
      const built = [
        ['/a', 'a.tsx', 3],
        ['/gone', 'gone.tsx', 0],
        ['/p/1', 'p/[id].tsx', 'isr'],
      ].map(([route, name, mode]) => ({ route, source: `/build/box/src/pages/${name}`, mode }));
      const project = await openProject({
        ...pages('a.tsx', 'gone.tsx', 'p/[id].tsx'),
        [manifest]: JSON.stringify({ pages: built }),
      });
      expect(await project.call('list_routes')).toMatchObject([
        { mode: 'streaming', built: true },
        { route: '/gone' },
        { route: '/p/1', source: 'src/pages/p/[id].tsx', mode: 'isr' },
        { built: true },
      ]);
      expect(await project.resource('krate://manifest')).not.toContain('/build/box');
      expect((await project.refuse('delete_file', { path: '/p/1' })).message).toContain('one of the pages');
      rmSync(join(project.root, 'src/pages/gone.tsx'));
      project.write(pages('new.tsx'));
      expect(routesOf(await project.call('list_routes'))).toEqual(['/a', '/new', '/p/1', '/p/[id]']);
    },
  );
});

test('built HTML is called stale when a file of its own page is newer', async () => {
  const project = await openProject({
    'krate.config.ts': 'export default { content: { notes: {} } };',
    ...pages('other.tsx', '_layout.tsx'),
    'src/pages/a.tsx': `import '../card'; import { getCollection } from 'krate/content'; getCollection('notes');`,
    'src/card.tsx': `import './card.css';`,
    'src/card.css': '',
    'src/content/notes/n.md': '',
    'dist/a/index.html': '<p>A</p>',
  });
  const touch = (path: string, seconds: number) =>
    utimesSync(join(project.root, path), new Date(), Date.now() / 1000 + seconds);
  const read = () => project.call('read_page', { route: '/a', format: 'html' });
  touch('src/pages/other.tsx', 60);
  expect(await read()).toEqual({
    route: '/a',
    source: 'src/pages/a.tsx',
    mode: 'ssg',
    sha256: expect.any(String),
    lossyTypes: false,
    html: '<p>A</p>',
  });
  for (const path of [
    'src/pages/a.tsx',
    'src/pages/_layout.tsx',
    'src/card.css',
    'src/content/notes/n.md',
    'krate.config.ts',
  ]) {
    touch(path, 60);
    expect(await read()).toMatchObject({ stale: true, note: expect.stringContaining(path) });
    touch(path, -60);
  }
  expect((await project.call('read_page', { route: '/other', format: 'html' })).note).toContain(
    'no built HTML',
  );
});

test('read_page gives the forms that fit, and says how to get the rest', async () => {
  const html = '<p>A</p>'.repeat(4000);
  const project = await openProject({ ...pages('a.tsx'), 'dist/a/index.html': html });
  const { content, ast, omitted } = await project.call('read_page', { route: '/a', format: 'all' });
  expect([content, ast.kind]).toEqual([page('a.tsx'), 'Program']);
  const limit = Number(/^html.*limit: (\d+)/.exec(omitted)![1]);
  expect((await project.call('read_page', { route: '/a', format: 'all', limit })).html).toBe(html);
  const rest = await project.call('read_page', { route: '/a', format: 'html', offset: 20_000 });
  expect(rest.html).toBe(html.slice(20_000));
});

describe('the config', () => {
  test.each([
    ['krate.config.json', '{"pagesDir": "app"}'],
    [
      'krate.config.mjs',
      'export default ({ mode }) => { const dir = `./${"app"}/`; return { pagesDir: dir, mode }; };',
    ],
    [
      'krate.config.ts',
      `import { defineConfig as make } from '@krate/core'; import { base } from './base.js';\nconst config = make({ ...base }) satisfies object; export default config;`,
    ],
  ])('is read from %s', async (name, text) => {
    const project = await serve(
      scratchFolder({ [name]: text, 'base.ts': `export const base = { pagesDir: 'app' };`, 'app/a.tsx': '' }),
    );
    expect(routesOf(await project.call('list_routes'))).toEqual(['/a']);
  });

  test('lies on top of the configs that it extends: files, packages and those of the workspace', async () => {
    const workspace = scratchFolder({
      'base.config.ts': `export default { pagesDir: 'app', content: { a: { schema: { n: 'number' } } }, redirects: [{ source: '/1' }] };`,
      'node_modules/preset/package.json': '{"exports": {".": {"import": "./dist/p.js"}}}',
      'node_modules/preset/dist/p.js': `export default { plugins: [{ name: 'docs', options: { contentDir: 'old' } }] };`,
      'site/krate.config.ts': `export default { extends: ['../base.config', 'preset'], content: { a: { dir: 'x' } },
        redirects: [{ source: '/2' }], plugins: [{ name: 'docs', options: { contentDir: 'manual' } }] };`,
      'site/app/a.tsx': '',
      'site/manual/b.md': '',
    });
    const project = await serve(join(workspace, 'site'));
    expect(routesOf(await project.call('list_routes'))).toEqual(['/a', '/docs/b']);
    expect(JSON.parse(await project.resource('krate://config'))).toMatchObject({
      content: { a: { dir: 'x', fields: { n: { type: 'number' } } } },
      redirects: [{ source: '/1' }, { source: '/2' }],
    });
    project.write({ 'krate.config.ts': `export default { extends: './krate.config.ts' };` });
    expect((await project.call('list_routes')).note).toContain('cannot be known');
  });

  test('is never run, and what it computes is named', async () => {
    const config = `import { writeFileSync } from 'node:fs'; writeFileSync(new URL('ran', import.meta.url), '');
      const plugins = []; plugins.push(1);
      export default { pagesDir: process.env.DIR, plugins, content: { a: { dir: pick() }, b: { schema: { ...shared(), n: 'number' } } } };`;
    const project = await openProject({ 'krate.config.ts': config, ...pages('a.tsx') });
    expect(await project.call('list_routes')).toMatchObject({
      routes: [{ route: '/a' }],
      note: expect.stringContaining('pagesDir cannot be known'),
    });
    expect(JSON.parse(await project.resource('krate://config')).computed).toEqual([
      'pagesDir',
      'plugins',
      'content.a.dir',
      'content.b.schema.*',
    ]);
    expect((await project.refuse('create_page', { route: '/b' })).code).toBe('UNSUPPORTED');
    expect((await project.fail('read_content', { collection: 'a' })).message).toContain('computed');
    expect((await project.call('create_content', { collection: 'b', slug: 'x' })).warnings[0]).toContain(
      'computes a part',
    );
    expect(project.has('ran')).toBe(false);
    project.write({ 'krate.config.ts': 'export default {};' });
    expect(routesOf(await project.call('list_routes'))).toEqual(['/a']);
  });

  test('is served without secrets', async () => {
    const config = `import { docs } from '@krate/core'; export default {
      plugins: [docs({ title: 'Manual', search: { apiKey: 'SECRET1' } }), { name: 'cms', options: { space: 'SECRET2', retries: 3 } }],
      rewrites: [{ source: '/a', destination: 'https://me:SECRET3@example.com/?token=SECRET4&page=1' }], auth: { salt: 'SECRET5' } };`;
    const text = await (await openProject({ 'krate.config.ts': config })).resource('krate://config');
    expect(text).not.toContain('SECRET');
    expect(JSON.parse(text)).toMatchObject({
      outDir: 'dist',
      plugins: [{ options: { title: 'Manual' } }, { options: { retries: 3 } }],
      otherKeys: ['auth'],
    });
  });

  test('gives any JSON value as JSON does', () => {
    fc.assert(
      fc.property(
        fc.json().filter((json) => !json.includes('__proto__')),
        (json) => {
          const value = new StaticModule(parseScript('a.ts', `const a = ${json}; export default a;`)).export(
            'default',
          );
          expect(JSON.stringify(value)).toBe(JSON.stringify(JSON.parse(json)));
        },
      ),
    );
  });
});

test('replies about a large project are bounded, and their pages add up to the whole', async () => {
  const root = scratchFolder();
  generateKrateProject(root, 700);
  const project = await serve(root);
  for (const [name, args, key, total] of [
    ['list_routes', {}, 'routes', 700],
    ['read_content', { collection: 'posts' }, 'entries', 700],
    ['list_files', {}, 'files', 1403],
  ] as const) {
    const rows = new Set<string>();
    for (let offset: number | undefined = 0; offset !== undefined;) {
      const reply: any = await project.call(name, { ...args, offset });
      expect(encode(JSON.stringify(reply)).length).toBeLessThan(10_000);
      for (const row of reply[key]) rows.add(JSON.stringify(row));
      offset = reply.next;
    }
    expect(rows.size).toBe(total);
  }
  for (const name of ['routes', 'content', 'graph'])
    expect(encode(await project.resource(`krate://${name}`)).length).toBeLessThan(10_000);
  expect(await project.call('list_routes', { prefix: '/section-3/' })).toHaveLength(50);
  expect((await project.call('delete_file', { path: 'src/components/card.tsx' })).importers.at(-1)).toBe(
    'and 670 more',
  );
  const move = await project.call('move_file', { from: 'src/components/card.tsx', to: 'src/ui/card.tsx' });
  expect(encode(JSON.stringify(move)).length).toBeLessThan(10_000);
});

test('a move with many importers is undone and redone after a restart', async () => {
  const root = scratchFolder();
  generateKrateProject(root, 120);
  const first = await serve(root);
  const [path, original] = [
    'src/pages/section-2/page-119.tsx',
    first.read('src/pages/section-2/page-119.tsx'),
  ];
  await first.apply('rename', { from: 'src/components', to: 'src/ui' });
  await first.close();
  const second = await serve(root, { SITEWRIGHT_STATE_DIR: first.stateDir });
  const { change_id } = await second.apply('undo');
  expect(second.read(path)).toBe(original);
  await second.apply('undo', { change_id });
  expect(second.read(path)).toBe(original.replace('components/', 'ui/'));
});
