import { describe, expect, it } from 'vitest';
import { krateProject, snapshot } from '../cli/shell.js';
import type { Agent } from '../support/agent.js';
import { agentFor, folderSite } from './connect.js';

const ASKS = { capabilities: { elicitation: {} } };
const ABOUT = { url: '/about' };

/** The listed tool and the arguments with which a model makes the call `area.action`. */
async function listedCall(agent: Agent, name: string) {
  const [area, action] = name.split('.');
  const { tools } = await agent.client.listTools();
  const offers = (tool: any, wanted: unknown) => tool.inputSchema.properties.action?.enum.includes(wanted);
  const read = tools.find((tool) => offers(tool, name));
  const write = tools.find((tool) => tool.name === `automad_${area}` && offers(tool, action));
  expect(Boolean(read), name).not.toBe(Boolean(write));
  return read ? { tool: read, action: name } : { tool: write!, action };
}

describe('Codex unattended, and Claude Code in plan mode, run only what is read-only', () => {
  it.each([
    ['pages.list', {}],
    ['pages.get', ABOUT],
    ['media.list', { url: '/contact' }],
    ['site.search', { query: 'we' }],
    ['config.get', {}],
    ['theme.list', {}],
    ['docs.get', { slug: 'pipes' }],
  ])('which %s is, with the same reply as under its own tool', async (name, args) => {
    const agent = await agentFor(folderSite());
    const { tool, action } = await listedCall(agent, name);

    expect(tool.annotations).toEqual({ readOnlyHint: true, destructiveHint: false, openWorldHint: false });
    expect(await agent.call(tool.name, { action, ...args })).toEqual(await agent.call(name, args));
  });

  it('through which no write passes', async () => {
    const { dir } = folderSite();
    const before = snapshot(dir);
    const agent = await agentFor({ dir, env: { AUTOMAD_WRITE_MODE: 'unrestricted' } });
    const search = { action: 'site.search', query: 'we' };

    expect((await listedCall(agent, 'pages.delete')).tool.annotations!.readOnlyHint).toBe(false);
    expect((await agent.fail('automad_read', { action: 'pages.delete', ...ABOUT })).message).toContain(
      'Call automad_pages with the action "delete"',
    );
    expect((await agent.fail('automad_read', { ...search, replace: 'x' })).code).toBe('VALIDATION');
    expect(await agent.call('automad_read', { ...search, replace: '' })).toEqual(
      await agent.call('automad_read', search),
    );
    expect(snapshot(dir)).toEqual(before);
  });
});

it('takes "area.action" under the tool of that area too', async () => {
  const { dir, has } = folderSite();
  await (await agentFor({ dir })).confirm('automad_pages', { action: 'pages.delete', ...ABOUT });
  expect(has('/about')).toBe(false);
});

it('Codex with full access, which accepts a form without required fields itself, deletes nothing', async () => {
  const { dir, has } = folderSite();
  const agent = await agentFor({ dir, client: ASKS });
  agent.client.setRequestHandler('elicitation/create', ({ params }: any) =>
    params.requestedSchema.required?.length ? { action: 'decline' } : { action: 'accept', content: {} },
  );

  expect((await agent.fail('pages.delete', ABOUT)).message).toContain('SITEWRIGHT_CONFIRM=token');
  expect(has('/about')).toBe(true);
});

it('a client that accepts every form unfilled deletes nothing', async () => {
  const { dir, has } = folderSite();
  const agent = await agentFor({ dir, client: ASKS });
  agent.client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: {} }));

  expect(await agent.fail('pages.delete', ABOUT)).toMatchObject({ code: 'FORBIDDEN' });
  expect(has('/about')).toBe(true);
});

it('a headless client, which cancels every question, confirms by token with SITEWRIGHT_CONFIRM', async () => {
  const { dir, has } = folderSite();
  const agent = await agentFor({ dir, client: ASKS, env: { SITEWRIGHT_CONFIRM: 'token' } });
  agent.client.setRequestHandler('elicitation/create', () => ({ action: 'cancel' }));
  const { confirmToken } = await agent.call('pages.delete', ABOUT);

  expect(has('/about')).toBe(true);
  await agent.call('pages.delete', { ...ABOUT, confirm_token: confirmToken });
  expect(has('/about')).toBe(false);
});

it("ignores Gemini's wait_for_previous, also where it differs between a preview and its confirmation", async () => {
  const { dir, has } = folderSite();
  const agent = await agentFor({ dir });
  const { confirmToken } = await agent.call('pages.delete', { ...ABOUT, wait_for_previous: true });
  await agent.call('pages.delete', { ...ABOUT, wait_for_previous: false, confirm_token: confirmToken });
  const krate = await agentFor({ dir: krateProject() });

  expect(has('/about')).toBe(false);
  expect(await krate.call('list_routes', { wait_for_previous: true })).toEqual(
    await krate.call('list_routes'),
  );
});
