import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { fixtureSite } from '../support/fixture-site.js';
import { listen } from '../support/loopback.js';
import { copyInstall, installsOrMissing, newestInstall, serveAutomad } from '../support/real-automad.js';
import { scratchFolder } from '../support/scratch.js';
import { serveStandIn, type StandInOptions } from '../support/stand-in/server.js';
import { krateProject, ON_TERMINAL, type ShellOptions, sitewright } from './shell.js';

const NO_BROWSER = { SITEWRIGHT_BROWSER: 'no-such-browser' };

async function doctor(options: ShellOptions) {
  const { code, json } = await sitewright(['doctor'], { ...options, env: { ...NO_BROWSER, ...options.env } });
  const checks = json().checks.map((check: any) => [check.name, `${check.status}: ${check.message}`]);
  return { code, ...Object.fromEntries(checks) };
}

async function standIn(options?: StandInOptions) {
  const site = await serveStandIn(fixtureSite(), options);
  onTestFinished(site.close);
  return site;
}

const like = (pattern: RegExp) => expect.stringMatching(pattern);

it('tells a wrong URL from a site that is down', async () => {
  const { env } = await standIn();
  const other = await listen((_request, response) => response.writeHead(404).end());
  const options = { env: { ...env, AUTOMAD_URL: other.url } };

  expect(await doctor(options)).toMatchObject({
    code: 1,
    site: like(/^error: No Automad v2 API.*AUTOMAD_URL/),
  });
  await other.close();
  expect(await doctor(options)).toMatchObject({ code: 1, site: like(/^error: .*could not be reached/) });
});

it('tells a wrong password from a locked account, and spends one try', async () => {
  const { env, state } = await standIn();
  const wrong = { env: { ...env, AUTOMAD_PASS: 'Wrong#1', SITEWRIGHT_STATE_DIR: scratchFolder() } };

  for (const _run of [1, 2])
    expect(await doctor(wrong)).toMatchObject({
      code: 1,
      site: like(/^ok/),
      login: like(/^error.*AUTOMAD_PASS/),
    });
  expect(state.failedLogins).toBe(1);
  state.failedLogins = 5;
  expect(await doctor({ env })).toMatchObject({ code: 1, login: like(/^error.*locked.*Wait/) });
});

it('names a missing TOTP secret', async () => {
  const totpSecret = 'JBSWY3DPEHPK3PXP';
  const { env } = await standIn({ totpSecret });

  expect(await doctor({ env })).toMatchObject({ code: 1, login: like(/Set AUTOMAD_TOTP_SECRET/) });
  expect(await doctor({ env: { ...env, AUTOMAD_TOTP_SECRET: totpSecret } })).toMatchObject({ code: 0 });
});

it('warns of an untested version', async () => {
  const { env } = await standIn({ beta: 73 });
  expect(await doctor({ env })).toMatchObject({ code: 0, version: like(/^warning: .*beta\.73 is untested/) });
});

it.skipIf(!newestInstall).for(installsOrMissing)(
  'signs in to Automad $version, and notices a wrong password',
  async (install) => {
    const automad = await serveAutomad(copyInstall(install, fixtureSite()));
    const { env } = automad;
    onTestFinished(() => automad.close());

    expect(await doctor({ env })).toMatchObject({
      code: 0,
      version: expect.stringContaining(install.version),
    });
    expect((await doctor({ env: { ...env, AUTOMAD_PASS: 'Wrong#1' } })).login).toContain(
      'rejected the login',
    );
  },
);

it('names missing programs, which are no failure', async () => {
  const env = { PATH: scratchFolder() };
  const missing = like(/^warning: .*[Ii]nstall/);

  expect(await doctor({ cwd: fixtureSite(), env })).toMatchObject({
    code: 0,
    site: like(/^ok: Test Site/),
    php: missing,
    git: missing,
    composer: missing,
    browser: like(/^warning: SITEWRIGHT_BROWSER/),
  });
  expect(await doctor({ cwd: krateProject(), env })).toMatchObject({
    code: 0,
    site: like(/^ok/),
    krate: missing,
  });
});

it('reports bad settings and a journal that cannot be written', async () => {
  const SITEWRIGHT_STATE_DIR = join(scratchFolder({ file: '' }), 'file');

  expect(await doctor({ env: { LOG_LEVEL: 'loud' } })).toEqual({
    code: 1,
    settings: like(/^error: LOG_LEVEL/),
  });
  expect(await doctor({ env: { SITEWRIGHT_STATE_DIR } })).toMatchObject({
    code: 1,
    journal: like(/^error.*SITEWRIGHT_STATE_DIR/),
  });
});

it('reports a Krate configuration that does not parse', async () => {
  const cwd = krateProject({ 'krate.config.ts': 'export default {' });
  expect(await doctor({ cwd })).toMatchObject({ code: 1, site: like(/^error: .*krate\.config\.ts/) });
});

it('prints a table on a terminal', async () => {
  const { stdout } = await sitewright(['doctor', fixtureSite()], {
    env: { ...ON_TERMINAL, ...NO_BROWSER, NO_COLOR: '1' },
  });
  expect(stdout).toMatch(/^ok +site +Test Site at /m);
});
