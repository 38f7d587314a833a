import fc from 'fast-check';
import { expect, test } from 'vitest';
import { valueIn } from '../../src/audit/axe.js';
import { contrastOf, readableOn } from '../../src/audit/contrast.js';
import { DEEPEST_NESTING, outlineOf } from '../../src/audit/outline.js';
import { pageFaults } from '../../src/audit/page-rules.js';
import { findInSources } from '../../src/audit/source-search.js';
import { failureOf } from '../../src/automad/backend/render-failure.js';
import { repairedMarkup } from '../../src/automad/features/check/fix-markup.js';

const HEAD = `<title>T</title><meta name="description" content="D"><link rel="canonical" href="https://example.com/">
${['title', 'type', 'url', 'image'].map((name) => `<meta property="og:${name}" content="https://example.com/">`).join('')}`;
const pageWith = (body: string, head = HEAD) =>
  `<html lang="en"><head>${head}</head><body><main><h1>H</h1>${body}</main></body></html>`;
const rulesFor = (html: string) => [...pageFaults(outlineOf(html)!)].map(({ rule }) => rule);

test.each([
  '<img src="a" alt="" width="1" height="1"><img alt data-krate-no-dims>',
  '<a href="/"><span><img alt="Home" width="1" height="1"></span></a><a name="here"></a>',
  '<button><svg><title>Close</title></svg></button><button aria-label="Open"></button>',
  '<label>A <input></label><input id="b"><label for="b">B</label><input type="HIDDEN"><select title="C"></select>',
  '<h2>A</h2><h3>B</h3><h2>C</h2><hr>',
  '<div role="switchy button" tabindex="-1"></div><div role="doc-toc" tabindex="0"></div>',
  '<p style="background-color:#fff;color:#767676">A</p><p style="border-color:#fff;background:#fff">B</p>',
  '<template><img><h1></h1></template><!-- <img> --><script>"<img>"</script>',
])('accepts %s', (body) => {
  expect(rulesFor(pageWith(body))).toEqual([]);
});

test.each([
  ['<IMG SRC=a WIDTH=1 HEIGHT=1>', 'a11y/img-alt'],
  ['<am-img-loader alt="A"></am-img-loader>', 'perf/image-dims'],
  ['<a href="/">&nbsp; <img alt="" width="1" height="1"></a>', 'a11y/accessible-name'],
  ['<label>A</label><textarea></textarea>', 'a11y/form-label'],
  ['<h1>Again</h1>', 'a11y/heading-order'],
  ['<p style="color:#777;background:#fff">A</p>', 'a11y/color-contrast'],
])('%s breaks %s', (body, rule) => {
  expect(rulesFor(pageWith(body))).toEqual([rule]);
});

test('judges the head', () => {
  expect(rulesFor('<html><main><h1>H</h1><svg><title>Icon</title></svg></main>')).toEqual(
    'title description canonical lang og og og og-image'.split(' ').map((name) => `seo/${name}`),
  );
  const titled = (title: string) => rulesFor(pageWith('', HEAD.replace('>T<', `>${title}<`)));
  expect([titled('e\u0301'.repeat(60)), titled('&amp;'.repeat(60)), titled('x'.repeat(61))]).toEqual([
    [],
    [],
    ['seo/title'],
  ]);
});

test('sees template tags in text and attributes, but not in examples', () => {
  const tagIn = (body: string) => outlineOf(pageWith(body))!.templateTag;
  expect(tagIn('A<@# if Hi @>B')).toBe('<@# if Hi @>');
  expect(tagIn('<a href="@{ url | }">A</a>')).toBe('@{ url | }');
  expect(tagIn('<pre><b>@{ a }</b></pre>&lt;@ end @&gt;<style>@{}</style>')).toBeUndefined();
});

test('refuses a page that nests too deeply', () => {
  expect(outlineOf('<div>'.repeat(DEEPEST_NESTING))).toBeDefined();
  expect(outlineOf('<div>'.repeat(200_000))).toBeUndefined();
});

const pieces = [
  '<a',
  '<img',
  '<h2',
  '</a>',
  '<title>',
  '<svg>',
  '<label>',
  '<template>',
  ' href="',
  ' id=',
  '"',
  '>',
  '@{',
  '<@',
  '<#',
  '\n',
  '&',
  'x',
];
const soup = fc
  .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 3 })), { maxLength: 40 })
  .map((parts) => parts.join(''));

test('any text can be judged, searched and read as an error page', () => {
  fc.assert(
    fc.property(soup, (text) => {
      for (const fault of pageFaults(outlineOf(text)!)) {
        const place = findInSources([{ text, place: { file: 'a' } }], fault)?.place;
        expect(place?.line ?? 1).toBeLessThanOrEqual(text.split('\n').length);
      }
      expect(failureOf({ status: 500, text })!.message).not.toBe('');
      expect(failureOf({ status: 200, text })).toBeUndefined();
    }),
  );
});

test('a faulty element is traced to its own line among its like', () => {
  const names = fc.uniqueArray(fc.stringMatching(/^[a-z]{1,8}$/), { minLength: 1, maxLength: 12 });
  fc.assert(
    fc.property(names, fc.nat(), fc.constantFrom('\n', '\r\n'), (all, pick, newline) => {
      const at = pick % all.length;
      const lines = all.map(
        (name, index) => `<img src="/${name}.png"${index === at ? '' : ' alt="@{ title }"'}>`,
      );
      const text = lines.join(newline);
      const [fault] = pageFaults(outlineOf(pageWith(text.replaceAll('@{ title }', 'T')))!);
      expect(findInSources([{ text, place: { file: 'a' } }], fault!)?.place).toEqual({
        file: 'a',
        line: at + 1,
        col: 1,
      });
    }),
  );
});

test('a repair of markup removes its fault, and keeps all else', () => {
  const faulty = fc.constantFrom(
    '<img src="a.png" width="1" height="1">',
    "<img alt='A > B' src=a.png width=5>",
    '<div tabindex=3 class="a">A</div>',
    '<h4 class="a">A <b>B</b></h4>',
    '<p style="font-weight:700;color:#aaa;background:#fff">A</p>',
  );
  const around = fc.stringMatching(/^[a-z $&\n]{0,20}$/);
  fc.assert(
    fc.property(around, faulty, around, (before, html, after) => {
      const [fault] = pageFaults(outlineOf(pageWith(html))!);
      const repaired = repairedMarkup(before + html + after, fault!);
      expect(rulesFor(pageWith(repaired))).toEqual([]);
      expect([repaired.startsWith(before), repaired.endsWith(after)]).toEqual([true, true]);
    }),
  );
});

test('there is a readable shade of any colour on any ground', () => {
  const colour = fc.stringMatching(/^#[0-9a-f]{6}$/);
  fc.assert(
    fc.property(colour, colour, (text, ground) => contrastOf(readableOn(text, [ground]), ground) >= 4.5),
  );
});

test('a declaration is found however its stylesheet is spaced', () => {
  fc.assert(
    fc.property(fc.constantFrom('', ' ', '\r\n\t', '/* a{color:red} */'), (gap) => {
      const css = [
        'a>b{',
        'border-color:#111;',
        'color:#222}',
        '@media print{',
        'a>b{',
        'color:light-dark(#333, rgb(4, 4, 4))}}',
      ].join(gap);
      const declaration = { sheet: null, selector: 'a > b', property: 'color', earlier: 1 };
      expect(valueIn(css, declaration, 'dark')).toEqual({
        offset: css.indexOf('rgb'),
        value: 'rgb(4, 4, 4)',
      });
      expect(valueIn(css, { ...declaration, earlier: 0 }, 'dark')?.value).toBe('#222');
    }),
  );
});
