import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { packagePath } from '../../src/common/package.js';
import { agentFor, liveSite } from '../protocol/connect.js';
import { fixtureSite } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';
import { krateProject, sitewright } from './shell.js';

/** Start-up sends no request, so nothing needs to listen here. */
const LIVE = { AUTOMAD_URL: 'http://127.0.0.1:1', AUTOMAD_USER: 'editor', AUTOMAD_PASS: 'Secret#1' };
const TOKEN = { SITEWRIGHT_HTTP_TOKEN: 'short-token' };

it('prints its version and its help, whatever the settings', async () => {
  const env = { LOG_LEVEL: 'wrong' };
  expect(await sitewright(['--version'], { env })).toMatchObject({
    code: 0,
    stdout: `${manifest.version}\n`,
  });
  const help = await sitewright(['call', '--help'], { env });
  for (const word of ['call', 'check', 'doctor', 'setup', '--http']) expect(help.stdout).toContain(word);
});

it.each([
  ['code for browsers', 'document.createElement("i")'],
  ['Ajv', 'must NOT have additional properties'],
  [`zod's locales, which "import { z }" brings in`, 'Eingabe: erwartet'],
])('does not bundle %s', (_name, trace) => {
  const chunks = readdirSync(packagePath('dist/chunks'));
  expect(chunks).toContain('main.js');
  expect(chunks.filter((name) => readFileSync(packagePath('dist/chunks', name)).includes(trace))).toEqual([]);
});

it.each<[string, Record<string, string>, string[]?]>([
  ['LOG_LEVEL', { LOG_LEVEL: 'loud' }],
  ['AUTOMAD_MODE', { AUTOMAD_MODE: 'live' }],
  ['AUTOMAD_MODE=full', { AUTOMAD_MODE: 'full' }],
  ['AUTOMAD_WRITE_MODE', { AUTOMAD_WRITE_MODE: 'readonly' }],
  ['AUTOMAD_URL', { ...LIVE, AUTOMAD_URL: 'example.com' }],
  ['no credentials', { ...LIVE, AUTOMAD_URL: 'http://editor:Secret@127.0.0.1:1' }],
  ['AUTOMAD_USER', { ...LIVE, AUTOMAD_USER: '' }],
  ['AUTOMAD_PASS', { ...LIVE, AUTOMAD_PASS: '' }],
  ['placeholder', { ...LIVE, AUTOMAD_PASS: '${AUTOMAD_PASS}' }],
  ['AUTOMAD_TOTP_SECRET', { ...LIVE, AUTOMAD_TOTP_SECRET: '123456' }],
  ['AUTOMAD_TIMEOUT_MS', { ...LIVE, AUTOMAD_TIMEOUT_MS: '30s' }],
  ['AUTOMAD_THEMES_PATH', { AUTOMAD_THEMES_PATH: 'missing' }],
  ['AUTOMAD_MEDIA_PATH', { AUTOMAD_MEDIA_PATH: 'missing' }],
  ['Both AUTOMAD_URL and', LIVE, ['.']],
  ['neither an Automad site', {}, ['.']],
  ['not a folder', {}, ['missing']],
  ['Did you mean doctor?', {}, ['docter']],
  ["'--port'", {}, ['--port', '1']],
  ['check takes no --yes', {}, ['check', '--yes']],
  ['SITEWRIGHT_HTTP_TOKEN is missing', {}, ['--http', '0']],
  ['Give a port', TOKEN, ['--http', 'yes']],
  ['need --http', TOKEN, ['--host', 'localhost']],
  ['with --allowed-hosts', TOKEN, ['--http', '0', '--host', '0.0.0.0']],
  ['16 characters', TOKEN, ['--http', '0', '--allowed-hosts', 'mcp.example.com']],
])('fails at start-up and says "%s"', async (words, env, args = []) => {
  const result = await sitewright(args, { env });
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(words) });
  expect(result.stderr).not.toMatch(/Secret|short-token/);
});

describe('what is served', () => {
  it('in docs mode: the docs, whatever else is given', async () => {
    const agent = await agentFor({ cwd: fixtureSite(), env: { ...LIVE, AUTOMAD_MODE: 'docs' } });
    expect((await agent.fail('pages.list')).code).toBe('UNSUPPORTED');
    expect(JSON.stringify(await agent.call('docs.list'))).toContain('template-syntax');
  });

  it('with AUTOMAD_URL: that site, not the working directory', async () => {
    const { env } = await liveSite();
    const agent = await agentFor({ cwd: krateProject(), env });
    expect(await agent.call('site.info')).toMatchObject({ source: 'live', sitename: 'Test Site' });
  });

  it.each(['dir', 'cwd'])('with an Automad folder as %s: that folder and its themes', async (how) => {
    const agent = await agentFor({ [how]: fixtureSite(), env: { AUTOMAD_URL: '' } });
    expect(await agent.call('site.info')).toMatchObject({ source: 'folder', other_themes: ['test/other'] });
  });

  it.each(['dir', 'cwd'])('with a Krate project as %s: its tools', async (how) => {
    const { client } = await agentFor({ [how]: krateProject() });
    expect(client.getInstructions()).toContain('Krate');
  });

  it('with nothing: the docs, and how to connect', async () => {
    const agent = await agentFor({ cwd: scratchFolder() });
    expect(await agent.fail('site.info')).toEqual({
      code: 'UNSUPPORTED',
      message: expect.stringContaining('AUTOMAD_URL'),
    });
  });
});
