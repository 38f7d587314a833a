import { statSync } from 'node:fs';
import { join } from 'node:path';
import { copyExampleSite } from '../scripts/example-site.js';
import type { ReviewReply } from '../src/automad/features/review/review.js';
import { copyInstall, type Install, serveAutomad } from '../test/support/real-automad.js';
import { scratchFolder } from '../test/support/scratch.js';
import { generateAutomadSite, generatedUrl } from './automad-site.js';
import { printTable, timed } from './figures.js';
import { SITEWRIGHT, startServer } from './servers.js';

const stage = 'job';
const EXAMPLE_PAGES = [
  '/',
  '/about',
  '/contact',
  '/workshops',
  '/privacy',
  '/plants/herbs',
  '/plants/houseplants',
  '/blog/when-to-repot',
  '/blog/watering-in-winter',
  '/blog/new-plants-from-cuttings',
];

/** The first review of a server, so with the start of PHP and of the browser, and with no image resized yet. */
async function reviewed(
  install: Install,
  content: string,
  urls: string[],
  isLive: boolean,
): Promise<number[]> {
  const root = copyInstall(install, content);
  const automad = isLive ? await serveAutomad(root) : undefined;
  const server = await (automad
    ? startServer(SITEWRIGHT, { ...automad.env, AUTOMAD_THEMES_PATH: join(root, 'packages') })
    : startServer([...SITEWRIGHT, root]));
  for (const url of urls) await server.call('pages.edit', { url, append: 'Now open on Sundays.', stage });
  const { ms, result } = await timed(() => server.call('automad_review', { stage }));
  const { path, pictured } = JSON.parse(result) as ReviewReply;
  await server.close();
  await automad?.close();
  return [pictured, ms / 1000, statSync(path).size / 1024];
}

export async function benchReview(install: Install): Promise<void> {
  const example = copyExampleSite(scratchFolder());
  const large = generateAutomadSite(500);
  const first = (count: number): string[] =>
    Array.from({ length: count }, (_, number) => generatedUrl(number));
  const cases: [string, string, string[], boolean][] = [
    ['Example site as a folder, 10 edited', example, EXAMPLE_PAGES, false],
    ['Example site live, 10 edited', example, EXAMPLE_PAGES, true],
    ['Folder of 500, 10 edited', large, first(10), false],
    ['Folder of 500, 300 edited', large, first(300), false],
    ['Live with 500, 10 edited', large, first(10), true],
  ];
  const rows = [];
  for (const [name, ...given] of cases) rows.push([name, ...(await reviewed(install, ...given))]);
  printTable('The review of a stage', ['Case', 'Pages pictured', 'Seconds', 'File (KB)'], rows);
}
