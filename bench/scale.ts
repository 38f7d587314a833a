import { generateAutomadSite, generatedUrl, RARE_WORD } from './automad-site.js';
import { medianMs, printTable, timed } from './figures.js';
import { SITEWRIGHT, startServer } from './servers.js';

const SIZES = [200, 2000, 20_000];

/** How a folder's size affects each kind of work. */
export async function benchScale(): Promise<void> {
  const rows = [];
  for (const pages of SIZES) {
    const server = await startServer([...SITEWRIGHT, generateAutomadSite(pages)]);
    const url = generatedUrl(pages - 1);
    rows.push([
      pages,
      await medianMs(21, () => server.call('pages.get', { url })),
      await medianMs(21, (run) => server.call('pages.update', { url, fields: { summary: `Run ${run}` } })),
      (await timed(() => server.call('pages.list'))).ms,
      await medianMs(5, () => server.call('pages.list')),
      await medianMs(5, () => server.call('site.search', { query: RARE_WORD })),
      (await timed(() => server.call('pages.move', { url, target_url: '/' }))).ms,
      (await timed(() => server.call('site.check'))).ms,
      server.residentMegabytes(),
    ]);
    await server.close();
  }
  printTable(
    'A growing folder (ms)',
    ['Pages', 'get', 'update', 'First list', 'list', 'search', 'move', 'check, without PHP', 'Resident MB'],
    rows,
  );
}
