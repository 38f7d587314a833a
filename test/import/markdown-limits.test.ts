import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { UNATTENDED } from '../../src/common/call.js';
import { openSource } from '../../src/import/readers/open-source.js';
import { isPublic } from '../../src/import/source.js';
import { Workspace } from '../../src/workspace/workspace.js';
import { png } from '../media/support.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';

const note = (matter: string) => `---\n${matter}\n---\nText`;
const read = (files: Record<string, string | Buffer>) =>
  openSource(new Workspace(scratchFolder(files), 'none'), { path: '.' }, { ...UNATTENDED, now: new Date() });

it.each<[string, Record<string, string>]>([
  [
    'Hugo',
    {
      'hugo.toml': '[[cascade]]\ndraft = true\n[cascade.target]\npath = "/staff/**"',
      'content/staff/a.md': 'Text',
      'content/json.md': '{\n\t"draft": true,\n\t"params": {\n\t\t"a": 1\n\t}\n}\nText',
      'content/line.md': '{"draft":true}\r\nText',
      'content/shown-json.md': '{ "title": "A" }\nText',
      'content/dashes.md': '----\ndraft: true\n----\nText',
      'content/never.md': note('_build:\n  render: never'),
      'content/other.md': note('isDraft: true'),
      'content/inner/_index.md': note('cascade:\n  draft: true'),
      'content/inner/deep/a.md': 'Text',
      'content/shown/_index.md': note('cascade:\n- draft: true\n  target: {path: /shown/x*}'),
      'content/shown/a.md': 'Text',
      'content/shown/x1.md': 'Text',
      'content/shown/x2.md': note('draft: false'),
      'content/shown-bundle/index.md': 'Text',
      'content/bundle/index.md': note('title: shown'),
      'content/bundle/notes.md': 'Text',
    },
  ],
  [
    'Jekyll',
    {
      '_config.yml':
        'title: a\ntitle: b\nexclude: [notes/, "*.x.md"]\ncollections: {shown: {output: true}}\ndefaults:\n- scope: {path: inner}\n  values: {published: false}',
      'notes/a.md': 'Text',
      'a.x.md': 'Text',
      'inner/a.md': 'Text',
      'inner/shown.md': note('published: true'),
      '_private/a.md': 'Text',
      '_shown/a.md': 'Text',
      '_posts/2020-01-01-shown.md': 'Text',
    },
  ],
  [
    'Obsidian',
    {
      '.obsidian/templates.json': '{"folder":"Forms"}',
      'Forms/Day.md': note('title: {{date}}: a: b'),
      'Diary.md': 'Text',
      'shown.md': note('publish: true'),
      'shown too.md': note('dg-publish: true'),
    },
  ],
])('shows only what %s showed', async (_name, files) => {
  const notes = (await read(files)).entries.filter(({ folder }) => folder !== 'bare');
  const expected = notes.filter(({ where, title }) => /shown(?!\/x1)/.test(where + title));
  expect(expected.length).toBeGreaterThan(1);
  expect(notes.filter(isPublic).map(({ where }) => where)).toEqual(expected.map(({ where }) => where));
});

it('leaves out hidden comments, and tells of them and of the files that stay behind', async () => {
  const source = await read({
    'a.mdx': 'One%%a%% <!-- ![](b.png) --> {/* c */} `<!-- code -->`',
    'b.png': png(),
    'c.html': 'Text',
  });
  expect(await source.entries[0]!.content(async () => undefined)).toEqual([
    { kind: 'markdown', text: 'One   `<!-- code -->`' },
  ]);
  source.reportUnused();
  expect(source.losses.summary()).toMatchObject([
    { kind: 'note_comment', count: 3 },
    { kind: 'unused_file', count: 1 },
    { kind: 'not_imported', count: 1 },
  ]);
});

it.each<[Record<string, string | Buffer>, string]>([
  [{ 'a.md': Buffer.from('One\ncafé', 'latin1') }, 'a.md:2 is not UTF-8'],
  [{ 'a.md': '{\n"a": 1,\n"a": 2\n}\n' }, 'a.md:3: '],
  [{ 'a.md': '{\n"draft": true\nText' }, 'a.md:1: no line with }'],
  [{ 'a.md': 'Text', '_config.yml': 'a: 1\nb: c: d' }, '_config.yml:2: '],
])('names the line of a flaw, case %#', async (files, message) => {
  await expect(read(files)).rejects.toThrow(message);
});

it('takes no file from beside the folder, and tells namesakes from what it has imported', async () => {
  const media = scratchFolder({
    'beside.png': png(),
    'one/sub/a.md': '![](../../beside.png) ![](/beside.png) ![](link.png) [[No where]]',
    'one/later/draft.md': note('draft: true'),
    'two/sub/a.md': '![](../../beside.png)',
  });
  symlinkSync(join(media, 'beside.png'), join(media, 'one/sub/link.png'));
  const agent = await startAgent({ dir: fixtureSite(), env: { AUTOMAD_MEDIA_PATH: media } });
  const run = (path: string, more = {}) => agent.call('site.import', { path, ...more });
  const first = await run('one');
  expect(first.files).toBeUndefined();
  expect(first.losses.slice(0, 2)).toMatchObject([
    { kind: 'missing_file', count: 3, examples: expect.arrayContaining([expect.stringMatching(/^Outside/)]) },
    { kind: 'dead_link', examples: ['No where (one/sub/a.md)'] },
  ]);
  expect(await run('two', { media_path: '.' })).toMatchObject({ posts: 1, files: 1 });
  cpSync(join(media, 'one'), join(media, 'moved'), { recursive: true });
  for (const path of ['one/sub', 'moved']) expect(await run(path)).toMatchObject({ changed: false });

  writeFileSync(join(media, 'one/later/new.md'), 'Text');
  expect(await run('one')).toMatchObject({ posts: 1, not_public: 1, losses: [{ kind: 'hidden_parent' }] });
});
