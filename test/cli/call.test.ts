import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { findProgram } from '../../src/workspace/find-program.js';
import { STAND_IN } from '../krate/project.js';
import { folderSite, liveSite, PATIENTLY } from '../protocol/connect.js';
import { scratchFolder } from '../support/scratch.js';
import { krateProject, ON_TERMINAL, sitewright, startCommand } from './shell.js';

const DELETE = ['call', 'pages.delete', '{"url":"/about"}'];
const update = (intro: string, more = {}) => JSON.stringify({ url: '/about', fields: { intro }, ...more });

describe('piped', () => {
  it('prints the reply as JSON, and a later call can undo the change', async () => {
    const { dir } = folderSite();
    const env = { SITEWRIGHT_STATE_DIR: scratchFolder() };
    const stored = () => readFileSync(join(dir, 'pages/about/data'), 'utf8');
    const args = update('New', { action: 'update' });
    const result = await sitewright(['call', 'automad_pages', args, '--dir', dir], { env });

    expect([result.code, result.stderr, result.json().published]).toEqual([0, '', true]);
    expect(stored()).toContain('"New"');
    await sitewright(['call', 'site.undo'], { cwd: dir, env });
    expect(stored()).toContain('Who we are');
  });

  it('reads JSON from stdin, also with a BOM and CRLF', async () => {
    const { dir } = folderSite();
    await sitewright(['call', 'pages.update', '-'], { cwd: dir, input: `\uFEFF${update('Café')}\r\n` });
    expect(JSON.parse(readFileSync(join(dir, 'pages/about/data'), 'utf8')).published.intro).toBe('Café');
  });

  it('needs --yes for a confirmation', async () => {
    const { dir, has } = folderSite();
    const unconfirmed = await sitewright(DELETE, { cwd: dir, input: 'y\n' });

    expect(unconfirmed).toMatchObject({ code: 3, stderr: expect.stringContaining('--yes') });
    expect(unconfirmed.json()).toMatchObject({ allowed: 'pending', diff: expect.stringContaining('about') });
    expect(has('/about')).toBe(true);
    expect((await sitewright([...DELETE, '--yes'], { cwd: dir })).code).toBe(0);
    expect(has('/about')).toBe(false);
  });

  it.each([
    [['pages.get', '{"url":"/abuot"}'], 1, /"NOT_FOUND".*\/about/],
    [['automad_page'], 1, /Did you mean automad_pages/],
    [['pages.get', '{url:/about}'], 2, /not JSON/],
    [['pages.get', '[]'], 2, /JSON object/],
    [['pages.get', '{"url":', '"/about"}'], 2, /quotes/],
    [[], 2, /needs a tool/],
  ])('exits non-zero for %j', async (args, code, message) => {
    const result = await sitewright(['call', ...args], { cwd: folderSite().dir });
    expect([result.code, result.stdout + result.stderr]).toEqual([code, expect.stringMatching(message)]);
  });

  it('exits with 1 when a reply says that the work failed', async () => {
    const { env } = await liveSite();
    const result = await sitewright(['call', 'site.health'], { env: { ...env, AUTOMAD_PASS: 'Wrong#1' } });
    const items = '{"items":[{"url":"/about","hidden":true},{"url":"/missing","hidden":true}]}';
    const batch = await sitewright(['call', 'pages.batch_update', items], { env });

    for (const { code, json } of [result, batch]) expect([code, json().ok]).toEqual([1, false]);
  });

  it.skipIf(!findProgram('chromium'))('saves a screenshot', async () => {
    const options = { cwd: krateProject(), env: { KRATE_BINARY: STAND_IN, PATH: process.env.PATH! } };
    await sitewright(['call', 'build'], options);
    const { image } = (
      await sitewright(['call', 'screenshot', '{"route":"/"}', '--image', 'a.jpg'], options)
    ).json();

    expect(image).toBe(join(options.cwd, 'a.jpg'));
    expect(readFileSync(image, 'hex')).toMatch(/^ffd8/);
  });

  it('first finishes a change that was cut short, unless it is read-only', async () => {
    const site = await liveSite();
    const env = { ...site.env, SITEWRIGHT_STATE_DIR: scratchFolder() };
    const first = startCommand(['call', 'pages.update', update('New')], { env });
    site.proxy.inject('page/publish', () => first.child.kill('SIGKILL'));
    await first.ended;

    await sitewright(['call', 'site.history'], { env: { ...env, AUTOMAD_WRITE_MODE: 'read-only' } });
    expect(site.stored('/about').published.intro).toBe('Who we are');
    await sitewright(['call', 'site.history'], { env });
    expect(site.stored('/about').published.intro).toBe('New');
  });
});

describe('on a terminal', () => {
  const dryRun = ['call', 'pages.update', update('New \u001B[2J', { dry_run: true })];

  it("shows a coloured diff, without the text's own control codes", async () => {
    const { stdout } = await sitewright(dryRun, { cwd: folderSite().dir, env: ON_TERMINAL });

    expect(stdout).toContain('dry_run: true\n');
    expect(stdout).toContain('\u001B[31m-intro: Who we are');
    expect(stdout).toContain('\u001B[32m+intro: New');
    expect(stdout).not.toContain('\u001B[2J');
  });

  it('heeds NO_COLOR and --json', async () => {
    const options = { cwd: folderSite().dir, env: { ...ON_TERMINAL, NO_COLOR: '1' } };
    expect((await sitewright(dryRun, options)).stdout).toContain('\n-intro: Who we are');
    expect((await sitewright([...dryRun, '--json'], options)).json().dry_run).toBe(true);
  });

  it('shows progress', async () => {
    const items = ['/about', '/blog'].map((url) => ({ url, hidden: true }));
    const args = ['call', 'pages.batch_update', JSON.stringify({ items })];
    const { stderr } = await sitewright(args, { cwd: folderSite().dir, env: ON_TERMINAL });
    expect(stderr).toContain('2/2 /blog');
  });

  it.each([
    ['y\n', 0],
    ['\n', 3],
    ['', 3],
  ])('asks, and on %j exits with %i', async (answer, code) => {
    const { dir, has } = folderSite();
    const { child, output, ended } = startCommand(DELETE, { cwd: dir, env: ON_TERMINAL });
    await vi.waitUntil(() => output.stderr.includes('Apply?'), PATIENTLY);
    child.stdin.end(answer);

    expect((await ended).code).toBe(code);
    expect(has('/about')).toBe(code !== 0);
  });
});
