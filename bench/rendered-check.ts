import { dropCache } from '../src/automad/backend/folder/cache.js';
import { setTimeout as sleep } from 'node:timers/promises';
import { copyInstall, type Install, serveAutomad } from '../test/support/real-automad.js';
import { generateAutomadSite, generatedUrl } from './automad-site.js';
import { printTable, timed } from './figures.js';
import { SITEWRIGHT, startServer } from './servers.js';

const PAGES = 500;

/** The whole site check against the rate at which Automad serves the same pages. */
export async function benchRenderedCheck(install: Install): Promise<void> {
  const root = copyInstall(install, generateAutomadSite(PAGES));
  const automad = await serveAutomad(root);
  const [folder, live] = [
    await startServer([...SITEWRIGHT, root]),
    await startServer(SITEWRIGHT, automad.env),
  ];
  const rate = async (work: () => Promise<unknown>): Promise<number> =>
    PAGES / ((await timed(work)).ms / 1000);
  const visitAll = async (): Promise<void> => {
    for (let number = 0; number < PAGES; number++) await automad.visit(generatedUrl(number));
  };
  const emptyPageCache = async (): Promise<void> => {
    dropCache(root);
    // Automad distrusts what it caches in the second of the site's last change.
    await sleep(1100);
  };
  await emptyPageCache();
  const [uncached, cached] = [await rate(visitAll), await rate(visitAll)];
  const liveCached = await rate(() => live.call('site.check', { browser: false }));
  await emptyPageCache();
  const liveUncached = await rate(() => live.call('site.check', { browser: false }));
  const onFolder = await rate(() => folder.call('site.check', { browser: false }));
  const row = (name: string, alone: number, check: number): [string, number, number, number] => [
    name,
    alone,
    check,
    (100 * check) / alone,
  ];
  printTable(
    `The rendered check of ${PAGES} pages (pages a second)`,
    ['Case', 'Automad alone', 'Whole check', 'Per cent'],
    [
      row('Folder, which always renders afresh', uncached, onFolder),
      row('Live, page cache empty', uncached, liveUncached),
      row('Live, page cache full', cached, liveCached),
    ],
  );
  for (const closable of [folder, live, automad]) await closable.close();
}
