import { describe, expect, it } from 'vitest';
import { pageFile } from '../support/fixture-site.js';
import { allTargets } from '../support/sites.js';
import { imageBlock, png, useMediaSite } from './support.js';

const showing = (slug: string, file: string) =>
  pageFile(slug, slug, { '+main': { blocks: [imageBlock(file)] } });

describe.each(allTargets)('files in a folder with an odd name on $name', (target) => {
  const t = useMediaSite(target);
  const shownOn = (url: string) => decodeURI(t.site.stored(url).published['+main'].blocks[0].data.url);

  describe.each([
    ['Team Page', '/team-page', 'team-page'],
    ['v1.2', '/v1.2', 'v1-2'],
  ])('%s', (odd, url, plain) => {
    it.each([
      ['media.rename', { new_name: 'b.png' }],
      ['media.move', { target_url: '/blog' }],
    ])('%s names the real path, and is undone', async (name, args) => {
      const folder = target.store === 'api' ? plain : odd;
      t.put({
        [`pages/${odd}/data`]: showing(odd, 'a.png'),
        [`pages/${odd}/a.png`]: png(),
        'pages/about/data': showing('about', `/pages/${odd}/a.png`),
      });
      const path = name === 'media.move' ? '/pages/blog/a.png' : `/pages/${folder}/b.png`;
      const call = { url, filename: 'a.png', ...args };
      expect((await t.agent.call(name, { ...call, dry_run: true })).path).toBe(path);
      expect((await t.agent.confirm(name, call)).path).toBe(path);
      expect([t.file(path), shownOn('/about')]).toEqual([png(), path]);
      await t.agent.confirm('site.undo');
      const old = `/pages/${folder}/a.png`;
      expect([t.file(old), t.file(path), shownOn('/about')]).toEqual([png(), undefined, old]);
      expect(['a.png', old]).toContain(shownOn(`/${folder}`));
    });

    it("names the real path where someone's draft keeps the old file", async () => {
      const image = `/pages/${odd}/a.png`;
      t.put({
        [`pages/${odd}/data`]: showing(odd, 'a.png'),
        [`pages/${odd}/a.png`]: png(),
        'pages/team/notes/data': showing('notes', image),
      });
      t.site.editAsColleague('/team/notes', 'draft', { intro: 'Theirs' });
      const { path, markdown } = await t.agent.confirm('media.rename', {
        url,
        filename: 'a.png',
        new_name: 'b.png',
      });
      expect([t.file(path), markdown]).toEqual([png(), expect.stringContaining(path)]);
    });
  });
});
