import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { siteStateFolder } from '../../src/changes/state-folder.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { scratchFolder } from '../support/scratch.js';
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
