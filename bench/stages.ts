import { isSave, startProxy } from '../test/support/proxy.js';
import { copyInstall, type Install, serveAutomad } from '../test/support/real-automad.js';
import { generateAutomadSite, generatedUrl } from './automad-site.js';
import { medianMs, printTable, timed } from './figures.js';
import { type Server, SITEWRIGHT, startServer } from './servers.js';

const stage = 'job';
const LATENCY_MS = 40;

interface Counts {
  requests: number;
  saves: number;
}

/** Reads `pages` pages, edits each five times in a stage, releases that and undoes it. */
async function stagedJob(server: Server, pages: number, counts?: Counts): Promise<(number | undefined)[]> {
  const urls = Array.from({ length: pages }, (_none, index) => generatedUrl(index));
  let editRequests = 0;
  let editMs = 0;
  for (const url of urls) {
    await server.call('pages.get', { url, stage });
    const before = counts?.requests ?? 0;
    editMs = await medianMs(5, (run) =>
      server.call('pages.update', { url, stage, fields: { summary: `Run ${run}` } }),
    );
    editRequests += (counts?.requests ?? 0) - before;
  }
  const get = await medianMs(3, () => server.call('pages.get', { url: urls[0], stage }));
  if (counts) Object.assign(counts, { requests: 0, saves: 0 });
  const release = await timed(() => server.call('stage.release', { stage }));
  const { requests, saves } = counts ?? {};
  const undo = await timed(() => server.call('site.undo'));
  return [editMs, counts && editRequests, get, release.ms, requests, saves, undo.ms];
}

async function batchOfCreations(server: Server, count: number): Promise<number> {
  const calls = Array.from({ length: count }, (_none, index) => ({
    action: 'pages.create',
    target_url: generatedUrl(0),
    title: `Batch of ${count}, page ${index}`,
    fields: { '+main': 'Some text.' },
  }));
  return (await timed(() => server.call('site.batch', { calls }))).ms;
}

export async function benchStages(install: Install): Promise<void> {
  const rows = [];
  const folder = await startServer([...SITEWRIGHT, generateAutomadSite(2000)]);
  for (const pages of [10, 100])
    rows.push([`Folder of 2,000, ${pages} edited`, ...(await stagedJob(folder, pages))]);
  const batches = [[await batchOfCreations(folder, 50), await batchOfCreations(folder, 500)]];
  await folder.close();

  const automad = await serveAutomad(copyInstall(install, generateAutomadSite(200)));
  const proxy = await startProxy(automad.url, LATENCY_MS);
  const counts = { requests: 0, saves: 0 };
  const count: Parameters<typeof proxy.inject>[0] = (exchange) => {
    counts.requests += 1;
    if (isSave(exchange)) counts.saves += 1;
    return false;
  };
  proxy.inject(count, () => {});
  const live = await startServer(SITEWRIGHT, { ...automad.env, AUTOMAD_URL: proxy.url });
  rows.push([`Live, 200 pages and ${LATENCY_MS} ms, 10 edited`, ...(await stagedJob(live, 10, counts))]);
  for (const closable of [live, proxy, automad]) await closable.close();

  printTable(
    'A stage with five edits to each page',
    [
      'Site',
      'Last edit ms',
      'Requests of all edits',
      'get ms',
      'Release ms',
      'Its requests',
      'Its saves',
      'Undo ms',
    ],
    rows,
  );
  printTable('A batch of new pages in a folder of 2,000 (ms)', ['50 pages', '500 pages'], batches);
}
