import { expect, test } from 'vitest';
import { automadToolkit } from '../../src/automad/tools/toolkit.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';
import { ERRORS, EXTRA_FILES, READS, WITHOUT_SNAPSHOT, WRITES } from './automad-cases.js';
import { actionOf, argumentsOf, type Case, Transcript } from './transcript.js';

const snapshotOf = (name: string) => `snapshots/automad/${name}.txt`;

async function start(given: Case) {
  const root = fixtureSite(EXTRA_FILES);
  const media = scratchFolder();
  const setting = { root, media, agent: await startAgent({ dir: root, env: { AUTOMAD_MEDIA_PATH: media } }) };
  for (const [action, args] of given.after ?? []) await setting.agent.confirm(action, args);
  return { transcript: new Transcript(setting), args: await argumentsOf(given, setting), ...setting };
}

async function callAndAgree(transcript: Transcript, action: string, args: object) {
  const reply = await transcript.call(action, args);
  if (reply.allowed !== 'pending') return reply;
  return transcript.call(action, { ...args, confirm_token: reply.confirmToken });
}

test.each(READS)('the reply of $name', async (given) => {
  const { transcript, args } = await start(given);
  await transcript.call(actionOf(given), args);
  await expect(transcript.text).toMatchFileSnapshot(snapshotOf(given.name));
});

test.each(WRITES)('the replies of $name, from dry run to undo', async (given) => {
  const { transcript, args } = await start(given);
  await transcript.call(actionOf(given), { ...args, dry_run: true });
  const { change_id } = await callAndAgree(transcript, actionOf(given), args);
  if (given.name === 'pages.trash_delete') await transcript.fail('site.undo', { change_id });
  else if (change_id) await callAndAgree(transcript, 'site.undo', { change_id });
  await expect(transcript.text).toMatchFileSnapshot(snapshotOf(given.name));
});

test('a typical error of each tool', async () => {
  const { transcript, ...setting } = await start({ name: 'errors' });
  for (const given of ERRORS) await transcript.fail(actionOf(given), await argumentsOf(given, setting));
  await expect(transcript.text).toMatchFileSnapshot(snapshotOf('errors'));
});

test('every action has a snapshot or a reason to have none, and every tool an error', () => {
  const tools = automadToolkit.tools.map((tool) =>
    'actions' in tool ? { ...tool, name: tool.name.replace('automad_', '') } : tool,
  );
  const actions = tools.flatMap((tool) =>
    'actions' in tool ? tool.actions.map(({ name }) => `${tool.name}.${name}`) : tool.name,
  );
  const covered = new Set([...READS, ...WRITES].map(actionOf));
  expect([...covered, ...Object.keys(WITHOUT_SNAPSHOT)].sort()).toEqual(actions.sort());
  expect(ERRORS.map(({ name }) => name.split('.')[0])).toEqual(tools.map(({ name }) => name));
});
