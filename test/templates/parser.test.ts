import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { validateTheme } from '../../src/automad/templates/analysis/index.js';
import {
  DEEPEST_BLOCK,
  DEEPEST_VARIABLE,
  LARGEST_TEMPLATE,
  MOST_SYNTAX_PROBLEMS,
} from '../../src/automad/templates/syntax/limits.js';
import { parseTemplate } from '../../src/automad/templates/syntax/parse.js';
import { checkTemplateSyntax, checkThemeManifest } from '../../src/automad/templates/syntax/syntax-check.js';
import { passParseGate } from '../../src/workspace/parse-gate.js';
import { Workspace } from '../../src/workspace/workspace.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { mistyped, noise, template } from './arbitraries.js';
import { themeFiles } from './support.js';

const codesOf = (source: string) => parseTemplate(source).problems.map(({ code }) => code);
const anyText = fc.oneof(noise, mistyped(template(2)));

describe('parseTemplate', () => {
  it('nests nodes and keeps their offsets', () => {
    const source =
      "<# c #><@~ if @{ a } @><@ parts/a.php @><@ else @><@ img { file: 'x' } ~@><@ end @>@{ b | 80 }";
    const nodes = parseTemplate(source).nodes.map((node) => [
      source.slice(node.start, node.end),
      node.kind,
      node.parent?.keyword,
      node.inElse,
    ]);
    expect(nodes).toEqual([
      ['<@~ if @{ a } @>', 'block', undefined, false],
      ['<@ parts/a.php @>', 'include', 'if', false],
      ["<@ img { file: 'x' } ~@>", 'call', 'if', true],
      ['@{ b | 80 }', 'variable', undefined, false],
    ]);
  });

  it.each([
    '<@ set { :dateFormat: false }} @>',
    '<@ newPagelist { page:@{ :page } } @>',
    '<@{ :headingTag }>Title</@{ :headingTag }>',
    "<@ set { :a: '@{ b | def('c') }' } @>",
    '<@ set { :item@{ :i }: 1 } @>',
    `<@ newPagelist { match: '{"title":"/^A/"}', } @>`,
    '<@ set { a: 1, <# why #> b: 2 } @>',
    '<@ if @{ a } = "x @> y" @><@ end @>',
    String.raw`<@ if "@{ a | def(\"b\") }" = 'b' @><@ end @>`,
    "@{ a | replace('/@{2,}/', '}') }",
    '<?php echo "?> <@ broken"; // @{ ?> text',
    "<?php echo <<<HTML\n  it's ?> @{ \n  HTML; ?>",
    '<@ parts/<?= $name ?>.php @> @{ field<?= $number ?> }',
    '<@ if <?= $condition ?> @>A<@ end @>',
    '<?xml version="1.0"?><feed>me@example.com</feed>',
  ])('accepts %s', (source) => {
    expect(codesOf(source)).toEqual([]);
  });

  it('only warns of unpaired blocks when PHP may print the other half', async () => {
    const source = "<?php echo '<@ if @{ a } @>'; ?>A<@ end @>";
    expect(parseTemplate(source).problems).toMatchObject([{ code: 'STRAY_END', severity: 'warning' }]);
    expect(await checkTemplateSyntax('a/page.php', source)).toEqual([]);
  });

  it.each(['\n', '\r\n'])('goes on after each error, with lines that end in %j', async (end) => {
    const source = ['<@ if a @>', '\té @{ b || c }', '<@ endif @>', '@{ fine }', '<@ with next @>'].join(end);
    const positions = (await checkTemplateSyntax('a/page.php', source)).map(({ line, column }) => [
      line,
      column,
    ]);
    expect(positions).toEqual([
      [1, 7],
      [2, 10],
      [3, 4],
      [5, 1],
    ]);
  });

  it('accepts input at each limit and refuses it one step further', () => {
    const blocks = (depth: number) => '<@ if @{ a } @>'.repeat(depth) + '<@ end @>'.repeat(depth);
    const variables = (depth: number) => `${'@{ a | def('.repeat(depth)}1${') }'.repeat(depth)}`;
    const sized = (length: number) => '@{ a }'.padEnd(length);
    for (const [build, limit] of [
      [blocks, DEEPEST_BLOCK],
      [variables, DEEPEST_VARIABLE],
      [sized, LARGEST_TEMPLATE],
    ] as const) {
      expect(codesOf(build(limit))).toEqual([]);
      expect(codesOf(build(limit + 1))).toEqual(['LIMIT_EXCEEDED']);
    }
    expect(codesOf('<@ end @>'.repeat(5000))).toHaveLength(MOST_SYNTAX_PROBLEMS);
  });

  it('accepts every well-formed template, and misses none of its ends', () => {
    fc.assert(
      fc.property(template(2), (source) => {
        expect(codesOf(source)).toEqual([]);
        expect(codesOf(`${source}<@ end @>`)).toEqual(['STRAY_END']);
        expect(codesOf(`<@ with next @>${source}`)).toEqual(['UNCLOSED_BLOCK']);
      }),
    );
  });

  it('keeps every position inside any text, and its nodes in order', () => {
    fc.assert(
      fc.property(anyText, (source) => {
        const { nodes, problems, markup } = parseTemplate(source);
        expect(markup).toHaveLength(source.length);
        expect(problems.every(({ offset }) => offset! >= 0 && offset! <= source.length)).toBe(true);
        const edges = [0, ...nodes.flatMap(({ start, end }) => [start, end]), source.length];
        expect(edges).toEqual(edges.toSorted((a, b) => a - b));
      }),
    );
  });
});

describe('the parse gate', () => {
  const checks = [checkTemplateSyntax, checkThemeManifest];

  it('refuses a broken template with the place and the fix', async () => {
    await expect(
      passParseGate('a/page.php', 'Hi', 'Hi\n<@ if @{ a } == 1 @><@ end @>', checks),
    ).rejects.toThrow(/a\/page\.php:2:15: .*Compare with = or !=\.\n1 \| Hi\n2 \| <@ if/);
  });

  it('refuses a type that takes the dashboard down', async () => {
    await expect(passParseGate('a/theme.json', '{}', '{\n"author": {} }', checks)).rejects.toThrow(
      /theme\.json:2:1: author has a type that makes the dashboard answer 500/,
    );
    await expect(passParseGate('a/i18n/de.json', '{}', '{ "labels": "x" }', checks)).rejects.toThrow(
      /labels/,
    );
  });

  it.each([
    ['a/style.less', '.@{name-of|x { color: red }'],
    ['a/vendor/lib/code.php', '<@ end @>'],
    ['a/data.json', '{ "author": {} }'],
    ['a/theme.json', '{ "version": 2, "labels": [] }'],
  ])('has nothing to say about %s', async (path, text) => {
    for (const check of checks) expect(await check(path, text)).toEqual([]);
  });
});

describe('validateTheme', () => {
  it('gives a verdict on any files', async () => {
    const root = scratchFolder();
    const themes = new Workspace(root, '.sitewright.json');
    const section = fc.constantFrom('name', 'masks', 'page', 'labels', 'options', 'fieldOrder', '__proto__');
    const manifest = fc.dictionary(section, fc.oneof(fc.jsonValue(), fc.dictionary(section, fc.jsonValue())));
    await fc.assert(
      fc.asyncProperty(anyText, manifest, async (source, json) => {
        const text = JSON.stringify(json);
        writeFiles(root, themeFiles('any', { 'page.php': source, 'theme.json': text, 'i18n/de.json': text }));
        const { ok, findings } = await validateTheme(themes, 'any');
        expect(ok).toBe(findings.every(({ severity }) => severity !== 'error'));
        expect(findings.every(({ message, fix }) => message.length < 400 && fix !== '')).toBe(true);
      }),
    );
  });
});
