import fc from 'fast-check';

export const OLD = { version: '2.0.0-beta.44' };
export const NEW = { version: '2.0.0-beta.73' };
export const context = fc.constantFrom(OLD, NEW, {});

const joined = (piece: fc.Arbitrary<string>, maxLength: number) =>
  fc.array(piece, { maxLength, size: 'max' }).map((pieces) => pieces.join(''));

const WORDS = [
  'tea',
  'Café',
  '東京',
  '😀',
  'a_b',
  '1.',
  '2)',
  'https://example.com/a_b',
  'a@example.com',
  '[^1]',
  ' ',
  ' ',
  ' ',
  ' ',
];
const SYNTAX = [
  ...'* ** _ ~ ~~ ` ``` [ ] ( ) ! # - + > | \\ $$ :: ::: " \' { } = — < & --- [x] ](/a) \n \n\n \t \r\n \u00a0'.split(
    ' ',
  ),
  '    ',
  '::delimiter',
];
const ENTITIES = '&amp; &lt; &gt; &amp;lt; &amp;amp; &nbsp; &quot; &eacute; &#42; &LT; &#32; &copy &x;'.split(
  ' ',
);
const STRUCTURE =
  '\n- ,\n  - ,\n1. ,\n> ,\n## ,\n```\n,\n\n,\n| a | b |\n|-|-|\n,\n- [ ] ,![a](a.png),![a](a.svg "t"),[a](/b),\n[x]: /y\n,\n:::layoutSection\n,\n:::\n'.split(
    ',',
  );
const TAGS = [
  ['<strong>', '</strong>'],
  ['<i>', '</i>'],
  ['<s>', '</s>'],
  ['<u>', '</u>'],
  ['<b>', '</b>'],
  ['<code>', '</code>'],
  ['<div>', '</div>'],
  ['<script>', '</script>'],
  ['<form>', '</form>'],
  ['<p class="a">', '</p>'],
  ['<!--', '-->'],
  ['<a href="/a?b=1&amp;c=(2)">', '</a>'],
  ['<a href="/a" title="A &quot;b&quot;">', '</a>'],
  ['<a href="/a" target="_blank">', '</a>'],
  ['<am-inline-color style="color: red;">', '</am-inline-color>'],
];

const word = fc.constantFrom(...WORDS);
const piece = fc.oneof(
  { weight: 8, arbitrary: word },
  { weight: 3, arbitrary: fc.constantFrom(...SYNTAX) },
  { weight: 2, arbitrary: fc.constantFrom(...ENTITIES, '<br>', '<br />') },
);
const wrapped = (inner: fc.Arbitrary<string>) =>
  fc.tuple(fc.constantFrom(...TAGS), inner).map(([[start, end], text]) => start + text + end);
const plain = joined(piece, 4);

/** Inline HTML as stored: mostly sound, sometimes with stray tags. */
export const html = joined(
  fc.oneof(
    { weight: 10, arbitrary: piece },
    { weight: 4, arbitrary: wrapped(fc.oneof(plain, wrapped(plain))) },
    { weight: 1, arbitrary: fc.constantFrom(...TAGS.flat()) },
  ),
  6,
);

/** Text that is as likely to be broken Markdown as sound. */
export const markdown = joined(
  fc.oneof(
    { weight: 6, arbitrary: piece },
    fc.constantFrom(...TAGS.flat()),
    {
      weight: 4,
      arbitrary: fc.constantFrom(...STRUCTURE),
    },
    fc.string({ unit: 'grapheme', maxLength: 3 }),
  ),
  25,
);

const path = fc.constantFrom(
  'a.png',
  '/shared/b.jpg',
  'https://example.com/a(1).webp',
  'a b.png',
  'c.svg',
  '',
);
const files = fc.array(path, { maxLength: 3 });
const flag = fc.boolean();
const number = fc.oneof(fc.nat(999), fc.nat(999).map(String));
const item = (items: fc.Arbitrary<unknown[]>) => fc.record({ content: html, items });
const items = fc.array(item(fc.array(item(fc.constant([])), { maxLength: 2 })), { maxLength: 3 });
const rows = fc
  .integer({ min: 1, max: 3 })
  .chain((width) => fc.array(fc.array(html, { minLength: width, maxLength: width }), { maxLength: 3 }));

const LEAVES = {
  paragraph: { text: html, large: flag },
  header: { text: html, level: fc.constantFrom(1, 2, '3', 6) },
  nestedList: { style: fc.constantFrom('ordered', 'unordered'), items },
  table: { withHeadings: flag, content: rows },
  quote: { text: html, caption: html },
  callout: { title: html, text: html },
  code: { code: markdown, language: fc.constantFrom('none', 'js', '', 'c++'), lineNumbers: flag },
  raw: { code: fc.oneof(markdown, html, fc.constantFrom('<div>', '</div>')) },
  teX: { code: plain },
  delimiter: {},
  image: { url: path, alt: plain, caption: html, link: path, openInNewTab: flag },
  video: { url: path, caption: html, loop: flag },
  gallery: { files, layout: fc.constantFrom('rows', 'grid'), gapPx: number },
  imageSlideshow: { files, delay: number, breakpoints: fc.constant({ 600: { slidesPerView: 2 } }) },
  buttons: { primaryText: html, primaryLink: path, primaryStyle: fc.constant([]), secondaryText: html },
  embed: {
    source: fc.constantFrom('', 'https://vimeo.com/1'),
    service: fc.constant('vimeo'),
    embed: path,
    width: number,
    height: number,
    caption: html,
  },
  tableOfContents: { type: fc.constantFrom('ordered', 'unordered') },
  pagelist: { type: fc.constant('children'), context: path, limit: number },
  filelist: { glob: plain },
  snippet: { snippet: markdown, file: path },
  mail: { to: fc.constant('a@example.com'), labelSend: html },
  component: { id: word },
};
export const TYPES = [...Object.keys(LEAVES), 'layoutSection', 'collapsibleSection'];

const id = fc.oneof(fc.stringMatching(/^[\w-]{32}$/), fc.constantFrom('a', 'intro-1', 'intro-10', 'x y'));
const tunes = fc.constantFrom(
  [],
  { id: 'top', layout: { width: '1/2', stretched: false } },
  { id: '', className: 'a b', layout: null, spacing: { top: '1em', left: '', odd: { a: null } } },
  { id: 'a"b', layout: { width: '1/5', stretched: 1, 'a.b': 2, gap: 3 }, spacing: [] },
);
const style = fc.constantFrom(
  [],
  { card: true, color: '', shadow: null },
  { color: 5, width: 'x', ratios: { 600: '' } },
);
const blockOf = (type: string, data: Record<string, fc.Arbitrary<unknown>>) =>
  fc.record({
    id,
    type: fc.constant(type),
    data: fc.oneof({ weight: 9, arbitrary: fc.record(data) }, fc.record(data, { requiredKeys: [] })),
    tunes,
  });

const broken = fc.oneof(
  fc.constantFrom(null, 'text', 7, [], {}),
  fc.record({
    type: fc.constantFrom(...TYPES, 'chart', 'a b', 'constructor'),
    data: fc.jsonValue({ maxDepth: 2 }),
  }),
  fc.record({
    type: fc.constantFrom(...TYPES),
    data: fc.dictionary(
      fc.constantFrom('text', 'items', 'content', 'code', 'url', 'level'),
      fc.jsonValue({ maxDepth: 2 }),
    ),
  }),
);
const leaf = fc.oneof(...Object.entries(LEAVES).map(([type, data]) => blockOf(type, data)), broken);
const level = (inner: fc.Arbitrary<unknown>) => {
  const content = fc.record({ blocks: fc.array(inner, { maxLength: 3 }) });
  return fc.oneof(
    { weight: 8, arbitrary: leaf },
    { weight: 2, arbitrary: blockOf('paragraph', LEAVES.paragraph) },
    blockOf('layoutSection', { content, gap: fc.constant('1rem'), style }),
    blockOf('collapsibleSection', { content, title: html }),
  );
};

/** A stored field with all 24 types, unknown types and broken blocks, as it comes out of JSON. */
export const field = fc
  .array(level(level(leaf)), { minLength: 1, maxLength: 8 })
  .map((blocks): { blocks: any[] } => JSON.parse(JSON.stringify({ blocks })));
