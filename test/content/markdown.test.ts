import { describe, expect, it } from 'vitest';
import { fieldFromInput, fieldToMarkdown } from '../../src/automad/content/markdown-field.js';
import { referencesInField } from '../../src/automad/content/references/references.js';
import { fieldProblems } from '../../src/automad/content/validate.js';
import { NEW, OLD } from './arbitraries.js';

const write = (input: unknown, stored?: unknown, context: object = OLD): any =>
  fieldFromInput('+main', input, stored, context);
const blocks = (input: unknown, stored?: unknown, context?: object) =>
  write(input, stored, context).field.blocks;
const block = (id: string, type: string, data: unknown, tunes: unknown = []) => ({ id, type, data, tunes });
const paragraph = (id: string, text: string) => block(id, 'paragraph', { text }, { className: id });

describe('Markdown to blocks', () => {
  it('leaves an indented marker alone in code, and reads such a block back', () => {
    for (const text of ['```\n  ::buttons {}\n```', '```{=html}\n<div>\n  ::buttons {}\n</div>\n```']) {
      const { field } = write(text);
      expect(field.blocks[0].data.code).toContain('  ::buttons {}');
      expect(write(fieldToMarkdown(field, OLD), field).field).toEqual(field);
    }
  });

  it('refuses front matter, but not text between rules', () => {
    for (const text of ['\uFEFF---\r\ntitle: Hi\r\ndraft: true\r\n---\r\nBody', '+++\ntitle = "Hi"\n+++'])
      expect(() => write(text)).toThrow('front matter');
    expect(blocks('---\n\nNote: this\n\n---')).toHaveLength(3);
  });

  it.each([
    ['Title\n===', 'header', { text: 'Title', level: 1 }],
    [
      '**a** *b* ~~c~~ `d` [e](/f "g")',
      'paragraph',
      { text: '<strong>a</strong> <i>b</i> <s>c</s> <code>d</code> <a href="/f" title="g">e</a>' },
    ],
    ['one\ntwo  \nthree', 'paragraph', { text: 'one two <br>three' }],
    ['"A quoted sentence."', 'paragraph', { text: '"A quoted sentence."' }],
    [
      '1. a\n   1. b',
      'nestedList',
      { style: 'ordered', items: [{ content: 'a', items: [{ content: 'b', items: [] }] }] },
    ],
    [
      '| a | b |\n|-|-|\n| 1 \\| 2 | `<p>` |',
      'table',
      {
        withHeadings: true,
        content: [
          ['a', 'b'],
          ['1 | 2', '<code>&lt;p&gt;</code>'],
        ],
      },
    ],
    ['> Be brief.\n> — Ada', 'quote', { text: 'Be brief.', caption: 'Ada' }],
    ['> [!TIP]\n> Rest.', 'callout', { title: 'Tip', text: 'Rest.' }],
    ['```js\n:::\n\n<b>\n```', 'code', { code: ':::\n\n<b>', language: 'js' }],
    [
      '[![A "b"](a.png "*c*")](/d)',
      'image',
      { url: 'a.png', alt: 'A &quot;b&quot;', caption: '<i>c</i>', link: '/d' },
    ],
    ['***', 'delimiter', {}],
    ['$$x^2$$', 'teX', { code: 'x^2' }],
    [
      '<div align="center">\n\n*a*\n\n</div>',
      'raw',
      { code: '<div align="center">\n\n<p><i>a</i></p>\n\n</div>' },
    ],
    ['```{=html}\n<p class="a">b</p>\n```', 'raw', { code: '<p class="a">b</p>' }],
    [
      'See https://a.example/b_c, (www.d.example) or https\\://e.example',
      'paragraph',
      {
        text: 'See <a href="https://a.example/b_c">https://a.example/b_c</a>, (<a href="http://www.d.example">www.d.example</a>) or https://e.example',
      },
    ],
    [
      '9~12 and 14~18, ~old~, 3시~5시, 6시~7시',
      'paragraph',
      { text: '9~12 and 14~18, <s>old</s>, 3시~5시, 6시~7시' },
    ],
    ['C:\\new\\notes and `a\\n\\nb`', 'paragraph', { text: 'C:\\new\\notes and <code>a\\n\\nb</code>' }],
    ['::buttons {"primaryText":"Go","primaryLink":"/a"}', 'buttons', { primaryOpenInNewTab: false }],
    [
      '::buttons {"primaryText":"*Go*","primaryLink":"/a"}',
      'buttons',
      { primaryText: '<i>Go</i>', gap: '1rem' },
    ],
  ])('reads %j', (input, type, data) => {
    expect(blocks(input)).toMatchObject([{ type, data, tunes: {} }]);
  });

  it('gives the same blocks for CRLF, a BOM and a JSON string', () => {
    const clean = '# A\n\n```\nb\nc\n```\n:::layoutSection\n- d\n:::\n';
    for (const variant of [
      clean.replaceAll('\n', '\r\n'),
      `\uFEFF${clean}`,
      JSON.stringify(clean),
      JSON.stringify({ blocks: blocks(clean) }),
    ]) {
      expect(blocks(variant)).toEqual(blocks(clean));
    }
  });

  it.each([
    [OLD, '<code>&amp;lt;div&gt;</code> List&amp;lt;T&gt; a &lt; b &amp; c'],
    [NEW, '<code>&lt;div&gt;</code> List&lt;T&gt; a &lt; b &amp; c'],
    [{}, '<code>&LT;div&gt;</code> List&LT;T&gt; a &lt; b &amp; c'],
  ])('escapes text for %j', (context, text) => {
    expect(blocks('`<div>` List<T> a < b & c', undefined, context)[0].data.text).toBe(text);
  });

  it.each([
    ['3. one\n4. two', 'whole as HTML'],
    ['- one\n  1. two', 'whole as HTML'],
    ['- [x] one\n\n- [ ] two', 'Checkboxes'],
    ['- one\n  ```\n  two\n  ```', 'whole as HTML'],
    ['> # one\n> - two', 'whole as HTML'],
    ['| one |\n|-:|\n| two |', 'alignment'],
    ['| one |\n|-|\n| a | two |', 'more cells'],
    ['one ![a](a.png) two', 'split'],
    ['# one ![two](a.png)', 'whole as HTML'],
    ['![one](<two ü.svg>)', 'plain HTML'],
    ['one<sup>two</sup>', 'drops <sup>'],
  ])('keeps the text of %j and says what changed', (input, note) => {
    const written = write(input);
    expect(JSON.stringify(written.field)).toMatch(/one.*two|two.*one/);
    expect(written.notes.join(' ')).toContain(note);
  });

  it.each([
    [':::layoutSection\na', 'is not closed'],
    ['a\n:::', 'closes no section'],
    [':::hero\n  ## Hi\n  ::buttons {"primaryText":"Go"}\n:::', 'must start its line'],
    [':::columns\n\t::column\n\ta\n:::', 'must start its line'],
    ['- a\n  :::layoutSection\n  b\n  :::', 'must start its line'],
    ['::::layoutSection\n:::layoutSection\na\n:::\n::::', 'must start its line'],
    [':::note\na\n:::', 'cannot hold blocks'],
    ['::callout {"text":"a "b""}', 'must be JSON'],
    ['::galery {"files":[]}', 'Did you mean gallery?'],
    ['::gallery abcd', 'needs data.files'],
    ['{"blocks": [', 'not valid JSON'],
    ['# Title\\n\\nText\n', 'escaped twice'],
    ['One.\\nTwo.', 'escaped twice'],
    ['Buy:\\n- milk', 'escaped twice'],
    ['::gallery {"files":["https://a.example/b.png"]}', 'media.import'],
  ])('refuses %j', (input, message) => {
    expect(() => write(input)).toThrow(message);
  });

  it.each(
    [
      ['a'.repeat(1_000_001), 'characters of Markdown'],
      ['a\n\n'.repeat(10_001), 'blocks in a field'],
      ['a '.repeat(30_000), 'characters in one paragraph'],
      ['*a '.repeat(2000), 'marks'],
      [`${'|a'.repeat(2000)}\n${'|-'.repeat(2000)}\n${'x\n'.repeat(30)}`, 'table cells'],
      [`${'>'.repeat(5000)} a`, 'nesting'],
      [`${'- '.repeat(5000)} a`, 'nesting'],
      [':::layoutSection\n'.repeat(21), 'nesting'],
      ['<div>'.repeat(5000), 'levels of HTML'],
      [`{"blocks":${'['.repeat(5000)}${']'.repeat(5000)}}`, 'nesting'],
    ].map(([input, limit]) => [limit!, input!]),
  )('refuses input past the limit of %s', (limit, input) => {
    expect(() => write(input)).toThrow(limit);
  });
});

describe('Markdown over stored blocks', () => {
  const stored = {
    blocks: [
      paragraph(
        'one',
        'Caf&eacute;&nbsp;<b>Rosa</b> opens at <a href="/t" target="_blank">nine</a> daily.&nbsp;',
      ),
      block('box', 'layoutSection', {
        gap: '2rem',
        content: { blocks: [paragraph('two', 'Fresh bread every day')] },
      }),
      block('odd', 'chart', { label: 'Sales' }),
      paragraph('end', 'Goodbye for now'),
    ],
  };
  // A writer may leave the settings out.
  const shown = fieldToMarkdown(stored, OLD).replace(/^::next .*\n/gm, '');

  it('shows plain blocks without markers', () => {
    expect(shown).toBe(
      'Café <b>Rosa</b> opens at <a href="/t" target="_blank">nine</a> daily.\n\n:::layoutSection box {"gap":"2rem"}\nFresh bread every day\n:::\n\n::chart odd {"label":"Sales"}\n\nGoodbye for now',
    );
  });

  it('follows a block that is moved into a section and reworded', () => {
    const input = shown.replace('\n\nGoodbye for now', '').replace('Fresh', '## Goodbye for today\n\nFresh');
    expect(blocks(input, stored)[1].data.content.blocks).toEqual([
      block('end', 'header', { text: 'Goodbye for today', level: 2 }, { className: 'end' }),
      paragraph('two', 'Fresh bread every day'),
    ]);
  });

  it('keeps the layout of a translation, and gives a copied marker its own id', () => {
    const [, box, odd, copy] = blocks(
      shown
        .replace('Fresh bread every day', 'Täglich frisches Brot')
        .replace('Goodbye for now', '::chart odd'),
      stored,
    );
    expect(box.data.content.blocks).toEqual([paragraph('two', 'Täglich frisches Brot')]);
    expect(copy).toEqual({ ...odd, id: expect.not.stringMatching(/^odd$/) });
  });

  it('says what a block loses that is written anew', () => {
    const picture = { blocks: [block('pic', 'image', { url: 'a.png', caption: 'By Ann', link: '/big' })] };
    for (const input of ['![Cat](a.png)', { blocks: [{ id: 'pic', type: 'image', data: { url: 'a.png' } }] }])
      expect(write(input, picture).notes.join()).toContain('loses its caption "By Ann" and its link "/big"');
  });

  it.each([
    '3. three\n4. four\n\n   ![Step](a.png)\n\n   ```js\n   b\n   ```',
    '> One\n>\n> Two',
    '[![Build](https://a.example/b.svg)](https://a.example) ![Size](https://a.example/c)',
    '![Far](https://a.example/b.png "Caption")',
    'See https://a.example',
    'See https\\://b.example',
  ])('shows %j as it was written', (markdown) => {
    expect(fieldToMarkdown(write(markdown).field, OLD)).toBe(markdown);
  });

  it('says that newer releases drop the start time of a video', () => {
    const video = '::embed {"source":"https://youtu.be/aqz-KE-bpKQ?t=90"}';
    expect(write(video, undefined, NEW).notes.join()).toContain('start time');
    expect(write(video, undefined, OLD).notes).toEqual([]);
  });

  it('says how many blocks go', () => {
    expect(write('# New', stored).notes).toEqual([
      'Removes 5 of 5 blocks from +main (3 paragraph, 1 layoutSection, 1 chart).',
    ]);
    expect(write('', stored).field).toEqual({ blocks: [] });
  });

  // Each of these was found by the property tests.
  it.each([
    [[block('a', 'quote', { caption: '<strong><!--\n\n--></strong>' })]],
    [
      [
        block('a', 'raw', { code: '<strong>\n```\ntea' }),
        block('b', 'layoutSection', { content: { blocks: [] } }),
      ],
    ],
    [[block('a', 'raw', { code: '<div>' }), paragraph('b', 'tea'), block('c', 'raw', { code: '</div>' })]],
    [[block('a', 'layoutSection', { content: { blocks: [paragraph('b', 'tea')] } }), paragraph('b', 'tea')]],
  ])('leaves %j as it is', (list) => {
    const field = { blocks: list };
    expect(write(fieldToMarkdown(field, OLD), field).field).toBe(field);
    expect(write(structuredClone(field), field).field).toBe(field);
  });
});

describe('blocks from a caller', () => {
  it('get ids, tunes and defaults, at any depth', () => {
    const mail = { type: 'mail', data: { to: 'a@example.com' } };
    const [section] = blocks({
      blocks: [{ type: 'layoutSection', data: { content: { blocks: [mail, mail] } } }],
    });
    const [first, second] = section.data.content.blocks;
    expect(Object.keys(first.data)).toHaveLength(10);
    expect(first.id).not.toBe(second.id);
    expect(fieldProblems({ blocks: [section] }, OLD)).toEqual([]);
  });

  it.each([
    ['text', 'must be {type, data}'],
    [{ type: 'list', data: {} }, 'Did you mean nestedList'],
    [{ type: 'nested-list', data: {} }, 'Did you mean nestedList'],
    [{ type: 'raw', data: { html: '<p>' } }, 'needs data.code'],
    [{ type: 'paragraph', data: { text: ['a'] } }, 'must be a string'],
    [{ type: 'header', data: { text: 'a', level: 9 } }, 'one of 1, 2'],
    [{ type: 'nestedList', data: { items: ['a'] } }, '{content, items}'],
    [{ type: 'table', data: { content: [['a'], ['b', 'c']] } }, 'equally long'],
    [{ type: 'image', data: { file: { url: 'a.png' } } }, 'needs data.url'],
    [{ type: 'image', data: { url: 'a b.png' } }, 'cannot show'],
    [{ type: 'gallery', data: { files: ['a.svg'] } }, 'cannot show'],
    [{ type: 'embed', data: { service: 'other', embed: 'x' } }, 'one of codepen'],
    [{ type: 'layoutSection', data: { content: 'a' } }, '{blocks'],
    [{ type: 'layoutSection', data: { content: { blocks: [null] } } }, 'block 1.1'],
    [{ type: 'delimiter', tunes: { layout: { width: '1/5' } } }, 'tunes.layout.width'],
  ])('are refused for %j', (bad, message) => {
    expect(() => write({ blocks: [bad] })).toThrow(message);
  });
});

describe('a stored field', () => {
  const inner = [
    block('pic', 'image', { url: 'a.svg', alt: '', link: '/big' }),
    { id: 'bare', type: 'paragraph', data: { text: '<a href="/a?b&amp;c">x</a>' } },
    block('html', 'raw', { code: '![Logo](l.png) [x](/md) `[no](/code)`' }),
  ];
  const stored = { blocks: [block('box', 'collapsibleSection', { content: { blocks: inner } })] };

  it('lists its problems by block', () => {
    expect(fieldProblems(stored, OLD)).toMatchObject([
      { blockId: 'pic', fatal: true },
      { blockId: 'bare', fatal: true },
    ]);
  });

  it('lists its references by block', () => {
    expect(referencesInField('+main', stored).filter(({ optional }) => !optional)).toMatchObject([
      { blockId: 'pic', kind: 'image', target: 'a.svg', alt: '' },
      { blockId: 'pic', kind: 'link', target: '/big' },
      { blockId: 'bare', kind: 'link', target: '/a?b&c' },
      { blockId: 'html', kind: 'image', target: 'l.png', alt: 'Logo' },
      { blockId: 'html', kind: 'link', target: '/md' },
    ]);
  });
});
