import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { scratchFolder } from '../support/scratch.js';
import { allTargets } from '../support/sites.js';
import { animation, corner, locatedPhoto, phonePhoto, SECRET } from './photos.js';
import { imageBlock, png, source, useMediaSite } from './support.js';

const SCREENSHOT = 'Screenshot 2026-05-01 at 9.41.07\u202FAM.png';
const media = scratchFolder({ [`Fo\u0308tos/${SCREENSHOT}`]: png() });
const [large, located] = [await phonePhoto(3000, 200), await locatedPhoto()];

describe.each(allTargets)('photos on $name', (target) => {
  const t = useMediaSite(target, { env: { AUTOMAD_MEDIA_PATH: media } });

  it('stores a phone photo upright and without its location, unless the original is asked for', async () => {
    const args = { source: source('IMG_1.JPG', large) };
    const { photo } = await t.agent.call('media.upload', args);
    expect(photo).toBe('turned upright; location and other metadata (camera, dates, credits) removed');
    const stored = t.file('shared/img-1.jpg')!;
    expect(await sharp(stored).metadata()).toMatchObject({ width: 200, height: 3000 });
    expect(stored.includes(SECRET)).toBe(false);
    expect((await corner(stored))[0]).toBeGreaterThan(190);
    expect(await t.agent.call('media.upload', args)).not.toHaveProperty('change_id');

    const kept = await t.agent.confirm('media.upload', { ...args, keep_original: true, overwrite: true });
    expect(kept.photo).toContain('anyone can read where');
    expect(t.file('shared/img-1.jpg')).toEqual(large);
  });

  it('optimizes a stored photo, keeps its caption, and undoes that', async () => {
    const wide = await sharp(large).withMetadata({ orientation: 1 }).toBuffer();
    t.put({ 'shared/a.jpg': wide, 'shared/a.jpg.caption': 'A' });
    await t.agent.call('media.optimize', { filename: 'a.jpg', keep_size: true });
    expect(t.file('shared/a.jpg')!.includes(SECRET)).toBe(false);
    expect(await t.agent.call('media.optimize', { filename: 'a.jpg' })).toMatchObject({
      photo: 'reduced from 3000x200',
    });
    expect((await t.agent.call('media.list')).files).toMatchObject([
      { width: 2560, height: 171, caption: 'A' },
    ]);
    for (const _change of [1, 2]) await t.agent.confirm('site.undo');
    expect(t.file('shared/a.jpg')).toEqual(wide);
  });

  it('optimizes a photo whose name a live site cannot store', async () => {
    t.put({ 'pages/about/IMG_2.JPG': located });
    t.site.editAsColleague('/about', 'published', { '+main': { blocks: [imageBlock('IMG_2.JPG')] } });
    await t.agent.confirm('media.optimize', { url: '/about', filename: 'IMG_2.JPG' });
    const { url } = t.site.stored('/about').published['+main'].blocks[0].data;
    expect(t.names('pages/about')).toEqual([url]);
    expect(t.file(`pages/about/${url}`)!.includes(SECRET)).toBe(false);
  });

  it('gives markup that works for an animation and for a thin rule', async () => {
    const files = { 'moving.webp': await animation().webp().toBuffer(), 'rule.png': png(0, 250, 2) };
    for (const [name, bytes] of Object.entries(files)) {
      const { markdown } = await t.agent.call('media.upload', { source: source(name, bytes) });
      await t.agent.call('pages.edit', { url: '/about', append: markdown });
      expect((await t.site.visit('/about')).html).toContain(`<img src="/shared/${name}`);
    }
  });

  it('finds files by their names as people type them', async () => {
    const typed = SCREENSHOT.replace('\u202F', ' ');
    for (const path of [`Fötos/${typed}`, `${media}/Fötos/${typed}`])
      expect((await t.agent.call('media.upload', { source: { path } })).width).toBe(8);
    t.put({ [`pages/about/${SCREENSHOT}`]: png(), 'pages/about/Cafe\u0301.png': png() });
    for (const filename of [typed, 'Café.png'])
      await t.agent.confirm('media.delete', { url: '/about', filename });
    expect(t.names('pages/about')).toEqual([]);
  });
});
