import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { templateFields } from '../../src/automad/templates/analysis/template-fields.js';
import { MOST_THEME_FILES } from '../../src/automad/templates/syntax/limits.js';
import { packagePath } from '../../src/common/package.js';
import { Workspace } from '../../src/workspace/workspace.js';
import { type Agent, startAgent } from '../support/agent.js';
import { installsOrMissing, newestInstall, type RunningAutomad } from '../support/real-automad.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { type Files, htmlPage, serveSite, themeFiles, under } from './support.js';

const BLOG = themeFiles('acme/blog', {
  'theme.json': JSON.stringify({
    name: 'Blog',
    masks: { page: ['colorAccent'], shared: ['+main'] },
    fieldOrder: ['selectSize', '+main'],
    labels: { selectSize: 'Size' },
    tooltips: { '+main': 'The text' },
    options: { selectSize: { s: 'Small' }, selectOther: 'selectSize' },
  }),
  'page.php': htmlPage(
    '<@ components/header.php @>@{ +main }@{ selectSize | def(@{ selectOther }) }<@ year @>',
  ),
  'components/header.php':
    '<@ ../lib/functions.php @>@{ title }@{ colorAccent }<# @{ Zone } @{ iconMenu } #>',
  'lib/functions.php': "<?php func('year', fn () => date('Y'));",
  'blocks/pagelist/list.php': '@{ onlyInBlock }',
  'i18n/de.json': JSON.stringify({ labels: { selectSize: 'Größe', broken: [] } }),
});

const root = scratchFolder({ ...BLOG, '.sitewright.json': '{ "deny": ["secret.php"] }' });
let agent: Agent;
let made = 0;
beforeAll(async () => {
  agent = await startAgent({ env: { AUTOMAD_MODE: 'docs', AUTOMAD_THEMES_PATH: root } });
});
afterAll(() => agent.close());

function newTheme(files: Files) {
  const key = `t${made++}`;
  writeFiles(root, themeFiles(key, files));
  return key;
}
const validate = (files: Files, args = {}) =>
  agent.call('theme.validate', { theme: newTheme(files), ...args });
const verdicts = async (files: Files) =>
  (await validate(files)).findings.map(({ severity, code }: any) => `${severity} ${code}`);

describe('analyze', () => {
  it('lists files, definitions and the fields that the dashboard finds', async () => {
    expect(await agent.call('theme.analyze', { theme: 'blog' })).toMatchObject({
      theme: 'acme/blog',
      path: join(root, 'acme/blog'),
      manifests: { theme: { name: 'Blog' } },
      files: { templates: ['page.php', 'page_not_found.php'], blocks: ['blocks/pagelist/list.php'] },
      fields: ['selectSize', '+main', 'Zone', 'colorAccent', 'iconMenu', 'selectOther'],
      fieldSources: { colorAccent: ['components/header.php'] },
      blockFields: ['+main'],
      functions: ['year'],
      masks: { page: ['colorAccent'], shared: ['+main'] },
      translations: { de: { labels: 1 } },
      issues: [{ code: 'INVALID_I18N_LABELS', path: 'i18n/de.json' }],
    });
  });

  it('names near matches for a wrong theme or path', async () => {
    expect(await agent.fail('theme.analyze', { theme: 'acme/blgo' })).toMatchObject({
      code: 'NOT_FOUND',
      message: expect.stringContaining('acme/blog'),
    });
    expect((await agent.fail('theme.validate', { theme: 'blog', path: 'pgae.php' })).message).toContain(
      'page.php',
    );
  });
});

describe('schema', () => {
  it('gives each field its type, form, options and translations', async () => {
    const schema = await agent.call('theme.schema', { theme: 'acme/blog' });
    const [page, header] = [['page.php'], ['components/header.php']];
    const options = { s: 'Small' };
    expect(schema.fields).toEqual([
      {
        name: 'selectSize',
        type: 'select',
        scope: 'unmasked',
        source: page,
        label: 'Size',
        options,
      },
      {
        name: '+main',
        type: 'block',
        scope: 'page',
        source: page,
        tooltip: 'The text',
      },
      { name: 'Zone', type: 'text', control: 'textarea', scope: 'unmasked', source: header },
      { name: 'colorAccent', type: 'color', scope: 'shared', source: header },
      { name: 'iconMenu', type: 'icon', control: 'textarea', scope: 'unmasked', source: header },
      { name: 'selectOther', type: 'select', scope: 'unmasked', source: page, options },
    ]);
    expect(schema).toMatchObject({
      templates: ['page.php'],
      blocks: ['blocks/pagelist/list.php'],
      locales: ['de'],
      warnings: [{ code: 'INVALID_I18N_LABELS' }, { code: 'UNKNOWN_FIELD_PREFIX' }],
    });
    expect(schema.translations).toBeUndefined();
    expect(schema.more).toMatch(/translations \(in i18n\).*path/);
    const { translations } = await agent.call('theme.schema', { theme: 'acme/blog', path: 'i18n' });
    expect(translations).toEqual({ de: { labels: { selectSize: 'Größe' } } });
  });
});

describe('validate', () => {
  it('finds five mistakes in one theme, errors first, each at its place', async () => {
    const { ok, summary, findings } = await validate({
      'page.php':
        '@{ Title }\r\n<@ parts/gone.php @>\r\n  <@ menu @>\r\n@{ title | shout }\r\n<@ parts/a.php @>',
      'parts/a.php': '\n<@ if @{ title } @>\n\n<?php echo 1 1; ?>',
    });
    expect({ ok, summary }).toEqual({ ok: false, summary: { errors: 5, warnings: 1, info: 0 } });
    expect(findings.map(({ code, path, line, column }: any) => `${path}:${line}:${column} ${code}`)).toEqual([
      'page.php:2:1 MISSING_INCLUDE',
      'page.php:3:3 UNKNOWN_CALL',
      'page.php:4:12 UNKNOWN_PIPE',
      'parts/a.php:2:1 UNCLOSED_BLOCK',
      'parts/a.php:4:14 PHP_SYNTAX',
      'page.php:1:1 UNKNOWN_VARIABLE',
    ]);
  });

  it.each<[string, Files]>([
    ['a call before its definition', { 'page.php': '<@ s @><@ snippet s @>A<@ end @>' }],
    [
      'an override after its base',
      { 'page.php': '<@ p/b.php @><@ snippet s @><@ end @>', 'p/b.php': '<@ snippet s @><@ end @>' },
    ],
    [
      'a function that PHP loads',
      {
        'page.php': "<?php require __DIR__ . '/lib/f.php'; ?><@ f @>",
        'lib/f.php': '<?php func("f", fn () => 1);',
      },
    ],
    ['an include from another theme', { 'page.php': '<@ ../acme/blog/lib/functions.php @><@ year @>' }],
    [
      'a tree that moves its page list',
      {
        'page.php':
          "<@ snippet t @><@ newPagelist { type: 'children' } @><@ foreach in pagelist @><@ t @><@ end @><@ end @>",
      },
    ],
    ['names in any case', { 'page.php': '<@ IF @{ title | STRIPTAGS } @><@ NAVTOP @><@ END @>' }],
    [
      'a guarded calculation',
      { 'page.php': '<@ if @{ numberA } @>@{ :i | / @{ numberA } }@{ numberA | round }<@ end @>' },
    ],
    ['a variable that PHP sets', { 'page.php': "<?php $Automad->Shared->set(':x', 1); ?>@{ :x }" }],
    [
      'other syntax in scripts and samples',
      { 'page.php': '<script>`${a}`; "{{ a }}"; "@{ a | escape }"</script><pre>{% if a %}</pre>' },
    ],
    [
      "a web component's template",
      { 'page.php': '<my-results><a href="{{ url }}">{{ title }}</a></my-results>' },
    ],
    ['Vue', { 'page.php': '<p v-if="a">{{ a }}</p>' }],
    ['a Latin-1 file', { 'page.php': Buffer.from('Größe @{ title }', 'latin1') }],
    ['libraries', { 'vendor/a/b.php': '<@ end @>', 'node_modules/c.php': '<@ end @>' }],
  ])('has no finding for %s', async (_, files) => {
    expect(await verdicts(files)).toEqual([]);
  });

  it('knows an extension by its file among the packages', async () => {
    writeFiles(root, { 'acme/clock/clock.php': '<?php' });
    expect(await verdicts({ 'page.php': '<@ Acme/Clock @>@{ title | Acme/Clock }' })).toEqual([]);
  });

  it.each<[Files, string]>([
    [{ 'theme.json': '{ "name": "A", }' }, 'error INVALID_JSON'],
    [{ 'theme.json': '\uFEFF{}' }, 'error FILE_ENCODING'],
    [{ 'page.php': Buffer.from('\uFEFF@{ title }', 'utf16le') }, 'error FILE_ENCODING'],
    [{ 'theme.json': '{ "author": {} }' }, 'error INVALID_MANIFEST_TYPE'],
    [{ 'package.json': '{' }, 'error INVALID_JSON'],
    [{ 'i18n/de.json': '{' }, 'warning INVALID_I18N_JSON'],
    [{ 'i18n/de.json': '{ "options": 1 }' }, 'error INVALID_I18N_OPTIONS'],
    [{ 'i18n/de.json': '{ "tooltips": null }' }, 'error INVALID_I18N_TOOLTIPS'],
    [{ 'theme.json': '{ "version": "1" }', 'package.json': '{ "version": "2" }' }, 'info METADATA_MISMATCH'],
    [{ 'theme.json': '{ "labels": { "gone": "Gone" } }' }, 'info UNUSED_FIELD'],
    [{ 'page.php': '@{ selectSize }' }, 'warning SELECT_WITHOUT_OPTIONS'],
    [
      { 'page.php': '@{ a }', 'theme.json': '{ "masks": { "page": ["a"], "shared": ["a"] } }' },
      'warning FIELD_HIDDEN_EVERYWHERE',
    ],
    [
      { 'page.php': '<@ p/a.php @>', 'p/a.php': '<@ b.php @>', 'p/b.php': '<@ a.php @>' },
      'error INCLUDE_CYCLE',
    ],
    [
      { 'page.php': '<@ snippet a @><@ b @><@ end @><@ snippet b @><@ a @><@ end @>' },
      'error ENDLESS_RECURSION',
    ],
  ])('judges %j', async (files, verdict) => {
    expect(await verdicts(files)).toEqual([verdict]);
  });

  it('says what a bare folder lacks', async () => {
    writeFiles(root, { 'bare/README.md': '' });
    const { findings } = await agent.call('theme.validate', { theme: 'bare' });
    expect(findings.map(({ code }: any) => code)).toEqual([
      'NO_TEMPLATES',
      'MISSING_MANIFEST',
      'NO_404_TEMPLATE',
    ]);
  });

  it('reads nothing that the policy denies or that lies outside, and blames nothing on it', async () => {
    const reply = await validate({
      'page.php': '<@ secret.php @><@ ../../outside.php @><@ hidden @>',
      'secret.php': '@{ classified }<@ snippet hidden @>',
    });
    expect(JSON.stringify(reply)).not.toContain('classified');
    expect(reply.findings.map(({ severity, code }: any) => `${severity} ${code}`)).toEqual([
      'warning UNKNOWN_CALL',
      'info UNREADABLE_FILE',
      'info UNREADABLE_FILE',
    ]);
  });

  it("has no finding for Sitewright's starter theme", async () => {
    cpSync(packagePath('starter'), join(root, 'starter'), { recursive: true });
    expect((await agent.call('theme.validate', { theme: 'starter' })).findings).toEqual([]);
  });

  // The warnings are right: Standard Lite answers /?tag=x&page=abc with a 500.
  it.skipIf(!newestInstall).each(installsOrMissing)(
    'has no error for Standard Lite of $version, and warns only of its unchecked page number',
    async (install) => {
      const theme = `lite-${install.version}`;
      cpSync(join(install.root, 'packages/automad/standard-lite'), join(root, theme), { recursive: true });
      const { findings } = await agent.call('theme.validate', { theme });
      expect(
        findings
          .filter(({ severity }: any) => severity !== 'info')
          .map(({ severity, code, path }: any) => `${severity} ${code} ${path}`),
      ).toEqual([
        'warning UNSAFE_VALUE components/layoutTag.php',
        'warning UNSAFE_VALUE components/mainPagelist.php',
      ]);
    },
  );
});

describe('large themes', () => {
  const many = (count: number, line: (index: number) => string) =>
    Array.from({ length: count }, (_, index) => line(index));

  it('get bounded replies with true counts, and the rest by path', async () => {
    const theme = newTheme({
      'page.php': many(3000, (index) => `<@ call${index} @>@{ field${index} }`).join('\n'),
      'wide.php': '@{ last | nope }@{ last | nope }',
      ...Object.fromEntries(many(300, (index) => `icons/icon-${index}.svg`).map((path) => [path, ''])),
    });
    for (const action of ['analyze', 'validate', 'schema']) {
      const reply = await agent.call(`theme.${action}`, { theme });
      expect(JSON.stringify(reply).length).toBeLessThan(22_000);
      expect(reply.more).toMatch(/^Left out: .*path/);
    }
    expect((await agent.call('theme.validate', { theme })).summary.errors).toBe(3001);
    expect(await agent.call('theme.validate', { theme, path: 'wide.php' })).toMatchObject({
      findings: [{ code: 'UNKNOWN_PIPE', times: 2 }],
      fields: ['last'],
    });
  });

  it('may chain more snippets than a call stack holds', async () => {
    const chain = many(15_000, (index) => `<@ snippet s${index} @><@ s${(index + 1) % 15_000} @><@ end @>`);
    expect(await verdicts({ 'page.php': chain.join('') })).toEqual(['error ENDLESS_RECURSION']);
  });

  it('are refused past the limit on files', async () => {
    const files = Object.fromEntries(
      many(MOST_THEME_FILES, (index) => `p/${index}.php`).map((path) => [path, '']),
    );
    expect((await agent.fail('theme.validate', { theme: newTheme(files) })).message).toContain(
      'limit for analysis',
    );
  });
});

describe.skipIf(!newestInstall)("Automad's own reading of a theme", () => {
  const MANIFESTS = [
    '{ "author": {} }',
    '{ "name": null }',
    '{ "masks": "x" }',
    '{ "masks": { "page": "x" } }',
    '"text"',
    '{ "fieldOrder": "a" }',
    '{ "labels": null }',
    '{ "options": 1 }',
    '{ "readme": [] }',
    '{ "version": 2 }',
    '{ "labels": [] }',
    '{ "labels": { "a": [] } }',
    '{ "other": null }',
    '[]',
    'null',
  ];
  /** Prints the fields of the page form, as the dashboard's controller gets them. */
  const PROBE = String.raw`<?php
    $theme = new \Automad\System\Theme(AM_BASE_DIR . '/packages/' . $_GET['theme'] . '/theme.json', []);
    $page = new \Automad\Models\Page(['theme' => $_GET['theme'], 'template' => $_GET['template']], null);
    exit(json_encode(array_values(\Automad\System\Fields::inCurrentTemplate($page, $theme))));`;
  let site: RunningAutomad;
  beforeAll(async () => {
    const typed = MANIFESTS.map((text, index) =>
      under(`j${index}`, { 'theme.json': text, 'page.php': '@{ a }' }),
    );
    site = await serveSite(newestInstall!, Object.assign({ ...BLOG, 'site/page.php': PROBE }, ...typed), {});
  });
  afterAll(() => site.close());

  it.each([
    ['acme/blog', 'page'],
    ['automad/standard-lite', 'page_sidebar'],
    ['automad/standard-lite', 'pagelist_full_width_left'],
  ])('finds the same fields in %s/%s', async (theme, template) => {
    const themes = new Workspace(join(site.root, 'packages'), '.sitewright.json');
    const { html } = await site.visit(`/?theme=${theme}&template=${template}`);
    expect(templateFields(themes, theme, template)).toEqual(JSON.parse(html));
  });

  it.each(MANIFESTS)('fails on the theme.json %s exactly when validate does', async (text) => {
    const { status } = await site.visit(`/?theme=j${MANIFESTS.indexOf(text)}&template=page`);
    expect(status).toBe((await validate({ 'theme.json': text })).ok ? 200 : 500);
  });
});
