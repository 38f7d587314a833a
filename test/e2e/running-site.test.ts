import { describe, expect, it, onTestFinished } from 'vitest';
import { startAgent } from '../support/agent.js';

const { AUTOMAD_E2E_URL: url, AUTOMAD_E2E_USER: user = '', AUTOMAD_E2E_PASS: password = '' } = process.env;

// Opt-in, for a site of your own. It leaves one private page in that site's trash.
describe.skipIf(!url)('the site at AUTOMAD_E2E_URL', () => {
  it('takes a private page through create, edit and undo', async () => {
    const agent = await startAgent({
      env: { AUTOMAD_URL: url!, AUTOMAD_USER: user, AUTOMAD_PASS: password },
    });
    onTestFinished(() => agent.close());
    const { total } = await agent.call('pages.list');
    const fields = { '+main': 'One **two** three' };
    const page = {
      url: (
        await agent.call('pages.create', { target_url: '/', title: 'Sitewright test', private: true, fields })
      ).url,
    };
    await agent.call('pages.edit', { ...page, find: 'three', replace: 'four' });
    expect((await agent.call('pages.get', page)).fields['+main']).toBe('One **two** four');
    await agent.confirm('site.undo');
    expect((await agent.call('pages.get', page)).fields).toMatchObject(fields);
    await agent.confirm('site.undo');
    expect((await agent.call('pages.list')).total).toBe(total);
  });
});
