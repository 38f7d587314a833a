import { generateAutomadSite, generatedUrl, RARE_WORD } from './automad-site.js';
import { figure, medianMs, printTable, timed } from './figures.js';
import { type Server, SITEWRIGHT, startServer } from './servers.js';

const SIZES = [200, 2000, 20_000];
const RENAMES = 20;

/** In milliseconds, and then megabytes. Each write is undone, so that the next meets the same site. */
async function costsOf(server: Server, pages: number): Promise<Record<string, number>> {
  const url = generatedUrl(pages - 1);
  const once = async (name: string, args?: object): Promise<number> =>
    (await timed(() => server.call(name, args))).ms;
  const undone = async (name: string, args: object): Promise<number> => {
    const ms = await once(name, args);
    await server.call('site.undo');
    return ms;
  };
  const items = Array.from({ length: RENAMES }, (_item, number) => ({
    url: generatedUrl((number * pages) / RENAMES + 1),
    slug: `renamed-${number}`,
  }));
  const search = { query: RARE_WORD };
  return {
    get: await medianMs(21, () => server.call('pages.get', { url })),
    update: await medianMs(21, (run) =>
      server.call('pages.update', { url, fields: { summary: `Run ${run}` } }),
    ),
    'First list': await once('pages.list'),
    list: await medianMs(5, () => server.call('pages.list')),
    'First search': await once('site.search', search),
    search: await medianMs(5, () => server.call('site.search', search)),
    'First move': await undone('pages.move', { url, target_url: '/' }),
    'One rename': await undone('pages.update', items[0]!),
    [`${RENAMES} renames, batch_update`]: await undone('pages.batch_update', { items }),
    [`${RENAMES} renames, site.batch`]: await undone('site.batch', {
      calls: items.map((item) => ({ action: 'pages.update', ...item })),
    }),
    'Replace in a tenth of the pages': await once('site.replace', { query: '0: apple', replace: '0: pear' }),
    'Its undo': await once('site.undo'),
    'Peak MB so far': server.peakMegabytes(),
    'check, without PHP': await once('site.check'),
  };
}

/** How a folder's size affects each kind of work. */
export async function benchScale(): Promise<void> {
  const columns: Record<string, number>[] = [];
  for (const pages of SIZES) {
    const server = await startServer([...SITEWRIGHT, generateAutomadSite(pages)]);
    columns.push(await costsOf(server, pages));
    await server.close();
  }
  printTable(
    'A growing folder (ms)',
    ['Pages', ...SIZES.map(figure)],
    Object.keys(columns[0]!).map((work) => [work, ...columns.map((costs) => costs[work])]),
  );
}
