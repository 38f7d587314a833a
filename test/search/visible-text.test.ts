import fc from 'fast-check';
import { expect, it } from 'vitest';
import { atomsOf } from '../../src/automad/content/inline-html.js';
import { Query } from '../../src/automad/content/query.js';
import { changeVisibleText, type StoredText, visibleText } from '../../src/automad/content/visible-text.js';
import { html } from '../content/arbitraries.js';

function replaced(text: StoredText, find: string, replacement: string, is_regex = false) {
  const query = new Query({ query: find, is_regex });
  return changeVisibleText(
    text,
    query.matches(visibleText(text)).map((match) => query.change(match, replacement)),
  );
}

it.each([
  ['Acme <b>Widgets</b>', 'Acme Widgets', 'Acme Gadgets', 'Acme <b>Gadgets</b>'],
  ['<b>Acme</b>&nbsp;Widgets', 'Acme Widgets', 'Zenith Widgets', '<b>Zenith</b>&nbsp;Widgets'],
  ['old <a href="/a">name</a>!', 'old name', 'brand', 'brand!'],
  ['a<br>b', 'a b', 'c', 'a<br>b'],
  ['R&amp;D', 'R&D', '<R>', '&amp;lt;R&gt;'],
  ['Acme', 'Acme', 'Acme Ltd', 'Acme Ltd'],
  ['the the end', 'the the', 'the', 'the end'],
])('in %j, %j becomes %j', (source, find, replacement, result) => {
  expect(replaced({ source, role: 'html', escaping: 'twice' }, find, replacement)).toBe(result);
});

it('leaves the targets of Markdown links alone', () => {
  const source = '[acme](/acme "acme") [acme](<acme a>) [a][acme] <https://acme.example>\n\n[acme]: /acme';
  expect(replaced({ source, role: 'markup', escaping: 'once' }, 'acme', 'X')).toBe(
    '[X](/acme "X") [X](<acme a>) [a][acme] <https://acme.example>\n\n[acme]: /acme',
  );
});

it('expands groups only for a regular expression', () => {
  const text: StoredText = { source: 'né 1-2', role: 'code', escaping: 'once' };
  expect(replaced(text, '(?<a>\\d)\\-(\\d)', '$2$<a>$&$$$7', true)).toBe('né 211-2$$7');
  expect(replaced(text, '1-2', '$1$&')).toBe('né $1$&');
});

it('changes what a visitor sees by exactly the replacement, and no tag', () => {
  const escaping = fc.constantFrom('once' as const, 'twice' as const, 'either' as const);
  const replacement = fc.stringMatching(/^[<>&"a-z;$\\*]{1,8}$/);
  fc.assert(
    fc.property(html, escaping, replacement, (source, mode, text) => {
      const stored: StoredText = { source, role: 'html', escaping: mode };
      const result = replaced(stored, 'tea', text);
      const tags = (markup: string) => atomsOf(markup, mode).filter(({ kind }) => kind === 'tag');
      // A stray "<" before the word would make a tag of whatever follows it.
      fc.pre(!atomsOf(source, mode).some((atom) => atom.kind === 'word' && atom.source.includes('<')));
      const seen = (markup: string) => visibleText({ ...stored, source: markup }).replace(/ +/g, ' ');
      expect(seen(result)).toBe(seen(source).replaceAll('tea', () => text));
      expect(tags(result)).toEqual(tags(source));
    }),
  );
});
