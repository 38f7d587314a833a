import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Lexer } from 'marked';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { copyExampleSite } from '../../scripts/example-site.js';
import { KnowledgeBase } from '../../src/knowledge/knowledge-base.js';
import { type Agent, startAgent } from '../support/agent.js';
import { pageFile } from '../support/fixture-site.js';
import { copyInstall, installsOrMissing, newestInstall, type RunningAutomad, serveAutomad } from '../support/real-automad.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';

const THEME = 'acme/journal';
/** Most examples are no whole document, and the files they link to are not shown. */
const OF_FRAGMENTS = ['MISSING_HEAD', 'MISSING_ASSET'];
const WITHOUT_CACHE = `<?php return '{"AM_CACHE_ENABLED": false}';`;

/** The code fences of a page. An `html` fence is what the one before it prints. */
function examplesOf(markdown: string) {
  const fences = Lexer.lex(markdown).filter((token) => token.type === 'code') as any[];
  return fences.map(({ lang, text }, index) => ({
    language: lang.split(' ')[0] as string,
    code: text as string,
    file: /file=(\S+)/.exec(lang)?.[1] ?? `example-${index}.php`,
    url: /at=(\S+)/.exec(lang)?.[1] ?? '/blog/when-to-repot',
    isWrong: lang.endsWith(' wrong'),
    isBlocks: lang === 'json blocks',
    prints: fences[index + 1]?.lang === 'html' ? (fences[index + 1].text as string) : undefined,
  }));
}

type Example = ReturnType<typeof examplesOf>[number];

const pages = (await new KnowledgeBase('automad').pages()).map(({ slug, body }) => ({
  slug,
  examples: examplesOf(body),
}));
const isTemplate = (example: Example) => example.language === 'automad';
const oneLine = (text: string) => text.replace(/\s+/g, ' ');

/** A page's examples together are one theme. */
function installTheme(packages: string, examples: Example[]) {
  const files = examples.filter((example) => isTemplate(example) || example.file.endsWith('.json'));
  rmSync(join(packages, THEME), { recursive: true, force: true });
  writeFiles(join(packages, THEME), {
    'theme.json': '{}',
    'blocks-only.php': '@{ +main }',
    ...Object.fromEntries(files.map(({ file, code }) => [file, code])),
  });
}

describe('the validator', () => {
  const packages = scratchFolder();
  let agent: Agent;
  beforeAll(async () => {
    agent = await startAgent({ env: { AUTOMAD_MODE: 'docs', AUTOMAD_THEMES_PATH: packages } });
  });
  afterAll(() => agent.close());

  it.each(pages)('faults only the examples of $slug that are marked wrong', async ({ examples }) => {
    installTheme(packages, examples);
    const { findings = [] } = await agent.call('theme.validate', { theme: THEME });
    const faults = findings.filter(({ severity, code }: any) => severity !== 'info' && !OF_FRAGMENTS.includes(code));
    const wrong = examples.filter((example) => example.isWrong).map((example) => example.file);
    expect(new Set(faults.map((finding: any) => finding.path)), JSON.stringify(faults)).toEqual(new Set(wrong));
  });
});

describe.skipIf(!newestInstall).each(installsOrMissing)('Automad $version', (install) => {
  let site: RunningAutomad;
  beforeAll(async () => {
    const root = copyInstall(install, copyExampleSite(scratchFolder()));
    writeFiles(root, { 'config/config.php': WITHOUT_CACHE });
    site = await serveAutomad(root);
  });
  afterAll(() => site.close());

  async function fetchText(url: string) {
    const response = await fetch(site.url + url, { redirect: 'manual' });
    const location = response.headers.get('location');
    return { status: response.status, text: location ? `Location: ${location}` : await response.text() };
  }

  async function render({ language, code, file, url, isBlocks }: Example) {
    if (language === 'http') return fetchText(code.replace('GET ', ''));
    const dataFile = join(site.root, 'pages', url.split('?')[0], 'data');
    const original = readFileSync(dataFile, 'utf8');
    const fields = isBlocks
      ? { template: 'blocks-only', '+main': JSON.parse(code) }
      : { template: file.replace(/\.php$/, '') };
    const published = { ...JSON.parse(original).published, theme: THEME, ...fields };
    writeFileSync(dataFile, JSON.stringify({ draft: [], published }));
    return fetchText(url).finally(() => writeFileSync(dataFile, original));
  }

  it('lists the next three events, from today on', async () => {
    const { examples } = pages.find(({ slug }) => slug === 'recipe-events')!;
    installTheme(join(site.root, 'packages'), examples);
    expect((await render(examples[0]!)).text).toContain('No upcoming events.');
    const day = (ahead: number) => new Date(Date.now() + ahead * 864e5).toISOString().slice(0, 10);
    const dates = { past: day(-2), undated: '', late: day(400), today: day(0), soon: `${day(2)}T19:30`, fourth: day(500) };
    writeFiles(join(site.root, 'pages/events'), {
      data: pageFile('events', 'Events'),
      ...Object.fromEntries(Object.entries(dates).map(([slug, date]) => [`${slug}/data`, pageFile(slug, slug, { date })])),
    });
    const { text } = await render(examples[0]!);
    rmSync(join(site.root, 'pages/events'), { recursive: true });

    expect(text.match(/\w+(?=<\/a>)|No upcoming/g)).toEqual(['today', 'soon', 'late']);
  });

  const runs = (example: Example) =>
    !example.isWrong && (isTemplate(example) || example.isBlocks || example.language === 'http');

  it.each(pages.filter((page) => page.examples.some(runs)))(
    'prints what $slug says',
    async ({ examples }) => {
      installTheme(join(site.root, 'packages'), examples);
      for (const example of examples.filter(runs)) {
        const { status, text } = await render(example);
        expect.soft(status, example.code).toBeLessThan(400);
        expect.soft(text.trim(), example.code).not.toMatch(/^$|<@|@\{|<#/);
        if (example.prints) expect.soft(oneLine(text), example.code).toContain(oneLine(example.prints));
      }
    },
  );
});
