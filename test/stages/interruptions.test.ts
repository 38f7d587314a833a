import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { siteStateFolder } from '../../src/changes/state-folder.js';
import { png, source } from '../media/support.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { type Exchange, isSave } from '../support/proxy.js';
import { scratchFolder } from '../support/scratch.js';
import { standInTargets, useSite } from '../support/sites.js';
import { differences, serveFiles, wholeSite } from './support.js';

const JOB: [string, object][] = [
  ['pages.create', { target_url: '/', title: 'Shop', date: '2027-01-01' }],
  ['media.upload', { url: '/shop', source: source('a.png') }],
  ['pages.update', { url: '/about', fields: { intro: 'New' } }],
  ['pages.move', { url: '/blog/first', target_url: '/shop' }],
  ['pages.update', { url: '/blog/second', slug: 'other' }],
  ['pages.delete', { url: '/contact' }],
];
const isWrite = (exchange: Exchange) =>
  isSave(exchange) || /\/(publish|add|move|delete|upload)$/.test(exchange.route);

describe('a release to a live site', () => {
  const env = { AUTOMAD_WRITE_MODE: 'unrestricted' };
  const t = useSite(standInTargets[1]!, { env });

  /** Stages the job on a fresh site, and lets `strike` meet the release at its nth write. */
  async function releaseWith(
    nth: number,
    strike: (exchange: Exchange, pid: number) => unknown,
    ownProcess = false,
  ) {
    t.site.reset();
    serveFiles(t.site);
    const agent = await t.site.startAgent({ env, ownProcess });
    for (const [name, args] of JOB) await agent.call(name, { ...args, stage: 'job' });
    let writes = 0;
    t.site.proxy.inject(
      (exchange) => isWrite(exchange) && ++writes === nth,
      (exchange) => strike(exchange, agent.pid),
    );
    const result = await agent.raw('stage.release').catch(() => undefined);
    await agent.close();
    return { writes, result, stateDir: agent.stateDir };
  }

  const points = (writes: number) =>
    process.env.TEST_THOROUGH ? Array.from({ length: writes }, (_none, index) => index + 1) : [writes - 2];

  it.skipIf(process.platform === 'win32')(
    'is finished after kill -9 at any write, and is then one change to undo',
    async () => {
      const start = wholeSite(t.site.root);
      const { writes } = await releaseWith(Infinity, () => {});
      const finished = wholeSite(t.site.root);
      for (const nth of points(writes)) {
        const kill = async ({ forward }: Exchange, pid: number) => (
          await forward(),
          process.kill(pid, 'SIGKILL')
        );
        const { result, stateDir } = await releaseWith(nth, kill, true);
        expect(result).toBeUndefined();
        const agent = await t.site.startAgent({ env: { ...env, SITEWRIGHT_STATE_DIR: stateDir } });
        expect(await agent.call('site.wait', { change_id: 'c1' })).toMatchObject({ ok: true });
        expect(differences(wholeSite(t.site.root), finished), `killed at ${nth}`).toBe('');
        expect((await agent.call('stage.list')).total).toBe(0);
        await agent.call('site.undo');
        expect(differences(wholeSite(t.site.root), start), `undone after ${nth}`).toBe('');
        await agent.close();
      }
    },
  );

  it('leaves the site whole, or as it was, when any one write is refused', async () => {
    const start = wholeSite(t.site.root);
    const { writes } = await releaseWith(Infinity, () => {});
    const finished = wholeSite(t.site.root);
    for (const nth of points(writes)) {
      const { result } = await releaseWith(nth, ({ response }) => response.writeHead(413).end('Too large'));
      expect(
        differences(wholeSite(t.site.root), result.isError ? start : finished),
        `${nth}: ${result.content[0].text}`,
      ).toBe('');
    }
  });
});

// Never regenerate the fixture: add another for a new format.
it('a stored stage of format 1 is released whole, and undone', async () => {
  const [dir, state] = [fixtureSite(), scratchFolder()];
  const start = wholeSite(dir);
  const stored = fileURLToPath(new URL('fixtures/format-1', import.meta.url));
  cpSync(stored, join(siteStateFolder(state, dir), 'stages'), { recursive: true });
  const agent = await startAgent({ dir, env: { SITEWRIGHT_STATE_DIR: state } });
  expect(await agent.confirm('stage.release', { stage: 'job' })).toMatchObject({
    becomes_public: ['/shop'],
    moved: ['/blog/first to /shop/first', '/blog/second to /blog/other'],
    deleted: ['/contact'],
    settings: ['feedEnabled'],
    themes: ['add test/plain/site.css'],
  });
  expect(wholeSite(dir).files['pages/shop/a.png']).toBe(png().toString('latin1'));
  await agent.confirm('site.undo');
  expect(wholeSite(dir)).toEqual(start);
});
