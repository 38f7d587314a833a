import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { cacheFolders } from '../../src/automad/backend/folder/cache.js';
import { PASSWORD, USER } from './account.js';
import { listen } from './loopback.js';
import { scratchFolder } from './scratch.js';

export { PASSWORD, USER };

export interface Install {
  root: string;
  version: string;
}

const installsFolder = process.env.AUTOMAD_TEST_INSTALLS ?? join(homedir(), '.cache/sitewright/automad');
const hasPhp =
  spawnSync('php', ['-r', 'exit(function_exists("curl_version") && function_exists("gd_info") ? 0 : 1);'])
    .status === 0;

function findInstalls(): Install[] {
  return (existsSync(installsFolder) ? readdirSync(installsFolder) : [])
    .map((name) => join(installsFolder, name))
    .filter((root) => existsSync(join(root, 'automad/init.php')))
    .map((root) => ({
      root: realpathSync(root),
      version: /VERSION = '(.+?)'/.exec(readFileSync(join(root, 'automad/src/server/App.php'), 'utf8'))![1]!,
    }))
    .sort((a, b) => a.version.localeCompare(b.version, 'en', { numeric: true }));
}

/** Oldest first. Empty when there is none, or no PHP to run one. */
export const realInstalls: Install[] = hasPhp ? findInstalls() : [];
export const newestInstall: Install | undefined = realInstalls.at(-1);
/** For `each`, which would drop a test with no install to run on: this leaves one to report as skipped. */
export const installsOrMissing: Install[] = newestInstall
  ? realInstalls
  : [{ root: '', version: '(missing)' }];
export const whyNoRealAutomad = hasPhp
  ? `${installsFolder} holds no install`
  : 'PHP with curl and gd is missing';

/** A copy of an install. With `content`, that folder's pages and shared data replace the samples. */
export function copyInstall(install: Install, content?: string, root: string = scratchFolder()) {
  const unused = /^automad[\\/](tests|src[\\/]client)$/;
  cpSync(install.root, root, {
    recursive: true,
    filter: (path) => !unused.test(relative(install.root, path)),
  });
  if (content) {
    for (const name of ['pages', 'shared']) rmSync(join(root, name), { recursive: true });
    cpSync(content, root, { recursive: true });
  }
  return root;
}

/** Automad and Krate call outside hosts by default, so all their outgoing requests are sent here and refused. */
export async function startSink() {
  let hits = 0;
  const sink = await listen((_request, response) => {
    hits += 1;
    response.writeHead(502).end();
  });
  sink.server.on('connect', (_request, socket) => {
    hits += 1;
    socket.on('error', () => {}).end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
  });
  const env = {
    http_proxy: sink.url,
    https_proxy: sink.url,
    HTTPS_PROXY: sink.url,
    no_proxy: '127.0.0.1',
    NO_PROXY: '127.0.0.1',
  };
  return { env, hits: () => hits, close: sink.close };
}

export type RunningAutomad = Awaited<ReturnType<typeof serveAutomad>>;

/** Serves a copied install with PHP's own server. `documentRoot` above `root` makes it a subfolder install. */
export async function serveAutomad(
  root: string,
  { documentRoot = root, phpArguments = [] as string[] } = {},
) {
  const sink = await startSink();
  const env = { ...process.env, ...sink.env };
  if (!existsSync(join(root, 'config/accounts.php'))) {
    const account = ['--username', USER, '--password', PASSWORD, '--email', 'editor@example.com'];
    execFileSync('php', ['automad/console', 'user:create', ...account], { cwd: root, env });
  }
  const settings = [
    '-d',
    `session.save_path=${scratchFolder()}`,
    '-d',
    'opcache.enable_cli=1',
    '-d',
    'opcache.revalidate_freq=0',
  ];
  const php = spawn('php', [...settings, ...phpArguments, '-S', '127.0.0.1:0'], {
    cwd: documentRoot,
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const origin = await new Promise<string>((resolve, reject) => {
    php.once('exit', () => reject(new Error('PHP did not start')));
    php.stderr.on('data', (chunk) => {
      const started = /\((http:\/\/127\.0\.0\.1:\d+)\) started/.exec(String(chunk));
      if (started) resolve(started[1]!);
    });
  });
  const url = documentRoot === root ? origin : `${origin}/${relative(documentRoot, root)}`;
  return {
    root,
    url,
    /** The settings that connect Sitewright to this site. */
    env: { AUTOMAD_URL: url, AUTOMAD_USER: USER, AUTOMAD_PASS: PASSWORD },
    /** Each rebuild of the page cache calls the vendor once. */
    rebuilds: sink.hits,
    /** What an anonymous visitor gets. */
    async visit(path: string) {
      const response = await fetch(url + path, { redirect: 'manual' });
      return { status: response.status, html: await response.text() };
    },
    /** Where a visitor is sent, if anywhere. */
    async locationOf(path: string) {
      return (await fetch(url + path, { redirect: 'manual' })).headers.get('location') ?? undefined;
    },
    async close() {
      if (php.kill()) await once(php, 'exit');
      await sink.close();
      for (const folder of cacheFolders(root)) rmSync(folder, { recursive: true, force: true });
    },
  };
}
