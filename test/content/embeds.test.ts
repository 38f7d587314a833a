import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { EMBED_SERVICES, embedAt } from '../../src/automad/content/embeds.js';
import { folderTarget, realTargets, useSite } from '../support/sites.js';

/** What a person pastes, and what must be on the page for it. */
const PASTED = [
  ['https://codepen.io/ann/pen/abC', 'codepen.io/ann/embed/abC'],
  ['https://dai.ly/x7tgad0', 'dailymotion.com/embed/video/x7tgad0'],
  ['https://m.facebook.com/ann/posts/12', 'post.php?href=https://www.facebook.com/ann/posts/12'],
  ['https://giphy.com/gifs/a-cat-Zx9?utm=1', 'giphy.com/embed/Zx9'],
  ['https://gist.github.com/ann/0a1b', '0a1b.js'],
  ['https://imgur.com/a/Qw3', 'data-id="a/Qw3"'],
  ['https://instagram.com/p/Cx-1/?igsh=2', 'instagram.com/p/Cx-1/embed'],
  ['https://www.mixcloud.com/ann/set', 'feed=/ann/set/'],
  ['https://soundcloud.com/ann/song?si=1', 'player/?url=https://soundcloud.com/ann/song'],
  ['https://x.com/ann/status/20', 'twitter.com/ann/status/20'],
  ['vimeo.com/76979871', 'player.vimeo.com/video/76979871'],
  ['https://youtu.be/aaa?t=1m5s', 'youtube.com/embed/aaa'],
  ['https://m.youtube.com/watch?app=desktop&v=bb-b', 'youtube.com/embed/bb-b'],
  ['https://www.youtube.com/shorts/c_cc', 'youtube.com/embed/c_cc'],
] as const;

describe('an address', () => {
  it('of each service gives a source that stands for the same embed, whatever follows it', () => {
    expect(new Set(PASTED.map(([url]) => embedAt(url)?.service))).toEqual(new Set(EMBED_SERVICES));
    fc.assert(
      fc.property(fc.constantFrom(...PASTED), fc.string(), ([url], tail) => {
        const found = embedAt(url + tail);
        if (!found) return;
        expect(embedAt(found.source)).toEqual(found);
        expect(found.source + found.embed).not.toMatch(/["'<>\s]/);
      }),
    );
  });

  it('of another host gives none', () => {
    fc.assert(
      fc.property(fc.constantFrom(...PASTED), fc.constantFrom('/', '/?u=', '/#'), ([url], joint) => {
        expect(embedAt(`https://example.com${joint}${url}`)).toBeUndefined();
      }),
    );
  });
});

describe('an embed', () => {
  const t = useSite({ name: 'folder', store: 'folder' });
  const write = (main: unknown) => t.agent.call('pages.update', { url: '/about', fields: { '+main': main } });
  const stored = () => t.site.stored('/about').published['+main'].blocks[0].data;

  it('follows a new source, and shows only that', async () => {
    await write({ blocks: [{ type: 'embed', data: { source: 'https://youtu.be/aaa?t=1m5s' } }] });
    expect(stored()).toMatchObject({
      service: 'youtube',
      embed: 'https://www.youtube.com/embed/aaa?start=65',
      width: 16,
    });
    const shown = (await t.agent.call('pages.get', { url: '/about', field: '+main' })).fields['+main'];
    expect(shown).toMatch(/^::embed \S+ \{"source":"[^"]+"\}$/);
    await write(shown.replace(/https:[^"]+/, 'https://soundcloud.com/ann/song'));
    expect(stored()).toMatchObject({
      service: 'soundcloud',
      embed: expect.stringContaining('ann/song'),
      width: 0,
    });
  });

  it("gets its source from a player's address, and keeps that player", async () => {
    const embed = 'https://www.youtube-nocookie.com/embed/aaa';
    await write(`::embed ${JSON.stringify({ service: 'youtube', embed, width: 4, height: 3 })}`);
    expect(stored()).toMatchObject({
      source: 'https://www.youtube.com/watch?v=aaa',
      embed,
      width: 4,
      height: 3,
    });
  });

  it.each([
    { source: 'https://example.com/clip' },
    { source: 'https://vimeo.com/1234/abcdef' },
    { service: 'vimeo', embed: '/clip' },
    {},
  ])('is refused for %j', async (data) => {
    const fields = { '+main': `::embed ${JSON.stringify(data)}` };
    expect((await t.agent.fail('pages.update', { url: '/about', fields })).message).toContain(
      'needs data.source',
    );
  });
});

describe.skipIf(!folderTarget.install).each(realTargets)('embeds on $name', (target) => {
  const t = useSite(target);

  it('show what was pasted', async () => {
    const markers = PASTED.map(([source]) => `::embed ${JSON.stringify({ source })}`);
    await t.agent.call('pages.update', { url: '/about', fields: { '+main': markers.join('\n') } });
    const { html } = await t.site.visit('/about');
    for (const [, shown] of PASTED) expect(html).toContain(shown);
  });
});
