import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { compilers, isMissing, openProject, REAL, serve, STAND_IN } from '../krate/project.js';
import { scratchFolder } from '../support/scratch.js';

const SEO = "seo: { baseUrl: 'https://example.com', siteName: 'Site', image: 'https://example.com/og.png' }";
const config = (more = '') => `export default { ${SEO}, ${more} };\n`;
const page = (name: string, line4 = '') => `export default function Page() {
  return <main>
    <Head><title>${name}</title><meta name="description" content="About ${name}" /></Head><h1>${name}</h1>
    ${line4}
  </main>;
}
`;
const standIn = { KRATE_BINARY: STAND_IN };
const rulesOf = ({ findings }: any) => findings.map(({ rule, severity }: any) => `${rule} ${severity}`);

describe.each(compilers)('with %s', (_name, env) => {
  test.skipIf(isMissing(env) || (env === REAL && !process.env.TEST_THOROUGH))(
    'a failed build is a finding, also when it is checked again',
    async () => {
      const project = await openProject(
        {
          'krate.config.ts': config(),
          'src/pages/a.tsx': page('A'),
          'src/pages/b.tsx': page('B', '<p>{(}</p>'),
        },
        env,
      );
      for (const _round of [1, 2]) {
        expect(await project.call('check')).toMatchObject({
          failing: true,
          findings: [{ rule: 'build/error', file: 'src/pages/b.tsx', line: 4 }],
        });
      }
    },
  );
});

test('findings name their file and line, and a fault of the layout is one', async () => {
  const project = await openProject(
    {
      'krate.config.ts': config('content: { notes: {} }'),
      'src/pages/_layout.tsx':
        "import Logo from '../logo';\nexport default ({ children }) => <div><Logo />{children}</div>;\n",
      'src/logo.tsx':
        'export default function Logo() {\n  return <img src="/logo.png" width={1} height={1} />;\n}\n',
      'src/pages/a.tsx': page(
        'A',
        '<a href="/b/">B</a><a href="/api/x">API</a><a href="/notes/one#no">No</a>',
      ),
      'src/pages/b.tsx': page('B', '<h3>Deep</h3>'),
      'src/pages/notes/[slug].tsx': `import { getCollection } from 'krate/content';
        export const generateStaticParams = () => getCollection('notes').map(({ slug }) => ({ slug }));
        ${page('Note', "<div dangerouslySetInnerHTML={{ __html: getCollection('notes')[0].html }} />")}`,
      'src/content/notes/one.md': '---\r\ntitle: One\r\n---\r\n\r\nSee [this](/nowhere).\r\n',
    },
    standIn,
  );
  expect((await project.call('check')).findings).toMatchObject([
    {
      rule: 'a11y/img-alt',
      category: 'a11y',
      severity: 'error',
      file: 'src/logo.tsx',
      line: 2,
      col: 10,
      count: 3,
    },
    { rule: 'a11y/heading-order', route: '/b', file: 'src/pages/b.tsx', line: 4 },
    { rule: 'a11y/broken-anchor', route: '/a', file: 'src/pages/a.tsx', line: 4 },
    { rule: 'seo/broken-link', route: '/notes/one', file: 'src/content/notes/one.md', line: 5 },
  ]);
  expect(rulesOf(await project.call('check', { route: '/b' }))).toEqual([
    'a11y/img-alt error',
    'a11y/heading-order warning',
  ]);
  expect((await project.fail('check', { route: '/c' })).code).toBe('NOT_FOUND');
});

test('never reports on a stale build', async () => {
  const project = await openProject({ 'krate.config.ts': config(), 'src/pages/a.tsx': page('A') }, standIn);

  expect(rulesOf(await project.call('check'))).toEqual([]);

  const withoutCompiler = await serve(project.root);
  expect(rulesOf(await withoutCompiler.call('check'))).toEqual([]);

  project.write({ 'src/pages/a.tsx': page('A', '<button />') });
  expect(await withoutCompiler.fail('check')).toMatchObject({
    code: 'UNSUPPORTED',
    message: expect.stringContaining('src/pages/a.tsx changed'),
  });
  expect((await project.fail('screenshot', { route: '/a' })).code).toBe('CONFLICT');
  expect(rulesOf(await project.call('check'))).toEqual(['a11y/accessible-name warning']);
});

test("still gives findings when Krate's own gate fails the build over them", async () => {
  const gate = `#!/usr/bin/env node
    await import(${JSON.stringify(pathToFileURL(STAND_IN))});
    console.error('  x Checks: 1 error(s)\\nBuild error: quality checks failed');
    process.exitCode = 1;`;
  const binary = join(scratchFolder({ 'krate.mjs': gate }), 'krate.mjs');
  chmodSync(binary, 0o755);
  const files = {
    'krate.config.ts': config("checks: { a11y: 'error' }"),
    'src/pages/a.tsx': page('A', '<button />'),
  };
  const project = await openProject(files, { KRATE_BINARY: binary });
  expect(rulesOf(await project.call('check'))).toEqual(['a11y/accessible-name error']);
});

test("merges Krate's own findings with ours, and never passes after a failed build", async () => {
  const rules = `export default (html) => [
    html.includes('TODO') && { rule: 'house/no-todo', severity: 'error', message: 'A TODO is left', hint: 'Finish it' },
    html.includes('<button') && { rule: 'a11y/accessible-name', severity: 'warning', message: 'button has no name' },
    html.includes('<button') && { rule: 'perf/island-budget', severity: 'warning', message: '9 KB of islands' },
  ].filter(Boolean);`;
  const project = await openProject(
    {
      'krate.config.ts': config("checks: { custom: ['./rules.ts'] }"),
      'rules.ts': rules,
      'src/pages/a.tsx': page('A', 'TODO'),
      'src/pages/b.tsx': page('B', '<button />'),
    },
    standIn,
  );
  const report = await project.call('check');
  expect([report.failing, report.skipped]).toEqual([true, undefined]);
  expect(report.findings).toMatchObject([
    { rule: 'house/no-todo', severity: 'error', route: '/a', file: 'src/pages/a.tsx', hint: 'Finish it' },
    { rule: 'perf/island-budget', severity: 'warning', route: '/b' },
    { rule: 'a11y/accessible-name', line: 4 },
  ]);
  expect(rulesOf(await project.call('check', { route: '/b' }))).toContain('build/error error');

  project.write({ 'middleware.ts': 'export function middleware( {' });
  expect((await project.call('check')).findings).toContainEqual(
    expect.objectContaining({ rule: 'build/error', file: 'middleware.ts' }),
  );
});

test('the path of site.url is the base of every link', async () => {
  const project = await openProject(
    {
      'krate.config.ts':
        "export default { site: { url: 'https://example.com/shop' }, checks: { ignore: ['seo/og', 'seo/og-image'] } };",
      'src/pages/a.tsx': page('A', '<a href="/shop/a">A</a><a href="https://example.com/shop/gone">Gone</a>'),
    },
    standIn,
  );
  expect((await project.call('check')).findings).toMatchObject([
    { rule: 'seo/canonical', hint: 'Set site.url.' },
    { rule: 'seo/broken-link', message: expect.stringContaining('"/gone"') },
  ]);
});

test('tags that Krate makes from the config are fixed there', async () => {
  const project = await openProject({ 'src/pages/a.tsx': page('A'), 'src/pages/b.tsx': page('B') }, standIn);
  const { findings } = await project.call('check');
  expect(findings.map(({ rule }: any) => rule)).toEqual([
    'seo/canonical',
    'seo/og',
    'seo/og',
    'seo/og',
    'seo/og-image',
  ]);
  expect(findings[0]).toMatchObject({ file: 'krate.config.ts', count: 2, hint: 'Set seo.baseUrl.' });
});

test("obeys the project's checks", async () => {
  const faults = '<img src="/a.png" /><button /><script src="/app.js" />';
  const project = await openProject(
    { 'src/pages/a.tsx': page('A', faults), 'public/app.js': ' '.repeat(3000) },
    standIn,
  );
  const check = (checks: string) => {
    project.write({ 'krate.config.ts': config(`checks: { ${checks} }`) });
    return project.call('check');
  };
  const lenient = await check("a11y: 'warning', perf: false, rules: { 'a11y/img-alt': true }");
  expect([rulesOf(lenient), lenient.failing]).toEqual([
    ['a11y/img-alt warning', 'a11y/accessible-name warning'],
    false,
  ]);
  const strict = await check(
    "a11y: 'off', rules: { 'a11y/accessible-name': 'warning', 'perf/image-dims': 'error' }, ignore: ['perf/image-dims'], failOn: 'warning'",
  );
  expect([rulesOf(strict), strict.failing]).toEqual([['a11y/accessible-name warning'], true]);
  const budgets = await check('a11y: false, budget: { js: 2, hydration: 3, route: 3, islandJS: 1 }');
  expect(rulesOf(budgets)).toEqual([
    'perf/image-dims warning',
    'perf/js-budget warning',
    'perf/route-budget warning',
  ]);
  expect(budgets.skipped).toBeUndefined();
  expect((await (await serve(project.root)).call('check')).skipped.join()).toContain(
    'island-budget did not run',
  );
  expect(await check('enabled: false')).toMatchObject({
    findings: [],
    skipped: [expect.stringContaining('turns checks off')],
  });
});
