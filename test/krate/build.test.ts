import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseDiagnostics } from '../../src/krate/project/diagnostics.js';
import { scratchFolder } from '../support/scratch.js';
import { compilers, openExample, openProject, page, serve, STAND_IN } from './project.js';

describe.each(compilers)('with %s', (_name, env) => {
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

  test('a failed build is an error with file, line and column', async () => {
    const project = await openProject(
      { 'src/pages/ok.tsx': page('Fine'), 'src/pages/my page.tsx': '\nconst a = ;\n' },
      env,
    );
    const error = await project.fail('build');
    expect(error.message).toMatch(/^build failed: src\/pages\/my page\.tsx:2:\d+: /);
    expect(error.details.diagnostics).toMatchObject([
      { severity: 'error', file: 'src/pages/my page.tsx', line: 2, column: 11 },
    ]);
    expect(JSON.parse(await project.resource('krate://manifest')).stale).toBe('the last build failed');
    expect(JSON.stringify(error)).not.toContain(project.root);
    expect(JSON.stringify(error)).not.toContain('\\u001b');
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
Build error: build failed: 2 error(s):
  src/pages/a.tsx: parse failed: src/ui/c.tsx:4:9: expected "}"
  src/pages/d.tsx: no default export`;
    expect(parseDiagnostics(stderr)).toEqual([
      { severity: 'error', file: 'src/ui/c.tsx', line: 4, column: 9, message: 'expected "}"' },
      { severity: 'error', file: 'src/pages/d.tsx', message: 'no default export' },
      { severity: 'error', file: 'src/content/blog/p.md', message: 'missing required field "order"' },
      { severity: 'error', message: 'Plugin error (afterBuild): out of memory' },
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
