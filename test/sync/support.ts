import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { differences, serveFiles, wholeSite } from '../stages/support.js';
import { type Agent, startAgent } from '../support/agent.js';
import { scratchFolder } from '../support/scratch.js';
import {
  folderTarget,
  realTargets,
  standInTargets,
  startSite,
  type Target,
  type TestSite,
} from '../support/sites.js';

export const plainFolder: Target = { ...folderTarget, install: undefined };
/** Real Automad where there is one. */
export const live: Target = realTargets.at(-1)!.missing ? standInTargets[1]! : realTargets.at(-1)!;

export const isThorough = Boolean(process.env.TEST_THOROUGH);
/** For what a plain `npm test` has no time for. */
export const thoroughTest = test.skipIf(!isThorough);

export function configFile(sites: object) {
  return join(scratchFolder({ 'sites.json': JSON.stringify({ sites }) }), 'sites.json');
}

export function settingsOf(site: TestSite) {
  return site.proxy
    ? { ...(site.automad ?? site.standIn)!.env, AUTOMAD_URL: site.proxy.url }
    : { dir: site.root };
}

/** Calls on one site of a server that has several. */
function on(site: TestSite, agent: Agent, name: string, from: string) {
  const bound =
    (how: 'call' | 'confirm' | 'fail') =>
    (action: string, args: object = {}) =>
      agent[how](action, { site: name, ...args });
  const [call, confirm, fail] = [bound('call'), bound('confirm'), bound('fail')];
  return {
    ...site,
    call,
    confirm,
    fail,
    sync: (args: object = {}) => confirm('site.sync', { from, ...args }),
    syncFails: (args: object = {}) => fail('site.sync', { from, ...args }),
    text: (url: string, state = 'published') => JSON.stringify(site.stored(url)?.[state]),
  };
}

export type Side = ReturnType<typeof on>;

/** Two sites with the same content, and one server for both. */
export function useTwoSites(first: Target, second: Target) {
  const context = {} as { a: Side; b: Side; agent: Agent; media: string; restart(): Promise<void> };
  let sites: TestSite[];
  let isUsed = false;
  beforeAll(async () => void (sites = [await startSite(first), await startSite(second)]));
  context.restart = async () => {
    await context.agent?.close();
    for (const site of sites) {
      if (isUsed) site.reset();
      serveFiles(site);
    }
    isUsed = true;
    context.media = scratchFolder();
    const config = configFile({ a: settingsOf(sites[0]!), b: settingsOf(sites[1]!) });
    context.agent = await startAgent({ config, env: { AUTOMAD_MEDIA_PATH: context.media } });
    context.a = on(sites[0]!, context.agent, 'a', 'b');
    context.b = on(sites[1]!, context.agent, 'b', 'a');
  };
  beforeEach(() => context.restart());
  afterAll(() => Promise.all(sites.map((site) => site.close())));
  return context;
}

export const urlsOf = (side: Side) =>
  wholeSite(side.root)
    .documents.map(({ url }) => url)
    .slice(0, -2);
export const expectEqual = (a: Side, b: Side) =>
  expect(differences(wholeSite(a.root), wholeSite(b.root))).toBe('');
export const say = (side: Side, url: string, text: string, more = {}) =>
  side.confirm('pages.update', { url, fields: { '+main': text }, ...more });
