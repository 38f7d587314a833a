import { expect, it } from 'vitest';
import { finished, patiently, slowSite } from './support.js';

it('a confirmed undo takes back the change that it showed, whatever has been queued since', async () => {
  const site = await slowSite();
  const agent = await site.start();
  const hold = site.hold();
  await agent.call('pages.batch_update', { items: site.urls.map((url) => ({ url, private: true })) });
  await hold.arrival();
  const asking = await agent.call('site.undo');
  hold.release();
  const { confirmToken, target } = await finished(agent, asking);
  expect(confirmToken).toBeDefined();
  const queued = await agent.call('pages.update', { url: '/contact', fields: { intro: 'Queued' } });
  expect((await patiently(agent, 'site.undo', { confirm_token: confirmToken })).undone).toBe(target);
  expect((await finished(agent, queued)).published).toBe(true);
  expect(site.urls.filter((url) => site.stored(url).published.private)).toEqual([]);
});
