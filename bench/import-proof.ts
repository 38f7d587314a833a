import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type AnyNode, isText } from 'domhandler';
import { DomUtils, parseDocument } from 'htmlparser2';
import { chromium } from 'playwright-core';
import { walkBlocks } from '../src/automad/content/blocks.js';
import { findProgram } from '../src/workspace/find-program.js';
import { picture } from '../test/media/photos.js';
import { PASSWORD, USER } from '../test/support/account.js';
import {
  copyInstall,
  type Install,
  type RunningAutomad,
  serveAutomad,
} from '../test/support/real-automad.js';
import { fixtureSite } from '../test/support/fixture-site.js';
import { scratchFolder } from '../test/support/scratch.js';
import { printTable } from './figures.js';
import { SITEWRIGHT, startServer } from './servers.js';

interface Report {
  losses: { where: string; detail: string }[];
  entries: { from: string; url: string; public: boolean }[];
}

const SAMPLE = /block-gallery|column-blocks|block-button|markup-html|blocks-embeds|media-category/;

const squeezed = (text: string): string => text.replace(/\s+/g, '');

function textsIn(html: string): string[] {
  const isShown = (node: AnyNode): boolean =>
    isText(node) && !/^(script|style)$/.test(DomUtils.getName(node.parent as never) ?? '');
  return DomUtils.filter(isShown, parseDocument(html).children).map((node) => DomUtils.textContent(node));
}

/** Read without the importer: each line of text between two tags or shortcodes, by the line of its item. */
function sourceTexts(xml: string): Map<string, string[]> {
  const items = DomUtils.getElementsByTagName(
    'item',
    parseDocument(xml, { xmlMode: true, withStartIndices: true }),
  );
  return new Map(
    items.map((item) => {
      const html = DomUtils.textContent(DomUtils.getElementsByTagName('content:encoded', item));
      const lines = textsIn(html).flatMap((text) =>
        text.split(/\n|\[\/?(?:caption|gallery|audio|video|embed)\b[^\]]*\]/),
      );
      return [
        `export.xml:${xml.slice(0, item.startIndex!).split('\n').length}`,
        lines.map(squeezed).filter(Boolean),
      ];
    }),
  );
}

/** An export holds no media, and none is downloaded here, so each attachment gets a stand-in. */
async function uploadsFor(xml: string): Promise<Record<string, Buffer>> {
  const files: Record<string, Buffer> = { 'uploads/.keep': Buffer.alloc(0) };
  for (const [, url] of xml.matchAll(/<wp:attachment_url>(?:<!\[CDATA\[)?([^<\]]+)/g)) {
    const format = /\.(jpe?g|png|gif)$/.exec(url!)?.[1] as 'png' | undefined;
    files[`uploads${new URL(url!).pathname}`] = format
      ? await picture(800, 600).toFormat(format).toBuffer()
      : Buffer.from('stand-in');
  }
  return files;
}

function storedAt(root: string, url: string): Record<'draft' | 'published', Record<string, unknown>> {
  return JSON.parse(readFileSync(join(root, 'pages', url, 'data'), 'utf8'));
}

/** The type, the words and the addresses of each block. */
function essenceOf(fields: Record<string, unknown>): string[] {
  return walkBlocks(fields['+main']).map(({ block }) => {
    const { type, data, tunes } = block as {
      type: string;
      data: Record<string, unknown>;
      tunes: { layout?: { width?: string } };
    };
    const keys = [
      'text',
      'caption',
      'code',
      'items',
      'url',
      'alt',
      'link',
      'files',
      'source',
      'title',
      'primaryText',
      'primaryLink',
      'secondaryText',
    ];
    const values = JSON.stringify([
      ...keys.map((key) => data[key] || ''),
      type === 'table' && data['content'],
      tunes.layout?.width || '',
    ]);
    return (
      type +
      squeezed(textsIn(values.replaceAll('\\n', '').replace(/<a [^>]*href=([^ >]+)[^>]*>/g, '$1')).join(''))
    );
  });
}

/** Types a letter in the block editor, which saves the whole field. Returns the pages that it harmed. */
async function harmedByDashboard({ url: origin, root }: RunningAutomad, urls: string[]): Promise<string[]> {
  const browser = await chromium.launch({
    executablePath: findProgram('chromium', 'google-chrome'),
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server'],
  });
  const harmed: string[] = [];
  try {
    const page = await browser.newPage();
    // These routes would ask Automad's vendor.
    await page.route(/_api\/(system|package-manager|ai)/, (route) =>
      route.fulfill({ json: { code: 200, data: {} } }),
    );
    await page.goto(`${origin}/dashboard/login`);
    await page.fill('[name="name-or-email"]', USER);
    await page.fill('[name="password"]', PASSWORD);
    await page.keyboard.press('Enter');
    await page.waitForURL(/home/);
    for (const url of urls) {
      await page.goto(`${origin}/dashboard/page?url=${url}&section=text`, { waitUntil: 'networkidle' });
      const line = page.locator('.ce-block [contenteditable=true]:visible').filter({ hasText: /\w/ }).first();
      // The editor takes keys before it listens to them.
      for (let tries = 0; !JSON.stringify(storedAt(root, url)).includes('Ǫ'); tries++) {
        if (tries === 8) return [...harmed, `${url} was not saved`];
        await line.click({ position: { x: 1, y: 8 } });
        await page.keyboard.type('Ǫ');
        await page.waitForTimeout(2500);
      }
      const { draft, published } = storedAt(root, url);
      const [before, after] = [essenceOf(published), essenceOf(draft).map((one) => one.replaceAll('Ǫ', ''))];
      const differing = before.findIndex((one, at) => one !== after[at]);
      if (differing >= 0 || draft['importKey'] !== published['importKey'])
        harmed.push(`${url}: ${before[differing]} became ${after[differing]}`);
    }
  } finally {
    await browser.close();
  }
  return harmed;
}

/** WXR_FILE names an export, such as WordPress's theme unit test data. */
export async function proveImport(installs: Install[]): Promise<void> {
  if (!process.env['WXR_FILE']) return console.log('\nSkipped a part, because WXR_FILE names no export.');
  const xml = readFileSync(process.env['WXR_FILE'], 'utf8');
  const media = scratchFolder({ 'export.xml': xml, ...(await uploadsFor(xml)) });
  const texts = sourceTexts(xml);
  const rows = [];
  for (const install of installs) {
    const automad = await serveAutomad(copyInstall(install, fixtureSite()));
    const server = await startServer([...SITEWRIGHT, automad.root], { AUTOMAD_MEDIA_PATH: media });
    try {
      const reply = JSON.parse(
        await server.call('site.import', { path: 'export.xml', media_path: 'uploads' }),
      );
      const { entries, losses }: Report = JSON.parse(readFileSync(reply.report, 'utf8'));
      const count = { answered: 0, hidden: 0, arrived: 0, reported: 0, unsaid: 0 };
      for (const { from, url, public: isPublic } of entries) {
        const { status, html } = await automad.visit(url);
        if (status === (isPublic ? 200 : 404)) count[isPublic ? 'answered' : 'hidden']++;
        else console.log(`${url} answers ${status}`);
        const stored = storedAt(automad.root, url);
        const published = stored.published ?? stored.draft;
        // Galleries and players get their captions and addresses by script, from an attribute.
        const fromAttributes = isPublic
          ? [...html.matchAll(/ data="([^"]*)"/g)].map(([, json]) =>
              JSON.stringify(JSON.parse(decodeURIComponent(json!))),
            )
          : [];
        const players = walkBlocks(published['+main']).map(
          ({ block }) => (block as { data: { source?: string } }).data.source,
        );
        const page = isPublic ? html : essenceOf(published).join('');
        const shown = squeezed([...textsIn(page), ...fromAttributes.flatMap(textsIn), ...players].join(''));
        const told = squeezed(losses.flatMap(({ where, detail }) => (where === from ? detail : [])).join(''));
        for (const text of texts.get(from) ?? []) {
          const fate = shown.includes(text.replace(/^(https?:[^?]*)\?utm_.*/, '$1'))
            ? 'arrived'
            : told.includes(text)
              ? 'reported'
              : 'unsaid';
          count[fate]++;
          if (fate === 'unsaid') console.log(`${url} lacks: ${text.slice(0, 100)}`);
        }
      }
      const canBeTypedIn = (url: string): boolean =>
        essenceOf(storedAt(automad.root, url).published).some((one) => one.startsWith('paragraph'));
      const sample =
        install === installs[0]
          ? entries.flatMap(({ url }) => (SAMPLE.test(url) && canBeTypedIn(url) ? url : []))
          : [];
      const harmed = sample.length > 0 ? await harmedByDashboard(automad, sample) : [];
      for (const line of harmed) console.log(line.slice(0, 1200));
      rows.push([install.version, entries.length, ...Object.values(count), sample.length, harmed.length]);
    } finally {
      for (const closable of [server, automad]) await closable.close();
    }
  }
  printTable(
    'An export on real Automad',
    [
      'Automad',
      'Pages',
      'Answer 200',
      'Not public, 404',
      'Texts arrived',
      'Reported',
      'Unsaid',
      'Saved in the dashboard',
      'Harmed',
    ],
    rows,
  );
}
