import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { siteStateFolder } from '../../src/changes/state-folder.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { snapshotOf } from '../support/site-snapshot.js';

// Each fixture is the test site after one change of every kind, with the journal that a release wrote for them.
// Never regenerate one: add another for a new format.
const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url));

describe.each(readdirSync(FIXTURES))('a stored journal of %s', (format) => {
  it('undoes all its changes', async () => {
    const [dir, state] = [scratchFolder(), scratchFolder()];
    cpSync(join(FIXTURES, format, 'site'), dir, { recursive: true });
    cpSync(join(FIXTURES, format, 'journal'), siteStateFolder(state, dir), { recursive: true });
    const agent = await startAgent({ dir, env: { SITEWRIGHT_STATE_DIR: state } });
    const { total } = await agent.call('site.history');
    expect(total).toBe(12);
    for (let left = total; left > 0; left--) await agent.confirm('site.undo');
    await agent.close();
    expect(snapshotOf(dir)).toEqual(snapshotOf(fixtureSite()));
    expect(readdirSync(join(dir, 'pages/about'))).toEqual(['data']);
    expect(readFileSync(join(dir, 'config/config.php'), 'utf8')).toContain('43200');
    expect(
      ['packages/third', 'packages/test/plain/site.css'].filter((path) => existsSync(join(dir, path))),
    ).toEqual([]);
  });
});

describe('a change of format 1 that was cut short with a draft lifted', () => {
  const draft = { title: 'About', slug: 'about', template: 'page', intro: 'Lifted' };
  const position = { parent: '/', name: 'about', next: 'blog' };
  it.each([
    [
      'draft',
      {
        kind: 'page-restore',
        url: '/about',
        title: 'About',
        trashPath: '/.trash/about',
        position,
        liftedDraft: draft,
      },
    ],
    [
      'published',
      {
        kind: 'document',
        ref: '/about',
        before: { draft, published: 'unreadable' },
        after: { published: draft },
        revealing: true,
      },
    ],
  ])('ends with it as the %s version', async (version, step) => {
    const [dir, state] = [fixtureSite(), scratchFolder()];
    const change = {
      format: 1,
      id: 'c1',
      time: '',
      action: 'site.undo',
      summary: '',
      status: 'running',
      blobs: [],
    };
    writeFiles(siteStateFolder(state, dir), {
      'in-flight': 'c1',
      'changes/c1.json': JSON.stringify(change),
      'changes/c1.steps': `${JSON.stringify({ index: 0, status: 'started', step })}\n`,
    });
    const agent = await startAgent({ dir, env: { SITEWRIGHT_STATE_DIR: state } });
    await agent.call('pages.update', { url: '/contact', tags: ['next'] });
    expect(JSON.parse(readFileSync(join(dir, 'pages/about/data'), 'utf8'))[version].intro).toBe('Lifted');
  });
});
