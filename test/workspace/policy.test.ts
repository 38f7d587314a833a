import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { Policy } from '../../src/workspace/policy.js';
import { openProject, page, type Project, serve } from '../krate/project.js';
import { scratchFolder } from '../support/scratch.js';

const SECRET = 'hunter2-hunter2';
const PROTECTED = [
  '.env',
  '.ENV',
  'app/.env.local',
  'prod.env',
  'certs/site.PEM',
  'a/b/id_rsa',
  '.git/config',
  '.GIT/config',
  'x/.npmrc',
  '.aws/credentials',
];
const policy = (rules: object) => ({ '.krate/mcp.json': JSON.stringify(rules) });

describe('with no policy file', () => {
  let project: Project;
  const outside = scratchFolder({ 'page.tsx': page(SECRET), 'note.md': SECRET });
  beforeAll(async () => {
    project = await openProject({
      'krate.config.ts': 'export default { content: { notes: {} } };',
      ...Object.fromEntries(PROTECTED.map((path) => [path, SECRET])),
      'src/pages/index.tsx': page('Home'),
      'src/pages/build/index.tsx': page('Build'),
      'src/content/notes/a.md': 'A',
      'dist/index.html': 'Built',
    });
    symlinkSync('.env', join(project.root, 'innocent.txt'));
    symlinkSync('../../.env', join(project.root, 'src/pages/leak.md'));
    symlinkSync('../../../.env', join(project.root, 'src/content/notes/leak.md'));
    symlinkSync(outside, join(project.root, 'src/pages/out'));
    symlinkSync(join(outside, 'later.txt'), join(project.root, 'dangling.txt'));
  });

  test.each([...PROTECTED, 'innocent.txt'])('%s is refused by every file tool', async (path) => {
    const errors = [
      await project.fail('read_file', { path }),
      await project.fail('read_page', { source: path }),
      await project.refuse('edit_page', { route: path, find: 'hunter', replace: 'x' }),
      await project.refuse('edit_page', { route: path, content: 'x' }),
      await project.refuse('delete_file', { path }),
      await project.refuse('move_file', { from: path, to: 'free.txt' }),
      await project.refuse('move_file', { from: 'src/content/notes/a.md', to: path }),
    ];
    expect(errors.map(({ code }) => code)).toEqual(errors.map(() => 'FORBIDDEN'));
    expect(JSON.stringify(errors)).not.toContain(SECRET);
    expect(project.read(path)).toBe(SECRET);
  });

  test('listings hide protected files and links to them, unless asked', async () => {
    expect((await project.call('list_files')).files).toEqual([
      'krate.config.ts',
      'src/content/notes/a.md',
      'src/pages/build/index.tsx',
      'src/pages/index.tsx',
    ]);
    expect((await project.call('list_files', { includeDenied: true })).denied).toEqual(
      expect.arrayContaining(['.env', 'innocent.txt']),
    );
    expect((await project.call('list_routes')).map(({ route }: any) => route)).toEqual(['/', '/build']);
    expect((await project.call('read_content', { collection: 'notes' })).total).toBe(1);
  });

  test('page and content tools follow no link to a protected file or out of the root', async () => {
    const errors = [
      await project.fail('read_page', { route: '/leak' }),
      await project.fail('read_page', { route: '/out/page' }),
      await project.fail('read_content', { collection: 'notes', slug: 'leak' }),
      await project.refuse('edit_content', { collection: 'notes', slug: 'leak', body: 'x' }),
      await project.refuse('create_page', { route: '/out/deep/new' }),
      await project.refuse('create_component', { name: 'Card', dir: 'src/pages/out' }),
      await project.refuse('create_file', { path: 'dangling.txt', content: 'x' }),
    ];
    expect(errors.map(({ code }) => code)).toEqual(errors.map(() => 'FORBIDDEN'));
    expect(readdirSync(outside)).toEqual(['note.md', 'page.tsx']);
  });

  test('traversal, absolute paths and odd characters are refused', async () => {
    const absolute = join(outside, 'page.tsx');
    for (const path of [
      '../x.txt',
      'src/../../x.txt',
      '..\\x.txt',
      '/../x',
      absolute,
      join(project.root, 'new'),
      'C:\\x.txt',
      'a\0b',
      'a\nb/.env',
    ]) {
      expect((await project.refuse('create_file', { path, content: 'x' })).code).toMatch(
        /FORBIDDEN|VALIDATION/,
      );
      expect((await project.refuse('edit_page', { route: path, content: 'x' })).code).toMatch(
        /FORBIDDEN|VALIDATION/,
      );
      expect((await project.fail('read_page', { source: path })).code).toMatch(/FORBIDDEN|VALIDATION/);
    }
    for (const slug of ['../../../x', '..\\x', '/x', 'a//b']) {
      expect((await project.fail('read_content', { collection: 'notes', slug })).code).toBe('VALIDATION');
      expect((await project.refuse('create_content', { collection: 'notes', slug })).code).toBe('VALIDATION');
      expect((await project.refuse('create_page', { route: '/new', contentEntry: { slug } })).code).toBe(
        'VALIDATION',
      );
    }
    expect(readFileSync(absolute, 'utf8')).toBe(page(SECRET));
    expect(project.has('src/pages/new.tsx')).toBe(false);
    expect((await project.call('create_page', { route: '/docs/[...rest]' })).path).toBe(
      'src/pages/docs/[...rest].tsx',
    );
  });

  test('generated folders can be read but not written, and the policy file cannot be created', async () => {
    expect((await project.call('read_file', { path: 'dist/index.html' })).content).toBe('Built');
    for (const path of ['dist/a.txt', 'DIST/a.txt', 'a/node_modules/a.txt', '.krate/mcp.json'])
      expect((await project.refuse('create_file', { path, content: '{}' })).code).toBe('FORBIDDEN');
    await project.apply('edit_page', { route: '/build', find: 'Build', replace: 'Made' });
    expect(project.read('src/pages/build/index.tsx')).toBe(page('Made'));
  });

  test("the system's own errors name no absolute path", async () => {
    const error = await project.refuse('create_file', { path: `${'x'.repeat(300)}.txt`, content: '' });
    expect(error.message).toContain('ENAMETOOLONG');
    expect(error.message).not.toContain(project.root);
  });
});

describe('with a policy file', () => {
  test('deny beats allow, allow beats the default list, and readOnly blocks writes', async () => {
    const project = await openProject({
      ...policy({
        allow: ['.env.example', 'secret/*', '.krate/mcp.json'],
        deny: ['secret/**', 'src/pages/(admin)/**', 'src/content/notes/private.md'],
        readOnly: ['krate.config.ts', 'src/pages/locked*', 'src/content/**'],
      }),
      'krate.config.ts': 'export default { content: { notes: {} } };',
      '.env.example': 'A=',
      '.ENV.example': SECRET,
      'secret/a.txt': SECRET,
      'src/pages/(admin)/users.tsx': page(SECRET),
      'src/pages/locked.tsx': page('Locked'),
      'src/content/notes/private.md': SECRET,
      'src/content/notes/open.md': 'Open',
    });
    expect((await project.call('read_file', { path: '.env.example' })).content).toBe('A=');
    for (const path of ['.ENV.example', 'secret/a.txt', 'SECRET/a.txt', 'src/pages/(admin)/users.tsx'])
      expect((await project.fail('read_file', { path })).code).toBe('FORBIDDEN');
    expect((await project.fail('read_content', { collection: 'notes', slug: 'private' })).code).toBe(
      'FORBIDDEN',
    );
    expect((await project.call('list_routes')).map(({ route }: any) => route)).toEqual(['/locked']);

    const { ast } = await project.call('read_page', { route: '/locked', format: 'ast' });
    const writes: [string, object][] = [
      ['edit_page', { route: 'krate.config.ts', content: 'export default {};' }],
      ['edit_page', { route: '.krate/mcp.json', content: '{}' }],
      ['edit_ast', { route: '/locked', ast: JSON.stringify(ast) }],
      ['create_page', { route: '/locked-too' }],
      ['create_page', { route: '/free', contentEntry: { slug: 'new' } }],
      ['create_content', { collection: 'notes', slug: 'new' }],
      ['edit_content', { collection: 'notes', slug: 'open', body: 'x' }],
      ['delete_file', { path: '/locked' }],
    ];
    for (const [name, args] of writes) expect((await project.refuse(name, args)).code).toBe('FORBIDDEN');
    expect(project.has('src/pages/free.tsx')).toBe(false);
  });

  test('a broken policy refuses everything, until it is repaired', async () => {
    const project = await openProject({
      '.krate/mcp.json': '{"deny": [',
      'src/pages/index.tsx': page('Home'),
    });
    for (const [name, args] of [
      ['list_files'],
      ['list_routes'],
      ['read_page', { route: '/' }],
      ['create_file', { path: 'a', content: '' }],
    ] as [string, object][])
      expect(await project.fail(name, args)).toMatchObject({
        code: 'FORBIDDEN',
        message: expect.stringContaining('.krate/mcp.json'),
      });
    project.write({ '.krate/mcp.json': '\uFEFF{"writeRoots": ["src"]}\r\n' });
    await project.apply('create_file', { path: 'src/a.txt', content: '' });
    expect((await project.refuse('create_file', { path: 'SRC/b.txt', content: '' })).code).toBe('FORBIDDEN');
  });

  test('the file behind a linked policy cannot be written', async () => {
    const project = await openProject({ 'rules.json': '{"deny": ["a.txt"]}', '.krate/keep': '' });
    symlinkSync('../rules.json', join(project.root, '.krate/mcp.json'));
    expect((await project.refuse('edit_page', { route: 'rules.json', content: '{}' })).code).toBe(
      'FORBIDDEN',
    );
  });

  test('a root that is a link works', async () => {
    const root = scratchFolder({ 'krate.config.ts': 'export default {};' });
    const link = join(scratchFolder(), 'site');
    symlinkSync(root, link);
    await (await serve(link)).apply('create_file', { path: 'a.txt', content: 'A' });
    expect(readFileSync(join(root, 'a.txt'), 'utf8')).toBe('A');
  });

  test('a denied name is denied at any depth, in any case, with all that lies below it', () => {
    const name = fc.stringMatching(/^[a-z][a-z ()+@$^|!{},.-]{0,8}[a-z)]$/);
    fc.assert(
      fc.property(name, fc.array(name), fc.array(name), (denied, above, below) => {
        const rules = new Policy('p.json', 'p.json', JSON.stringify({ deny: [denied] }), []);
        expect(rules.refusal([...above, denied.toUpperCase(), ...below].join('/'), 'read')).toContain(
          '"deny"',
        );
        expect(rules.refusal(`${denied}0`, 'read') ?? '').not.toContain('"deny"');
      }),
      { numRuns: 300 },
    );
  });
});

describe('a policy as people type it', () => {
  const files = { 'src/private/pay.csv': SECRET, 'src/open.txt': 'open' };

  test.each(['src\\private\\**', 'src\\private\\', ' src/private/** ', '*.{csv,xlsx}'])(
    'denies with %j',
    async (glob) => {
      const project = await openProject({ ...files, ...policy({ deny: [glob] }) });
      expect((await project.fail('read_file', { path: 'src/private/pay.csv' })).code).toBe('FORBIDDEN');
      expect((await project.call('read_file', { path: 'src/open.txt' })).content).toBe('open');
    },
  );

  test('refuses everything over a rule with a wrong name, but not over a note', async () => {
    const project = await openProject(files);
    const deny = ['src/private'];
    for (const [rules, hint] of [
      [{ Deny: deny }, 'Did you mean deny?'],
      [{ readonlymode: true }, 'readOnlyMode'],
      [{ permissions: { deny } }, '"permissions" is no rule'],
    ] as const) {
      project.write(policy(rules));
      expect((await project.fail('read_file', { path: 'src/private/pay.csv' })).message).toContain(hint);
    }
    project.write(policy({ $schema: 'x', '//': ['why'], version: 1, allowTasks: [], maxFileBytes: 9 }));
    expect((await project.call('read_file', { path: 'src/open.txt' })).content).toBe('open');
  });
});
