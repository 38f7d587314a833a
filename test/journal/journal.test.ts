import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Journal } from '../../src/changes/journal.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';
import { snapshotOf } from '../support/site-snapshot.js';

describe('the journal', () => {
  it('is shared by two servers, which lose no update and undo each other', async () => {
    const [dir, env] = [fixtureSite(), { SITEWRIGHT_STATE_DIR: scratchFolder() }];
    const start = snapshotOf(dir);
    const agents = [await startAgent({ dir, env }), await startAgent({ dir, env, ownProcess: true })];
    const names = Array.from({ length: 20 }, (_unused, index) => `field${index}`);
    const replies = await Promise.all(
      names.map((name, index) =>
        agents[index % 2]!.call('pages.update', { url: '/about', fields: { [name]: 'x' } }),
      ),
    );
    expect(new Set(replies.map((reply) => reply.change_id)).size).toBe(20);
    expect(Object.keys(snapshotOf(dir)[1]!.published!)).toEqual(expect.arrayContaining(names));
    for (const _name of names) await agents[0]!.confirm('site.undo');
    expect(snapshotOf(dir)).toEqual(start);
    expect((await agents[1]!.fail('site.undo')).code).toBe('NOT_FOUND');
    await Promise.all(agents.map((agent) => agent.close()));
  });

  it.skipIf(process.platform === 'win32')('is private to the user', async () => {
    const agent = await startAgent({ dir: fixtureSite() });
    await agent.call('pages.update', { url: '/about', fields: { intro: 'x' }, publish: false });
    await agent.close();
    const entries = readdirSync(agent.stateDir, { recursive: true, encoding: 'utf8' });
    expect(entries.length).toBeGreaterThan(4);
    expect(entries.filter((entry) => statSync(join(agent.stateDir, entry)).mode & 0o077)).toEqual([]);
  });

  it('drops its oldest changes, and their files, past its limit', () => {
    const journal = new Journal(scratchFolder(), undefined, { changes: 5, stepBytes: 1e9, fileBytes: 1e9 });
    for (let index = 0; index < 120; index++) {
      const blobs = journal.newBlobs();
      const step = { kind: 'file', after: blobs.add(`content ${index}`) };
      journal.finish(journal.begin({ action: 'test', summary: `Change ${index}` }, [step], blobs), 'applied');
    }
    const kept = [...journal.newestFirst()];
    expect(kept[0]!.summary).toBe('Change 119');
    expect(kept.length).toBeLessThanOrEqual(5 + 50);
    expect(readdirSync(join(journal.folder, 'blobs'))).toHaveLength(kept.length);
  });

  it('keeps a pack for as long as a change needs it', () => {
    const journal = new Journal(scratchFolder(), undefined, { changes: 51, stepBytes: 1e9, fileBytes: 1e9 });
    const record = (name: string) => {
      const blobs = journal.newBlobs();
      const steps = Array.from({ length: 100 }, (_unused, index) => ({
        kind: 'file',
        after: blobs.add(`${name} ${index}`),
      }));
      journal.finish(journal.begin({ action: 'test', summary: name }, steps, blobs), 'applied');
      return steps[99]!.after;
    };
    const [dropped, kept] = [record('old'), record('new')];
    // The journal prunes after its first change, and then after every 51.
    for (let index = 0; index < 50; index++)
      journal.finish(journal.begin({ action: 'test', summary: 'Later' }, [], journal.newBlobs()), 'applied');
    expect(journal.newBlobs().has(dropped)).toBe(false);
    expect(journal.newBlobs().get(kept).toString()).toBe('new 99');
    expect(readdirSync(join(journal.folder, 'blobs'))).toHaveLength(2);
  });

  it('refuses a change that a newer format holds', () => {
    const journal = new Journal(scratchFolder());
    journal.finish(journal.begin({ action: 'test', summary: 'Change' }, [], journal.newBlobs()), 'applied');
    const file = join(journal.folder, 'changes/c1.json');
    writeFileSync(file, readFileSync(file, 'utf8').replace('"format":2', '"format":3'));
    expect(() => journal.find('c1')).toThrow(/Upgrade/);
  });
});

it('keeps its extracts up with a change that another process is writing', () => {
  const folder = scratchFolder();
  const [writer, reader] = [new Journal(folder), new Journal(folder)];
  const about = { action: 'test', summary: 'Test', caller: 'local' };
  const change = writer.begin(about, [{ kind: 'a' }, { kind: 'b' }], writer.newBlobs());
  const pick = ({ kind }: { kind: string }) => (kind === 'b' ? undefined : kind);
  const seen = () => reader.extracts(change, pick).map(({ status, value }) => `${value} ${status}`);
  expect(seen()).toEqual(['a planned']);
  writer.mark(change.id, 0, 'done');
  const line = `\n${JSON.stringify({ index: 1, status: 'done', step: { kind: 'ç' } })}`;
  const file = join(folder, 'changes', `${change.id}.steps`);
  appendFileSync(file, line.slice(0, 20));
  expect(seen()).toEqual(['a done']);
  appendFileSync(file, line.slice(20));
  expect(seen()).toEqual(['a done', 'ç done']);
  writer.mark(change.id, 0, 'reverted', { kind: 'b' });
  expect(seen()).toEqual(['ç done']);
});
