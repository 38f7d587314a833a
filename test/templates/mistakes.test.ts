import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Agent, startAgent } from '../support/agent.js';
import { newestInstall, type RunningAutomad } from '../support/real-automad.js';
import { scratchFolder } from '../support/scratch.js';
import { MISTAKES } from './mistakes.js';
import { htmlPage, serveSite, themeFiles } from './support.js';

const cases = MISTAKES.map((mistake, index) => ({
  ...mistake,
  key: `m${index}`,
  title: mistake.template.slice(0, 80),
}));
const DOCUMENTS = {
  'plain-head': htmlPage('@{ +main }'),
  'head-attribute': htmlPage('@{ +main }').replace('<head>', '<head lang="en">'),
  'no-head': '<main>@{ +main }</main>',
  'byte-order-mark': `\uFEFF${htmlPage('@{ +main }')}`,
};
const RECURSE = '<@ foreach in pagelist @>@{ title }<@ tree @><@ end @>';
/** They look like mistakes, and work. */
const SOUND = [
  `<@ snippet tree @>${RECURSE}<@ end @><@ newPagelist { type: 'children' } @><@ tree @>`,
  `<@ snippet tree @><@ pagelist { type: 'children' } @>${RECURSE}<@ end @><@ tree @>`,
  `<@ snippet kids @><@ newPagelist { type: 'children' } @><@ end @><@ snippet tree @><@ kids @>${RECURSE}<@ end @><@ tree @>`,
  '<script src="/packages/@{ theme }/js/vendor/a.js"></script><a href="/packages/@{ theme }/js/">js</a>',
  "<@ if @{ ?p | match('/^[0-9]+$/') } @><@ set { :p: @{ ?p } } @><@ end @><@ newPagelist { limit: 1, page: @{ :p } } @>",
].map((template, index) => ({ template, key: `s${index}` }));
const packages = Object.assign(
  {},
  ...SOUND.map(({ key, template }) =>
    themeFiles(key, { 'page.php': htmlPage(template), 'js/vendor/a.js': '' }),
  ),
  ...cases.map(({ key, template, files }) =>
    themeFiles(key, { 'page.php': htmlPage(`[[${template}]]`), ...files }),
  ),
  ...Object.entries(DOCUMENTS).map(([key, text]) => themeFiles(key, { 'page.php': text })),
);

describe('validate', () => {
  let agent: Agent;
  beforeAll(async () => {
    agent = await startAgent({ env: { AUTOMAD_MODE: 'docs', AUTOMAD_THEMES_PATH: scratchFolder(packages) } });
  });
  afterAll(() => agent.close());

  it.each(cases)('finds $code in $title', async ({ key, code, severity = 'error', fix = '', files }) => {
    const { ok, findings } = await agent.call('theme.validate', { theme: key });
    expect(findings).toContainEqual(
      expect.objectContaining({ code, severity, line: 1, fix: expect.stringContaining(fix) }),
    );
    expect(ok).toBe(severity !== 'error');
    // One slip is one finding, unless it spans two files.
    expect(findings).toHaveLength(files && code === 'UNCLOSED_BLOCK' ? 2 : 1);
  });

  it.each(SOUND)('finds nothing in $template', async ({ key }) => {
    expect((await agent.call('theme.validate', { theme: key })).findings).toEqual([]);
  });

  it.each([
    ['plain-head', []],
    ['head-attribute', ['MISSING_HEAD']],
    ['no-head', ['MISSING_HEAD']],
    ['byte-order-mark', ['FILE_ENCODING']],
  ])('judges the document %s', async (theme, codes) => {
    const { findings } = await agent.call('theme.validate', { theme });
    expect(findings.map(({ code }: any) => code)).toEqual(codes);
  });
});

describe.skipIf(!newestInstall)('real Automad', () => {
  let site: RunningAutomad;
  beforeAll(async () => {
    const main = { blocks: [{ id: 'a', type: 'paragraph', data: { text: 'Text' }, tunes: {} }] };
    const pages = [
      ...[...cases, ...SOUND].map(({ key }) => [`/${key}`, { theme: key }]),
      ...Object.keys(DOCUMENTS).map((key) => [`/${key}`, { theme: key, '+main': main }]),
    ];
    site = await serveSite(newestInstall!, packages, Object.fromEntries(pages));
  });
  afterAll(() => site.close());

  it.each(cases.filter(({ effect }) => effect !== 'not rendered'))(
    'shows the fault of $title',
    async ({ key, effect, query = '' }) => {
      const { status, html } = await site.visit(`/${key}${query}`);
      const output = /\[\[(.*)\]\]/s.exec(html.slice(html.indexOf('<body')))?.[1];
      if (typeof effect === 'number') expect(status).toBe(effect);
      else if (typeof effect === 'object') expect(output).toBe(effect.prints);
      else if (effect === 'empty page') expect({ status, html }).toEqual({ status: 200, html: '' });
      else expect(output).toMatch(/<@|@\{/);
    },
  );

  it.each(SOUND)('renders $template', async ({ key }) => {
    expect((await site.visit(`/${key}?p=abc`)).status).toBe(200);
  });

  it.each(Object.keys(DOCUMENTS))("adds the blocks' assets only after a plain head: %s", async (key) => {
    const { status, html } = await site.visit(`/${key}`);
    expect(status).toBe(200);
    expect(/<link[^>]+blocks/.test(html)).toBe(key === 'plain-head');
  });
});
