import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach } from 'vitest';
import { dropCache } from '../../src/automad/backend/folder/cache.js';
import { type Agent, type AgentOptions, startAgent } from './agent.js';
import { fixtureSite, THEME_FILES } from './fixture-site.js';
import { startProxy } from './proxy.js';
import { copyInstall, type Install, installsOrMissing, newestInstall, serveAutomad } from './real-automad.js';
import { scratchFolder } from './scratch.js';
import { serveStandIn } from './stand-in/server.js';

export interface Target {
  name: string;
  store: 'folder' | 'api';
  /** The Automad that serves the site, and so what `visit` shows. */
  install?: Install;
  standInBeta?: number;
  /** Holds the place of real Automad where there is none. `useSite` skips its tests. */
  missing?: boolean;
}

export const folderTarget: Target = { name: 'folder', store: 'folder', install: newestInstall };
export const standInTargets: Target[] = [44, 73].map((beta) => ({
  name: `stand-in beta.${beta}`,
  store: 'api',
  standInBeta: beta,
}));
export const realTargets: Target[] = installsOrMissing.map((install) => ({
  name: `Automad ${install.version}`,
  store: 'api',
  install,
  missing: !newestInstall,
}));
/** For what depends on Automad's release. */
export const everyRelease = [folderTarget, ...standInTargets, ...realTargets];
/** For all else one stand-in will do, unless TEST_THOROUGH asks for both. */
export const allTargets = everyRelease.filter(
  (target) => process.env.TEST_THOROUGH || target !== standInTargets[0],
);

export type TestSite = Awaited<ReturnType<typeof startSite>>;

/** The fixture site on one target. Requests to a live one pass a proxy. */
export async function startSite(target: Target, content = fixtureSite()) {
  if (target.missing) throw new Error('There is no real Automad. Skip this test if target.missing.');
  const root = target.install ? copyInstall(target.install, content) : scratchFolder(THEME_FILES);
  const automad = target.install && (await serveAutomad(root));
  const standIn = target.standInBeta ? await serveStandIn(root, { beta: target.standInBeta }) : undefined;
  const server = automad ?? standIn;
  const proxy = target.store === 'api' ? await startProxy(server!.url) : undefined;
  const dataFile = (url: string) =>
    join(root, url.startsWith('/') ? `pages${url}/data` : `shared/${url === 'shared' ? 'data' : url}`);
  const stored = (url: string) =>
    existsSync(dataFile(url)) ? JSON.parse(readFileSync(dataFile(url), 'utf8')) : undefined;
  const config = automad && readFileSync(join(root, 'config/config.php'));

  const site = {
    root,
    automad,
    standIn,
    /** Only for live targets. */
    proxy: proxy!,
    /** The data file of a page, "shared" or "components". */
    stored,
    startAgent: (options: AgentOptions = {}) =>
      startAgent({
        ...options,
        dir: proxy ? undefined : root,
        env: { ...(proxy && { ...server!.env, AUTOMAD_URL: proxy.url }), ...options.env },
      }),
    /** What a visitor gets. With no Automad to ask, the published data of the page stands in for its HTML. */
    async visit(url: string) {
      if (automad) return automad.visit(url);
      const chain = url
        .split('/')
        .map((_part, index, parts) => stored(parts.slice(0, index + 1).join('/') || '/')?.published);
      if (chain.some((page) => !page || page.private)) return { status: 404, html: '' };
      return {
        status: chain.at(-1).template ? 200 : 500,
        html: JSON.stringify([chain.at(-1), stored('shared').published]).replaceAll('\\"', '"'),
      };
    },
    /** Changes a data file as someone in the dashboard would. */
    editAsColleague(url: string, state: 'draft' | 'published', changes: object) {
      const file = stored(url);
      const current = Array.isArray(file.draft) ? file.published : file.draft;
      writeFileSync(
        dataFile(url),
        JSON.stringify({ ...file, draft: [], [state]: { ...current, ...changes } }),
      );
      dropCache(root);
    },
    /** Call this after changing files behind a running Automad. */
    dropCache: () => dropCache(root),
    reset() {
      for (const name of ['pages', 'shared', ...(automad ? [] : ['config'])])
        rmSync(join(root, name), { recursive: true, force: true });
      rmSync(join(root, 'config/config.mail.php'), { force: true });
      cpSync(content, root, { recursive: true });
      if (config) writeFileSync(join(root, 'config/config.php'), config);
      dropCache(root);
      proxy?.clearFaults();
    },
    async close() {
      await proxy?.close();
      await server?.close();
    },
  };
  site.reset();
  return site;
}

/** Inside a `describe`: gives each test fresh content and a fresh server on one shared site. */
export function useSite(target: Target, options: AgentOptions = {}, content?: () => string) {
  const context = {} as { site: TestSite; agent: Agent };
  if (target.missing) {
    beforeEach(({ skip }) => skip());
    return context;
  }
  let isUsed = false;
  beforeAll(async () => {
    context.site = await startSite(target, content?.());
  });
  beforeEach(async () => {
    if (isUsed) context.site.reset();
    isUsed = true;
    context.agent = await context.site.startAgent(options);
  });
  afterEach(() => context.agent.close());
  afterAll(() => context.site.close());
  return context;
}
