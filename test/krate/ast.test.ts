import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyAst, readAst } from '../../src/krate/source/ast/ast.js';
import { parseScript } from '../../src/workspace/parse-script.js';
import { openProject } from './project.js';

const SOURCE = `// @server
import Card, { type Props, Badge as B, Row } from "./card"; // the card
import './a.css'

/** What a post has. */
interface Post<T = string> { title: T }

const posts: Post[] = [
  // newest first
  { title: 'One 😀', 'data-n': 1_000 }, // pinned
  { title: "Two" } /* older */,
];

@runtime
export const Live = async <T,>(a: T, ...rest: number[]): Promise<number> => (1 + 2) * await count( /* all */ );

// The page.
export default function Page({ id }: Props, size = 2) {
  if (!posts?.[0]) return null; // none yet
  for (const post of posts) log(post satisfies Post);
  return (
    <main   class='page' hidden {...rest}>
      {/* the heading */}
      <h1>Tom &amp; Jerry</h1>
      Hello <b>{size > 1 ? id : 'none'}</b>
      <img src="/a.png" />
      {posts.map(post => <Card title={post.title} />)}
    </main>
  );
}
`;

const nodesOf = (node: any): any[] => [
  node,
  ...Object.values(node)
    .flat()
    .flatMap((child: any) => (child?.kind ? nodesOf(child) : [])),
];
const find = (tree: any, like: object) =>
  nodesOf(tree).find((node) => Object.entries(like).every(([key, value]) => node[key] === value));
const id = (name: string) => ({ kind: 'Identifier', name });
const text = (value: string) => ({ kind: 'JSXText', value });

async function edit(source: string, change: (tree: any) => unknown) {
  const tree = await readAst('a.tsx', source);
  change(tree);
  return applyAst('a.tsx', source, JSON.stringify(tree));
}

describe('an edit changes only its own text', () => {
  test.each<[string, (tree: any) => unknown, string, string]>([
    ['text', (tree) => (find(tree, { value: 'Tom & Jerry' }).value = 'Hi'), 'Tom &amp; Jerry', 'Hi'],
    [
      'text that looks like markup',
      (tree) => (find(tree, { value: 'Tom & Jerry' }).value = '<{a}>'),
      'Tom &amp; Jerry',
      '{"<{a}>"}',
    ],
    ['a string', (tree) => (find(tree, { value: 'One 😀' }).value = "It's\n"), 'One 😀', "It\\'s\\n"],
    [
      'a tag',
      (tree) => (find(tree, { name: 'h1' }).name = 'h2'),
      'h1>Tom &amp; Jerry</h1',
      'h2>Tom &amp; Jerry</h2',
    ],
    ['an attribute', (tree) => (find(tree, { name: 'class' }).value = 'wide'), "'page'", "'wide'"],
    [
      'a new attribute',
      (tree) => find(tree, { name: 'img' }).attributes.push({ kind: 'JSXAttr', name: 'alt', value: '' }),
      '.png"',
      '.png" alt=""',
    ],
    [
      'a first attribute',
      (tree) =>
        (find(tree, { name: 'h1' }).attributes = [{ kind: 'JSXAttr', name: 'id', expression: id('id') }]),
      '<h1>',
      '<h1 id={id}>',
    ],
    ['a removed attribute', (tree) => find(tree, { name: 'main' }).attributes.splice(1, 1), ' hidden', ''],
    [
      'a new child',
      (tree) =>
        find(tree, { name: 'main' }).children.splice(2, 0, {
          kind: 'JSXElement',
          name: 'p',
          children: [text('New')],
        }),
      '</h1>',
      '</h1>\n      <p>New</p>',
    ],
    [
      'a first child',
      (tree) => (find(tree, { kind: 'JSXElement', name: 'Card' }).children = [text('x')]),
      'title} />',
      'title}>x</Card>',
    ],
    [
      'a new import',
      (tree) => tree.body.unshift({ kind: 'ImportStmt', default: 'X', source: './x' }),
      '@server\n',
      '@server\nimport X from "./x";\n',
    ],
    [
      'a new name',
      (tree) => tree.body[0].named.push({ kind: 'NamedImport', local: 'Z' }),
      'Row }',
      'Row, Z }',
    ],
    [
      'a new element',
      (tree) => find(tree, { kind: 'ArrayExpr' }).elements.push(id('more')),
      '/* older */,',
      '/* older */,\n  more,',
    ],
    [
      'a removed element',
      (tree) => find(tree, { kind: 'ArrayExpr' }).elements.pop(),
      '{ title: "Two" } /* older */,',
      '/* older */',
    ],
    ['async', (tree) => (find(tree, { name: 'Page' }).async = true), 'function Page', 'async function Page'],
    [
      'a looser operand',
      (tree) =>
        (find(tree, { op: '>' }).left = { kind: 'BinaryExpr', left: id('a'), op: '||', right: id('b') }),
      'size > 1',
      '(a || b) > 1',
    ],
    [
      'a tier',
      (tree) => (find(tree, { decorator: '@runtime' }).decorator = '@static'),
      '@runtime',
      '@static',
    ],
    ['raw source', (tree) => (find(tree, { text: 'null' }).text = '<p />'), 'null;', '<p />;'],
  ])('%s', async (_name, change, from, to) => {
    expect(await edit(SOURCE, change)).toBe(SOURCE.replace(from, () => to));
  });

  test('a comment moves with the function that it describes', async () => {
    const source = '/** A. */\nfunction a() {}\n';
    expect(await edit(source, (tree) => tree.body.unshift({ kind: 'Source', text: 'let b;' }))).toBe(
      `let b;\n${source}`,
    );
  });

  test('a change that would drop a comment is refused', async () => {
    await expect(edit('function /* why */ a() {}', (tree) => (tree.body[0].async = true))).rejects.toThrow(
      'would drop a comment',
    );
  });
});

describe('properties', () => {
  const name = fc.constantFrom('a', 'b', 'c').map(id);
  const { expression } = fc.letrec<any>((tie) => ({
    expression: fc.oneof(
      { maxDepth: 3 },
      name,
      fc.record({
        kind: fc.constant('Literal'),
        value: fc.oneof(fc.string({ unit: 'binary' }), fc.nat(), fc.boolean()),
      }),
      fc.record({
        kind: fc.constant('BinaryExpr'),
        left: tie('expression'),
        op: fc.constantFrom('+', '-', '*', '**', '??', '||', '&&', '<='),
        right: tie('expression'),
      }),
      fc.record({
        kind: fc.constant('UnaryExpr'),
        op: fc.constantFrom('-', '!', 'typeof'),
        arg: tie('expression'),
      }),
      fc.record({
        kind: fc.constant('ConditionalExpr'),
        test: tie('expression'),
        consequent: tie('expression'),
        alternate: tie('expression'),
      }),
      fc.record({ kind: fc.constant('MemberExpr'), object: tie('expression'), property: fc.constant('p') }),
      fc.record({
        kind: fc.constant('CallExpr'),
        callee: tie('expression'),
        args: fc.array(tie('expression'), { minLength: 1, maxLength: 2 }),
      }),
      fc.record({ kind: fc.constant('ArrowFn'), expression: tie('expression') }),
      fc.record({
        kind: fc.constant('ObjectExpr'),
        properties: fc.tuple(
          fc.record({ kind: fc.constant('ObjectProp'), key: fc.string(), value: tie('expression') }),
        ),
      }),
    ),
  }));
  const statement = (value: object) => ({
    kind: 'ExprStmt',
    expression: { kind: 'CallExpr', callee: id('f'), args: [value] },
  });

  test('any expression that replaces any other reads back as given', async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(expression, { minLength: 2, maxLength: 3 }), async (values) => {
        let source = '';
        for (const value of values) {
          source = await edit(source, (tree) => (tree.body = [statement(value as object)]));
          expect((await readAst('a.tsx', source)).body).toEqual([statement(value as object)]);
        }
      }),
      { numRuns: 400 },
    );
  });

  test('reordering any list keeps every comment, and reads back as given', async () => {
    const comments = (source: string) =>
      parseScript('a.tsx', source)
        .comments!.map(({ value }) => value)
        .sort((a, b) => a.localeCompare(b));
    await fc.assert(
      fc.asyncProperty(
        fc.nat(),
        fc.nat(),
        fc.nat(),
        fc.constantFrom('\n', '\r\n'),
        async (which, from, to, ending) => {
          const source = SOURCE.replaceAll('\n', ending);
          let wanted: any;
          const edited = await edit(source, (tree) => {
            const lists = nodesOf(tree).flatMap((node) =>
              Object.entries(node).filter(([key, value]) => Array.isArray(value) && key !== 'params'),
            );
            const list = lists[which % lists.length]![1] as object[];
            list.splice(to % list.length, 0, ...list.splice(from % list.length, 1));
            wanted = tree.body;
          });
          expect(comments(edited)).toEqual(comments(source));
          expect((await readAst('a.tsx', edited)).body).toEqual(wanted);
        },
      ),
      { numRuns: 400 },
    );
  });
});

test('edit_ast keeps a typed CRLF page, and refuses stale, unknown and unparsable trees', async () => {
  const source = `\uFEFF${SOURCE.replaceAll('\n', '\r\n')}`;
  const project = await openProject({ 'src/pages/index.tsx': source, 'src/pages/text.md': '# Text' });
  const { ast, lossyTypes } = await project.call('read_page', { route: '/', format: 'ast' });
  expect(lossyTypes).toBe(false);
  expect(await project.apply('edit_ast', { route: '/', ast: JSON.stringify(ast) })).toMatchObject({
    diff: '',
    changed: false,
  });

  const withBody = (...body: object[]) => ({ route: '/', ast: JSON.stringify({ ...ast, body }) });
  expect((await project.refuse('edit_ast', withBody({ kind: 'VarStatement' }))).message).toContain(
    'ast.body[0]',
  );
  expect((await project.refuse('edit_ast', withBody({ kind: 'Source', text: 'let (' }))).message).toContain(
    'would not parse',
  );
  expect((await project.refuse('edit_ast', { route: '/', ast: '{' })).message).toContain('not JSON');
  expect((await project.call('read_page', { route: '/text', format: 'ast' })).note).toContain('no script');

  find(ast, { name: 'main' }).children.push({ kind: 'JSXElement', name: 'hr' });
  await project.apply('edit_ast', { source: 'src/pages/index.tsx', ast });
  expect(project.read('src/pages/index.tsx')).toBe(source.replace('/>)}', '/>)}\r\n      <hr />'));
  expect((await project.refuse('edit_ast', { route: '/', ast })).code).toBe('CONFLICT');
});
