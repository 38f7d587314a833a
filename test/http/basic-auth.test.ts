import { request as forward } from 'node:http';
import { describe, expect, it, onTestFinished } from 'vitest';
import { findProgram } from '../../src/workspace/find-program.js';
import { png, source, useMediaSite } from '../media/support.js';
import { agentFor } from '../protocol/connect.js';
import { listen } from '../support/loopback.js';
import { realTargets, standInTargets, type TestSite } from '../support/sites.js';

const LOGIN = 'stäge:open: sesame';
const HEADER = `Basic ${Buffer.from(LOGIN).toString('base64')}`;

/** A web server that asks for a login, and sends `/away*` on to a second host. */
async function behindGate(site: TestSite, login?: string) {
  const refused: string[] = [];
  const passed: string[] = [];
  const leaked: unknown[] = [];
  const other = await listen(({ headers }, response) =>
    response.end(void leaked.push(headers.authorization)),
  );
  const gate = await listen((request, response) => {
    const { method, headers, url = '' } = request;
    if (headers.authorization !== HEADER) {
      refused.push(url);
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="staging"' }).end();
    }
    passed.push(url);
    if (url.startsWith('/away')) return response.writeHead(302, { location: other.url + url }).end();
    const onward = forward(site.proxy.url + url, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
    );
    return request.pipe(onward.on('error', () => response.destroy()));
  });
  onTestFinished(gate.close);
  onTestFinished(other.close);
  const env = {
    ...(site.automad ?? site.standIn!).env,
    AUTOMAD_URL: gate.url,
    ...(login && { AUTOMAD_BASIC_AUTH: login }),
  };
  return { env, refused, passed, leaked, otherUrl: other.url };
}

describe.each([standInTargets[1]!, ...realTargets])('a gate in front of $name', (target) => {
  const context = useMediaSite(target);

  it('is passed by every request, and its login shows in no reply or log', async () => {
    const { env, refused } = await behindGate(context.site, LOGIN);
    const agent = await agentFor({ env: { ...env, LOG_LEVEL: 'trace' } });
    const replies = [
      await agent.call('pages.update', { url: '/about', fields: { intro: 'Behind the gate' } }),
      await agent.call('media.upload', { url: '/about', source: source('a.png', png()) }),
      await agent.confirm('media.delete', { url: '/about', filename: 'a.png' }),
      await agent.confirm('site.undo'),
      await agent.call('site.health'),
      await agent.call('site.check'),
    ];

    expect((await context.site.visit('/about')).html).toContain('Behind the gate');
    expect((await agent.call('media.list', { url: '/about' })).files).toHaveLength(1);
    expect(refused).toEqual([]);
    expect(JSON.stringify(replies) + agent.stderr()).not.toMatch(new RegExp(`sesame|${HEADER.slice(6, 26)}`));
  });

  it.each([
    [undefined, 'Set AUTOMAD_BASIC_AUTH to user:password'],
    ['stäge:wrong', 'rejected the login in AUTOMAD_BASIC_AUTH'],
  ])('names the setting when it is %s', async (login, advice) => {
    const agent = await agentFor(await behindGate(context.site, login));
    expect(await agent.fail('pages.list')).toEqual({
      code: 'AUTH',
      message: expect.stringContaining(advice),
    });
  });

  it.runIf(target.install && findProgram('chromium'))(
    "is passed by a screenshot's files, and no other host gets the login",
    async () => {
      const { env, refused, passed, leaked, otherUrl } = await behindGate(context.site, LOGIN);
      const agent = await agentFor({ env });
      context.put({ 'shared/logo.png': png() });
      const code = `<img src="/shared/logo.png"><img src="/away.png"><img src="${otherUrl}/b.png"><a href="/away">Away</a>`;
      await agent.confirm('pages.update', {
        url: '/about',
        fields: { '+main': { blocks: [{ type: 'raw', data: { code } }] } },
      });
      const shot = await agent.call('pages.screenshot', { url: '/about' });
      await agent.call('site.check');

      expect(passed).toEqual(expect.arrayContaining(['/shared/logo.png', '/away.png', '/away']));
      expect(shot.missing).toEqual(['/away.png']);
      expect(refused).toEqual([]);
      expect(leaked.filter(Boolean)).toEqual([]);
    },
  );
});
