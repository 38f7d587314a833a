import { manyPosts, wxr } from '../test/import/exports.js';
import { fixtureSite } from '../test/support/fixture-site.js';
import { startProxy } from '../test/support/proxy.js';
import { copyInstall, type Install, serveAutomad } from '../test/support/real-automad.js';
import { scratchFolder } from '../test/support/scratch.js';
import { printTable, timed } from './figures.js';
import { type Server, SITEWRIGHT, startServer } from './servers.js';

const path = 'export.xml';
const LIVE_POSTS = 50;

function exportOf(posts: number): Record<string, string> {
  return {
    AUTOMAD_MEDIA_PATH: scratchFolder({ [path]: wxr(manyPosts(posts)) }),
  };
}

async function seconds(server: Server, action: string, args: object = {}): Promise<number> {
  return (await timed(() => server.call(action, args))).ms / 1000;
}

export async function benchImport(install: Install): Promise<void> {
  const rows = [];
  for (const posts of [2000, 20_000]) {
    const server = await startServer([...SITEWRIGHT, fixtureSite()], exportOf(posts));
    const first = [await seconds(server, 'site.import', { path }), server.peakMegabytes()];
    rows.push([
      posts,
      ...first,
      await seconds(server, 'site.import', { path }),
      await seconds(server, 'site.undo'),
    ]);
    await server.close();
  }
  printTable(
    'Posts into a folder, with their redirects',
    ['Posts', 'Import s', 'Peak MB', 'Second run s', 'Undo s'],
    rows,
  );

  const staging = await startServer([...SITEWRIGHT, fixtureSite()], exportOf(2000));
  const stage = 'move';
  const staged = [
    await seconds(staging, 'site.import', { path, stage }),
    await seconds(staging, 'stage.release', { stage }),
  ];
  await staging.close();
  printTable('2,000 posts by way of a stage', ['Import s', 'Release s'], [staged]);

  const automad = await serveAutomad(copyInstall(install, fixtureSite()));
  const proxy = await startProxy(automad.url);
  const live = await startServer(SITEWRIGHT, {
    ...automad.env,
    ...exportOf(LIVE_POSTS),
    AUTOMAD_URL: proxy.url,
  });
  const time = await seconds(live, 'site.import', { path, redirect: false });
  for (const closable of [live, proxy, automad]) await closable.close();
  printTable(
    'Posts into a live site, sign-in included',
    ['Posts', 'Requests', 'Import s'],
    [[LIVE_POSTS, proxy.routes.length, time]],
  );
}
