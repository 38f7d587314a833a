import { cpSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { has } from '../../src/automad/model/releases.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { startProxy } from '../support/proxy.js';
import { copyInstall, newestInstall, PASSWORD, serveAutomad } from '../support/real-automad.js';
import { scratchFolder } from '../support/scratch.js';
import { realTargets, standInTargets, useSite } from '../support/sites.js';
import { serveStandIn } from '../support/stand-in/server.js';

const TOTP_SECRET = 'JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP';
const UPDATE = { url: '/about', fields: { intro: 'Signed in' } };

async function closing<T extends { close: () => Promise<void> }>(starting: Promise<T>) {
  const thing = await starting;
  onTestFinished(() => thing.close());
  return thing;
}

async function expectUpdateWorks(root: string, env: Record<string, string>) {
  const agent = await closing(startAgent({ env }));
  expect(await agent.call('pages.update', UPDATE)).toMatchObject({ url: '/about', published: true });
  expect(readFileSync(join(root, 'pages/about/data'), 'utf8')).toContain('Signed in');
  expect((await agent.call('pages.list', { depth: 1 })).pages.filter((page) => page.redirect)).toEqual([]);
}

describe.each([...standInTargets, ...realTargets])('the session with $name', (target) => {
  const t = useSite(target, { env: { LOG_LEVEL: 'trace' } });
  const count = (route: string) => t.site.proxy.routes.filter((other) => other === route).length;

  it('signs in once for calls that arrive together, and logs no secret', async () => {
    t.site.proxy.routes.length = 0;
    await Promise.all(Array.from({ length: 10 }, () => t.agent.call('pages.get', { url: '/team' })));
    expect(count('session/login')).toBe(1);
    expect(t.agent.stderr()).toContain('session/login');
    expect(t.agent.stderr()).not.toMatch(/Test-Pass|[0-9a-z]{26}/);
  });

  it('locks, reads, saves, checks, publishes and reads back, with one request each', async () => {
    await t.agent.call('pages.list');
    for (const url of ['/about', '/blog/first']) {
      t.site.proxy.routes.length = 0;
      await t.agent.call('pages.update', { ...UPDATE, url });
      // A read that overtakes the request which it travels with is sent again.
      const reads = count('page/data') - 1;
      expect(reads).toBeGreaterThanOrEqual(3);
      expect(reads).toBeLessThanOrEqual(5);
      expect(t.site.proxy.routes.filter((route) => route !== 'page/data').sort()).toEqual([
        'edit-lock/set',
        'page/publish',
        'public/pagelist',
      ]);
    }
  });

  it('signs in again when the session ends in the middle of an update', async () => {
    t.site.proxy.inject('page/publish', ({ response }) =>
      response.end('{"code":200,"data":{"message":"No session"}}'),
    );
    t.site.proxy.routes.length = 0;
    expect((await t.agent.call('pages.update', UPDATE)).published).toBe(true);
    expect(count('session/login')).toBe(2);
    expect((await t.site.visit('/about')).html).toContain('Signed in');
  });

  it('tries a wrong password once, also across a restart', async () => {
    t.site.proxy.routes.length = 0;
    const env = { AUTOMAD_PASS: 'Wrong-Pass#1', SITEWRIGHT_STATE_DIR: scratchFolder() };
    for (let start = 0; start < 2; start++) {
      const agent = await closing(t.site.startAgent({ env }));
      for (let call = 0; call < 4; call++) expect((await agent.fail('pages.list')).code).toBe('AUTH');
      expect(await agent.call('site.health')).toMatchObject({
        ok: false,
        reachable: true,
        authenticated: false,
      });
    }
    expect(count('session/login')).toBe(1);
    const corrected = await closing(t.site.startAgent({ env: { ...env, AUTOMAD_PASS: PASSWORD } }));
    expect((await corrected.call('site.health')).ok).toBe(true);
  });
});

describe('signing in to the stand-in', () => {
  it.each(
    [44, 57, 58, 73].flatMap((beta) => [{ beta }, { beta, prefix: '/sub' }, { beta, prefix: '/index.php' }]),
  )('works with %o', async (options) => {
    const root = fixtureSite();
    await expectUpdateWorks(root, (await closing(serveStandIn(root, options))).env);
  });

  it.each([44, 73])('passes two-factor sign-in on beta.%i, and names the missing secret', async (beta) => {
    const root = fixtureSite();
    const site = await closing(serveStandIn(root, { beta, totpSecret: TOTP_SECRET }));
    const without = await closing(startAgent({ env: site.env }));
    expect((await without.fail('pages.list')).message).toContain('AUTOMAD_TOTP_SECRET');
    await expectUpdateWorks(root, { ...site.env, AUTOMAD_TOTP_SECRET: TOTP_SECRET.toLowerCase() });
  });

  it('needs the path of a renamed dashboard from beta.57 on', async () => {
    const root = fixtureSite();
    const site = await closing(serveStandIn(root, { beta: 73, dashboard: '/backstage' }));
    expect((await (await closing(startAgent({ env: site.env }))).fail('pages.list')).message).toContain(
      'AUTOMAD_DASHBOARD',
    );
    await expectUpdateWorks(root, { ...site.env, AUTOMAD_DASHBOARD: 'backstage' });
  });

  it('lists private pages although the session has silently ended', async () => {
    const site = await closing(serveStandIn(fixtureSite()));
    const agent = await closing(startAgent({ env: site.env }));
    await agent.call('pages.list');
    site.expireSessions();
    expect((await agent.call('pages.list', { state: 'private' })).total).toBe(1);
  });

  it('never follows a redirect with the password', async () => {
    const site = await closing(serveStandIn(fixtureSite()));
    const [front, elsewhere] = [await closing(startProxy(site.url)), await closing(startProxy(site.url))];
    front.inject('session/login', ({ response }) =>
      response.writeHead(307, { location: `${elsewhere.url}/_api/session/login` }).end(),
    );
    const agent = await closing(startAgent({ env: { ...site.env, AUTOMAD_URL: front.url } }));
    expect((await agent.fail('pages.list')).message).toContain('redirects');
    expect(elsewhere.routes).toEqual([]);
  });
});

describe.skipIf(!newestInstall)('signing in to real Automad', () => {
  it('works in a subfolder with a renamed dashboard, and through /index.php', async () => {
    const documentRoot = scratchFolder();
    const root = join(documentRoot, 'sub');
    renameSync(copyInstall(newestInstall!, fixtureSite()), root);
    writeFileSync(
      join(root, 'config/config.test.php'),
      '<?php return <<< JSON\n{"AM_PAGE_DASHBOARD": "/backstage"}\nJSON;\n',
    );
    const site = await closing(serveAutomad(root, { documentRoot }));
    // Such a release tells its dashboard's path only after the login.
    const env = {
      ...site.env,
      ...(has(newestInstall!.version, 'postOnly') && { AUTOMAD_DASHBOARD: '/backstage' }),
    };
    await expectUpdateWorks(root, env);
    cpSync(fixtureSite(), root, { recursive: true });
    await expectUpdateWorks(root, { ...env, AUTOMAD_URL: `${site.url}/index.php` });
  });

  it('passes two-factor sign-in', async () => {
    const root = copyInstall(newestInstall!, fixtureSite());
    const site = await closing(serveAutomad(root));
    const accounts = join(root, 'config/accounts.php');
    const withSecret = readFileSync(accounts, 'utf8').replace(
      /(totpSecret";)s:0:""/,
      `$1s:32:"${TOTP_SECRET}"`,
    );
    writeFileSync(accounts, withSecret);
    expect((await (await closing(startAgent({ env: site.env }))).fail('pages.list')).message).toContain(
      'AUTOMAD_TOTP_SECRET',
    );
    await expectUpdateWorks(root, { ...site.env, AUTOMAD_TOTP_SECRET: TOTP_SECRET });
  });
});
