import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { withFrontmatter } from '../../src/krate/content/frontmatter-edit.js';
import { readFrontmatter } from '../../src/krate/content/frontmatter.js';
import { openProject, type Project } from './project.js';

const CONFIG = `import { defineConfig, defineContent, docs } from '@krate/core';
export default defineConfig({
  plugins: [docs({ contentDir: './manual/' })],
  content: defineContent({
    blog: { schema: { title: { type: 'string', required: true }, order: 'number', day: 'date', tags: 'string[]', state: { type: 'string', enum: ['new', 'old'] } } },
  }),
});`;

const ENTRY = `---
# About the post
zebra: 'kept as written'
title: Hello # shown in lists
tags:
  # the main one
  - first
  - second # rarely used
hero:
  # big
  image: /a.png
  actions:
    - text: Go
      link: /go
order: 2
---

Body with **bold**.
`;

let project: Project;
beforeAll(
  async () =>
    void (project = await openProject({
      'krate.config.ts': CONFIG,
      'manual/guide/index.mdx': '---\ntitle: Guide\n---\nText',
    })),
);
const blog = (slug: string, args: object = {}) => ({ collection: 'blog', slug, ...args });

describe('tools', () => {
  test('an entry is read with data, body and HTML, however it was saved', async () => {
    project.write({ 'src/content/blog/cafe\u0301.md': `\uFEFF${ENTRY.replaceAll('\n', '\r\n')}` });
    expect(await project.call('read_content', blog('café'))).toMatchObject({
      data: parse(ENTRY.split('---')[1]!),
      body: '\r\nBody with **bold**.\r\n',
      html: '<p>Body with <strong>bold</strong>.</p>\n',
    });
  });

  test("the docs plugin's collection is there, with its schema and its routes", async () => {
    expect((await project.call('read_content', { collection: 'docs' })).entries).toEqual([
      { slug: 'guide/index', path: 'manual/guide/index.mdx', data: { title: 'Guide' } },
    ]);
    expect((await project.call('read_page', { route: '/docs/guide/' })).source).toBe(
      'manual/guide/index.mdx',
    );
    expect(
      (await project.refuse('create_content', { collection: 'docs', slug: 'a', data: { order: 'first' } }))
        .message,
    ).toContain('"order" must be of type number');
    expect((await project.fail('read_content', { collection: 'blgo' })).message).toContain(
      'Did you mean blog?',
    );
  });

  test.each(['\n', '\r\n'])('a data edit keeps order, comments and nested values (%j)', async (ending) => {
    project.write({ 'src/content/blog/hello.md': ENTRY.replaceAll('\n', ending) });
    const hero = { image: '/b.png', actions: [{ text: 'Go', link: '/go' }] };
    await project.apply(
      'edit_content',
      blog('hello', {
        data: { title: 'Re: hello', tags: ['first', 'https://x'], hero, order: null, state: 'new' },
      }),
    );
    const expected = ENTRY.replace('title: Hello # shown in lists', '# shown in lists\ntitle: "Re: hello"')
      .replace('- second # rarely used', '# rarely used\n  - "https://x"')
      .replace('/a.png', '/b.png')
      .replace('order: 2', 'state: new');
    expect(project.read('src/content/blog/hello.md')).toBe(expected.replaceAll('\n', ending));
    await project.apply('edit_content', blog('hello', { body: 'New\ntext' }));
    expect(project.read('src/content/blog/hello.md')).toBe(
      expected.replace('Body with **bold**.', 'New\ntext').replaceAll('\n', ending),
    );
  });

  test('a new entry keeps a dotted slug, is validated, and overwrites nothing', async () => {
    expect(
      (await project.refuse('create_content', blog('v1.2', { data: { tags: 'a', state: 'x' } }))).message,
    ).toMatch(/"title".*required.*"tags".*"state" must be one of/);
    await project.apply(
      'create_content',
      blog('v1.2', { data: { title: '1.2', tags: ['a'] }, body: 'Text' }),
    );
    expect(project.read('src/content/blog/v1.2.md')).toBe('---\ntitle: "1.2"\ntags: [a]\n---\n\nText\n');
    expect((await project.refuse('create_content', blog('V1.2', { data: { title: 'Other' } }))).code).toBe(
      'CONFLICT',
    );
    expect((await project.refuse('create_content', { collection: 'docs', slug: 'guide/index' })).code).toBe(
      'CONFLICT',
    );
  });

  test('no tool writes an entry that breaks the schema, or that Krate would misread', async () => {
    const path = 'src/content/blog/safe.md';
    project.write({ [path]: ENTRY, 'loose.md': 'No title' });
    const attempts: [string, object, string][] = [
      ['edit_content', blog('safe', { find: 'order: 2', replace: 'order: two' }), '"order"'],
      ['edit_content', blog('safe', { data: { title: null } }), '"title"'],
      ['edit_content', blog('safe', { content: '' }), '"title"'],
      [
        'edit_content',
        blog('safe', { content: '---\ntitle: "never closed\norder: 1\n---\n' }),
        'quote is never closed',
      ],
      [
        'edit_content',
        blog('safe', { content: '---\ntitle: A\ntags: [a, b\n---\n' }),
        'bracket is never closed',
      ],
      ['edit_content', blog('safe', { data: { day: '2027-02-30' } }), 'day of the calendar'],
      ['edit_content', blog('safe', { data: { day: '2027-13-01T10:00' } }), 'day of the calendar'],
      [
        'edit_content',
        blog('safe', { content: '---\ntitle: A\nlist:\n- a\n---\n' }),
        'Line 4: Krate stops reading',
      ],
      ['edit_content', blog('safe', { content: '---\ntitle: "A" b\n---\n' }), 'follows the closing quote'],
      ['edit_content', blog('safe', { data: { 'a:b': 1 } }), 'would not read'],
      ['edit_content', blog('safe', { data: { order: 1 }, find: 'a', replace: 'b' }), 'exactly one'],
      ['edit_page', { route: path, find: 'title: Hello', replace: 'name: Hello' }, '"title"'],
      ['create_file', { path: 'src/content/blog/other.md', content: 'Text' }, '"title"'],
      ['move_file', { from: 'loose.md', to: 'src/content/blog/other.md' }, '"title"'],
    ];
    for (const [name, args, cause] of attempts)
      expect((await project.refuse(name, args)).message).toContain(cause);
    expect(project.read(path)).toBe(ENTRY);
    expect(project.has('src/content/blog/other.md')).toBe(false);
  });

  test('a value of several lines is taken from 0.5 on, and survives an edit of its neighbours', async () => {
    const content =
      '---\r\ntitle: >\r\n  Long\r\n  title\r\nday: 2028-02-29\r\nnote: |\r\n  a: b\r\n  # no comment\r\n---\r\n';
    const file = { path: 'src/content/blog/long.md', content };
    expect((await project.apply('create_file', file)).warnings).toBeUndefined();
    await project.apply('edit_content', blog('long', { data: { order: 1 } }));
    expect((await project.call('read_content', blog('long'))).data).toEqual({
      title: 'Long title\n',
      day: '2028-02-29',
      note: 'a: b\n# no comment\n',
      order: 1,
    });
    await project.apply('edit_content', blog('long', { data: { note: 'x', title: 'T' } }));
    expect(project.read(file.path)).toBe(
      '---\r\ntitle: T\r\nday: 2028-02-29\r\nnote: x\r\norder: 1\r\n---\r\n',
    );

    const old = await openProject({
      'krate.config.ts': CONFIG,
      'package.json': '{"dependencies": {"@krate/core": "0.4.1"}}',
    });
    expect((await old.refuse('create_file', file)).message).toContain('blocks before 0.5');
  });

  test('YAML that Krate misreads is named on reading, and setting its key repairs it', async () => {
    project.write({
      'src/content/blog/flush.md': '---\ntitle: A\ntags:\n- a\norder: 1\n---\n',
      'src/content/blog/latin.md': Buffer.from([0xe9]),
    });
    const { entries } = await project.call('read_content', { collection: 'blog' });
    expect(entries.find(({ slug }: any) => slug === 'flush').warnings[0]).toContain('Line 4');
    expect(entries.find(({ slug }: any) => slug === 'latin').warnings[0]).toContain('UTF-8');
    expect((await project.refuse('edit_content', blog('flush', { data: { order: 2 } }))).message).toContain(
      'Line 4',
    );
    await project.apply('edit_content', blog('flush', { data: { tags: ['a'] } }));
    expect((await project.call('read_content', blog('flush'))).data).toEqual({
      title: 'A',
      tags: ['a'],
      order: 1,
    });
  });
});

describe('frontmatter', () => {
  test.each([
    [
      'a: yes\nb: 2027-01-02\nc:\nd: 1.50\ne: TRUE\nf: ~',
      { a: 'yes', b: '2027-01-02', c: '', d: 1.5, e: true, f: null },
    ],
    ["a: x: y # z\nb:c\nd: \"q\\\"\\n\"\ne: 'it''s'", { a: 'x: y', b: 'c', d: 'q"\n', e: "it's" }],
    ['a: [x, "y, z", [1]]\nb: {"k": v, n: 2}', { a: ['x', 'y, z', [1]], b: { k: 'v', n: 2 } }],
    [
      'a:\n  - - x\n    - k: v\n      l: w\n  - http://x',
      { a: [['x', { k: 'v', l: 'w' }], { http: '//x' }] },
    ],
    ['a:\n- x\nb: 1', { a: '' }],
  ])('is read as Krate reads it: %j', (block, data) => {
    expect(readFrontmatter(`---\n${block}\n---\n`).data).toEqual(data);
  });

  test('values of several lines are read as a full YAML parser reads them', () => {
    const lines = fc.array(fc.constantFrom('one', 'two words', '', "don't"), { maxLength: 4 });
    const forms = fc.constantFrom(
      '|@',
      '|-@',
      '>@',
      '>+ # c@',
      '>@\n    deeper\n  # text',
      'plain@',
      '"q@" # c',
      '@',
      '[x,\n  "y]",\n  z]',
    );
    fc.assert(
      fc.property(forms, lines, (form, rest) => {
        const value = form.replace(
          '@',
          ['first', ...rest, 'last'].map((line) => `\n  ${line}`.trimEnd() || '\n').join(''),
        );
        const yaml = `a: ${value}\n\nb:\n  - c: ${value.replace(/\n(?=.)/g, '\n    ')}\n`;
        expect(readFrontmatter(`---\n${yaml}---\n`)).toMatchObject({ data: parse(yaml), problems: [] });
      }),
    );
  });

  const key = fc.stringMatching(/^[a-d]{1,2}$/);
  const text = fc.string({
    unit: fc.constantFrom(...'ab1.e-:#"\'\\[]{}(),|>&*!~ \né😀'.match(/./gsu)!, 'true', '---', ' #'),
  });
  const { value } = fc.letrec<any>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.boolean(),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value'), { maxKeys: 3 }),
    ),
  }));
  const data = fc.dictionary(key, value, { minKeys: 1, maxKeys: 4 });

  test('whatever is merged in reads back, here and in a full YAML parser, and comments stay', () => {
    fc.assert(
      fc.property(data, data, (first, second) => {
        const written = withFrontmatter('Body\n', first).replace(/\n(?= *[a-d-])(?!---)/g, '\n# note\n');
        const merged = withFrontmatter(written, second);
        const read = readFrontmatter(merged);
        expect(read).toMatchObject({ body: 'Body\n', problems: [] });
        expect(read.data).toEqual({ ...first, ...second });
        expect(parse(read.lines!.join('\n'))).toEqual(read.data);
        expect(merged.split('# note').length).toBe(written.split('# note').length);
      }),
      { numRuns: 1000 },
    );
  });

  test('any text can be read, and merging nothing leaves it as it is', () => {
    fc.assert(
      fc.property(text, text, (block, body) => {
        const entry = `---\n${block}\n---\n${body}`;
        expect(withFrontmatter(entry, {})).toBe(entry);
      }),
      { numRuns: 500 },
    );
  });
});

describe('frontmatter that would hide nothing', () => {
  const config = `export default { content: { notes: { schema: { draft: 'boolean', date: 'date' } } } };`;
  const draft = '---\ndraft: true\n---\nSecret\n';
  const open = (files: Record<string, string> = {}) =>
    openProject({ 'krate.config.ts': config, 'src/content/notes/old.md': 'Old\n', ...files });

  test('is refused at the start of a body, unlike a rule', async () => {
    const project = await open();
    for (const [tool, slug] of [
      ['create_content', 'new'],
      ['edit_content', 'old'],
    ] as const) {
      const { message } = await project.refuse(tool, { collection: 'notes', slug, body: `\n${draft}` });
      expect(message).toContain('Pass its keys in data');
    }
    expect([project.has('src/content/notes/new.md'), project.read('src/content/notes/old.md')]).toEqual([
      false,
      'Old\n',
    ]);
    await project.apply('create_content', { collection: 'notes', slug: 'new', body: '---\n\nNote: a rule' });
    expect(project.read('src/content/notes/new.md')).toContain('Note: a rule');
  });

  test.each([`\n${draft}`, draft.replaceAll('\n', '\r')])(
    'is named in %j, and never doubled',
    async (text) => {
      const project = await open({ 'src/content/notes/a.md': text });
      const entry = { collection: 'notes', slug: 'a' };
      expect((await project.call('read_content', entry)).warnings).toEqual([
        expect.stringContaining('as text'),
      ]);
      expect(
        (await project.refuse('edit_content', { ...entry, data: { date: '2026-01-01' } })).message,
      ).toContain('very first line');
      expect(
        (await project.refuse('create_file', { path: 'src/content/notes/b.md', content: text })).code,
      ).toBe('VALIDATION');
      await project.apply('edit_content', { ...entry, content: draft });
      expect((await project.call('read_content', entry)).data).toEqual({ draft: true });
    },
  );

  test('is named when a key is misspelt, and the listing shows the right ones', async () => {
    const project = await open({
      'src/content/notes/a.md': '---\nDraft: true\n"draft": true\ndtae: x\nname: x\n---\n',
    });
    const { fields, entries } = await project.call('read_content', { collection: 'notes' });
    expect(fields).toEqual({
      draft: { type: 'boolean', required: false },
      date: { type: 'date', required: false },
    });
    expect(entries[0].warnings).toEqual([
      'The schema has no key Draft. Did you mean draft?',
      'The schema has no key "draft". Did you mean draft?',
      'The schema has no key dtae. Did you mean date?',
    ]);
  });
});
