import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { planSiteImport } from '../../src/automad/features/import/plan-import.js';
import { openSite } from '../../src/automad/tools/service.js';
import { UNATTENDED } from '../../src/common/call.js';
import { png } from '../media/support.js';
import { startAgent } from '../support/agent.js';
import { fixtureSite } from '../support/fixture-site.js';
import { listen } from '../support/loopback.js';
import { scratchFolder } from '../support/scratch.js';
import { countsOf, item, UPLOADS, wxr } from './exports.js';

it('downloads originals, but not in a dry run, and nothing from a private address', async () => {
  const asked: string[] = [];
  const old = await listen(({ url }, response) => {
    asked.push(url!);
    response.writeHead(url!.endsWith('/a.png') || url!.endsWith('/b-9x9.png') ? 200 : 404).end(png());
  });
  onTestFinished(old.close);
  const images = ['a-30x20.png', 'b-9x9.png', 'c.png']
    .map((name) => `<img src="${UPLOADS}/${name}">`)
    .join('\n\n');
  const mediaPath = scratchFolder({
    'site.xml': wxr([item({ id: 1, content: images })]).replaceAll('https://old.example', old.url),
  });
  const agent = await startAgent({ dir: fixtureSite(), env: { AUTOMAD_MEDIA_PATH: mediaPath } });
  expect((await agent.call('site.import', { path: 'site.xml', dry_run: true })).downloads).toEqual({
    [new URL(old.url).host]: 3,
  });
  expect(countsOf(await agent.call('site.import', { path: 'site.xml' }))).toMatchObject({ missing_file: 3 });
  expect(asked).toEqual([]);

  // The server has no way to loosen the check, so this plan is made and run here.
  const root = fixtureSite();
  const site = openSite({
    source: { type: 'folder', root },
    mediaPath,
    stateFolder: scratchFolder(),
    writeMode: 'unrestricted',
  });
  const rules = {
    permits: (address: string) => address === '127.0.0.1',
    largestBytes: 1000,
    idleMs: 5000,
    totalMs: 10_000,
  };
  const request = {
    action: 'import',
    args: {},
    caller: 'test',
    client: 'test',
    dryRun: false,
    confirmation: 'given',
    echoDiff: false,
  } as const;
  const { reply } = await site.writes.submit(
    { ...request, plan: (planning) => planSiteImport({ path: 'site.xml' }, site, planning, rules) },
    UNATTENDED,
  );
  expect(countsOf(reply)).toMatchObject({ missing_file: 1 });
  expect(
    ['a.png', 'b.png', 'c.png'].map((name) => existsSync(join(root, 'pages/blog/post-1', name))),
  ).toEqual([true, true, false]);
  expect(asked.join()).not.toContain('30x20');
});
