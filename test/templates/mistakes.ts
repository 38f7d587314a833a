import type { Files } from './support.js';

/** What a visitor gets: the tags as text, a 500, a redirect, exactly this output, or nothing at all. */
export type Effect = 'leak' | 500 | 302 | { prints: string } | 'empty page' | 'not rendered';

export interface Mistake {
  template: string;
  code: string;
  effect: Effect;
  /** Part of the fix. */
  fix?: string;
  severity?: string;
  files?: Files;
  query?: string;
}

const prints = (text: string) => ({ prints: text });
const leaks = (code: string, rows: [template: string, fix: string][]): Mistake[] =>
  rows.map(([template, fix]) => ({ template, code, fix, effect: 'leak' }));
const warning = (template: string, code: string, effect: Effect, more: Partial<Mistake> = {}): Mistake => ({
  template,
  code,
  effect,
  severity: 'warning',
  ...more,
});
const lostOptions = (options: string, output = ''): Mistake => ({
  template: `<@ set ${options} @>@{ a }@{ b }`,
  code: 'INVALID_OPTIONS',
  effect: prints(output),
});
const base = { 'parts/base.php': '<@ snippet s @>base<@ end @><@ s @>' };
const LOOP = '<@ foreach in pagelist @>x<@ end @>';

/** Each is rendered on a page whose title is "Hi" and which has no field "no". */
export const MISTAKES: Mistake[] = [
  ...leaks('UNCLOSED_BLOCK', [
    ['A<@ if @{ title } @>B', '<@ end @>'],
    ['<@ foreach in tags @><@ if @{ title } @>B<@ end @>', '<@ end @>'],
  ]),
  ...leaks('STRAY_END', [['A<@ end @><@ if @{ title } @>B<@ end @>', 'Remove']]),
  { template: 'A<@ else @>B', code: 'STRAY_ELSE', effect: prints('AB') },
  ...leaks('STRAY_ELSE', [
    ['<@ if @{ no } @>A<@ else @>B<@ else @>C<@ end @>', 'Nest'],
    ['<@ for 1 to 2 @>A<@ else @>B<@ end @>', 'if, foreach or with'],
  ]),
  {
    template: '<@ parts/open.php @>B<@ end @>',
    files: { 'parts/open.php': '<@ if @{ title } @>' },
    code: 'UNCLOSED_BLOCK',
    effect: 'leak',
  },
  ...leaks('INVALID_STATEMENT', [
    ['<@ if @{ title } @>A<@ endif @>', '<@ end @>'],
    ['<@ foreach in tags @>A<@ endforeach @>', '<@ end @>'],
    ['<@ if @{ title } @>A<@ end if @>', '<@ end @>'],
    ['<@ if @{ title } @>A<@ elseif @{ no } @>B<@ end @>', 'no elseif'],
    ['<@ if @{ title } @>A<@ else if @{ no } @>B<@ end @>', 'no elseif'],
    ['<@ if title @>A<@ end @>', 'if @{ name }'],
    ["<@ if @{ title } == 'Hi' @>A<@ end @>", 'Compare with ='],
    ['<@ if @{ title } && @{ no } @>A<@ end @>', '"and"'],
    ['<@ if (@{ title }) @>A<@ end @>', 'no parentheses'],
    ['<@ if @{ title } = true @>A<@ end @>', 'variable itself'],
    ['<@ if @{ no } > -1 @>A<@ end @>', "'-1'"],
    ['<@ if not @{ no } = 1 @>A<@ end @>', 'Reverse'],
    ['<@ if 1 <@{ :level } @>A<@ end @>', 'space between'],
    ['<@ if@{ title } @>A<@ end @>', 'space'],
    ['<@ if @{ title } = “Hi” @>A<@ end @>', 'straight quotes'],
    ['<@ foreach p in pagelist @>A<@ end @>', 'no loop variable'],
    ['<@ foreach in pages @>A<@ end @>', 'in pagelist'],
    ['<@ for i in 1..3 @>A<@ end @>', 'for 1 to 3'],
    ['<@ with /a @>A<@ end @>', "with '/url'"],
    ['<@ snippet "s" @>A<@ end @>', 'no quotes'],
    ["<@ include 'a.php' @>", 'bare, fixed path'],
    ['<@ "a.php" @>', 'bare, fixed path'],
    ['<@ a.php { x: 1 } @>', 'no arguments'],
    ['<@ @{ f }.php @>', 'fixed path'],
    ['<@ set x = 1 @>', 'set {'],
    ['<@ nav class="a" @>', '{ option:'],
    ["<@ nav({ class: 'a' }) @>", '{ option:'],
    ['<@ nav >', '<@ name @>'],
  ]),
  warning('<@ foreach in tags { limit: 1 } @>A<@ end @>', 'IGNORED_OPTION', prints('')),
  warning('<@ foreach in pagelist { limit: 1 } @>A<@ end @>', 'IGNORED_OPTION', 'not rendered', {
    fix: 'newPagelist',
  }),
  warning('<@ snippet s @>@{ a }<@ end @><@ s { a: 1 } @>', 'IGNORED_OPTION', prints(''), { fix: 'set' }),
  warning('<@ newPagelist { limt: 1 } @>', 'IGNORED_OPTION', prints(''), { fix: 'limit' }),
  warning("<@ newPagelist { type: 'child' } @>", 'IGNORED_OPTION', prints(''), { fix: 'children' }),
  { template: '<@ nope @>', code: 'UNKNOWN_CALL', effect: prints('') },
  {
    template: '<@ snippet menu @>A<@ end @><@ Menu @>',
    code: 'UNKNOWN_CALL',
    effect: prints(''),
    fix: 'mean menu',
  },
  { template: '<@ title @>', code: 'UNKNOWN_CALL', effect: prints(''), fix: '@{ title }' },
  warning('<@ vendor/nope @>', 'UNKNOWN_EXTENSION', prints('')),
  warning('<@ s @>', 'DEFINITION_NOT_INCLUDED', prints(''), { files: base, fix: '<@ parts/base.php @>' }),
  {
    template: '<@ parts/bsae.php @>',
    files: base,
    code: 'MISSING_INCLUDE',
    effect: prints(''),
    fix: 'parts/base.php',
  },
  {
    template: '<@ parts/base @>',
    files: base,
    code: 'UNKNOWN_CALL',
    effect: prints(''),
    fix: 'parts/base.php',
  },
  { template: '<@ page.php @>', code: 'INCLUDE_CYCLE', effect: 'not rendered' },
  { template: '<# <@ page.php @> #>', code: 'INCLUDE_CYCLE', effect: 'not rendered' },
  {
    template: '<@ snippet nav @><@ nav @><@ end @><@ nav @>',
    code: 'ENDLESS_RECURSION',
    effect: 'not rendered',
  },
  warning(
    '<@ snippet tree @><@ foreach in pagelist @><@ tree @><@ end @><@ end @>',
    'ENDLESS_RECURSION',
    prints(''),
  ),
  lostOptions("{ a: 'A' b: 'B' }"),
  lostOptions("{ 'a': 'A', b: 'B' }", 'B'),
  lostOptions("{ a: /path, b: 'B' }", 'B'),
  lostOptions("{ a: -1, b: 'B' }", 'B'),
  lostOptions("{ a: [1, 2], b: 'B' }", 'B'),
  lostOptions("{ a: { c: 1 }, b: 'B' }", 'B'),
  lostOptions(String.raw`{ a: 'x\d', b: 'B' }`),
  lostOptions(String.raw`{ a: 'it\'s', b: 'B' }`),
  lostOptions("{ a: '007', b: 'B' }"),
  { template: '<@ set { a: 1 @>lost<@ set { b: 2 } @>', code: 'INVALID_OPTIONS', effect: prints('') },
  { template: `<@ newPagelist { limit: 'abc' } @>${LOOP}`, code: 'INVALID_OPTION_VALUE', effect: 500 },
  { template: `<@ newPagelist { limit: null } @>${LOOP}`, code: 'INVALID_OPTION_VALUE', effect: 500 },
  warning(`<@ newPagelist { limit: 2, page: @{ ?p } } @>${LOOP}`, 'UNSAFE_VALUE', 500, { query: '?p=abc' }),
  warning(
    `<@ set { :a: @{ ?p | def(1) } } @><@ set { :b: @{ :a } } @><@ newPagelist { limit: 2, page: @{ :b } } @>${LOOP}`,
    'UNSAFE_VALUE',
    500,
    { query: '?p=abc' },
  ),
  warning("<@ set { :a: 'old' } @><@ set { :a: '' } @>@{ :a }", 'INEFFECTIVE_SET', prints('old'), {
    fix: 'false',
  }),
  warning("<@ set { title: 'x' } @>@{ title }", 'INEFFECTIVE_SET', prints('Hi')),
  warning('<@ snippet s @>mine<@ end @><@ parts/base.php @>', 'OVERRIDE_IGNORED', prints('base'), {
    files: base,
  }),
  warning(
    '<@ set { :a: 1 } @><@ parts/base.php @><@ if @{ :a } @><@ snippet s @>mine<@ end @><@ end @>',
    'OVERRIDE_IGNORED',
    prints('base'),
    { files: base },
  ),
  {
    template: "<@ set { :a: 1 } @><@ if not @{ :a } @><@ redirect { url: '/' } @><@ end @>",
    code: 'EARLY_REDIRECT',
    effect: 302,
  },
  warning('<@ if @{ title } @>0<@ end @>', 'ZERO_OUTPUT', prints('')),
  {
    template: `<@ if @{ title } @>${'x'.repeat(600_000)}<@ end @>`,
    code: 'BLOCK_TOO_LARGE',
    effect: 'empty page',
  },
  ...['{{ a }}', '{% if a %}', '{{#each}}', '@if($a)', '${a}'].map((template) => ({
    template,
    code: 'FOREIGN_SYNTAX',
    effect: prints(template),
  })),
  ...leaks('INVALID_VARIABLE', [
    ["@{ a | def: 'x' }", 'parentheses'],
    ["@{ a || 'x' }", 'def('],
    ["@{ a ?? 'x' }", 'def('],
    ['@{ $a }', 'Drop the $'],
    ["@{ 'x' }", 'field name'],
    ['@{ a[0] }', 'no arrays'],
    ['@{ n + 1 }', '| +1'],
    ['@{ a | def(two words) }', 'Quote'],
    ['@{ a | def(-1) }', 'Quote'],
    ['@{ a | def( ) }', 'empty parentheses'],
    ['@{ title <b>', '@{ name }'],
    ['@{ größe }', 'ASCII'],
    ['@{\u00a0title }', 'no-break'],
  ]),
  warning('@{ page.title }', 'UNKNOWN_VARIABLE', prints(''), { fix: '@{ title }' }),
  warning('@{ Title }', 'UNKNOWN_VARIABLE', prints(''), { fix: '@{ title }' }),
  warning('@{ main }', 'UNKNOWN_VARIABLE', prints(''), { fix: '@{ +main }' }),
  warning('@{ :curent }', 'UNKNOWN_VARIABLE', prints(''), { fix: ':current' }),
  { template: '@{ :title }', code: 'UNKNOWN_VARIABLE', effect: prints(''), fix: '@{ title }' },
  { template: '@{ :url }', code: 'UNKNOWN_VARIABLE', effect: prints(''), fix: '@{ url }' },
  { template: '@{ :mtime }', code: 'UNKNOWN_VARIABLE', effect: prints(''), fix: ':lastModified' },
  { template: '@{ :template }', code: 'UNKNOWN_VARIABLE', effect: prints(''), fix: '@{ template }' },
  { template: '@{ title | upper }', code: 'UNKNOWN_PIPE', effect: prints('Hi'), fix: 'strtoupper' },
  { template: "@{ no | default('x') }", code: 'UNKNOWN_PIPE', effect: prints(''), fix: 'def' },
  warning("@{ no | def('<i>') | escape }", 'JSON_ESCAPE_IN_HTML', prints('<i>')),
  {
    template: "@{ title | replace('H', 'J') }",
    code: 'INVALID_PIPE_ARGUMENT',
    effect: prints(''),
    fix: "'/H/'",
  },
  ...['@{ no | /0 }', '@{ title | shorten }', '@{ title | strtoupper(1) }'].map((template): Mistake => ({
    template,
    code: 'INVALID_PIPE_ARGUMENT',
    effect: 500,
  })),
  ...['@{ :level | / @{ no } }', '@{ title | round }', '@{ no | ceil }', '@{ title | dateFormat }'].map(
    (template) => warning(template, 'UNSAFE_VALUE', 500),
  ),
  {
    template: "@{ no | def('2027-01-05') | dateFormat('%d') }",
    code: 'INVALID_PIPE_ARGUMENT',
    effect: prints('%05'),
  },
  { template: String.raw`<?php \Automad\Core\Config::read(); ?>`, code: 'REMOVED_API', effect: 500 },
  { template: '<?php echo ( ?>', code: 'PHP_SYNTAX', effect: 500 },
  { template: '<# <?php echo ( ?> #>', code: 'PHP_SYNTAX', effect: 500 },
  { template: '<# open', code: 'BROKEN_COMMENT', effect: prints('<# open') },
  { template: '<# a <# b #>c #>', code: 'BROKEN_COMMENT', effect: prints('c #>') },
  warning('<link href="style.css">', 'RELATIVE_ASSET', 'not rendered', {
    fix: '/packages/@{ theme }/style.css',
  }),
  warning('<link href="/packages/@{ theme }/style.css">', 'MISSING_ASSET', 'not rendered'),
];
