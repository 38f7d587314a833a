import { afterEach, expect, test, vi } from 'vitest';
import { krateToolkit } from '../../src/krate/toolkit.js';
import { openExample, STAND_IN } from '../krate/project.js';
import { BUILDS, ERRORS, READS, WITHOUT_SNAPSHOT, WRITES } from './krate-cases.js';
import { actionOf, argumentsOf, type Case, Transcript } from './transcript.js';

const snapshotOf = (name: string) => `snapshots/krate/${name}.txt`;

afterEach(() => void vi.unstubAllEnvs());

async function start(given: Case) {
  const builds = BUILDS.includes(given);
  // A Krate that is installed globally would change the replies.
  if (!builds) vi.stubEnv('PATH', '');
  const agent = await openExample(builds ? { KRATE_BINARY: STAND_IN } : {});
  const setting = { root: agent.root, agent };
  for (const [tool, args] of given.after ?? []) await agent.apply(tool, args);
  return { transcript: new Transcript(setting), args: await argumentsOf(given, setting), ...setting };
}

test.each([...READS, ...BUILDS])('the reply of $name', async (given) => {
  const { transcript, args } = await start(given);
  await transcript.call(actionOf(given), args);
  await expect(transcript.text).toMatchFileSnapshot(snapshotOf(given.name));
});

test.each(WRITES)('the replies of $name, from dry run to undo', async (given) => {
  const { transcript, args } = await start(given);
  await transcript.call(actionOf(given), args);
  const { change_id } = await transcript.call(actionOf(given), { ...args, apply: true });
  await transcript.call('undo', { change_id, apply: true });
  await expect(transcript.text).toMatchFileSnapshot(snapshotOf(given.name));
});

test('a typical error of each tool', async () => {
  const { transcript, ...setting } = await start({ name: 'errors' });
  for (const given of ERRORS) await transcript.fail(actionOf(given), await argumentsOf(given, setting));
  await expect(transcript.text).toMatchFileSnapshot(snapshotOf('errors'));
});

test('a file name that is too long is bad input, and the error names the repair', async () => {
  const project = await openExample();
  expect(await project.refuse('create_file', { path: `${'x'.repeat(300)}.txt`, content: '' })).toEqual({
    code: 'VALIDATION',
    message: expect.stringContaining('too long. Choose a shorter one.'),
  });
});

test('every tool has a snapshot or a reason to have none, and an error', () => {
  const tools = krateToolkit.tools.map(({ name }) => name).sort();
  const covered = new Set([...READS, ...BUILDS, ...WRITES].map(actionOf));
  expect([...covered, ...Object.keys(WITHOUT_SNAPSHOT)].sort()).toEqual(tools);
  expect(ERRORS.map(actionOf).sort()).toEqual(tools);
});
