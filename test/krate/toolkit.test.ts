import { encode } from 'gpt-tokenizer';
import { beforeAll, expect, test } from 'vitest';
import { checkSyntax } from '../../src/workspace/syntax-checks.js';
import { openExample, type Project, STAND_IN } from './project.js';

let project: Project;
beforeAll(async () => void (project = await openExample({ KRATE_BINARY: STAND_IN })));

const complete = async (ref: any, name: string, value = '', others = {}) =>
  (await project.client.complete({ ref, argument: { name, value }, context: { arguments: others } }))
    .completion.values;

/** Makes the calls that a prompt spells out, with `extra` for what it leaves to the agent. */
async function follow(name: string, args: Record<string, string>, extra: Record<string, object> = {}) {
  const { messages } = await project.client.getPrompt({ name, arguments: args });
  const { text } = messages[0]!.content as any;
  for (const [uri] of text.matchAll(/krate:\/\/\w+/g))
    expect(JSON.parse(await project.resource(uri))).toBeTypeOf('object');
  for (const [, tool, json] of text.matchAll(/[Cc]all (\w+) with (\{.*\})/g))
    await project.call(tool, { ...JSON.parse(json), ...extra[tool] });
  return text;
}

test('each tool is annotated by what it does, and only writes take apply', async () => {
  const { tools } = await project.client.listTools();
  const names = (wanted: (tool: any) => unknown) => tools.filter(wanted).map(({ name }) => name);
  expect(names(({ annotations }) => annotations.readOnlyHint)).toEqual(
    expect.arrayContaining([
      'list_routes',
      'read_page',
      'read_content',
      'search_docs',
      'list_files',
      'read_file',
      'list_changes',
    ]),
  );
  const destructive = [
    'edit_file',
    'edit_page',
    'edit_ast',
    'delete_file',
    'move_file',
    'rename',
    'batch_edit',
    'edit_content',
    'undo',
  ];
  expect(names(({ annotations }) => annotations.destructiveHint)).toEqual(destructive);
  expect(
    names(({ inputSchema }) => inputSchema.properties.apply).filter((name) => !destructive.includes(name)),
  ).toEqual(['create_page', 'create_file', 'create_component', 'create_content', 'import_content']);
  expect(names(({ annotations }) => annotations.idempotentHint)).toContain('build');
  expect(project.client.getInstructions()!.length).toBeLessThan(2048);
  expect(encode(JSON.stringify(tools)).length).toBeLessThanOrEqual(5000);
});

test('resources describe the project', async () => {
  const json = async (name: string) => JSON.parse(await project.resource(`krate://${name}`));
  expect(await json('routes')).toEqual(await project.call('list_routes'));
  expect(await json('manifest')).toEqual({ built: false });
  expect((await json('content')).notes).toMatchObject({
    count: 3,
    fields: { title: { type: 'string', required: true } },
  });
  expect((await json('graph')).files['src/components/magnification/magnification.tsx']).toEqual([
    'src/pages/index.tsx',
  ]);
  expect(await json('page/')).toMatchObject({
    content: project.read('src/pages/index.tsx'),
    ast: { kind: 'Program' },
  });
  expect((await json('page/notes/%5Bslug%5D')).source).toBe('src/pages/notes/[slug].tsx');
  await expect(json('page/abuot')).rejects.toThrow('Did you mean /about');
});

test('routes, templates, collections and slugs complete', async () => {
  expect(await complete({ type: 'ref/resource', uri: 'krate://page/{+route}' }, 'route', 'ab')).toEqual([
    '/about',
  ]);
  expect(await complete({ type: 'ref/resource', uri: 'krate://docs/{+slug}' }, 'slug', 'tiers')).toEqual([
    'core-concepts/component-tiers',
  ]);
  expect(await complete({ type: 'ref/prompt', name: 'add-page' }, 'template', 'de')).toEqual(['detail']);
  expect(await complete({ type: 'ref/prompt', name: 'publish-content' }, 'collection')).toEqual(['notes']);
  expect(
    await complete({ type: 'ref/prompt', name: 'publish-content' }, 'slug', 'mo', { collection: 'notes' }),
  ).toEqual(['moon']);
});

test('following the prompts publishes a page and an entry', async () => {
  await follow('explore', {});
  await follow('add-page', { route: '/gear', title: 'Gear "list"' }, { create_page: { apply: true } });
  const data = { title: 'Orion', description: 'A nebula.', date: '2027-01-01' };
  await follow(
    'publish-content',
    { collection: 'notes', slug: 'orion' },
    { create_content: { data, apply: true } },
  );
  await follow('fix-checks', { route: '/gear' });
  expect(project.read('dist/gear/index.html')).toContain('<h1>Gear &#34;list&#34;</h1>');
  expect(project.read('dist/notes/orion/index.html')).toContain('<h1>Orion</h1>');
});

// These questions and their pages are model-labelled.
test.each([
  ['how do I add a blog with posts', 'features/typed-routes'],
  ['shared header and footer on all pages', 'core-concepts/routing'],
  ['component without client javascript', 'core-concepts/component-tiers'],
  ['useState equivalent', 'core-concepts/reactivity'],
  ['enable tailwind', 'core-concepts/styling'],
  ['multi-line value in frontmatter', 'core-concepts/markdown'],
  ['handle a POST request', 'features/api-routes'],
  ['deploy to github pages', 'guides/deployment'],
  ['turn off a check rule', 'features/quality-checks'],
  ['call server code from a form', 'guides/server-actions'],
  ['translate the docs into French', 'guides/internationalization'],
  ['write a plugin hook', 'features/plugins'],
  ['share a base config between projects', 'configuration'],
  ['responsive images', 'features/built-in-components'],
])('search_docs answers "%s"', async (query, slug) => {
  expect((await project.call('search_docs', { query, limit: 3 })).map((hit: any) => hit.slug)).toContain(
    slug,
  );
});

test('a hit has a bounded excerpt, and leads to its whole page', async () => {
  const [hit, ...others] = await project.call('search_docs', {
    query: 'middleware',
    limit: 1,
    maxChars: 5,
    full: true,
  });
  expect([others, hit.path]).toEqual([[], '/docs/features/middleware/']);
  expect(hit.excerpt.length).toBeGreaterThan(40);
  expect(hit.excerpt.length).toBeLessThanOrEqual(80);
  expect(hit.content).toContain('export function middleware');
  expect(await project.resource(hit.resource)).toMatch(/^# Middleware/);
});

test('every example in the docs parses', async () => {
  const slugs = await complete({ type: 'ref/resource', uri: 'krate://docs/{+slug}' }, 'slug');
  expect(slugs.length).toBeGreaterThanOrEqual(15);
  for (const slug of slugs) {
    for (const [, language, code] of (await project.resource(`krate://docs/${slug}`)).matchAll(
      /```(tsx?)\n(.*?)```/gs,
    ))
      expect(await checkSyntax(`example.${language}`, code!), slug).toEqual([]);
  }
});
