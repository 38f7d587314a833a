import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { KnowledgeBase } from '../../src/knowledge/knowledge-base.js';
import { scratchFolder } from '../support/scratch.js';

const filler = 'Some words that say nothing at all. '.repeat(20);
const docs = new KnowledgeBase(
  scratchFolder({
    'images.md': `---\ntitle: Images\ntags: [photo, 404]\nreference: https://example.com/images\n---\n\n## Sizes\n\n${filler}A **thumbnail** is [resized](https://example.com) by \`<@ img @>\`. ${filler}`,
    'guides/menus.md':
      '---\r\ntitle: Menus\r\ntags: [café]\r\n---\r\n\r\n| Call | Gives |\r\n|---|---|\r\n| `navTree` | a tree with an image |\r\n\r\n- one\r\n  - two\r\n',
    'notes.txt': 'thumbnail',
  }),
);
const search = (query: string, excerptLength = 120) => docs.search(query, { limit: 5, excerptLength });
const slugsFor = async (query: string) => (await search(query)).map((hit) => hit.page.slug);

describe('a knowledge base', () => {
  it('reads nested pages with their frontmatter, whatever the line endings', async () => {
    expect(await docs.slugs()).toEqual(['guides/menus', 'images']);
    expect(await docs.page('images')).toMatchObject({
      title: 'Images',
      tags: ['photo', '404'],
      reference: 'https://example.com/images',
    });
    expect((await docs.page('/Guides/menus.md')).body).toMatch(/^\| Call \| Gives \|\n/);
  });

  it('names the page that was likely meant', async () => {
    await expect(docs.page('image')).rejects.toThrow('Did you mean images?');
    await expect(docs.page('../../package')).rejects.toThrow('Choose from: guides/menus, images.');
  });

  it('ranks a title above a mention, and forgives word forms, typos and accents', async () => {
    expect(await slugsFor('image')).toEqual(['images', 'guides/menus']);
    expect(await slugsFor('resizing')).toEqual(['images']);
    expect(await slugsFor('thumbnial')).toEqual(['images']);
    expect(await slugsFor('cafe')).toEqual(['guides/menus']);
    expect(await slugsFor('NAVTREE')).toEqual(['guides/menus']);
    expect(await slugsFor('how do I')).toEqual([]);
  });

  it('gives plain text, and an excerpt around the match', async () => {
    const [image] = await search('thumbnail');
    expect(image.excerpt).toMatch(/^….* A thumbnail is resized by <@ img @>\. .*…$/);
    const [menus] = await search('menus');
    expect(menus.text).toBe('Call | Gives\nnavTree | a tree with an image\none\ntwo');
  });

  it('keeps every excerpt within its length, for any query', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.string({ unit: 'grapheme' }),
        fc.integer({ min: 10, max: 2000 }),
        async (noise, length) => {
          const hits = await search(`thumbnail ${noise}`, length);
          expect(hits.length).toBeGreaterThan(0);
          for (const hit of hits) expect(hit.excerpt.length).toBeLessThanOrEqual(length);
        },
      ),
    );
  });
});
