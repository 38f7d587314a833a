import { randomBytes } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Blobs } from '../../src/changes/blobs.js';
import { contentOfFile } from '../../src/common/content.js';
import { sha256 } from '../../src/common/hash.js';
import { preparePhoto } from '../../src/photos/prepare.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { allTargets } from '../support/sites.js';
import { VIDEO } from './photos.js';
import { useMediaSite } from './support.js';

/** Too large to be held whole. The box with the place lies across the end of the ninth megabyte. */
function largeVideo() {
  const frames = randomBytes(9 * 2 ** 20 - VIDEO.indexOf('+013'));
  frames.writeUInt32BE(frames.length);
  frames.write('mdat', 4);
  return Buffer.concat([frames, VIDEO]);
}

const [video, other] = [largeVideo(), largeVideo()];
const placeless = sha256((await preparePhoto('a.mp4', video)).bytes);

describe.each(allTargets)('a large file on $name', (target) => {
  const media = scratchFolder({ 'film.mp4': video });
  const t = useMediaSite(target, { env: { AUTOMAD_MEDIA_PATH: media, AUTOMAD_WRITE_MODE: 'unrestricted' } });
  const source = { path: 'film.mp4' };
  const hashOf = (path: string) => sha256(t.file(path) ?? '');

  it('is stored without its place, and otherwise as it is', async () => {
    expect(await t.agent.call('media.upload', { source })).toMatchObject({ photo: 'location removed' });
    expect(hashOf('shared/film.mp4')).toBe(placeless);
    expect(t.file('shared/film.mp4')!.includes('+013.4')).toBe(false);
  });

  it('comes back byte for byte after it was replaced, moved and deleted', async () => {
    t.put({ 'shared/film.mp4': other });
    await t.agent.call('media.upload', { source, overwrite: true });
    await t.agent.call('media.move', { filename: 'film.mp4', target_url: '/about' });
    expect(hashOf('pages/about/film.mp4')).toBe(placeless);
    await t.agent.call('media.delete', { url: '/about', filename: 'film.mp4' });
    for (let step = 0; step < 3; step++) await t.agent.call('site.undo');
    expect(hashOf('shared/film.mp4')).toBe(sha256(other));
  });

  it('is released as it was staged, whatever has become of its source', async () => {
    writeFiles(media, { 'staged.mp4': video });
    await t.agent.call('media.upload', { source: { path: 'staged.mp4' }, stage: 'film' });
    writeFiles(media, { 'staged.mp4': other });
    await t.agent.call('stage.release', { stage: 'film' });
    expect(hashOf('shared/staged.mp4')).toBe(placeless);
  });
});

it('keeps no copy of a file that changes between its check and the journal', () => {
  const file = join(scratchFolder({ 'film.mp4': video }), 'film.mp4');
  const journal = scratchFolder();
  const blobs = new Blobs(journal);
  const id = blobs.add(contentOfFile(file));
  appendFileSync(file, 'more');
  expect(() => blobs.persist()).toThrow('film.mp4 changed while it was read');
  expect(new Blobs(journal).has(id)).toBe(false);
});
