import { describe, expect, test } from 'vitest';
import { sha256 } from '../../src/common/hash.js';
import { openProject, page } from './project.js';

const FILES = {
  'src/ui/card.tsx':
    '// The Card.\nexport default function Card() {\n  return <p title="Card">Café</p>;\n}\nexport { Card };\n',
  'src/pages/a.tsx': `import { Card as C } from '../ui/card';\r\n${page('<C></C>{x.Card}<a href="/b#x" />')}`,
  'src/pages/b.mdx': "import Tile from '../ui/card';\n\n<Tile /> cafe\u0301\n",
  '.env': 'Card=1',
  'dist/a.js': 'Card',
};
const places = (hits: any[]) =>
  hits.map(({ path, line, col, kind }) => `${path}:${line}:${col} ${kind ?? ''}`.trim());

test('search_project finds text by line, in pages, and leaves out what is hidden or built', async () => {
  const project = await openProject({ ...FILES, 'long.txt': `${'a'.repeat(5000)}needle${'a'.repeat(5000)}` });
  const search = async (args: object) => places((await project.call('search_project', args)).matches);
  expect(await search({ query: 'CAFÉ' })).toEqual(['src/pages/b.mdx:3:10', 'src/ui/card.tsx:3:26']);
  expect(await search({ query: "card';$", regex: true, glob: 'src/pages' })).toEqual([
    'src/pages/a.tsx:1:34',
    'src/pages/b.mdx:1:25',
  ]);
  const first = await project.call('search_project', {
    query: 'Card',
    caseSensitive: true,
    limit: 4,
    context: 1,
  });
  const rest = await project.call('search_project', {
    query: 'Card',
    caseSensitive: true,
    cursor: first.nextCursor,
  });
  expect([first.truncated, rest.truncated, rest.count, first.matches[2].context]).toEqual([
    true,
    false,
    2,
    ['// The Card.', 'export default function Card() {'],
  ]);
  expect((await project.call('search_project', { query: 'needle' })).matches[0].text).toMatch(
    /^…a{50}needlea{144}…$/,
  );
  expect((await project.fail('search_project', { query: '(', regex: true })).message).toContain(
    'leave out regex',
  );
});

test('find_references follows a name through its aliases, and a file or a route through imports and links', async () => {
  const project = await openProject(FILES);
  const { definitions, references } = await project.call('find_references', { symbol: 'Card' });
  expect([definitions, places(references)]).toEqual([
    ['src/ui/card.tsx:2'],
    [
      'src/pages/a.tsx:1:10 import',
      'src/pages/a.tsx:3:15 reference',
      'src/pages/b.mdx:1:8 import',
      'src/pages/b.mdx:3:2 reference',
      'src/ui/card.tsx:2:25 definition',
      'src/ui/card.tsx:5:10 export',
    ],
  ]);
  const uses = async (symbol: string) =>
    places((await project.call('find_references', { symbol })).references);
  expect(await uses('src/ui/card.tsx')).toEqual([
    'src/pages/a.tsx:1:28 import',
    'src/pages/b.mdx:1:19 import',
  ]);
  expect(await uses('/b')).toEqual(['src/pages/a.tsx:3:38 link']);
});

test('read_files gives each file or its error, and names what does not fit', async () => {
  const project = await openProject({ ...FILES, '1.txt': 'a'.repeat(30_000), '2.txt': 'b'.repeat(30_000) });
  expect(
    await project.call('read_files', { paths: ['/b', '.env', 'src/ui/crad.tsx', '1.txt', '2.txt'] }),
  ).toMatchObject({
    files: [
      { path: 'src/pages/b.mdx', content: FILES['src/pages/b.mdx'] },
      { error: expect.stringContaining('secrets') },
      { error: expect.stringContaining('Did you mean src/ui/card.tsx') },
      { truncated: true, next: 20_000 },
    ],
    unread: ['2.txt'],
  });
});

test('edit_file refuses a file that has changed since it was read', async () => {
  const project = await openProject(FILES);
  const { sha256: read } = await project.call('read_page', { route: '/b' });
  const { sha256: next } = await project.apply('edit_file', {
    route: '/b',
    find: '<Tile /> ',
    replace: '',
    expectedSha256: read,
  });
  expect(next).toBe(sha256(project.read('src/pages/b.mdx')));
  for (const path of ['/b', 'gone.txt'])
    expect((await project.refuse('edit_file', { path, content: 'x', expectedSha256: read })).code).toBe(
      'CONFLICT',
    );
});

describe('batch_edit', () => {
  test('runs its edits in order, judges the result, and is undone at once', async () => {
    const project = await openProject(FILES);
    const { warnings, updatedImports } = await project.apply('batch_edit', {
      edits: [
        {
          op: 'move',
          path: 'src/ui/card.tsx',
          to: 'src/tile.tsx',
          expectedSha256: sha256(FILES['src/ui/card.tsx']),
        },
        { path: 'src/tile.tsx', find: '{ Card }', replace: '{ Card as Tile' },
        { path: 'src/tile.tsx', find: 'as Tile', replace: 'as Tile }' },
        { route: '/a', find: "Card as C } from '../ui/card'", replace: "Tile as C } from '../tile'" },
        { op: 'create', path: '/c', content: page('C') },
        { path: '/c', find: '>C<', replace: '>D<' },
        { op: 'create', path: 'temp.txt', content: '' },
        { path: 'temp.txt', delete: true },
      ],
    });
    expect([warnings, updatedImports]).toEqual([undefined, ['src/pages/b.mdx']]);
    expect([project.read('src/pages/c.tsx'), project.has('temp.txt'), project.has('src/ui')]).toEqual([
      page('D'),
      false,
      false,
    ]);
    await project.apply('undo');
    for (const [path, text] of Object.entries(FILES)) expect(project.read(path)).toBe(text);
    expect(project.has('src/tile.tsx')).toBe(false);
  });

  test.each([
    [{ path: '/a', find: 'nothing', replace: '' }, 'edits[1]: "find" does not occur'],
    [{ op: 'create', path: '/a', content: 'x' }, 'exists already'],
    [{ path: 'x.ts', content: 'let (' }, 'would not parse'],
    [{ op: 'move', path: '.env', to: 'env.txt' }, 'secrets'],
    [{ op: 'delete', path: '/b', expectedSha256: 'abc' }, 'has changed'],
    [{ op: 'create', path: 'src/pages/new/index.md', content: '' }, 'serves /new already'],
  ])('writes nothing with %j', async (edit, words) => {
    const project = await openProject(FILES);
    const edits = [{ path: 'src/pages/new.md', content: 'New' }, edit];
    expect((await project.refuse('batch_edit', { edits })).message).toContain(words);
    expect(project.has('src/pages/new.md')).toBe(false);
  });
});

describe('edit_ast with a selector', () => {
  const source = `export default function Page(props: Props) {
  return (
    <ul class="menu">
      <li><a href="/a">A</a></li>
      {/* Kept */}
      <li><a href="/b">B</a></li>
    </ul>
  );
}
`;
  test.each([
    [{ selector: 'a[href="/b"] > JSXText', ast: 'Bee & co' }, '>B<', '>Bee & co<'],
    [
      { selector: 'a:contains(A) JSXAttr', ast: { kind: 'JSXAttr', name: 'href', value: '/b' } },
      '"/a"',
      '"/b"',
    ],
    [{ selector: 'ul.menu', op: 'append', ast: '<li>C</li>' }, '    </ul>', '      <li>C</li>\n    </ul>'],
    [{ selector: 'ul', op: 'append', ast: 'id="m"' }, '"menu"', '"menu" id="m"'],
    [{ selector: 'a[href="/a"]', op: 'after', ast: ' 1 < 2' }, 'A</a>', "A</a>{' 1 < 2'}"],
    [{ selector: 'JSXAttr[value="/b"]', ast: '{url}' }, '"/b"', '{url}'],
    [{ selector: 'li:last-child', ast: '<li>\n  B\n</li>' }, '<a href="/b">B</a>', '\n        B\n      '],
    [
      { selector: 'Program', op: 'append', ast: 'export const a = 1;' },
      '\n}\n',
      '\n}\nexport const a = 1;\n',
    ],
    [{ selector: '/body/0/declaration/params/0', op: 'remove' }, 'props: Props', ''],
    [{ selector: 'li:first-child', op: 'remove' }, '<li><a href="/a">A</a></li>\n      ', ''],
    [{ selector: 'JSXAttr[name=class]', op: 'after', ast: 'id="m"' }, '"menu"', '"menu" id="m"'],
    [
      { selector: 'body[0].declaration.body[0]', op: 'before', ast: 'const a = 1;' },
      '  return',
      '  const a = 1;\n  return',
    ],
    [{ selector: 'FnDecl[name=Page] > Param', ast: '{ a }: Props' }, 'props:', '{ a }:'],
  ])('%j changes that node alone', async (args, from, to) => {
    const project = await openProject({ 'src/pages/a.tsx': source });
    await project.apply('edit_ast', { route: '/a', ...args });
    expect(project.read('src/pages/a.tsx')).toBe(source.replace(from, to));
  });

  test('needs exactly one node, which read_page helps to find', async () => {
    const project = await openProject({ 'src/pages/a.tsx': source });
    const { nodes } = await project.call('read_page', { route: '/a', selector: 'JSXElement[name=a]' });
    expect(nodes).toMatchObject([{ line: 4 }, { line: 6, ast: { name: 'a' } }]);
    const refusal = async (args: object) =>
      (await project.refuse('edit_ast', { route: '/a', ast: '<b />', ...args })).message;
    expect(await refusal({ selector: 'a' })).toContain(`${nodes[1].path} (line 6)`);
    expect(await refusal({ selector: 'table' })).toContain('finds no node');
    expect(await refusal({ selector: 'a[' })).toContain('neither a path nor CSS');
    expect(await refusal({ selector: nodes[0].path, ast: '<b' })).toContain('would not parse');
    expect(await refusal({ selector: 'ul', op: 'after' })).toContain('needs a list');
  });
});

describe("the policy's redact", () => {
  const SECRET = 'sk-Live&0123456789abcdefghij';
  const files = {
    '.krate/mcp.json': JSON.stringify({ redact: ['', SECRET] }),
    '.krate/dev.log': 'Log',
    'krate.config.ts': `export default { content: { notes: {} }, site: { name: '${SECRET}' } };`,
    'src/pages/a.tsx': `const key = '${SECRET}';\n${page('{key}')}`,
    'src/content/notes/n.md': `---\nkey: ${SECRET}\n---\n${SECRET}\n`,
    'dist/a/index.html': SECRET.replace('&', '&amp;'),
  };

  test('hides the value from every reply, also in pieces', async () => {
    const project = await openProject(files);
    const replies = [await project.resource('krate://config'), await project.resource('krate://page/a')];
    for (const [tool, args] of [
      ['read_file', { path: '/a', offset: 16, limit: 20 }],
      ['read_files', { paths: ['/a'] }],
      ['read_page', { route: '/a', format: 'all' }],
      ['read_content', { collection: 'notes', slug: 'n' }],
      ['search_project', { query: 'key' }],
      ['search_project', { query: 'Live.\\d+', regex: true }],
      ['find_references', { symbol: 'key', context: 2 }],
      ['edit_file', { path: '/a', find: "const key = 'sk-Lx", replace: '' }],
      ['edit_file', { path: '/a', find: "';", replace: `'; ${' '.repeat(40)})` }],
      ['batch_edit', { edits: [{ op: 'delete', path: '/a' }] }],
      ['rename', { from: '/a', to: '/b' }],
    ] as const)
      replies.push((await project.raw(tool, args)).content[0].text);
    expect(replies.join()).toContain('[redacted:2]');
    for (const reply of replies) expect(reply).not.toMatch(/sk-Li|0123|ghij/);
    expect((await project.fail('read_file', { path: '.krate/dev.log' })).code).toBe('FORBIDDEN');
  });

  test('survives an edit of what was read, and cannot be copied elsewhere', async () => {
    const project = await openProject(files);
    const { content } = await project.call('read_file', { path: '/a' });
    await project.apply('edit_file', { path: '/a', content: content.replaceAll('key', 'token') });
    expect(project.read('src/pages/a.tsx')).toBe(files['src/pages/a.tsx'].replaceAll('key', 'token'));
    expect((await project.refuse('create_file', { path: 'public/a.txt', content })).message).toContain(
      'hidden value',
    );
  });
});
