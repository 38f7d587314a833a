import { JOBS, sampleSite, startJobs } from '../test/jobs/ten-jobs.js';
import { type Install, serveAutomad } from '../test/support/real-automad.js';
import { median, printTable, tokens } from './figures.js';
import { PEER, SITEWRIGHT, startServer } from './servers.js';

async function benchSamplePages(install: Install): Promise<void> {
  const automad = await serveAutomad(sampleSite(install));
  const rows = [];
  for (const [name, command] of Object.entries({ Sitewright: SITEWRIGHT, ...(PEER && { Peer: PEER }) })) {
    const server = await startServer(command, automad.env);
    const listing = JSON.parse(await server.call('pages.list'));
    const counts = [];
    for (const { url } of listing.pages ?? listing)
      counts.push(tokens(await server.call('pages.get', { url })));
    rows.push([name, counts.length, median(counts), Math.max(...counts)]);
    await server.close();
  }
  await automad.close();
  printTable(
    "pages.get on Automad's sample pages",
    ['Server', 'Pages', 'Median tokens', 'Most tokens'],
    rows,
  );
}

async function benchTenJobs(install: Install): Promise<void> {
  const jobs = await startJobs(install, 'api');
  const rows: [string, number, number][] = [];
  for (const name of Object.keys(JOBS)) {
    const { calls, characters } = await jobs.run(name);
    rows.push([name, calls, characters]);
  }
  await jobs.close();
  const total = (column: 1 | 2): number => rows.reduce((sum, row) => sum + row[column], 0);
  printTable(
    'Ten jobs on the live sample site',
    ['Job', 'Calls', 'Characters sent and received'],
    [...rows, ['All', total(1), total(2)]],
  );
}

export async function benchTokens(install: Install): Promise<void> {
  await benchSamplePages(install);
  await benchTenJobs(install);
}
