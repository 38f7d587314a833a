import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Journal } from '../../src/changes/journal.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';

const MIB = 1024 * 1024;

it('drops copies that no undo needs first, and then names the changes that lose theirs', () => {
  const journal = new Journal(scratchFolder(), undefined, {
    changes: 100,
    stepBytes: MIB,
    fileBytes: 5 * MIB,
  });
  const record = (side: 'before' | 'after', fill: string, size = 2 * MIB) => {
    const blobs = journal.newBlobs();
    const steps = [{ kind: 'file', [side]: blobs.add(Buffer.alloc(size, fill)) }];
    const eviction = journal.evictionFor(steps, blobs);
    journal.finish(
      journal.begin({ action: 'test', summary: fill, caller: 'local' }, steps, blobs),
      'applied',
    );
    journal.evict(eviction);
    return [eviction.blobs.length, eviction.changes];
  };
  expect([
    record('before', 'text', 10),
    record('before', 'a'),
    record('after', 'b'),
    record('after', 'c'),
  ]).toEqual([
    [0, []],
    [0, []],
    [0, []],
    [1, []],
  ]);
  expect([record('before', 'd'), record('before', 'e')]).toEqual([
    [1, []],
    [1, ['c2']],
  ]);
  const changes = [...journal.newestFirst()];
  expect(
    changes
      .filter(({ blobsForUndo }) => !blobsForUndo.every((id) => journal.newBlobs().has(id)))
      .map(({ id }) => id),
  ).toEqual(['c2']);
  expect(changes).toHaveLength(6);
});

it.runIf(process.env.TEST_THOROUGH)(
  'keeps every change undoable through three uploads of 199 MB, and asks before a deletion costs one its undo',
  async () => {
    const names = ['a.mp4', 'b.mp4', 'c.mp4'];
    const [dir, media] = [
      fixtureSite(),
      scratchFolder(Object.fromEntries(names.map((name) => [name, Buffer.alloc(199e6, name)]))),
    ];
    const agent = await startAgent({ dir, env: { AUTOMAD_MEDIA_PATH: media } });
    await agent.call('pages.update', { url: '/about', fields: { intro: 'Text' } });
    for (const path of names)
      expect((await agent.call('media.upload', { source: { path } })).irreversible).toBeUndefined();
    expect((await agent.call('site.undo', { change_id: 'c1' })).ok).toBe(true);
    const undo = await agent.call('site.undo', { change_id: 'c2' });
    expect(existsSync(join(dir, 'shared/a.mp4'))).toBe(false);
    await agent.confirm('media.delete', { filename: 'b.mp4' });
    const { irreversible } = await agent.call('media.delete', { filename: 'c.mp4' });
    expect(irreversible).toContain(`drops those of ${undo.change_id},`);
    await agent.call('site.undo', { change_id: undo.change_id });
    expect(readFileSync(join(dir, 'shared/a.mp4')).equals(readFileSync(join(media, 'a.mp4')))).toBe(true);
  },
  120_000,
);

it('undoes an edit of a page whose text mentions what looks like one of its files', async () => {
  const dir = fixtureSite();
  const agent = await startAgent({ dir });
  const intro = `Pull blob:${'a'.repeat(64)} first.`;
  await agent.call('pages.update', { url: '/about', fields: { intro } });
  await agent.call('pages.update', { url: '/about', fields: { intro: 'Other' } });
  await agent.call('site.undo');
  expect(readFileSync(join(dir, 'pages/about/data'), 'utf8')).toContain(intro);
});
