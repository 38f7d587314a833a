import { onTestFinished, vi } from 'vitest';
import { PATIENTLY } from '../protocol/connect.js';
import type { Agent, AgentOptions } from '../support/agent.js';
import { addManyPages, fixtureSite } from '../support/fixture-site.js';
import type { Exchange } from '../support/proxy.js';
import { scratchFolder } from '../support/scratch.js';
import { standInTargets, startSite } from '../support/sites.js';

/** Applied twice, it would leave "Acme Ltd Ltd". */
export const REPLACE = { query: 'Acme', replace: 'Acme Ltd' };
export const [OLD, NEW] = ['Acme', 'Acme Ltd'];

/** Waits until a reply is no longer `running`. An error comes back as its `{code, message}`. */
export async function finished(agent: Agent, first: any, wait = 'site.wait') {
  let reply = await first;
  while (reply.state === 'running')
    reply = JSON.parse((await agent.raw(wait, { change_id: reply.change_id })).content[0].text);
  return reply;
}

export const patiently = (agent: Agent, name: string, args?: object) =>
  finished(agent, agent.call(name, args));

/** A live site whose pages mention Acme, with one journal for all its servers. */
export async function slowSite({ pages = 4, target = standInTargets[1]! } = {}) {
  const content = fixtureSite();
  const urls = addManyPages(content, pages, () => ({ intro: OLD }));
  const site = await startSite(target, content);
  onTestFinished(() => site.close());
  const settings = { SITEWRIGHT_STATE_DIR: scratchFolder(), SITEWRIGHT_REPLY_WITHIN_MS: '60' };
  return {
    ...site,
    urls,
    env: { ...site.standIn?.env, AUTOMAD_URL: site.proxy.url, ...settings },
    intros: () => urls.map((url) => site.stored(url).published.intro),
    all: (intro: string) => urls.map(() => intro),
    async start(options: AgentOptions = {}) {
      const agent = await site.startAgent({ ...options, env: { ...settings, ...options.env } });
      onTestFinished(() => agent.close());
      return agent;
    },
    /** Keeps the nth request to a route waiting until `release`, so that no test depends on the clock. */
    hold(nth = 2, held: string | ((exchange: Exchange) => boolean) = 'page/publish') {
      let [seen, arrived, release] = [0, false, () => {}];
      const released = new Promise<void>((resolve) => (release = resolve));
      site.proxy.inject(
        (exchange) => (typeof held === 'string' ? exchange.route === held : held(exchange)) && ++seen === nth,
        async ({ forward, response }) => {
          arrived = true;
          await released;
          const { reply, bytes } = await forward();
          response.writeHead(reply.statusCode!, reply.headers).end(bytes);
        },
      );
      onTestFinished(release);
      return { arrival: () => vi.waitUntil(() => arrived, PATIENTLY), release };
    },
  };
}

export type SlowSite = Awaited<ReturnType<typeof slowSite>>;

/** Confirms the replace, and returns while its second page is saved but not yet published. */
export async function replaceUntilHeld(site: SlowSite, agent: Agent) {
  const hold = site.hold();
  const { confirmToken } = await patiently(agent, 'site.search', REPLACE);
  const confirmed = { ...REPLACE, confirm_token: confirmToken };
  const running = await agent.call('site.search', confirmed);
  await hold.arrival();
  return { running, confirmed, release: hold.release };
}
