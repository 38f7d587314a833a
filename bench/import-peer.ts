import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { manyPosts, wxr } from '../test/import/exports.js';
import { startProxy } from '../test/support/proxy.js';
import { copyInstall, type Install, serveAutomad } from '../test/support/real-automad.js';
import { scratchFolder } from '../test/support/scratch.js';
import { generateAutomadSite, generatedUrl } from './automad-site.js';
import { median, printTable, timed } from './figures.js';
import { PEER, type Server, SITEWRIGHT, startServer } from './servers.js';

const PAGES = 2000;
const POSTS = 200;
const LATENCY_MS = 40;
const RUNS = 3;
const PARENT = generatedUrl(0);

/** The titles of the posts that are published below the parent. */
function postsIn(root: string): string[] {
  const folder = join(root, 'pages', PARENT);
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\bdata$/.test(path))
    .map((path) => JSON.parse(readFileSync(join(folder, path), 'utf8')).published)
    .flatMap(({ template, title }) => (template === 'post' ? title : []));
}

/** As an agent would, it has found its way around before the job. */
async function secondsOf(server: Server, job: () => Promise<unknown>): Promise<number> {
  for (const name of ['site.info', 'pages.list']) await server.call(name);
  return (await timed(job).finally(() => server.close())).ms / 1000;
}

function requirePosts(root: string, count: number): string[] {
  const posts = postsIn(root);
  if (posts.length !== count) throw new Error(`${posts.length} of ${count} posts were published.`);
  return posts;
}

/** The peer has no import, so it creates each post. Its `create` stores no text, and it is not charged for adding that. */
export async function benchImportAgainstPeer(install: Install, peerPosts: number): Promise<void> {
  if (!PEER) return console.log('\nSkipped a part, because PEER_COMMAND is not set.');
  const content = generateAutomadSite(PAGES);
  const env = { AUTOMAD_MEDIA_PATH: scratchFolder({ 'export.xml': wxr(manyPosts(POSTS)) }) };
  const times = [];
  let posts: string[] = [];
  for (let run = 0; run < RUNS; run++) {
    const folder = copyInstall(install, content);
    const ours = await startServer([...SITEWRIGHT, folder], env);
    const args = { path: 'export.xml', target_url: PARENT, template: 'post', redirect: false };
    times.push(await secondsOf(ours, () => ours.call('site.import', args)));
    posts = requirePosts(folder, POSTS).slice(0, peerPosts);
  }

  const root = copyInstall(install, content);
  const automad = await serveAutomad(root);
  const proxy = await startProxy(automad.url, LATENCY_MS);
  const peer = await startServer(PEER, {
    ...automad.env,
    AUTOMAD_URL: proxy.url,
    AUTOMAD_TIMEOUT_MS: '120000',
  });
  const measured = await secondsOf(peer, async () => {
    for (const title of posts)
      await peer.call('pages.create', { target_url: PARENT, title, template: 'post' });
  }).finally(() => Promise.all([proxy.close(), automad.close()]));
  requirePosts(root, posts.length);

  const peerSeconds = (measured * POSTS) / posts.length;
  const scaled = posts.length < POSTS ? `, scaled from ${posts.length} posts` : '';
  printTable(
    `${POSTS} posts into 2,000 pages: an import into the folder, and the peer's creates with ${LATENCY_MS} ms added`,
    [`Peer s${scaled}`, 'Import s', `Times faster${scaled && ', scaled'}`],
    [[peerSeconds, median(times), peerSeconds / median(times)]],
  );
}
