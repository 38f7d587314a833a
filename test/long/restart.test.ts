import { describe, expect, it, vi } from 'vitest';
import { ON_TERMINAL, sitewright, startCommand } from '../cli/shell.js';
import { PATIENTLY } from '../protocol/connect.js';
import { realTargets, standInTargets } from '../support/sites.js';
import { finished, NEW, OLD, patiently, REPLACE, replaceUntilHeld, slowSite } from './support.js';

describe.skipIf(process.platform === 'win32')('a long change whose process ends', () => {
  it.for([standInTargets[1]!, ...realTargets.slice(-1)])(
    'is resumed after kill -9 on $name, where its retry finds it',
    async (target, { skip }) => {
      if (target.missing) skip();
      const site = await slowSite({ target });
      const first = await site.start({ ownProcess: true });
      const { confirmed } = await replaceUntilHeld(site, first);
      process.kill(first.pid, 'SIGKILL');
      await first.close();

      const hold = site.hold();
      const second = await site.start();
      await hold.arrival();
      expect((await patiently(second, 'site.history')).changes).toMatchObject([
        { status: 'running', done: 2 },
      ]);
      const retry = await second.call('site.search', confirmed);
      expect(retry).toEqual({ state: 'running', change_id: 'c1', done: 2, total: 4 });
      hold.release();

      expect(await finished(second, retry)).toMatchObject({ ok: true, replaced: 4, affected: site.urls });
      expect(site.intros()).toEqual(site.all(NEW));
    },
  );

  it('is left to the next start when stdin closes, and the command line waits for it', async () => {
    const site = await slowSite();
    const server = startCommand([], { env: { ...site.env, SITEWRIGHT_REPLY_WITHIN_MS: '600000' } });
    const items = site.urls.map((url) => ({ url, fields: { intro: NEW } }));
    const hello = {
      protocolVersion: '2025-11-25',
      capabilities: {},
      clientInfo: { name: 'raw', version: '1' },
    };
    const hold = site.hold(1);
    for (const [id, method, params] of [
      [0, 'initialize', hello],
      [1, 'tools/call', { name: 'automad_pages', arguments: { action: 'batch_update', items } }],
    ])
      server.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    await hold.arrival();
    server.child.stdin.end();
    await vi.waitUntil(() => server.output.stderr.includes('next start'), PATIENTLY);
    hold.release();
    expect((await server.ended).code).toBe(0);
    expect(site.intros()).toEqual([NEW, OLD, OLD, OLD]);

    const { code, stdout } = await sitewright(['call', 'site.wait', '{"change_id":"c1"}'], { env: site.env });
    expect([code, JSON.parse(stdout).affected]).toEqual([0, site.urls]);
    expect(site.intros()).toEqual(site.all(NEW));
  });
});

it('the command line shows a progress bar, and another process can undo its running change', async () => {
  const site = await slowSite();
  const hold = site.hold();
  const args = ['call', 'site.search', JSON.stringify(REPLACE), '--yes'];
  const command = startCommand(args, { env: { ...site.env, ...ON_TERMINAL } });
  await hold.arrival();
  const agent = await site.start();
  const undo = await agent.call('site.undo', { change_id: 'c1' });
  hold.release();

  expect((await finished(agent, undo)).undone).toBe('c1');
  const { code, stderr } = await command.ended;
  expect(code).toBe(1);
  expect(stderr).toContain('[#####---------------] 1/4');
  expect(stderr).toContain('An undo stopped change c1 after 2 of 4 steps.');
  expect(site.intros()).toEqual(site.all(OLD));
});
