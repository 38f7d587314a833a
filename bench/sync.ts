import { join } from 'node:path';
import { isSave, startProxy } from '../test/support/proxy.js';
import { copyInstall, type Install, serveAutomad } from '../test/support/real-automad.js';
import { scratchFolder } from '../test/support/scratch.js';
import { generateAutomadSite, generatedUrl } from './automad-site.js';
import { medianMs, printTable, timed } from './figures.js';
import { type Server, SITEWRIGHT, startServer } from './servers.js';

const sync = { site: 'target', from: 'source' };

function serve(pages: number, target: object): Promise<Server> {
  const sites = { source: { dir: generateAutomadSite(pages) }, target };
  const folder = scratchFolder({ 'sites.json': JSON.stringify({ sites }) });
  return startServer([...SITEWRIGHT, '--config', join(folder, 'sites.json')], { AUTOMAD_MEDIA_PATH: folder });
}

/** Calls `measure` with each job and its name. */
async function jobs(
  server: Server,
  measure: (name: string, job: () => Promise<unknown>, runs?: number) => Promise<void>,
): Promise<void> {
  const edit = (action: string, args: object): Promise<string> =>
    server.call(action, { site: 'source', ...args });
  await measure('First sync of equal sites', () => server.call('site.sync', sync));
  await measure('Sync with no changes', () => server.call('site.sync', sync), 5);
  for (let number = 1; number <= 10; number++)
    await edit('pages.update', { url: generatedUrl(number), fields: { summary: 'Changed' } });
  await measure('Sync of 10 edits', () => server.call('site.sync', sync));
  await edit('pages.move', { url: generatedUrl(50), target_url: generatedUrl(0) });
  await measure('Sync of a move of 50 pages', () => server.call('site.sync', sync));
  for (const name of ['First backup', 'Second backup'])
    await measure(name, () => server.call('site.backup', { site: 'target', path: 'backup' }));
}

export async function benchSync(install: Install): Promise<void> {
  const rows = new Map<string, number[]>();
  const folders = await serve(2000, { dir: generateAutomadSite(2000) });
  await jobs(folders, async (name, job, runs = 1) => void rows.set(name, [await medianMs(runs, job)]));
  await folders.close();

  const automad = await serveAutomad(copyInstall(install, generateAutomadSite(200)));
  const proxy = await startProxy(automad.url);
  let saves = 0;
  proxy.inject(
    (exchange) => ((saves += Number(isSave(exchange))), false),
    () => {},
  );
  const live = await serve(200, { ...automad.env, AUTOMAD_URL: proxy.url });
  await jobs(live, async (name, job) => {
    proxy.routes.length = saves = 0;
    const { ms } = await timed(job);
    const reads = proxy.routes.filter((route) => route === 'page/data').length - saves;
    rows.get(name)!.push(ms, proxy.routes.length, reads, saves);
  });
  for (const closable of [live, proxy, automad]) await closable.close();

  printTable(
    'Sync and backup',
    ['Job', 'Folder ms, 2,000', 'Live ms, 200', 'Requests', 'Page reads', 'Saves'],
    [...rows].map(([name, figures]) => [name, ...figures]),
  );
}
