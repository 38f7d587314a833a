import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { png } from '../media/support.js';
import { startAgent } from '../support/agent.js';
import { addManyPages, paragraphs, publishedFile } from '../support/fixture-site.js';
import { writeFiles } from '../support/scratch.js';
import { realTargets, standInTargets, useSite } from '../support/sites.js';

// A live search reads only the pages that Automad's own search names. The folder's reads them all, and is the measure.

const PAGES = 40;
const WORDS = [
  ...'quince Zebra café Ärger straße ΟΔΟΣ привет 東京 R&D a<b 3×4 it’s x_y-z 100% (net) kelvin'.split(' '),
  'red wine',
  'süße Birne',
];
/** They stand in the markup, the keys or the settings of every kind of block. */
const SYNTAX = 'strong href paragraph nestedList amp nbsp eacute title main class jpg'.split(' ');
const NAMED: Record<string, string> = {
  é: '&eacute;',
  Ä: '&Auml;',
  ß: '&szlig;',
  '×': '&times;',
  _: '&lowbar;',
};
const SPACES = [' ', '  ', '\n', '&nbsp;', '\u00a0', '\u2009', '&#32;', ' <i></i> ', '<br>'];
const TAGS = ['<b></b>', '<wbr>', '<span title="a > b"></span>', '<!-- <p> -->', '<a href="/x"></a>'];

const numbered = (character: string) => `&#${character.codePointAt(0)};`;
const plainly = (character: string) => ({ '&': '&amp;', '<': '&lt;' })[character] ?? character;
const spelling = (character: string) =>
  character === ' '
    ? fc.constantFrom(...SPACES)
    : fc.oneof(
        { weight: 6, arbitrary: fc.constant(plainly(character)) },
        fc.constantFrom(
          plainly(character.toUpperCase()),
          plainly(character.normalize('NFD')),
          numbered(character),
          `&#x${character.codePointAt(0)!.toString(16)};`,
          NAMED[character] ?? plainly(character),
        ),
        fc.constantFrom(...TAGS).map((tag) => plainly(character) + tag),
      );
const word = fc.constantFrom(...WORDS);
const spelt = word.chain((one) => fc.tuple(...Array.from(one, spelling)).map((parts) => parts.join('')));
const html = fc.tuple(spelt, word, fc.nat(5)).map(
  ([text, other, form]) =>
    [
      text,
      `Some <strong>${text}</strong> here`,
      `${'x'.repeat(120)}${text}${'y'.repeat(120)}`,
      `<a href="https://example.com/${encodeURI(other)}" class="quince">${text}</a>`,
      // The word after it starts the next block, so the two are no phrase.
      `${text} red`,
      `wine ${text}`,
    ][form]!,
);
const block = fc.tuple(html, html, word, fc.nat(12)).map(([text, second, plain, form]) => {
  const inner = { blocks: [{ id: 'inner', type: 'paragraph', data: { text }, tunes: [] }] };
  const forms: [string, object][] = [
    ['paragraph', { text }],
    ['header', { text, level: 2 }],
    [
      'nestedList',
      { style: 'unordered', items: [{ content: text, items: [{ content: second, items: [] }] }] },
    ],
    ['table', { withHeadings: false, content: [[text, second]] }],
    ['quote', { text, caption: second }],
    ['code', { code: `<b>${plain}</b>`, language: 'none' }],
    ['raw', { code: `<div data-name="zebra">${text}</div>\n\n[${plain}](/quince)` }],
    ['teX', { code: plain }],
    ['image', { url: 'quince.jpg', alt: plain.replace('<', '&lt;'), caption: text }],
    ['buttons', { primaryText: text, primaryLink: '/zebra' }],
    ['component', { id: 'box' }],
    ['layoutSection', { content: inner }],
    ['collapsibleSection', { title: second, content: inner }],
  ];
  return { type: forms[form]![0], data: forms[form]![1], tunes: [] };
});
const blocks = fc
  .array(block, { minLength: 1, maxLength: 3 })
  .map((list) => ({ blocks: list.map((one, at) => ({ id: `b${at}`, ...one })) }));
const fields = fc.record(
  { '+main': blocks, intro: html, textTeaser: html, tags: word, urlMore: word },
  { requiredKeys: ['+main'], noNullPrototype: true },
);

const QUERIES = [
  ...[...WORDS, ...SYNTAX, 'uinc', 'cafe', 'οδοσ', "it's", 'absent word'].map((query) => ({ query })),
  ...WORDS.slice(0, 7).map((query) => ({ query: query.toUpperCase() })),
  ...WORDS.slice(0, 4).map((query) => ({ query, is_case_sensitive: true })),
  { query: '\\b(qu|ze)\\w+', is_regex: true },
];

describe.each([standInTargets[1]!, ...realTargets])('search on $name', (target) => {
  const t = useSite(target);

  it('gives the hits that its folder gives, also once a colleague has changed them', async () => {
    const [first, later] = [0, 1].map((round) =>
      fc.sample(fields, { numRuns: PAGES, seed: fc.readConfigureGlobal().seed! + round }),
    );
    const pending = [...first!];
    const urls = addManyPages(t.site.root, PAGES, () => pending.pop()!);
    writeFiles(t.site.root, {
      'shared/components': publishedFile({
        components: [{ id: 'box', name: 'Box', ...paragraphs('A qu<b>in</b>ce and red&nbsp;wine') }],
      }),
    });
    t.site.editAsColleague('shared', 'published', { customConsentText: 'Zebra cookies' });
    const folder = await startAgent({ dir: t.site.root });
    let hits = 0;
    const compare = async () => {
      for (const query of QUERIES) {
        const args = { ...query, in: 'text', limit: 100 };
        const [live, stored] = await Promise.all(
          [t.agent, folder].map(async (agent) => {
            const { total, matches, results } = await agent.call('site.search', args);
            // A live site lists a page's fields in another order, and a reply shows only the first three hits.
            const rows = results.map((row: any) => [
              row.url,
              row.state,
              row.count,
              row.hits.length < 3 && row.hits.map((hit: object) => JSON.stringify(hit)).sort(),
            ]);
            return { query, total, matches, rows: rows.sort() };
          }),
        );
        expect(live).toEqual(stored);
        hits += stored!.matches;
      }
    };

    await compare();
    urls.forEach((url, at) => {
      if (at % 3 < 2) t.site.editAsColleague(url, at % 3 ? 'draft' : 'published', later![at]!);
    });
    await compare();
    expect(hits).toBeGreaterThan(PAGES * 4);
  }, 180_000);

  it('finds a long phrase, and a word behind many comments and tags', async () => {
    const phrase = Array.from('ǖσå'.repeat(100)).join(' ');
    const clutter = `Red<!-- a --><i></i>${'<!-- b --><p></p><!-- c --> '.repeat(300)}rose`;
    t.site.editAsColleague('/about', 'published', { intro: phrase, textTeaser: `${clutter}, red wine` });
    for (const query of [phrase, 'red wine'])
      expect((await t.agent.call('site.search', { query })).results).toMatchObject([{ url: '/about' }]);
  });

  it('names the pages whose published version it could not search', async () => {
    t.site.editAsColleague('/contact', 'published', { intro: 'walrus' });
    t.site.editAsColleague('/contact', 'draft', { intro: 'seal' });
    const note = expect.stringContaining('Of /contact, only the waiting draft was searched.');
    expect(await t.agent.call('site.search', { query: 'walrus' })).toMatchObject({ total: 0, note });
    const replacement = { query: 'walrus', replace: 'whale', dry_run: true };
    expect(await t.agent.call('site.replace', replacement)).toMatchObject({ replaced: 0, notes: [note] });
  });

  it('finds and replaces what Automad keeps out of its search', async () => {
    addManyPages(t.site.root, PAGES, () => ({ intro: 'Quince' }));
    writeFiles(t.site.root, { 'pages/about/hall.png': png(), 'pages/about/hall.png.caption': 'A quince' });
    const items = [{ content: '', items: [{ content: 'Quince below an empty item', items: [] }] }];
    const gallery = { id: 'g', type: 'gallery', data: { files: ['hall.png'] }, tunes: [] };
    const list = { id: 'l', type: 'nestedList', data: { style: 'unordered', items }, tunes: [] };
    t.site.editAsColleague('/about', 'published', { '+main': { blocks: [gallery] } });
    t.site.editAsColleague('/blog', 'published', { '+main': { blocks: [list] } });
    t.site.editAsColleague('/contact', 'published', { customConsentText: 'Quince', tagsTitle: 'Quince' });
    expect(await t.agent.call('site.search', { query: 'quince', in: 'all' })).toMatchObject({
      total: PAGES + 2,
      matches: PAGES + 4,
      captions: [{ url: '/about', caption: 'A quince' }],
    });
    const found = (query: string) => t.agent.call('site.search', { query });
    expect((await found('a quince')).captions).toMatchObject([{ url: '/about' }]);
    expect((await found('quince BELOW an')).results).toMatchObject([{ url: '/blog' }]);
    const { replaced } = await t.agent.confirm('site.replace', { query: 'quince', replace: 'pear' });
    expect(replaced).toBe(PAGES + 4);
    expect((await t.agent.call('site.search', { query: 'quince', in: 'all' })).matches).toBe(0);
  });
});
