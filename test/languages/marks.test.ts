import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ledgerText, parseLedger } from '../../src/automad/features/languages/ledger.js';
import { faultOf, marked, unmarked } from '../../src/automad/features/languages/marks.js';
import { mapPassages, passagesOf } from '../../src/automad/features/languages/passages.js';

const RUNS = { seed: 18, numRuns: 300 };
const markup = { role: 'markup', escaping: 'once' } as const;
const joined = (...parts: string[]) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1 }).map((all) => all.join(''));

it('gives a passage back as it reads, whatever its marks and escaping', () => {
  const html = joined(
    'Café ',
    'a &lt;b&gt; ',
    '&amp;amp; ',
    '1 < 2',
    '<br>x',
    '<b>x</b>',
    '<strong>y</strong>',
    '<a href="/a?b=1&amp;c">l</a>',
    '<code>&lt;i></code>',
    '<img src="a.png">',
    '</i>',
    '$& ',
  );
  fc.assert(
    fc.property(html, fc.constantFrom('once', 'twice', 'either'), (source, escaping) => {
      const text = { source, role: 'html', escaping } as const;
      const shown = marked(text);
      expect(faultOf(shown.text, shown)).toBeUndefined();
      expect(marked({ ...text, source: unmarked(shown.text, text) })).toEqual(shown);
    }),
    RUNS,
  );
});

it('changes nothing of Markdown but its passages', () => {
  const markdown = joined(
    'word ',
    '\n',
    '\r\n',
    '# ',
    '- ',
    '```',
    '`',
    '[a](/b)',
    '|',
    '<div>',
    '</div>',
    '> ',
    '**',
  );
  fc.assert(
    fc.property(markdown, (source) => {
      expect(mapPassages(source, markup, (text) => text.source)).toBe(source);
    }),
    RUNS,
  );
});

it('takes the words out of Markdown and HTML, and no code or structure', () => {
  const source =
    '# Title\r\nSee [the **shop**](/shop "Go")\r\nand `x`.\r\n\r\n- One\r\n- ![Alt](a.png)\r\n\r\n```js\r\nlet a;\r\n```\r\n\r\n| A | B |\r\n|---|---|\r\n\r\n<div class="x">Boxed <em>in</em></div><script>go()</script>';
  expect(passagesOf(source, markup).map((text) => marked(text).text)).toEqual([
    'Title',
    'See <a1>the **shop**</a1> and <code2/>.',
    'One',
    '<a1>Alt</a1>',
    'A',
    'B',
    'Boxed <i>in</i>',
  ]);
});

it('reads long runs of broken markup', () => {
  for (const part of ['[', '<code>', '<a "', '](', '<!--']) {
    const texts = passagesOf(`x ${part.repeat(2000)}`, markup).map(marked);
    expect(texts[0]!.text).toMatch(/^x/);
  }
});

it.each([
  ['', 'empty'],
  ['<a1>x</a1> <b>y</b>', 'lacks https://example.com/a'],
  ['<a1>x <b></a1>y</b> https://example.com/a', 'overlap'],
  ['<a1></a1> <b>y</b> https://example.com/a', 'no words'],
  ['<a1>x</a1> <b>y</b> https://example.com/a <script>', 'no <script>'],
])('refuses %j', (translation, fault) => {
  const source = '<a href="/x">x</a> <b>y</b> at https://example.com/a.';
  expect(faultOf(translation, marked({ source, role: 'html', escaping: 'once' }))).toContain(fault);
});

it('refuses a link inside another, unless the source has that', () => {
  const two = marked({ source: '<a href="/x">x</a> <a href="/y">y</a>', role: 'html', escaping: 'once' });
  expect(faultOf('<a1>x <a2>y</a2></a1>', two)).toContain('inside another');
  const image = marked({ source: '[![x](x.png)](/y)', role: 'markup', escaping: 'once' });
  expect(faultOf(image.text, image)).toBeUndefined();
});

it('reads its ledger back, and refuses a newer format', () => {
  const ledger = new Map([
    ['a', ['b.c', 'd']],
    ['e', []],
  ]);
  expect(parseLedger(`${ledgerText(ledger)}\r\n`, '/de')).toEqual(ledger);
  expect(() => parseLedger('v2 a:b', '/de')).toThrow('format v2');
});
