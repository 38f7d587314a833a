import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseDiagnostics } from '../../src/krate/project/diagnostics.js';
import { scratchFolder } from '../support/scratch.js';
import {
  compilers,
  isMissing,
  openExample,
  openProject,
  page,
  REAL,
  serve,
  STAND_IN,
  standIns,
} from './project.js';

const THOROUGH = Boolean(process.env.TEST_THOROUGH);

describe.each(standIns)('with %s', (_name, env) => {
  test('the example builds without its draft, and passes every check', async () => {
    const project = await openExample(env);
    const reply = await project.call('build');
    expect(reply).toMatchObject({ ok: true, routes: 5 });
    expect(JSON.stringify(reply) + (await project.resource('krate://manifest'))).not.toContain(project.root);
    expect((await project.call('list_routes')).every(({ built }: any) => built)).toBe(true);
    const { html, stale } = await project.call('read_page', { route: '/notes/moon', format: 'html' });
    expect([html, stale]).toEqual([expect.stringContaining('The Moon at first quarter'), undefined]);
    expect(project.has('dist/notes/jupiter')).toBe(false);
    expect(await project.call('check')).toMatchObject({ errors: 0, warnings: 0 });
  });

  test('every scaffold builds into the page that was asked for', async () => {
    const config = `export default { content: { posts: { schema: { title: 'string' } } } };`;
    const project = await openProject(
      {
        'krate.config.ts': config,
        'src/content/posts/hidden.md': '---\ntitle: Unfinished\ndraft: true\n---\n',
      },
      env,
    );
    const contentEntry = { slug: '2027/first', title: 'First post', body: 'Some *text*.' };
    expect(
      await project.apply('create_page', {
        route: '/posts',
        template: 'detail',
        contentEntry,
        withLayout: true,
      }),
    ).toMatchObject({ route: '/posts/[...slug]', types: 'regenerated' });
    expect(project.read('.krate/types/routes.d.ts')).toContain('/posts/');
    await project.apply('create_page', { route: '/', template: 'content-list', collection: 'posts' });
    await project.apply('create_page', { route: '/1-café', title: '<b>{x}</b> "q"' });
    await project.apply('create_page', { route: '/empty', template: 'blank' });
    await project.apply('create_component', { name: 'FAQCard', kind: 'static', withCss: true });
    await project.apply('create_component', { name: 'counter' });
    const imports = `import FAQCard from '../components/faq-card/faq-card';\nimport { Counter } from '../components/counter/counter';\n`;
    await project.apply('create_page', {
      route: '/parts',
      content: imports + page('<FAQCard /><Counter />'),
    });
    await project.call('build');

    expect(project.read('dist/index.html')).toMatch(/<main>.*href="?\/posts\/2027\/first"?>First post/s);
    expect(project.read('dist/index.html')).not.toContain('Unfinished');
    expect(project.has('dist/posts/hidden')).toBe(false);
    expect(project.read('dist/posts/2027/first/index.html')).toContain('<em>text</em>');
    expect(project.read('dist/1-café/index.html')).toMatch(/<h1>&[#\w]+;b&[#\w]+;\{x\}/);
    expect(project.read('dist/parts/index.html')).toMatch(/krate-faq-card.*krate-counter/s);
    expect(project.read('src/components/faq-card/faq-card.tsx')).toMatch(/^\/\/ @static\n/);
  });
});

describe.each(compilers)('with %s', (_name, env) => {
  test.skipIf(isMissing(env))('a failed build names each file, with its line and its hint', async () => {
    const project = await openProject(
      {
        'src/pages/ok.tsx': page('Fine'),
        'src/pages/my page.tsx': page('{(}'),
        'src/pages/u/[id].tsx': `export function generateStaticParams() { throw new Error('No ids'); }\n${page('U')}`,
        'middleware.ts': 'export function middleware( {',
      },
      env,
    );
    const { warnings: advice } = await project.apply('create_component', { name: 'Clock', kind: 'server' });
    const content = `import Clock from '../components/clock/clock';\n${page('<Clock />')}`;
    const { warnings } = await project.apply('create_page', { route: '/time', content });
    expect([advice, warnings]).toEqual([
      [expect.stringContaining('// @server')],
      [
        expect.stringContaining(
          'clock.tsx is a server component, so the build fails on its import in src/pages/time.tsx',
        ),
      ],
    ]);

    const error = await project.fail('build');
    const diagnostics = error.details.diagnostics.toSorted((a: any, b: any) => a.file.localeCompare(b.file));
    expect(diagnostics).toMatchObject([
      { file: 'middleware.ts', line: expect.any(Number), message: expect.stringContaining('Expected') },
      { severity: 'error', file: 'src/pages/my page.tsx', line: 2, column: expect.any(Number) },
      {
        file: 'src/pages/time.tsx',
        message: expect.stringMatching(/^composition rule/),
        hint: expect.stringContaining('erver'),
      },
      { file: 'src/pages/u/[id].tsx', message: expect.stringContaining('Error: No ids') },
    ]);
    expect(error.message).toMatch(/^build failed: \S/);
    // The output adds only what the diagnostics lack: the quoted source, once.
    expect(error.details.output).not.toMatch(/No ids|composition rule|Node\.js v|Build error/);
    expect(error.details.output.match(/\{\(\}.*\n\s*\^/g)).toHaveLength(1);
    expect(JSON.parse(await project.resource('krate://manifest')).stale).toBe('the last build failed');
    expect(JSON.stringify(error)).not.toMatch(new RegExp(`${project.root}|u001b|%2F`));
  });

  test.skipIf(isMissing(env) || !THOROUGH)('a config that throws is named, with what it threw', async () => {
    const config = `import { defineConfig } from '@krate/core';\nthrow new Error('Boom');\nexport default defineConfig({});`;
    const project = await openProject({ 'krate.config.ts': config, 'src/pages/a.tsx': page('A') }, env);
    expect((await project.fail('build')).details.diagnostics).toMatchObject([
      {
        file: 'krate.config.ts',
        message: 'Running the config failed: Error: Boom',
        hint: expect.any(String),
      },
    ]);
  });
});

describe.skipIf(isMissing(REAL))('the real Krate 0.3.0', () => {
  test.runIf(THOROUGH)('builds the example, but for the pages of its collection', async () => {
    const project = await openExample(REAL);
    const { message, details } = await project.fail('build');
    expect(message).toContain('Krate 0.3 has no collections');
    expect(details.diagnostics).toMatchObject([
      { file: 'src/pages/notes/[slug].tsx', message: expect.stringContaining("Cannot find package 'krate'") },
    ]);
    await project.apply('delete_file', { path: '/notes/[slug]' });
    expect(await project.call('check')).toMatchObject({ findings: [], checked: { pages: 3 } });
    const { html } = await project.call('read_page', { route: '/', format: 'html' });
    expect(html).toMatch(/<header>.*<h1>Look up tonight.*magnifies <strong>.*36/s);
  });

  test.runIf(THOROUGH)('builds every template and scaffold', async () => {
    const config = `export default { content: { posts: { schema: { title: 'string' } } } };`;
    const project = await openProject({ 'krate.config.ts': config }, REAL);
    const { types } = await project.apply('create_page', {
      route: '/1-café',
      title: '<b>{x}</b> "q"',
      withLayout: true,
    });
    expect(types).toContain('this release of Krate has no types');
    await project.apply('create_page', { route: '/empty', template: 'blank' });
    await project.apply('create_page', { route: '/u/[id]' });
    await project.apply('create_page', { route: '/api/ping' });
    await project.apply('create_page', { route: '/posts', template: 'content-list' });
    for (const kind of ['client', 'static', 'server'])
      await project.apply('create_component', { name: `${kind}Part`, kind, withCss: true });
    const imports = ['Client', 'Static', 'Server'].map(
      (kind) =>
        `import ${kind}Part from '../components/${kind.toLowerCase()}-part/${kind.toLowerCase()}-part';\n`,
    );
    const content = `// @server\n${imports.join('')}${page('<ClientPart /><StaticPart /><ServerPart />')}`;
    expect((await project.apply('create_page', { route: '/parts', content })).warnings).toBeUndefined();
    await project.call('build');

    expect(project.read('dist/1-café/index.html')).toMatch(/<main>.*<h1>&lt;b&gt;\{x\}/s);
    expect(project.read('dist/empty/index.html')).toContain('<main><div></div></main>');
    expect(project.read('dist/u/example/index.html')).toContain('<p>example</p>');
    expect(project.read('dist/posts/index.html')).toContain('<h1>Posts</h1>');
    expect(project.read('dist/parts/index.html')).toMatch(
      /krate-client-part.*krate-static-part.*krate-server-part/s,
    );
    expect(project.read('dist/api/ping.js')).toContain('GET');

    // This one compiles, and then misses the module of collections.
    await project.apply('create_page', { route: '/posts', template: 'detail' });
    expect((await project.fail('build')).details.diagnostics).toMatchObject([
      { file: 'src/pages/posts/[slug].tsx', message: expect.stringContaining("'krate/content'") },
    ]);
  });

  test('still shows a component and its links after a rename', async () => {
    const project = await openProject(
      {
        'tsconfig.json': '{"compilerOptions": {"baseUrl": "./src", "paths": {"@/*": ["./src/*"]}}}',
        'src/parts/badge.tsx': 'export default function Badge() { return <a href="/old">Shown</a>; }',
        'src/pages/old.tsx': `import Badge from '@/parts/badge';\n${page('<Badge />')}`,
      },
      REAL,
    );
    await project.apply('rename', { from: 'src/parts', to: 'src/ui' });
    await project.apply('rename', { from: '/old', to: '/deep/new', redirect: true });
    await project.call('build');
    expect(project.read('dist/deep/new/index.html')).toContain('<a href=/deep/new>Shown</a>');
  });
});

test('the compiler is found in a parent folder, and without one the reply has the install command', async () => {
  const workspace = scratchFolder({
    'node_modules/@krate/core/package.json': '{"version": "0.5.0", "bin": {"krate": "bin/krate.js"}}',
    'node_modules/@krate/core/bin/krate.js': `import(${JSON.stringify(pathToFileURL(STAND_IN))});`,
    'site/krate.config.ts': 'export default {};',
    'site/src/pages/index.tsx': page('Home'),
  });
  const hoisted = await serve(`${workspace}/site`);
  await Promise.all([hoisted.call('build'), hoisted.call('build')]);
  expect(hoisted.read('dist/index.html')).toContain('Home');

  const bare = await openProject({}, { PATH: '' });
  expect(await bare.fail('build')).toMatchObject({
    code: 'UNSUPPORTED',
    message: expect.stringContaining('npm install --save-dev @krate/core'),
  });
  expect((await bare.apply('create_page', { route: '/a' })).types).toContain('not installed');
});

test('a build that would empty the sources is refused', async () => {
  const project = await openProject(
    { 'krate.config.ts': `export default { outDir: 'src' };`, 'src/pages/a.tsx': page('A') },
    { KRATE_BINARY: STAND_IN },
  );
  expect((await project.fail('build')).code).toBe('FORBIDDEN');
  expect(project.has('src/pages/a.tsx')).toBe(true);
});

test('create_page finds clashes and faults in a dry run, and writes all or nothing', async () => {
  const config = `export default { content: { posts: { schema: { title: { type: 'string', required: true } } } } };`;
  const project = await openProject({
    'krate.config.ts': config,
    'src/pages/about/index.md': '',
    'src/pages/p/[id].tsx': '',
  });
  for (const route of ['/about', '/About/', '/p/[slug]'])
    expect((await project.fail('create_page', { route })).code).toBe('CONFLICT');
  for (const args of [
    { route: '/_hidden' },
    { route: '/home' },
    { route: '/a.tsx' },
    { route: '/a', content: '<p' },
    { route: '/a', contentEntry: { slug: 'x' } },
  ])
    expect((await project.refuse('create_page', { ...args, withLayout: true })).code).toBe('VALIDATION');
  expect((await project.call('list_files')).count).toBe(3);
});

describe('diagnostics', () => {
  test('are read from every documented form, once each', () => {
    const stderr = `  Warning: src/b.tsx:2:3: [KR5002] unused signal
    at src/x.ts:1:1: quoted source
      ^
      hint: remove it
  ⚠ config: unknown key "foo"
  ✗ Error (src/pages/a.tsx): parse failed: src/ui/c.tsx:4:9: expected "}"
  x Error (src/pages/d.tsx): no default export
Content error: blog: src/content/blog/p.md: missing required field "order"
Plugin error (afterBuild): out of memory
  Community plugin error (AfterPage: src/pages/e.tsx): bad hook
  Island bundle error: no entry
  Endpoint error: src/pages/feed.xml.ts: [KR7140] no GET export
      hint: export GET
Build error: build failed: 2 error(s):
  src/pages/a.tsx: parse failed: src/ui/c.tsx:4:9: expected "}"
  src/pages/d.tsx: no default export`;
    expect(parseDiagnostics(stderr)).toEqual([
      { severity: 'error', file: 'src/ui/c.tsx', line: 4, column: 9, message: 'expected "}"' },
      { severity: 'error', file: 'src/pages/d.tsx', message: 'no default export' },
      { severity: 'error', file: 'src/content/blog/p.md', message: 'missing required field "order"' },
      { severity: 'error', message: 'Plugin error (afterBuild): out of memory' },
      {
        severity: 'error',
        file: 'src/pages/e.tsx',
        message: 'Community plugin error (AfterPage: src/pages/e.tsx): bad hook',
      },
      { severity: 'error', message: 'Island bundle error: no entry' },
      {
        severity: 'error',
        file: 'src/pages/feed.xml.ts',
        code: 'KR7140',
        message: 'no GET export',
        hint: 'export GET',
      },
      {
        severity: 'warning',
        file: 'src/b.tsx',
        line: 2,
        column: 3,
        code: 'KR5002',
        message: 'unused signal',
        hint: 'remove it',
      },
      { severity: 'warning', message: 'config: unknown key "foo"' },
    ]);
  });

  test('keep any place and message', () => {
    const name = fc.stringMatching(/^[a-z[(][a-z[\]() .-]{0,10}$/);
    fc.assert(
      fc.property(
        name,
        fc.nat(),
        fc.nat(),
        fc.stringMatching(/^[a-z"][a-z :"()]*[a-z]$/),
        (stem, line, column, message) => {
          const file = `src/pages/${stem}.tsx`;
          const stderr = `  x Error (${file}): parsing: ${file}:${line + 1}:${column + 1}: ${message}\r\n`;
          expect(parseDiagnostics(stderr)).toEqual([
            { severity: 'error', file, line: line + 1, column: column + 1, message },
          ]);
        },
      ),
    );
  });
});
