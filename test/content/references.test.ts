import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { pathsIn, relinked } from '../../src/automad/content/references/addresses.js';
import { masked, mentions, unmasked } from '../../src/automad/content/references/automad-rewriting.js';
import { referencesByName, relinkedBack } from '../../src/automad/content/references/relink-back.js';
import { locationAfter, relocated, relocationOf } from '../../src/automad/model/moves.js';

const site = { roots: ['https://site.test/sub'], fileTypes: ['png', 'pdf'] };
const at = (url: string): any => ({ url, path: `${url}/` });
const block = (type: string, data: object) => ({ '+main': { blocks: [{ id: 'a', type, data }] } });
const fileMove = (to: string, from = '/pages/a/x.png'): any => ({
  relocation: [[from, to]],
  before: at('/a'),
  after: at('/a'),
  site,
});
const pageMove = (from: string, to: string, holder: string): any => {
  const move = { from: at(from), to: at(to) };
  return { relocation: relocationOf(move), before: at(holder), after: locationAfter(at(holder), move), site };
};
const RENAME = fileMove('/pages/a/y.png');
const MOVE = fileMove('/shared/x.png');

describe('references to a file', () => {
  it.each([
    ['image', 'x.png', 'y.png', '/shared/x.png'],
    ['image', './x.png?20x20', './y.png?20x20', '/shared/x.png?20x20'],
    ['images', 'w.png, x.png ,*.jpg', 'w.png, y.png ,*.jpg', 'w.png, /shared/x.png ,*.jpg'],
    [
      'text',
      '<a href="x.png#top">x.png</a>',
      '<a href="y.png#top">x.png</a>',
      '<a href="/shared/x.png#top">x.png</a>',
    ],
    ['text', "<img src='../a/x.png'>", "<img src='../a/y.png'>", "<img src='/shared/x.png'>"],
    [
      'text',
      '<IMG\r\nSRCSET="x.png 2x, w.png 3x">',
      '<IMG\r\nSRCSET="y.png 2x, w.png 3x">',
      '<IMG\r\nSRCSET="/shared/x.png 2x, w.png 3x">',
    ],
    ['text', '![x.png](x.png "T")', '![x.png](y.png "T")', '![x.png](/shared/x.png "T")'],
    ['text', '\uFEFF[1]: x.png\r\n', '\uFEFF[1]: y.png\r\n', '\uFEFF[1]: /shared/x.png\r\n'],
    [
      'text',
      '<p style="background: url(x.png)">',
      '<p style="background: url(y.png)">',
      '<p style="background: url(/shared/x.png)">',
    ],
    [
      'text',
      '<div>\n\n    <img src="x.png">\n</div>',
      '<div>\n\n    <img src="y.png">\n</div>',
      '<div>\n\n    <img src="/shared/x.png">\n</div>',
    ],
    ['customCSS', 'a{b:url("/pages/a/x.png")}', 'a{b:url("/pages/a/y.png")}', 'a{b:url("/shared/x.png")}'],
    [
      'link',
      'https://site.test/sub/pages/a/x.png',
      'https://site.test/sub/pages/a/y.png',
      'https://site.test/sub/shared/x.png',
    ],
  ])('follow in %s: %s', (key, text, renamed, moved) => {
    expect(relinked({ [key]: text }, RENAME)).toEqual({ [key]: renamed });
    expect(relinked({ [key]: text }, MOVE)).toEqual({ [key]: moved });
  });

  it.each([
    { title: 'x.png' },
    { intro: 'Save it as x.png, at /pages/a/x.png.' },
    { image: 'ax.png' },
    { image: 'X.png' },
    { image: 'x.png.zip' },
    { image: 'b/x.png' },
    { image: '/pages/b/pages/a/x.png' },
    { image: 'https://other.test/sub/pages/a/x.png' },
    { image: 'https://site.test/pages/a/x.png' },
    { image: '//pages/a/x.png' },
    { text: '`![](x.png)` and <code>src="x.png"</code>\n```\n<img src="x.png">\n```\n\n    ![](x.png)' },
    { text: '<!-- <img src="x.png"> --><script>"<img src=x.png>"</script>' },
    block('code', { code: '<img src="x.png">' }),
    block('paragraph', { text: '&lt;img src="x.png"&gt; ![](x.png)' }),
    block('image', { url: 'w.png', alt: 'x.png' }),
  ])('are not in %j', (fields) => expect(relinked(fields, MOVE)).toBe(fields));

  it('are relative only on a page', () => {
    const fields = { image: 'x.png' };
    expect(relinked(fields, { ...MOVE, before: undefined, after: undefined })).toBe(fields);
  });

  it('may be percent-encoded, or spell an accent in two code points', () => {
    const fields = { text: '[a](gr%C3%BCn%20a.png)', ...block('gallery', { files: ['gru\u0308n a.png'] }) };
    expect(relinked(fields, fileMove('/pages/a/y.png', '/pages/a/grün a.png'))).toEqual({
      text: '[a](y.png)',
      ...block('gallery', { files: ['y.png'] }),
    });
  });
});

describe('references to a page', () => {
  it.each([
    ['/a/b', '/c'],
    ['/a/b/?q=1&amp;r=2#top', '/c/?q=1&amp;r=2#top'],
    ['/a/b/child', '/c/child'],
    ['/index.php/a/b', '/index.php/c'],
    ['/pages/a/b/my%20photo.png', '/pages/c/my%20photo.png'],
    ['../b', '/c'],
    ['http://WWW.site.test/sub/a/b#x', 'http://WWW.site.test/sub/c#x'],
    ['//site.test/sub/index.php/a/b', '//site.test/sub/index.php/c'],
    ...['/a/bc', '/A/B', '/x/a/b', 'b', '#b', 'mailto:/a/b', 'https://site.test.evil/sub/a/b'].map((same) => [
      same,
      same,
    ]),
  ])('lead from %s to %s', (before, after) => {
    const everywhere = (href: string) => ({
      url: href,
      textIntro: `[x](${href}) is at /a/b`,
      '+main': {
        blocks: [
          { type: 'buttons', data: { primaryText: '/a/b', primaryLink: href } },
          {
            type: 'layoutSection',
            data: {
              content: { blocks: [{ type: 'table', data: { content: [[`<a href=${href} >/a/b</a>`]] } }] },
            },
          },
        ],
      },
    });
    expect(relinked(everywhere(before), pageMove('/a/b', '/c', '/a/other'))).toEqual(everywhere(after));
  });

  it.each([
    [
      'customHTMLHead',
      '<meta http-equiv="refresh" content="0;url=URL"><meta property="og:image" content="/pagesURL/a.png">',
    ],
    ['customCSS', '@import "/pagesURL/a.css"; a { background: image-set("/pagesURL/a.png" 1x) }'],
    [
      'text',
      `<div markdown="1">[x](URL)</div> <b onclick="location.href='URL'">/a</b> <use xlink:href="/pagesURL/a.svg#b"/>`,
    ],
    [
      'text',
      '- item\n\n    [x](URL "Title") [![y](/pagesURL/(1).png)](<URL>) \\[no](/a)\n\n<code>[no](/a)</code> ``a ` [no](/a)``',
    ],
    [
      '+main',
      {
        blocks: [
          {
            type: 'snippet',
            data: { snippet: `<a href="URL/@{ slug }?q=@{ q }"><@ foreach in '/pagesURL/*.png' @>` },
          },
        ],
      },
    ],
    ['+main', { blocks: [{ type: 'future', data: { link: 'URL', items: ['<a href="URL">Type /a</a>'] } }] }],
  ])('are in %s: %j', (name, value) => {
    const fields = (url: string) => ({ [name]: JSON.parse(JSON.stringify(value).replaceAll('URL', url)) });
    expect(relinked(fields('/a'), pageMove('/a', '/c', '/b'))).toEqual(fields('/c'));
  });

  it.each(['>', '[', '[a](', '](', ' ', 'url(&quot;', '` ``', '<a ', '\n', '<!--', 'a,', '[a](/z) '])(
    'are found after 200 KB of %j',
    (unit) => {
      const noise = unit.repeat(200_000 / unit.length);
      for (const name of ['text', 'customCSS', 'image'])
        relinked({ [name]: `<a href="${noise}" srcset="${noise}">${noise}` }, MOVE);
      expect(relinked({ text: `[x](/a) ${noise}` }, pageMove('/a', '/c', '/b'))).toEqual({
        text: `[x](/c) ${noise}`,
      });
    },
  );

  it('are in page lists, snippets and the backgrounds of sections', () => {
    const fields = (url: string) => ({
      '+main': {
        blocks: [
          { type: 'pagelist', data: { type: 'children', context: url } },
          {
            type: 'snippet',
            data: { snippet: `<@ newPagelist { context: '${url}' } @><@ with "${url}/x" @>` },
          },
          { type: 'layoutSection', data: { style: { backgroundImage: `/pages${url}/x.png` } } },
          { type: 'filelist', data: { glob: `*.pdf, /pages${url}/*.pdf` } },
        ],
      },
    });
    expect(relinked(fields('/a'), pageMove('/a', '/c', '/b'))).toEqual(fields('/c'));
  });

  it('keep their aim when the page that holds them moves', () => {
    const links = (...targets: string[]) => ({ text: targets.map((target) => `[x](${target})`).join(' ') });
    expect(relinked(links('child', 'x.png', '../sister', '..'), pageMove('/a/b', '/c/b', '/a/b'))).toEqual(
      links('child', 'x.png', '/a/sister', '/a'),
    );
  });
});

describe('any text', () => {
  const pieces = [
    'x.png',
    '/a/b',
    '/c',
    '/pages/a/b/',
    '../b',
    './',
    '<a href="',
    '">',
    '[x](',
    ')',
    ', ',
    ' ',
    '`',
    '%',
    '?',
    '$&',
    '\n',
    'ü',
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(''));
  const anyFields = fc
    .tuple(fc.constantFrom('text', 'image', 'url', 'customHTMLHead'), texts)
    .map(([key, text]) => ({ [key]: text }));
  const holders = fc.constantFrom('/a/other', '/a/b', '/a/b/child', '/z');

  it('points at the same things after a move, and comes back letter for letter', () => {
    fc.assert(
      fc.property(anyFields, holders, (fields, holder) => {
        const forth = pageMove('/a/b', '/c', holder);
        const moved = relinked(fields, forth);
        expect(pathsIn(moved, forth.after, site)).toEqual(
          pathsIn(fields, forth.before, site).map((path) => relocated(path, forth.relocation)),
        );
        const older = moved === fields ? [...referencesByName({ before: fields, after: fields }).keys()] : [];
        const back = pageMove('/c', '/a/b', forth.after.url);
        expect(
          relinkedBack({ ...moved, edited: 'since' }, back, [{ before: fields, after: moved }], older),
        ).toEqual({ ...fields, edited: 'since' });
      }),
      { numRuns: 2000 },
    );
  });

  it('can be hidden from Automad and restored', () => {
    fc.assert(
      fc.property(anyFields, (fields) => {
        const paths = ['/pages/a/b', '/a/b'];
        expect(mentions(masked(fields, paths), paths)).toBe(false);
        expect(unmasked(masked(fields, paths))).toEqual(fields);
      }),
    );
  });
});
