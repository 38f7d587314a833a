import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openExample, openProject, page, type Project, STAND_IN } from './project.js';

const LAYOUT = 'export default ({ children }) => <main>{children}</main>;\n';
const DOCS = `import { docs } from '@krate/core';\nexport default { i18n: { locales: ['en', 'fr'] }, plugins: [docs({ title: 'docs' })] };\n`;

function filesOf(project: Project) {
  const entries = readdirSync(project.root, { recursive: true, withFileTypes: true });
  return Object.fromEntries(
    entries.map((entry) => {
      const path = `${entry.parentPath}/${entry.name}`.slice(project.root.length + 1);
      return [path, entry.isFile() ? project.read(path) : null];
    }),
  );
}

/** Renames, and returns the reply with the files that then differ. A dry run and an undo must leave no trace. */
async function renamed(project: Project, args: object, tool = 'rename') {
  const before = filesOf(project);
  const { dry_run: _dry, ...preview } = await project.call(tool, args);
  expect(filesOf(project)).toEqual(before);
  const reply = await project.apply(tool, args);
  expect(reply).toMatchObject(preview);
  const after = filesOf(project);
  await project.apply('undo');
  expect(filesOf(project)).toEqual(before);
  const changed = Object.entries(after).filter(([path, text]) => text !== null && before[path] !== text);
  return {
    ...reply,
    files: Object.fromEntries(changed),
    gone: Object.keys(before).filter((path) => !(path in after)),
  };
}

describe('a route', () => {
  test('moves with all below it, and the built site has no broken link', async () => {
    const project = await openExample({ KRATE_BINARY: STAND_IN });
    const reply = await project.apply('rename', { from: '/notes', to: '/sky/guides', redirect: true });
    expect(reply.routes).toContain('/notes/moon -> /sky/guides/moon');
    expect(reply.redirects).toEqual(['/notes -> /sky/guides', '/notes/* -> /sky/guides/:splat']);
    expect(await project.call('check')).toMatchObject({ findings: [] });
    expect(project.read('dist/sky/guides/index.html')).toContain('href="/sky/guides/moon"');
    expect(project.read('dist/sky/guides/pleiades/index.html')).toContain('href="/sky/guides/moon"');

    await project.apply('rename', { from: '/sky/guides', to: '/notes', redirect: true });
    expect(JSON.parse(await project.resource('krate://config')).redirects).toEqual([
      { source: '/sky/guides', destination: '/notes', permanent: true },
      { source: '/sky/guides/*', destination: '/notes/:splat', permanent: true },
    ]);
  });

  test('is reached from each of its former addresses, however often it and its section move', async () => {
    const project = await openProject({
      'package.json': '{"devDependencies": {"@krate/core": "0.3.0"}}',
      'krate.config.ts': `export default { output: 'static' };\n`,
      'src/pages/notes/index.tsx': page('Notes'),
      'src/pages/notes/moon.tsx': page('Moon'),
      'src/pages/notes/mars.tsx': page('Mars'),
    });
    /** As Krate's server does it: the first rule that fits, until none does. */
    const endOf = (address: string, rules: { source: string; destination: string }[]): string => {
      const rule = rules.find(({ source }) =>
        source.endsWith('*') ? address.startsWith(source.slice(0, -1)) : address === source,
      );
      return rule
        ? endOf(rule.destination.replace(':splat', address.slice(rule.source.length - 1)), rules)
        : address;
    };
    const former = ['/notes/moon'];
    for (const [from, to, now] of [
      ['/notes', '/guides', '/guides/moon'],
      ['/guides/moon', '/guides/luna', '/guides/luna'],
      ['/guides', '/learn', '/learn/luna'],
      ['/learn', '/notes', '/notes/luna'],
    ] as const) {
      const { warnings } = await project.apply('rename', { from, to, redirect: true });
      expect(warnings.join()).toContain('Only "krate serve" follows');
      former.push(now);
      const { redirects } = JSON.parse(await project.resource('krate://config'));
      expect(former.map((address) => endOf(address, redirects))).toEqual(former.map(() => now));
    }
  });

  test('is followed by every kind of link, and by nothing that only looks like one', async () => {
    const script = (to: string) =>
      `\uFEFF// See /about and "/about".\r\nconst menu = [{ url: '${to}/' }, { url: '/about-us' }, 'https://example.com${to}', 'https://other.org/about'];\r\n` +
      `const html = '<a href="${to}">x</a>', api = base + '/about', v1 = new URL('/about', process.env.API);\r\n` +
      `export default () => <a href="${to}#team" title="about">/about {\`${to}?from=\${menu}\`}</a>;\r\n`;
    const markdown = (to: string) =>
      `---\nlink: ${to}\nhero: { cta: "${to}" }\ntitle: See /about us\n---\n[a](${to} "T") [b][r] <a href='${to}'>c</a> <https://example.com${to}>\n` +
      `Say "/about" or \`[x](/about)\`.\n\n[r]: ${to}#x\n\n- \`\`\`md\n  [no](/about)\n  \`\`\`\n`;
    const config = (to: string) =>
      `export default { site: { url: 'https://example.com' }, redirects: [{ source: '/about/old', destination: '${to}' }], headers: [{ source: '${to}' }] };`;
    const files = (to: string) => ({
      'krate.config.ts': config(to),
      'src/pages/index.tsx': script(to),
      'src/pages/post.md': markdown(to),
      'src/nav.json': `{"items": ["${to}"]}`,
    });
    const project = await openProject({ ...files('/about'), 'src/pages/about.tsx': page('A') });
    const reply = await renamed(project, { from: '/about', to: '/company/über' });
    expect(reply.files).toEqual({ ...files('/company/über'), 'src/pages/company/über.tsx': page('A') });
    expect(reply.warnings).toEqual([expect.stringContaining('joins /about to a computed start')]);
  });

  test('keeps its group, and its guard follows', async () => {
    const middleware = (start: string, login: string) =>
      `export const config = { matcher: ['${start}/:path*', '/((?!api|${login}).*)'] };\n` +
      `export default ({ url }) => url.startsWith('${start}') && Response.redirect(new URL('/${login}', url));\n`;
    const project = await openProject({
      'middleware.ts': middleware('/audit', 'login'),
      'src/pages/login.tsx': page('L'),
      'src/pages/(app)/_layout.tsx': LAYOUT,
      'src/pages/(app)/audit.tsx': page('A'),
      'src/pages/(app)/audit/_layout.tsx': LAYOUT,
      'src/pages/(app)/audit/[id].tsx': page('{`/audit/${id}`}{"/audit/" + id}<a href="/audit/7" />'),
    });
    const reply = await renamed(project, { from: '/audit', to: '/activity' });
    expect([reply.files, reply.warnings]).toEqual([
      {
        'middleware.ts': middleware('/activity', 'login'),
        'src/pages/(app)/activity.tsx': page('A'),
        'src/pages/(app)/activity/_layout.tsx': LAYOUT,
        'src/pages/(app)/activity/[id].tsx': page(
          '{`/activity/${id}`}{"/activity/" + id}<a href="/activity/7" />',
        ),
      },
      undefined,
    ]);
    expect((await renamed(project, { from: '/login', to: '/in' })).files['middleware.ts']).toBe(
      middleware('/audit', 'in'),
    );

    const one = await renamed(project, { from: '/audit', to: '/activity' }, 'move_file');
    expect([Object.keys(one.files), one.warnings]).toEqual([
      ['src/pages/(app)/activity.tsx'],
      expect.arrayContaining([expect.stringContaining('middleware no longer covers /activity')]),
    ]);
    const out = await renamed(project, { from: 'src/pages/(app)/audit.tsx', to: 'src/pages/open.tsx' });
    expect(out.files['middleware.ts']).toBeUndefined();
    expect(out.warnings.join()).toMatch(
      /middleware no longer covers \/open.*\(app\)\/_layout.tsx no longer wraps \/open/,
    );
  });

  test('is followed by a redirect from request.url, an open matcher and links without quotes', async () => {
    const files = (to: string) => ({
      'middleware.ts': `export const config = { matcher: ['${to}(.*)'] };\nexport default (request) => Response.redirect(new URL('${to}/in', request.url));`,
      'src/api/out.ts': `export const GET = (request) => Response.redirect(new URL('${to}', request.url));`,
      'src/pages/post.md': `<a href=${to}>a</a>\r\n\r\n[r]:\r\n  ${to}\r\n\r\n> [q]: ${to}\r\n`,
      'src/html.ts': `export default '<a href=${to}>a</a>';`,
    });
    const pages = (to: string) => ({
      [`src/pages${to}.tsx`]: page('A'),
      [`src/pages${to}/in.tsx`]: page('I'),
    });
    const project = await openProject({ ...files('/admin'), ...pages('/admin') });
    const reply = await renamed(project, { from: '/admin', to: '/staff' });
    expect([reply.files, reply.warnings]).toEqual([{ ...files('/staff'), ...pages('/staff') }, undefined]);

    await project.apply('create_page', { route: '/admin-help' });
    expect((await renamed(project, { from: '/admin', to: '/staff' })).files['middleware.ts']).toMatch(
      /\['\/admin\(\.\*\)', .*'\/staff'/,
    );
  });

  test('that leaves a matcher gets one of its own', async () => {
    const project = await openProject({
      'middleware.ts': 'export const config = { matcher: "/admin/:path*" };',
      'src/pages/admin/index.tsx': page('A'),
      'src/pages/admin/users/[id].tsx': page('U'),
    });
    const { files, warnings } = await renamed(project, {
      from: '/admin/users',
      to: '/people',
      redirect: true,
    });
    expect([files['middleware.ts'], files['krate.config.ts'], warnings]).toEqual([
      'export const config = { matcher: ["/admin/:path*", "/people/:id"] };',
      expect.stringContaining("source: '/admin/users/*', destination: '/people/:splat'"),
      undefined,
    ]);
  });

  test('of a doc stays among the docs, and relative links follow both ways', async () => {
    const project = await openProject({
      'krate.config.ts': DOCS,
      'src/content/docs/a.md': '[b](./b.md#top) [b](../b/) [b](b) ![p](my%20pic.png)\n',
      'src/content/docs/b.md': '[a](a.md) [a](../a/) [a](/docs/a/) [fr](/fr/docs/a)\n',
      'src/content/docs/fr/a.md': '',
      'src/content/docs/my pic.png': Buffer.from([0]),
    });
    const reply = await renamed(project, { from: '/docs/a', to: '/docs/how/to' });
    expect([reply.files, reply.warnings]).toEqual([
      {
        'src/content/docs/how/to.md': '[b](../b.md#top) [b](../../b/) [b](../b) ![p](../my%20pic.png)\n',
        'src/content/docs/b.md': '[a](how/to.md) [a](../how/to/) [a](/docs/how/to/) [fr](/fr/docs/a)\n',
      },
      [expect.stringContaining('rename src/content/docs/fr/a.md too')],
    ]);
    expect((await renamed(project, { from: '/fr/docs/a', to: '/fr/docs/z' })).moved).toEqual([
      'src/content/docs/fr/a.md -> src/content/docs/fr/z.md',
    ]);
    const moved = await renamed(project, { from: '/docs/a', to: '/docs/c' }, 'move_file');
    expect([moved.path, moved.brokenLinksIn]).toEqual(['src/content/docs/c.md', ['src/content/docs/b.md']]);
    expect((await project.refuse('rename', { from: '/docs/a', to: '/guide' })).message).toContain(
      'belongs to the docs',
    );
  });

  test('may be an entry, the home page, an API route or a public file', async () => {
    const project = await openExample();
    project.write({ 'src/api/ping.ts': 'export const GET = () => 1;', 'src/call.ts': "fetch('/api/ping');" });
    const changed = async (from: string, to: string) => (await renamed(project, { from, to })).files;
    expect(await changed('/notes/moon', '/notes/luna')).toEqual({
      'src/content/notes/luna.md': project.read('src/content/notes/moon.md'),
      'src/content/notes/pleiades.md': expect.stringContaining('](/notes/luna)'),
    });
    expect((await changed('/', '/start'))['src/pages/_layout.tsx']).toContain('href="/start" className');
    expect(await changed('/api/ping', '/api/v2/ping')).toEqual({
      'src/api/v2/ping.ts': expect.any(String),
      'src/call.ts': "fetch('/api/v2/ping');",
    });
    expect((await changed('/og.png', '/img/card.png'))['krate.config.ts']).toContain(
      'example.com/img/card.png',
    );
  });

  test.each([
    [{ from: '/about', to: '/notes' }, 'serves /notes already'],
    [{ from: '/about', to: '/about/' }, 'both /about'],
    [{ from: '/notes/moon', to: '/notes/2027/moon' }, 'served at /notes/[slug]'],
    [{ from: '/about', to: '/api/about' }, 'for API routes'],
    [{ from: '/about', to: '/_about' }, 'would be no page'],
    [{ from: '/abuot', to: '/team' }, 'Did you mean /about'],
    [{ from: 'src/pages/notes', to: '/guides' }, 'is a folder'],
    [{ from: 'src/styles', to: 'src/css' }, 'src/styles/.env'],
    [{ from: '/notes/moon', to: '/notes/pleiades' }, 'exists already'],
    [{ from: 'src/components', to: '../out' }, 'without ".."'],
  ])('refuses %j', async (args, words) => {
    const project = await openExample();
    project.write({ 'src/styles/.env': 'A=1' });
    expect((await project.refuse('rename', args)).message).toContain(words);
  });
});

describe('a file or a folder', () => {
  test.each([
    [
      { 'tsconfig.json': '{"compilerOptions": {"baseUrl": "./src", "paths": {"@/*": ["./src/*"]}}}' },
      '@/parts/card',
      '@/ui/card',
    ],
    [{ 'tsconfig.json': '{"compilerOptions": {"baseUrl": "src"}}' }, 'parts/card', 'ui/card'],
    [
      {
        'tsconfig.json': '{"extends": ["./conf/base"]}',
        'conf/base.json': '{"compilerOptions": {"paths": {"~/*": ["../src/*"]}}}',
      },
      '~/parts/card',
      '~/ui/card',
    ],
    [
      { 'tsconfig.json': '{"compilerOptions": {"paths": {"#card": ["./src/parts/card.tsx"]}}}' },
      '#card',
      '#card',
    ],
    [
      { 'tsconfig.json': '{"compilerOptions": {"baseUrl": "src", "paths": {"@p/*": ["parts/*"]}}}' },
      '@p/card',
      '@p/card',
    ],
  ])('is still imported with %j', async (configs, specifier, expected) => {
    const project = await openProject({
      ...configs,
      'src/parts/card.tsx': "import '../../../shared/x';\nexport const a = 1;",
      'src/use.ts': `import { a } from '${specifier}';`,
    });
    expect((await project.apply('rename', { from: 'src/parts', to: 'src/ui' })).warnings).toBeUndefined();
    expect(project.read('src/use.ts')).toBe(`import { a } from '${expected}';`);
    expect(project.has('src/parts')).toBe(false);
    expect((await project.call('delete_file', { path: 'src/ui/card.tsx' })).importers).toEqual([
      'src/use.ts',
    ]);
    await project.apply('move_file', { from: 'src/ui/card.tsx', to: 'card.tsx' });
    expect(project.read('card.tsx')).toContain("'../shared/x'");
  });

  test('is followed by computed imports, type references and image sets', async () => {
    const script = (way: string) =>
      `/// <reference path="${way}/a.ts" />\ndeclare module '${way}/a' {}\n` +
      `export const load = (name) => import(\`${way}/\${name}.ts\`), bg = new URL('${way}/bg.png', import.meta.url);\n`;
    const style = (way: string) => `@IMPORT "${way}/a.css";\np { background: image-set("${way}/bg.png" 1x) }`;
    const project = await openProject({
      ...Object.fromEntries(['a.ts', 'b.ts', 'a.css', 'bg.png'].map((name) => [`src/ui/${name}`, ''])),
      'src/use.ts': script('./ui'),
      'src/use.css': style('./ui'),
    });
    const folder = await renamed(project, { from: 'src/ui', to: 'kit' });
    expect(folder.files).toMatchObject({ 'src/use.ts': script('../kit'), 'src/use.css': style('../kit') });
    expect(folder.warnings).toBeUndefined();
    const importer = await renamed(project, { from: 'src/use.ts', to: 'src/lib/use.ts' });
    expect([importer.files, importer.warnings]).toEqual([{ 'src/lib/use.ts': script('../ui') }, undefined]);
    expect((await renamed(project, { from: 'src/ui/b.ts', to: 'src/b.ts' })).warnings).toEqual([
      expect.stringContaining('src/use.ts imports from src/ui by a computed name'),
    ]);
  });

  test('is followed by the paths in the config, also by those that were defaults', async () => {
    const config = `import { docs } from '@krate/core';
export default {
  checks: { custom: ['./checks/a.ts'] }, // Ours.
  serverDirs: ['src/server'],
  content: { notes: {} },
  plugins: [docs({ title: 'checks' })],
};`;
    const project = await openProject({
      'krate.config.ts': config,
      'checks/a.ts': '',
      'src/server/a.tsx': '',
      'src/pages/index.tsx': page('Home'),
      'src/content/notes/a.md': '',
      'src/content/docs/a.md': '',
    });
    const configAfter = async (from: string, to: string, tool?: string) => {
      const { files, warnings } = await renamed(project, { from, to }, tool);
      expect(warnings).toBeUndefined();
      return files['krate.config.ts'];
    };
    expect(await configAfter('checks/a.ts', 'rules/b.ts', 'move_file')).toBe(
      config.replace('checks/a', 'rules/b'),
    );
    expect(await configAfter('checks', 'rules')).toBe(config.replace('checks/a', 'rules/a'));
    expect(await configAfter('src/server', 'src/back')).toBe(config.replace('src/server', 'src/back'));
    expect(await configAfter('src/pages', 'app')).toBe(config.replace('\n};', "\n  pagesDir: 'app',\n};"));
    expect(await configAfter('src/content', 'texts')).toBe(
      config
        .replace('{}', "{ dir: 'texts/notes' }")
        .replace("'checks' }", "'checks', contentDir: 'texts/docs' }"),
    );
  });
});
