import { describe, expect, it } from 'vitest';
import { fixtureSite } from '../support/fixture-site.js';
import { folderTarget, realTargets, useSite } from '../support/sites.js';
import { PNG } from './fixtures.js';

const picture = {
  id: 'pic',
  type: 'image',
  data: { url: 'a.png', caption: 'By <b>Ann</b>', link: '/blog', openInNewTab: true },
  tunes: { className: 'wide', layout: { stretched: true } },
};
const bare = { id: 'bare', type: 'paragraph', data: { text: 'No tunes' } };
const box = {
  id: 'box',
  type: 'layoutSection',
  data: { style: { card: true }, content: { blocks: [picture] } },
  tunes: [],
};

describe.each([folderTarget, ...realTargets])('edit with set on $name', (target) => {
  const t = useSite(target, {}, () => fixtureSite({ 'pages/about/a.png': PNG }));
  const given = (...blocks: object[]) =>
    t.site.editAsColleague('/about', 'published', { '+main': { blocks } });
  const stored = () => t.site.stored('/about').published['+main'].blocks;
  const set = (block_id: string, keys: object) =>
    t.agent.call('pages.edit', { url: '/about', block_id, set: keys });

  it('changes the named keys and nothing else', async () => {
    given(box);
    await set('pic', { alt: 'A "cat"', width: '1/2', 'tunes.id': 'cat' });
    await set('box', { style: { shadow: true } });
    const changed = {
      ...picture,
      data: { ...picture.data, alt: 'A &quot;cat&quot;' },
      tunes: { className: 'wide', id: 'cat', layout: { stretched: true, width: '1/2' } },
    };
    expect(stored()).toEqual([
      { ...box, data: { style: { card: true, shadow: true }, content: { blocks: [changed] } } },
    ]);
    expect((await t.site.visit('/about')).html).toContain('A &quot;cat&quot;');
    expect(await set('pic', { alt: 'A "cat"', id: 'cat' })).toMatchObject({ changed: false });
  });

  it('repairs a block without tunes, and refuses what a block cannot take', async () => {
    given(bare, picture);
    await set('bare', { tunes: {} });
    expect(stored()[0]).toEqual({ ...bare, tunes: expect.any(Object) });
    expect((await t.site.visit('/about')).status).toBe(200);
    await expect(set('pic', { captoin: 'x' })).rejects.toThrow('Did you mean caption?');
    await expect(set('pic', { width: '1/5' })).rejects.toThrow('tunes.layout.width');
    await expect(set('', { alt: 'x' })).rejects.toThrow('needs block_id');
    expect(stored()[1]).toEqual(picture);
  });
});
