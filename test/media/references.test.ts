import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { safeName } from '../../src/automad/features/media/file-names.js';
import { relinkFields } from '../../src/automad/features/media/file-references.js';
import { ApiMedia } from '../../src/automad/backend/api/media.js';

const RENAME = {
  from: '/pages/a/x.png',
  to: '/pages/a/y.png',
  folder: '/pages/a/',
  siteUrl: 'https://site.test',
};
const MOVE = { ...RENAME, to: '/shared/x.png' };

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
    ['text', '![x.png](x.png "T")', '![x.png](y.png "T")', '![x.png](/shared/x.png "T")'],
    ['text', '[1]: x.png\r\n', '[1]: y.png\r\n', '[1]: /shared/x.png\r\n'],
    ['text', 'See /pages/a/x.png.', 'See /pages/a/y.png.', 'See /shared/x.png.'],
    ['customCSS', 'a{b:url("/pages/a/x.png")}', 'a{b:url("/pages/a/y.png")}', 'a{b:url("/shared/x.png")}'],
    [
      'link',
      'https://site.test/pages/a/x.png',
      'https://site.test/pages/a/y.png',
      'https://site.test/shared/x.png',
    ],
  ])('follow in %s: %s', (key, text, renamed, moved) => {
    expect(relinkFields({ [key]: text }, RENAME)).toEqual({ [key]: renamed });
    expect(relinkFields({ [key]: text }, MOVE)).toEqual({ [key]: moved });
  });

  it.each([
    { alt: 'x.png' },
    { title: 'x.png' },
    { intro: 'Save it as x.png' },
    { image: 'ax.png' },
    { image: 'X.png' },
    { image: 'x.png.zip' },
    { image: 'b/x.png' },
    { image: '/pages/b/pages/a/x.png' },
    { image: 'https://other.test/pages/a/x.png' },
    { image: '//pages/a/x.png' },
    { text: '`![](x.png)` and <code>src="x.png"</code>\n```\n/pages/a/x.png\n```' },
    { block: { type: 'code', data: { code: '<img src="x.png">' } } },
  ])('are not in %o', (fields) => expect(relinkFields(fields, MOVE)).toBe(fields));

  it('are relative only on a page', () => {
    const fields = { image: 'x.png' };
    expect(relinkFields(fields, { ...MOVE, folder: undefined })).toBe(fields);
  });

  it('may be percent-encoded, or spell an accent in two code points', () => {
    const fields = { text: '[a](gr%C3%BCn%20a.png)', files: ['gru\u0308n a.png'] };
    expect(relinkFields(fields, { ...RENAME, from: '/pages/a/grün a.png' })).toEqual({
      text: '[a](y.png)',
      files: ['y.png'],
    });
  });

  it('come back as they were when the rename is reversed', () => {
    const pieces = [
      'x.png',
      '/pages/a/',
      '../a/',
      './',
      'href="',
      '"',
      '](',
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
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(''));
    fc.assert(
      fc.property(fc.constantFrom('text', 'image'), texts, (key, text) => {
        const renamed = relinkFields({ [key]: text }, RENAME);
        expect(relinkFields(renamed, { ...RENAME, from: RENAME.to, to: RENAME.from })).toEqual({
          [key]: text,
        });
      }),
      { numRuns: 2000 },
    );
  });
});

it('makes of any name one that Automad keeps and that stays as it is', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', maxLength: 150, size: 'max' }), (stem) => {
      const name = safeName(`${stem}.PNG`);
      expect(name).toMatch(/^[a-z0-9-]+\.png$/);
      expect(ApiMedia.prototype.keepsName(name)).toBe(true);
      expect(safeName(name)).toBe(name);
    }),
  );
});
