import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { dropCache } from '../src/automad/backend/folder/cache.js';
import { startProxy } from '../test/support/proxy.js';
import { copyInstall, type Install, serveAutomad } from '../test/support/real-automad.js';
import { generateAutomadSite, generatedUrl, RARE_WORD } from './automad-site.js';
import { figure, median, printTable, timed, tokens } from './figures.js';
import { PEER, type Server, SITEWRIGHT, startServer } from './servers.js';

const BATCH = 20;
/** Automad distrusts a cache that it built in the same second as a write. */
const SETTLE_MS = 1100;

interface Job {
  name: string;
  /** `mark` is new for each run, so that every write changes something. */
  call(mark: string): [string, object];
  /** The page whose data file must hold the mark afterwards. */
  writesTo?(mark: string): string;
  /** Changes the site's files ahead of each run. */
  prepare?(root: string, mark: string): void;
  reads?: boolean;
}

/** So that no server has met the word before. */
function putOnThreePages(root: string, word: string): void {
  for (const number of [4, 5, 6]) {
    const file = join(root, 'pages', generatedUrl(number), 'data');
    const data = JSON.parse(readFileSync(file, 'utf8'));
    data.published['+main'].blocks[0].data.text = `Marker ${number}: ${word}.`;
    writeFileSync(file, JSON.stringify(data));
  }
  dropCache(root);
}

const PAGE = generatedUrl(7);
const JOBS: Job[] = [
  { name: 'get', reads: true, call: () => ['pages.get', { url: PAGE }] },
  { name: 'list', reads: true, call: () => ['pages.list', {}] },
  {
    name: 'search',
    reads: true,
    prepare: putOnThreePages,
    call: (mark) => ['site.search', { query: mark || RARE_WORD }],
  },
  { name: 'search again', reads: true, call: () => ['site.search', { query: RARE_WORD }] },
  {
    name: 'update',
    call: (mark) => ['pages.update', { url: PAGE, fields: { summary: mark } }],
    writesTo: () => PAGE,
  },
  {
    name: 'create',
    call: (mark) => ['pages.create', { target_url: generatedUrl(0), title: mark, template: 'page' }],
    writesTo: (mark) => `${generatedUrl(0)}/${mark}`,
  },
  {
    name: `batch of ${BATCH}`,
    call: (mark) => [
      'pages.batch_update',
      {
        items: Array.from({ length: BATCH }, (_item, number) => ({
          url: generatedUrl(number),
          fields: { summary: mark },
        })),
      },
    ],
    writesTo: () => generatedUrl(BATCH - 1),
  },
];

interface Sample {
  ms: number;
  requests: number;
  rebuilds: number;
  tokens: number;
}

/** Sitewright on the live site, the peer on the same site, and Sitewright on its folder, taking turns. */
export async function benchSideBySide(
  install: Install,
  pages: number,
  latencyMs: number,
  runs: number,
  /** Only the jobs whose names start with one of these. */
  jobs: string[] = [''],
): Promise<void> {
  const root = copyInstall(install, generateAutomadSite(pages));
  const automad = await serveAutomad(root);
  const proxy = await startProxy(automad.url, latencyMs);
  const live = { ...automad.env, AUTOMAD_URL: proxy.url, AUTOMAD_TIMEOUT_MS: '120000' };
  const servers = [
    await startServer(SITEWRIGHT, live),
    PEER && (await startServer(PEER, live)),
    await startServer([...SITEWRIGHT, root]),
  ];
  let marks = 0;

  async function measure(server: Server, job: Job, settle: boolean): Promise<Sample> {
    const mark = `mark-${(marks += 1)}`;
    job.prepare?.(root, mark);
    if (settle) await sleep(SETTLE_MS);
    // As an agent would have: it has found its way around and read a page, which also warms Automad's cache.
    if (settle) for (const name of ['site.info', 'pages.list']) await server.call(name);
    await server.call(...(job.reads ? job.call('') : (['pages.get', { url: PAGE }] as [string, object])));
    const [requests, rebuilds] = [proxy.routes.length, automad.rebuilds()];
    const { ms, result } = await timed(() => server.call(...job.call(mark)));
    const written =
      job.writesTo &&
      JSON.parse(readFileSync(join(root, 'pages', job.writesTo(mark), 'data'), 'utf8')).published;
    if (job.writesTo && !JSON.stringify(written).includes(mark))
      throw new Error(`${job.name} did not publish: ${result}`);
    return {
      ms,
      requests: proxy.routes.length - requests,
      rebuilds: automad.rebuilds() - rebuilds,
      tokens: tokens(result),
    };
  }

  const rows = [];
  for (const job of JOBS.filter(({ name }) => jobs.some((start) => name.startsWith(start)))) {
    const samples: Sample[][] = servers.map(() => []);
    for (let run = 0; run < runs * (job.reads ? 3 : 1); run++) {
      for (const [index, server] of servers.entries()) {
        if (server)
          samples[index]?.push(await measure(server, job, !job.reads || !!job.prepare || run === 0));
      }
    }
    const of = (key: keyof Sample): number[] =>
      samples.map((list) => median(list.map((sample) => sample[key])));
    const [ours = NaN, peer = NaN, folder = NaN] = of('ms');
    const pair = (key: keyof Sample): string => of(key).slice(0, 2).map(figure).join(' / ');
    rows.push([
      job.name,
      peer,
      ours,
      peer / ours,
      folder,
      peer / folder,
      pair('requests'),
      pair('rebuilds'),
      pair('tokens'),
    ]);
  }
  printTable(
    `${figure(pages)} pages, ${latencyMs} ms added to each request`,
    [
      'Job',
      'Peer ms',
      'Live ms',
      'Times faster',
      'Folder ms',
      'Times faster',
      'Requests, ours / peer',
      'Rebuilds',
      'Reply tokens',
    ],
    rows,
  );
  const [ours, peer, folder] = servers.map((server) => figure(server?.residentMegabytes()));
  console.log(`\nResident MB afterwards: live ${ours}, folder ${folder}, peer ${peer}.`);
  for (const closable of [...servers, proxy, automad]) await closable?.close();
}
