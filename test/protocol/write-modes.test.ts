import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { jsonSchemaOf } from '../../src/actions/json-schema.js';
import { automadToolkit } from '../../src/automad/tools/toolkit.js';
import { krateToolkit } from '../../src/krate/toolkit.js';
import { krateProject, sitewright, snapshot } from '../cli/shell.js';
import { agentFor, connect, folderSite, liveSite, movableClock, pages, ROUTES } from './connect.js';
import { sampleOf } from './samples.js';

const READ_ONLY = { AUTOMAD_WRITE_MODE: 'read-only' };
const DELETE = { action: 'delete', url: '/about' };
const AGREED = { action: 'accept', content: { confirm: true } } as const;
const ASKS = { capabilities: { elicitation: {} } };

/** A call with valid arguments for each declared write, so that a new action is covered too. */
function everyWrite(toolkit: any): [string, object][] {
  return toolkit.tools.flatMap((tool: any) =>
    (tool.actions ?? [tool])
      .filter((action: any) => action.effect !== 'read')
      .map((action: any) => [
        tool.name,
        {
          ...sampleOf(jsonSchemaOf(action.input)),
          ...(tool.actions && { action: action.name }),
          ...(action.withoutArgument && { [action.withoutArgument.name]: 'new' }),
          ...(toolkit.approval === 'apply' && action.effect !== 'build' && { apply: true }),
        },
      ]),
  );
}

describe('read-only', () => {
  it.each([
    { kind: 'an Automad folder', toolkit: automadToolkit, open: async () => folderSite() },
    { kind: 'a live site', toolkit: automadToolkit, open: liveSite },
    { kind: 'a Krate project', toolkit: krateToolkit, open: async () => ({ dir: krateProject() }) },
  ])('refuses every write to $kind', async ({ toolkit, open }) => {
    const { dir, root = dir, env }: any = await open();
    const before = snapshot(root);
    const agent = await agentFor({ dir, env: { ...env, ...READ_ONLY }, client: ASKS });

    for (const [tool, args] of everyWrite(toolkit)) {
      expect(await agent.fail(tool, args), JSON.stringify([tool, args])).toEqual({
        code: 'FORBIDDEN',
        message: expect.stringContaining('read-only'),
      });
    }
    expect(snapshot(root)).toEqual(before);
  });

  it('previews, but heeds neither a token nor --yes', async () => {
    const { dir } = folderSite();
    const before = snapshot(dir);
    const agent = await agentFor({ dir, env: READ_ONLY });

    expect((await agent.call('pages.delete', { url: '/about', dry_run: true })).diff).toContain('about');
    expect((await agent.fail('pages.delete', { url: '/about', confirm_token: 'x' })).code).toBe('FORBIDDEN');
    const shell = await sitewright(['call', 'automad_pages', JSON.stringify(DELETE), '--yes'], {
      cwd: dir,
      env: READ_ONLY,
    });
    expect(shell.json().code).toBe('FORBIDDEN');
    expect(snapshot(dir)).toEqual(before);
  });
});

it('unrestricted runs a destructive write at once, but not a dry run', async () => {
  const { dir, has } = folderSite();
  const { client } = await agentFor({ dir, env: { AUTOMAD_WRITE_MODE: 'unrestricted' } });

  await pages(client, { ...DELETE, dry_run: true });
  expect(has('/about')).toBe(true);
  await pages(client, DELETE);
  expect(has('/about')).toBe(false);
});

describe('a confirmation token', () => {
  it('comes with the diff and works once', async () => {
    const { dir, has } = folderSite();
    const agent = await agentFor({ dir });
    const pending = await pages(agent.client, DELETE);
    const confirmed = { ...DELETE, confirm_token: pending.confirmToken };

    expect(pending).toMatchObject({ allowed: 'pending', diff: expect.stringContaining('about') });
    expect(await pages(agent.client, confirmed)).toMatchObject({ ok: true });
    await agent.confirm('site.undo');
    expect(await pages(agent.client, confirmed)).toMatchObject({ code: 'FORBIDDEN' });
    expect(has('/about')).toBe(true);
  });

  it('lasts five minutes', async () => {
    const { dir, has } = folderSite();
    const clock = movableClock();
    const { client } = await agentFor({ dir, env: clock.env });
    const late = await pages(client, DELETE);
    clock.setMinutes(1);
    const inTime = await pages(client, DELETE);
    clock.setMinutes(5);

    expect((await pages(client, { ...DELETE, confirm_token: late.confirmToken })).message).toContain(
      'expired',
    );
    expect(has('/about')).toBe(true);
    await pages(client, { ...DELETE, confirm_token: inTime.confirmToken });
    expect(has('/about')).toBe(false);
  });

  it('is bound to every argument, in whatever order and spelling', async () => {
    const { dir, has } = folderSite();
    const before = snapshot(dir);
    const { client } = await agentFor({ dir });
    const rename = { action: 'update', url: '/about', title: 'Us', fields: { intro: 'A', leftover: 'B' } };
    const confirm_token = (await pages(client, rename)).confirmToken;

    for (const other of [
      { url: '/contact' },
      { title: 'Them' },
      { fields: { intro: 'C' } },
      { hidden: true },
    ])
      expect((await pages(client, { ...rename, ...other, confirm_token })).code).toBe('FORBIDDEN');
    expect((await pages(client, { ...DELETE, confirm_token })).code).toBe('FORBIDDEN');
    expect(snapshot(dir)).toEqual(before);
    await pages(client, { confirm_token, ...rename, tags: null, fields: '{"leftover":"B","intro":"A"}' });
    expect(has('/us')).toBe(true);
  });

  it('is bound to the revision that was previewed', async () => {
    const { dir, has } = folderSite();
    const { client } = await agentFor({ dir });
    const confirm_token = (await pages(client, DELETE)).confirmToken;
    const file = join(dir, 'pages/about/data');
    writeFileSync(file, readFileSync(file, 'utf8').replace('Who we are', 'An hour of work'));

    expect((await pages(client, { ...DELETE, confirm_token })).code).toBe('CONFLICT');
    expect(has('/about')).toBe(true);
  });
});

describe.each(ROUTES)('elicitation on $transport, $version', (route) => {
  it('asks the person, and deletes only when they accept', async () => {
    const { dir, has } = folderSite();
    const client = await connect(route, { dir, client: ASKS });
    const refusals = {
      declined: { action: 'decline' },
      dismissed: { action: 'cancel' },
      'without its box ticked': { action: 'accept', content: { confirm: false } },
    };
    const answers: any[] = [...Object.values(refusals), AGREED];
    const questions: string[] = [];
    client.setRequestHandler('elicitation/create', ({ params }) => {
      questions.push(params.message);
      return answers.shift();
    });

    for (const happened of Object.keys(refusals)) {
      const reply = await pages(client, DELETE);
      expect(reply).toMatchObject({
        code: 'FORBIDDEN',
        message: expect.stringMatching(`${happened}.*SITEWRIGHT_CONFIRM=token`),
        details: { diff: expect.stringContaining('about') },
      });
      expect(JSON.stringify(reply)).not.toMatch(/confirmToken|[0-9a-f]{24}/);
      expect(has('/about')).toBe(true);
    }
    expect(await pages(client, DELETE)).toMatchObject({ ok: true, change_id: expect.any(String) });
    expect(has('/about')).toBe(false);
    await pages(client, { action: 'update', url: '/blog', fields: { intro: 'Needs no question' } });
    expect(questions).toEqual(Array(4).fill(expect.stringContaining('/about')));
  });

  it('does nothing when the page changes while the person reads', async () => {
    const { dir, has } = folderSite();
    const client = await connect(route, { dir, client: ASKS });
    client.setRequestHandler('elicitation/create', async () => {
      await pages(client, { action: 'update', url: '/about', fields: { intro: 'An hour of work' } });
      return AGREED;
    });

    expect((await pages(client, DELETE)).code).toBe('CONFLICT');
    expect(has('/about')).toBe(true);
  });
});

it('gives a token to a client that can open URLs but show no form', async () => {
  const agent = await agentFor({ ...folderSite(), client: { capabilities: { elicitation: { url: {} } } } });
  expect((await pages(agent.client, DELETE)).allowed).toBe('pending');
});
