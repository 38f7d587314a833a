import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { PageTree } from '../../src/automad/backend/folder/page-tree.js';
import { pathsIn, referenceTest } from '../../src/automad/content/references/addresses.js';
import { contentOf, sameContent } from '../../src/automad/model/document.js';
import { isWithin } from '../../src/automad/model/moves.js';
import { hashOf } from '../../src/common/hash.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite, pageFile, paragraphs } from '../support/fixture-site.js';

describe('the shortcuts for large sites', () => {
  it('compare content as its hash does', () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 2 },
        fc.constantFrom('', ' a', 'a', '0', 0, false, null),
        fc.array(tie('value'), { maxLength: 1 }),
        fc.dictionary(fc.constantFrom('0', '1', 'blocks'), fc.option(tie('value'), { nil: undefined }), {
          maxKeys: 2,
        }),
      ),
    }));
    const fields = fc.dictionary(fc.constantFrom('+main', 'hidden', ':created'), value, { maxKeys: 2 });
    fc.assert(
      fc.property(fields, fields, (a, b) => {
        expect(sameContent(a, b)).toBe(hashOf(contentOf(a)) === hashOf(contentOf(b)));
        expect(sameContent(a, JSON.parse(JSON.stringify(a)))).toBe(true);
      }),
      { numRuns: 2000 },
    );
  });

  it('pass over no link to a page, however it is spelled', () => {
    const site = { roots: ['https://site.test'], fileTypes: ['png'] };
    const name = fc.constantFrom(
      'café',
      'caf%C3%A9',
      'cafe\u0301',
      'cafe%CC%81',
      '&#99;af&eacute;',
      '%63afé',
    );
    const start = fc.constantFrom('/', '../', 'https://www.site.test/', '/index.php/', '/x/../');
    const end = fc.constantFrom('', '/', '/menu', '?a=%', '#%E0');
    fc.assert(
      fc.property(start, name, end, (...parts) => {
        const published = { '+main': paragraphs(`<a href="${parts.join('')}">Here</a>`) };
        const [path] = pathsIn(published, { url: '/about', path: '/about/' }, site);
        expect(isWithin(path!, '/café')).toBe(true);
        expect(referenceTest(['/café'])({ published })).toBe(true);
        expect(referenceTest(['/bistro'])({ published })).toBe(false);
      }),
    );
  });

  it.each(['pages.batch_update', 'site.batch'])(
    'walk a folder no more often for a longer %s',
    async (name) => {
      const walksFor = async (count: number) => {
        const numbers = Array.from({ length: count }, (_item, number) => number);
        const linking = (number: number) => ({
          '+main': paragraphs(`<a href="/p${(number + 1) % count}">Next</a>`),
        });
        const root = fixtureSite(
          Object.fromEntries(
            numbers.map((n) => [`pages/p${n}/data`, pageFile(`p${n}`, `P${n}`, linking(n))]),
          ),
        );
        const agent = await startAgent({ dir: root, env: { AUTOMAD_WRITE_MODE: 'unrestricted' } });
        const items = numbers.map((number) => ({ url: `/p${number}`, slug: `q${number}` }));
        const calls = items.map((item) => ({ action: 'pages.update', ...item }));
        const walk = vi.spyOn(PageTree.prototype, 'all');
        await agent.call(name, name === 'site.batch' ? { calls } : { items });
        const walks = walk.mock.calls.length;
        walk.mockRestore();
        for (const number of numbers) {
          expect(existsSync(join(root, `pages/p${number}`))).toBe(false);
          expect(readFileSync(join(root, `pages/q${number}/data`), 'utf8')).toContain(
            `/q${(number + 1) % count}`,
          );
        }
        return walks;
      };
      expect(await walksFor(8)).toBe(await walksFor(2));
    },
  );
});
