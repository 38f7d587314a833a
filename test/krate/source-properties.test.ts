import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ConfigEditor } from '../../src/krate/config/config-edit.js';
import { linksIn } from '../../src/krate/source/links.js';
import { StaticModule } from '../../src/krate/source/static-value.js';
import { parseScript } from '../../src/workspace/parse-script.js';

test('an item added to the config reads back, and can be taken out again', () => {
  const list = fc.constantFrom(
    '',
    'redirects: []',
    'redirects: [{ source: "/a" }]',
    'redirects: [\n  { source: "/a" }, // A\n]',
    'redirects',
  );
  const shell = fc.constantFrom(
    '{ @ }',
    'defineConfig(() => ({\r\n  a: 1, // One\r\n  @\r\n}))',
    '{ a: 1, @ } satisfies object',
  );
  const valueOf = (text: string): any => new StaticModule(parseScript('a.ts', text)).result('default');
  fc.assert(
    fc.property(list, shell, fc.string({ unit: 'grapheme' }), (own, outer, name) => {
      const text = `const redirects = [{ source: '/b' }];\nexport default ${outer.replace('@', own)};`;
      const [editor, source, former] = [
        new ConfigEditor('a.ts', text),
        `/new${name}`,
        valueOf(text).redirects ?? [],
      ];
      editor.append('redirects', [{ source }]);
      expect(valueOf(editor.text).redirects).toEqual([...former, { source }]);
      editor.remove('redirects', 'source', source);
      expect(valueOf(editor.text).redirects).toEqual(former);
    }),
  );
});

test('each link that is found in Markdown stands where it is said to', () => {
  const piece = fc.constantFrom(
    '[a](',
    ')',
    '/x',
    '`',
    '```',
    '\n',
    '\r\n',
    '---',
    ' ',
    '<a href="',
    '"',
    '[r]: ',
    '<',
    '>',
    'é',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const text = `[first](/first)\n\n${pieces.join('')}`;
      const links = linksIn('a.mdx', text, () => true);
      expect(links[0]!.value).toBe('/first');
      for (const { value, start, end } of links) expect(text.slice(start, end)).toBe(value);
    }),
  );
});
