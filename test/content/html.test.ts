import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fieldFromHtml, fieldFromInput, fieldToMarkdown } from '../../src/automad/content/markdown-field.js';
import { fieldProblems } from '../../src/automad/content/validate.js';
import { context, NEW } from './arbitraries.js';
import { DOCS, FORM, SCRIPT, TWEET, WEB_PAGE, WORD } from './pasted.js';

const write = (input: string): any => fieldFromInput('+main', input, undefined, NEW);
const shown = (input: string) => fieldToMarkdown(write(input).field, NEW);
const codes = (input: string) => write(input).field.blocks.map(({ data }: any) => data.code);

describe('pasted HTML', () => {
  it('from Word becomes its content, and names the image that did not come along', () => {
    expect(shown(WORD)).toBe(
      '# Spring fair\n\nIt is **on Sunday,** *rain* or shine: 2 * 3 * 4 <stalls>. [More](https://fair.example/?a=1&b=2)\n\n- Cakes\n  - Lemon\n\n1) Bake\n2) Sell\n\n|  |  |\n| - | - |\n| Tea | £1 |',
    );
    expect(write(WORD).notes.join()).toContain('clip_image001.png');
    expect(write(`\uFEFF${WORD.replaceAll('\n', '\r\n')}`).field).toEqual(write(WORD).field);
    expect(fieldFromHtml('+main', WORD, NEW)).toEqual(write(WORD));
  });

  it('from Google Docs gets its marks from styles, and its links without the redirect', () => {
    const markdown = '## Plan\n\nGo **now** to [the shop](https://a.example/x)\n\n1. *One*\n   1. Two';
    expect([shown(DOCS), shown(`<meta charset="utf-8">${DOCS}`)]).toEqual([markdown, markdown]);
    const exported =
      '<html><head><style>.c1{font-weight:700}</style></head><body><ul class="lst-kix_a-0"><li><span class="c1">A</span></li></ul><ul class="lst-kix_a-1"><li>B</li></ul><ul class="lst-kix_a-0"><li>C</li></ul></body></html>';
    expect(shown(exported)).toBe('- **A**\n  - B\n- C');
  });

  it('leaves out comments, hidden text and tracked deletions, and says so', () => {
    const word = `<p class=MsoNormal>Pay <span class=msoDel><del cite="mailto:Bob">£9</del></span><span class=msoIns><ins
cite="mailto:Bob">£12</ins></span><span style='display:none;mso-hide:all'> or less</span><span
class=MsoCommentReference><![if !supportAnnotations]><a class=msocomanchor href="#_msocom_1">[B1]</a><![endif]></span>.</p>

<div style='mso-element:comment-list'><hr class=msocomoff><div class=msocomtxt><p>Too cheap</p></div></div>`;
    const docs =
      '<html><body><p>Pay £12.<sup><a href="#cmnt1" id="cmnt_ref1">[a]</a></sup></p><div class="c2"><p><a href="#cmnt_ref1" id="cmnt1">[a]</a>Too cheap</p><p>Yes</p></div></body></html>';
    expect([shown(word), shown(docs)]).toEqual(['Pay £12.', 'Pay £12.']);
    expect(write(word).notes.join()).toContain("tracked deletions, hidden text, reviewers' comments");
    expect(shown('<p>Pay <del>£9</del></p>')).toBe('Pay ~~£9~~');
  });

  it("from Outlook gets its links without the redirect that names the mail's recipient", () => {
    const link =
      'https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Fa.example%2Fx&amp;data=ann%40a.example';
    expect(shown(`<p class=MsoNormal><a href="${link}">Shop</a></p>`)).toBe('[Shop](https://a.example/x)');
  });

  it('from a web page becomes real blocks around its form', () => {
    expect(write(WEB_PAGE).field.blocks).toMatchObject([
      { type: 'header', data: { text: 'A walk', level: 1 } },
      { type: 'paragraph', data: { text: 'We set off <br>at <i>nine</i>.' } },
      {
        type: 'image',
        data: { url: 'photo.png', alt: 'A hill', link: '/blog', caption: 'The <strong>top</strong>' },
      },
      { type: 'quote', data: { text: 'Onwards', caption: 'Ann' } },
      { type: 'code', data: { code: 'if (a < b)\n\n    go();', language: 'js' } },
      {
        type: 'table',
        data: {
          withHeadings: true,
          content: [
            ['Leg', 'km'],
            ['Up', ''],
          ],
        },
      },
      {
        type: 'collapsibleSection',
        data: { title: 'Kit', collapsed: true, content: { blocks: [{ data: { items: [{}, {}] } }] } },
      },
      { type: 'delimiter' },
      { type: 'raw', data: { code: FORM } },
    ]);
  });

  it.each([
    FORM,
    SCRIPT,
    TWEET,
    '<iframe src="https://a.example/map" allowfullscreen></iframe>',
    '<div class="signup"><form><input></form></div>',
    '<div class="notice">Closed <b>today</b></div>',
    '<div style="display:flex">\n  <p>One</p>\n\n    <p>Two</p>\n</div>',
    '<style>\n::selection { color: red }\n\n.card { margin: 0 }\n</style>\n<div class="card"><h2>A</h2></div>',
    '<!-- more -->',
  ])('keeps %j exactly', (html) => {
    expect(codes(`Before\n\n${html}\n\nAfter`)).toEqual([undefined, html, undefined]);
    expect(shown(html)).toContain(html);
  });

  it.each([
    ['<my-map zoom="2"></my-map>', '<div><my-map zoom="2"></my-map></div>'],
    ['<form><input name="a">', '<form><input name="a"></form>'],
    [
      '<table><tr><td colspan=2 class=x>A</td></tr></table>',
      '<table>\n<tr><td colspan="2">A</td></tr>\n</table>',
    ],
  ])('stores %j so that Automad shows it whole', (html, code) => {
    expect(codes(html)).toEqual([code]);
  });

  it('has Markdown inside read as Markdown, and an indent not as code', () => {
    expect(shown('<div>\n\n## Title\n\n- a\n\n</div>\n\n    <p>b</p>\n\nText')).toBe(
      '::next {"anchor":"title"}\n## Title\n\n- a\n\nb\n\nText',
    );
  });

  it('may be followed by Markdown without a blank line', () => {
    expect(shown('<p style="margin:0">Hi</p>\n## Next\n- **a**')).toBe('Hi\n\n## Next\n\n- **a**');
  });

  it('keeps the ids that its links lead to', () => {
    const [, target] = write('<p><a href="#end">Go</a></p><div id="end"><p id="other">End</p></div>').field
      .blocks;
    expect(target.tunes).toEqual({ id: 'end' });
  });

  it('keeps every word, gives sound blocks, and reads back unchanged', () => {
    const tags =
      'p div h2 ul ol li table tr td th blockquote pre figure figcaption b i a span form x-y dl dd'.split(
        ' ',
      );
    const attributes = [
      '',
      '',
      ' class="a"',
      ' style="font-weight:700"',
      ' href="/a"',
      ' start="3"',
      ' colspan="2"',
    ];
    const { node } = fc.letrec<{ node: string }>((tie) => ({
      node: fc.oneof(
        { maxDepth: 4, depthSize: 'medium' },
        fc.constantFrom(
          'WORD',
          ' WORD ',
          'WORD',
          '\n',
          '\n\n',
          '<br>',
          '<img src="a.png">',
          '<!-- c -->',
          '&amp;lt; *',
        ),
        fc
          .tuple(
            fc.constantFrom(...tags),
            fc.constantFrom(...attributes),
            fc.array(tie('node'), { maxLength: 4 }),
          )
          .map(([tag, attribute, inner]) => `<${tag}${attribute}>${inner.join('')}</${tag}>`),
      ),
    }));
    fc.assert(
      fc.property(fc.array(node, { maxLength: 4 }), context, (nodes, site) => {
        let count = 0;
        const html = nodes.join('').replaceAll('WORD', () => `W${count++}W`);
        const { field } = fieldFromHtml('+main', html, site);
        expect(new Set(JSON.stringify(field).match(/W\d+W/g)).size).toBe(count);
        expect(fieldProblems(field, site)).toEqual([]);
        expect(fieldFromInput('+main', fieldToMarkdown(field, site), field, site).field).toEqual(field);
      }),
    );
  });
});
