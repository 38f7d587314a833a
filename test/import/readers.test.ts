import { join } from 'node:path';
import fc from 'fast-check';
import { DomUtils, parseDocument } from 'htmlparser2';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { UNATTENDED } from '../../src/common/call.js';
import { partsOf } from '../../src/import/readers/markdown/body.js';
import { splitFrontMatter } from '../../src/import/readers/markdown/front-matter.js';
import { openSource } from '../../src/import/readers/open-source.js';
import { apacheRules } from '../../src/import/server-rules.js';
import { Workspace } from '../../src/workspace/workspace.js';
import { scratchFolder } from '../support/scratch.js';
import { item, wxr } from './exports.js';

const settings = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 60) };
const unchanged = async () => undefined;
const mixOf = (...pieces: string[]) =>
  fc
    .array(fc.constantFrom(...pieces, '\n', '\n\n', ' '), { maxLength: 25 })
    .map((all) => all.map((piece, at) => `${piece} w${at}w `).join(''));
const wordsIn = (text: string) => text.match(/w\d+w/g) ?? [];

it('keeps or reports each word of a post, however its markup nests', async () => {
  const content = mixOf(
    ...['paragraph', 'columns', 'query', 'html'].flatMap((name) => [
      `<!-- wp:${name} -->`,
      `<!-- /wp:${name} -->`,
    ]),
    ...'<p>|</p>|<div class="wp-block-columns">|</div>|<ul><li>|<pre>|</pre>|<!--more-->|]]>'.split('|'),
    ...'[caption]|[/caption]|[box a="1"]|[/box]|[[box]]|[|]|[code]|[/code]|\nhttps://a.example/x\n'.split(
      '|',
    ),
  );
  await fc.assert(
    fc.asyncProperty(content, async (html) => {
      const workspace = new Workspace(
        join(scratchFolder({ 'a.xml': wxr([item({ id: 1, content: html })]) })),
        'none',
      );
      const { entries, losses } = await openSource(
        workspace,
        { path: 'a.xml' },
        { ...UNATTENDED, now: new Date() },
      );
      const parts = await entries[0]!.content(unchanged);
      const shown = parts
        .map((part) => DomUtils.textContent(parseDocument('html' in part ? part.html : '')))
        .join(' ');
      expect(wordsIn(shown + JSON.stringify(losses.all())).sort()).toEqual(wordsIn(html).sort());
    }),
    settings,
  );
});

it('leaves plain Markdown as it is', async () => {
  const markdown = mixOf(
    '`',
    '\n```\n',
    '[a](b)',
    '![a](<b c> "d")',
    '\n- ',
    '\n> ',
    '\n\n    ',
    '*',
    '[',
    ')',
    '\uE000',
    '\uE001',
    '100%',
    'a == b',
    '$1',
  );
  await fc.assert(
    fc.asyncProperty(markdown, async (text) => {
      expect(await partsOf(text, 'a.md', unchanged, () => {})).toEqual([{ kind: 'markdown', text }]);
    }),
    settings,
  );
});

it('reads front matter back, with any line ending', () => {
  fc.assert(
    fc.property(
      fc.dictionary(fc.constantFrom('title', 'slug', 'x'), fc.string(), { minKeys: 1 }),
      fc.constantFrom('\n', '\r\n'),
      (data, ending) => {
        expect(splitFrontMatter(`---\n${stringify(data)}---\nText`.replaceAll('\n', ending), 'a.md')).toEqual(
          { data, body: '\nText' },
        );
      },
    ),
    settings,
  );
});

it('keeps any old address a pattern that matches itself, on one line', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary', minLength: 1 }), (name) => {
      const [, , rule = '', ...rest] = apacheRules([
        { from: `/a${encodeURIComponent(name)}a`, to: '/b' },
      ]).split('\n');
      const [, pattern, ...others] = rule.split(' ');
      expect([others.length, rest]).toEqual([2, ['']]);
      expect(Buffer.from(`a${name}a`).toString('latin1')).toMatch(new RegExp(pattern!));
    }),
    settings,
  );
});
